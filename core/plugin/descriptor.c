#include "descriptor.h"

#include "core/config/options.h"

/* The descriptor of ABI version 1 reaches at least this far. */
#define FIRST_DESCRIPTOR_SIZE (offsetof(LkPlugin, name_column) + sizeof(void (*)(void)))

const char *lk_kind_name(LkKind kind)
{
    static const char *const names[] = {
        [LK_PREPROCESSOR] = "preprocessor", [LK_FEATURIZER] = "featurizer",
        [LK_CLASSIFIER] = "classifier",     [LK_COMBINER] = "combiner",
        [LK_EVALUATOR] = "evaluator",
    };
    return names[kind];
}

const char *lk_flow_name(LkFlow flow)
{
    switch (flow) {
    case LK_FLOW_TEXT:
        return "text";
    case LK_FLOW_ROWS:
        return "rows";
    case LK_FLOW_SEQUENCES:
        return "sequences";
    case LK_FLOW_SCORES:
        return "scores";
    case LK_FLOW_MODELS:
        return "saved models";
    }
    return NULL;
}

const char *lk_input_key(const LkPlugin *plugin)
{
    return plugin->kind == LK_FEATURIZER ? "of"
           : plugin->kind == LK_COMBINER ? "members"
                                         : "features";
}

/* Fills in the flows that the kind implies. Returns what is missing or wrong, or NULL. */
static const char *complete_flows(LkPlugin *plugin)
{
    switch (plugin->kind) {
    case LK_PREPROCESSOR:
        plugin->takes = plugin->gives = LK_FLOW_TEXT;
        return plugin->preprocess ? NULL : "a preprocessor needs `preprocess`";
    case LK_FEATURIZER:
        if (plugin->gives != LK_FLOW_ROWS && plugin->gives != LK_FLOW_SEQUENCES)
            return "a featurizer's `gives` must be rows or sequences";
        return plugin->featurize && plugin->load ? NULL
                                                 : "a featurizer needs `load` and `featurize`";
    case LK_COMBINER:
        plugin->takes = (plugin->takes & LK_FLOW_TEXT) | LK_FLOW_SCORES;
        G_GNUC_FALLTHROUGH;
    case LK_CLASSIFIER:
        plugin->gives = LK_FLOW_SCORES;
        return plugin->predict ? NULL : "a classifier or combiner needs `predict`";
    case LK_EVALUATOR:
        plugin->takes = plugin->gives = 0;
        return plugin->evaluate && !plugin->fit ? NULL
                                                : "an evaluator needs `evaluate` and no `fit`";
    }
    return "its kind is unknown";
}

static const char *find_option_fault(const LkPlugin *plugin, const LkOption *option)
{
    if (g_strv_contains(
            LK_CHOICES("plugin", "preprocess", "of", "features", "members", "data", "inner_folds"),
            option->name))
        return "has a name that the core keeps for itself";
    if (option->type > LK_OPTION_PATHS || (option->type == LK_OPTION_CHOICE) != !!option->choices)
        return "has an unknown type, or choices that do not suit its type";
    if (!option->help)
        return "has no help";
    if (option->offset + lk_option_field_size(option->type) > plugin->instance_size)
        return "lies outside `instance_size`";

    g_autofree void *instance = g_malloc0(plugin->instance_size);
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    if (option->default_value &&
        !lk_option_parse(option, option->default_value, ".", instance, allocations, NULL))
        return "does not accept its own default";
    return NULL;
}

static gboolean check_descriptor(LkPlugin *plugin, const char *name, GError **error)
{
    if (g_strcmp0(plugin->name, name) != 0)
        return lk_fail(error, LK_ERROR_PLUGIN, "calls itself '%s', so its file must be %s.so",
                       plugin->name ? plugin->name : "", plugin->name ? plugin->name : "NAME");
    const char *fault = complete_flows(plugin);
    if (!fault && lk_input_flow(plugin) && !lk_flow_name(lk_input_flow(plugin)))
        fault = "`takes` may hold text and one other flow";
    if (!fault && !plugin->summary)
        fault = "it has no summary";
    if (!fault && plugin->version && !g_utf8_validate(plugin->version, -1, NULL))
        fault = "its version is not UTF-8";
    if (fault)
        return lk_fail(error, LK_ERROR_PLUGIN, "is not a valid plugin: %s", fault);

    for (const LkOption *option = plugin->options; option && option->name; option++)
        if ((fault = find_option_fault(plugin, option)))
            return lk_fail(error, LK_ERROR_PLUGIN, "is not a valid plugin: its option '%s' %s",
                           option->name, fault);
    return TRUE;
}

LkPlugin *lk_descriptor_adopt(const LkPlugin *exported, const char *name, GError **error)
{
    if (exported->abi_version != LK_ABI_VERSION || exported->size < FIRST_DESCRIPTOR_SIZE) {
        lk_fail(error, LK_ERROR_PLUGIN,
                "was built for ABI version %u, and this lidkit has version %d: rebuild it",
                exported->abi_version, LK_ABI_VERSION);
        return NULL;
    }
    g_autofree LkPlugin *plugin = g_new0(LkPlugin, 1);
    memcpy(plugin, exported, MIN(exported->size, sizeof *plugin));
    return check_descriptor(plugin, name, error) ? g_steal_pointer(&plugin) : NULL;
}
