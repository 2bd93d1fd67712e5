/* lidkit plugins: what is installed, one plugin's options, the reference page, and --check. */
#include "render/export.h"
#include "render/terminal.h"
#include "render/text.h"

#include <string.h>

static char *module;
static char **module_settings;
static gboolean as_markdown;

static const GOptionEntry flags[] = {
    {"check", 0, 0, G_OPTION_ARG_FILENAME, &module, "Run the conformance checks on a module",
     "FILE|NAME"},
    {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &module_settings,
     "With --check, give the module an option; may be repeated", "KEY=VALUE"},
    {"markdown", 0, 0, G_OPTION_ARG_NONE, &as_markdown, "Print the reference as Markdown", NULL},
    {0},
};

/* In the order of a pipeline. */
static const struct {
    const char *kind, *title;
} kinds[] = {
    {"preprocessor", "Preprocessors"}, {"featurizer", "Featurizers"}, {"classifier", "Classifiers"},
    {"combiner", "Combiners"},         {"evaluator", "Evaluators"},
};

static json_t *plugins_of_kind(const json_t *catalogue, const char *kind)
{
    const json_t *plugins = json_object_get(catalogue, "plugins");
    json_t *chosen = json_array();
    for (size_t i = 0; i < json_array_size(plugins); i++)
        if (g_str_equal(string_at(json_array_get(plugins, i), "kind"), kind))
            json_array_append(chosen, json_array_get(plugins, i));
    return chosen;
}

static const json_t *first_plugin(const json_t *catalogue)
{
    return json_array_get(json_object_get(catalogue, "plugins"), 0);
}

/* "Takes text; gives rows." or "". */
static char *describe_flow(const json_t *plugin)
{
    g_autofree char *takes = join_strings(json_object_get(plugin, "takes"), " and ");
    const char *gives = string_at(plugin, "gives");
    return *takes && *gives ? g_strdup_printf("Takes %s; gives %s.", takes, gives) : g_strdup("");
}

static const char *describe_default(const json_t *option)
{
    return json_is_true(json_object_get(option, "required")) ? "(required)"
                                                             : string_at(option, "default");
}

/* ---- On the terminal ---- */

static void draw_catalogue(Screen *screen, const json_t *catalogue)
{
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(json_t) plugins = plugins_of_kind(catalogue, kinds[kind].kind);
        if (json_array_size(plugins))
            draw_heading(screen, "%s", kinds[kind].title);
        for (size_t i = 0; i < json_array_size(plugins); i++) {
            const json_t *plugin = json_array_get(plugins, i);
            draw_definition(screen, string_at(plugin, "name"), string_at(plugin, "summary"));
        }
    }
    const json_t *rejected = json_object_get(catalogue, "rejected");
    if (json_array_size(rejected))
        draw_heading(screen, "Rejected");
    for (size_t i = 0; i < json_array_size(rejected); i++) {
        const json_t *file = json_array_get(rejected, i);
        draw_definition(screen, string_at(file, "path"), string_at(file, "reason"));
    }
    draw_heading(screen, "Searched");
    const json_t *folders = json_object_get(catalogue, "searched");
    for (size_t i = 0; i < json_array_size(folders); i++)
        draw_paragraph(screen, 2, "%s", string_of(json_array_get(folders, i)));
}

static void draw_plugin(Screen *screen, const json_t *catalogue)
{
    const json_t *plugin = first_plugin(catalogue);
    g_autofree char *flow = describe_flow(plugin);
    const char *version = string_at(plugin, "version");
    draw_heading(screen, "%s%s%s (%s)", string_at(plugin, "name"), *version ? " " : "", version,
                 string_at(plugin, "kind"));
    draw_paragraph(screen, 2, "%s", string_at(plugin, "summary"));
    draw_paragraph(screen, 2, "%s", flow);
    draw_paragraph(screen, 2, "%s", string_at(plugin, "path"));

    const json_t *options = json_object_get(plugin, "options");
    draw_heading(screen, json_array_size(options) ? "Options" : "No options");
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        const char *value = describe_default(option);
        draw_paragraph(screen, 2, "%s%s%s", string_at(option, "name"), *value ? " = " : "", value);
        draw_paragraph(screen, 6, "%s", string_at(option, "help"));
        draw_paragraph(screen, 6, "takes %s", string_at(option, "accepts"));
    }
}

/* ---- As Markdown ---- */

