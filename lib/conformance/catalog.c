/* Describes the plugins on the path. */
#include "core/base/json.h"
#include "core/config/options.h"
#include "core/plugin/descriptor.h"
#include "core/plugin/loader.h"

static json_t *describe_options(const LkPlugin *plugin)
{
    json_t *options = json_array();
    for (const LkOption *option = plugin->options; option && option->name; option++) {
        g_autofree char *accepts = lk_option_accepts(option);
        json_array_append_new(options, json_pack("{ss ss ss? sb ss}", "name", option->name, "help",
                                                 option->help, "default", option->default_value,
                                                 "required", option->required, "accepts", accepts));
    }
    return options;
}

static json_t *describe_plugin(const LkPlugin *plugin, const char *path)
{
    json_t *takes = json_array();
    for (LkFlow flow = LK_FLOW_TEXT; flow <= LK_FLOW_MODELS; flow <<= 1)
        if (plugin->takes & flow)
            json_array_append_new(takes, json_string(lk_flow_name(flow)));
    return json_pack("{ss ss* ss ss so so ss? so}", "name", plugin->name, "version",
                     plugin->version, "kind", lk_kind_name(plugin->kind), "summary",
                     plugin->summary, "path", lk_json_string(path), "takes", takes, "gives",
                     lk_flow_name(plugin->gives), "options", describe_options(plugin));
}

#undef lk_plugins_describe
char *lk_plugins_describe(const char *name, const LkHost *host, GError **error)
{
    g_autoptr(LkSession) session = lk_session_new(host);
    g_autoptr(json_t) plugins = json_array();
    g_autoptr(json_t) rejected = json_array();
    if (name) {
        const LkPlugin *plugin = lk_plugin_find(session, name, error);
        if (!plugin)
            return NULL;
        g_autofree char *path = lk_plugin_locate(&session->host, name, NULL);
        json_array_append_new(plugins, describe_plugin(plugin, path));
    }

    g_autoptr(GPtrArray) paths = name ? g_ptr_array_new() : lk_plugin_modules(&session->host);
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) cause = NULL;
        const LkPlugin *plugin = lk_plugin_open(paths->pdata[i], &cause);
        if (plugin)
            json_array_append_new(plugins, describe_plugin(plugin, paths->pdata[i]));
        else
            json_array_append_new(rejected,
                                  json_pack("{so so}", "path", lk_json_string(paths->pdata[i]),
                                            "reason", lk_json_string(cause->message)));
    }

    g_auto(GStrv) folders = lk_plugin_folders(&session->host);
    g_autoptr(json_t) document =
        json_pack("{so sO sO}", "searched",
                  lk_json_strings((const char *const *)folders, g_strv_length(folders)), "plugins",
                  plugins, "rejected", rejected);
    return lk_json_dump(document);
}