static void append_plugin_reference(GString *out, const json_t *plugin)
{
    g_autofree char *flow = describe_flow(plugin);
    g_autofree char *sentences =
        g_strdup_printf("%s.%s%s", string_at(plugin, "summary"), *flow ? " " : "", flow);
    sentences[0] = g_ascii_toupper(sentences[0]);
    g_string_append(out, "\n### ");
    append_markdown(out, string_at(plugin, "name"));
    g_string_append(out, "\n\n");
    append_markdown(out, sentences);
    g_string_append_c(out, '\n');

    const json_t *options = json_object_get(plugin, "options");
    g_autoptr(json_t) table = table_new("", COLUMNS("Option", "Default", "Takes", "Meaning"));
    for (size_t i = 0; i < json_array_size(options); i++) {
        const json_t *option = json_array_get(options, i);
        json_t *row = table_add_row(table);
        row_add(row, json_object_get(option, "name"));
        row_add_string(row, g_strdup(describe_default(option)));
        row_add(row, json_object_get(option, "accepts"));
        row_add(row, json_object_get(option, "help"));
    }
    if (table_rows(table)) {
        g_string_append_c(out, '\n');
        append_markdown_table(out, table);
    }
}

static void draw_reference(Screen *screen, const json_t *catalogue)
{
    GString *out = screen->text;
    g_string_append(out,
                    "# Plugin reference\n\n"
                    "`make plugin-reference` generates this page from the plugins' option "
                    "tables.\n`lidkit plugins NAME` shows the same for any installed plugin.\n");
    for (size_t kind = 0; kind < G_N_ELEMENTS(kinds); kind++) {
        g_autoptr(json_t) plugins = plugins_of_kind(catalogue, kinds[kind].kind);
        if (json_array_size(plugins))
            g_string_append_printf(out, "\n## %s\n", kinds[kind].title);
        for (size_t i = 0; i < json_array_size(plugins); i++)
            append_plugin_reference(out, json_array_get(plugins, i));
    }
}

/* ---- Conformance ---- */

static void draw_checks(Screen *screen, const json_t *outcome)
{
    draw_heading(screen, "%s", string_at(outcome, "plugin"));
    const json_t *checks = json_object_get(outcome, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *check = json_array_get(checks, i);
        draw_paragraph(screen, 2, "%-6s  %s",
                       json_is_true(json_object_get(check, "passed")) ? "ok" : "FAILED",
                       string_at(check, "name"));
        draw_paragraph(screen, 10, "%s", string_at(check, "reason"));
    }
}

/* --check takes a module's file, or the name of a plugin on the path. */
static char *find_module(const Invocation *call, GError **error)
{
    if (strpbrk(module, "./"))
        return g_strdup(module);
    g_autofree char *json = lk_plugins_describe(module, &call->host, error);
    g_autoptr(json_t) catalogue = json ? parse_document(json, error) : NULL;
    return catalogue ? g_strdup(string_at(first_plugin(catalogue), "path")) : NULL;
}

static gboolean check_module(const Invocation *call, GError **error)
{
    g_autofree char *path = find_module(call, error);
    g_autofree char *json =
        path ? lk_plugin_check(path, (const char *const *)module_settings, &call->host, error)
             : NULL;
    g_autoptr(json_t) outcome = json ? parse_document(json, error) : NULL;
    if (!outcome || !print_document(call, json, draw_checks, error))
        return FALSE;
    return json_is_true(json_object_get(outcome, "passed")) ||
           lk_fail(error, LK_ERROR_PLUGIN, "%s failed the conformance checks", module);
}

static gboolean show_plugins(const Invocation *call, GError **error)
{
    const char *name = call->operands[0];
    if (module && (name || as_markdown))
        return usage_error(error, "--check takes one file, and neither a name nor --markdown");
    if (module_settings && !module)
        return usage_error(error, "--set needs --check");
    if (as_markdown && call->json)
        return usage_error(error, "--markdown and --json exclude each other");
    if (module)
        return check_module(call, error);
    g_autofree char *catalogue = lk_plugins_describe(name, &call->host, error);
    Drawer draw = as_markdown ? draw_reference : name ? draw_plugin : draw_catalogue;
    return catalogue && print_document(call, catalogue, draw, error);
}

const Command plugins_command = {
    .name = "plugins",
    .summary = "list the plugins, show one's options, or check a module",
    .operands = "[NAME]",
    .max_operands = 1,
    .examples = "  lidkit plugins\n"
                "  lidkit plugins --plugin-path my-plugins mine\n"
                "  lidkit plugins --check ./mine.so\n"
                "  lidkit plugins --check ./mine.py\n",
    .flags = flags,
    .run = show_plugins,
};
