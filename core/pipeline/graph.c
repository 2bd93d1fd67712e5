#include "graph.h"

#include "core/base/names.h"
#include "core/plugin/descriptor.h"
#include "core/plugin/loader.h"

static const LkOption pipeline_options[] = {
    {.name = "output",
     .help = "the section that a saved model answers with",
     .type = LK_OPTION_STRING,
     .offset = offsetof(LkGraph, output_name)},
    {LK_FIELD(LkGraph, seed), .help = "the seed of everything random", .type = LK_OPTION_INT,
     .default_value = "1", .max = INT_MAX},
    {LK_FIELD(LkGraph, metric), .help = "what ranks the results", .type = LK_OPTION_STRING,
     .default_value = "macro_f1"},
    {LK_FIELD(LkGraph, direction), .type = LK_OPTION_CHOICE,
     .choices = LK_CHOICES("auto", "maximize", "minimize")},
    {LK_FIELD(LkGraph, add_on), .type = LK_OPTION_BOOL},
    {LK_FIELD(LkGraph, licence), .type = LK_OPTION_STRING},
    {0},
};

/* ---- Nodes ---- */

static gboolean trains_on_scores(const LkPlugin *plugin)
{
    return (plugin->takes & LK_FLOW_SCORES) && (plugin->fit || plugin->kind == LK_FEATURIZER);
}

enum { MAX_LINK_OPTIONS = 6 };

/* Lists the keys of LkLinks that make sense for a plugin. */
static void list_link_options(const LkNode *node, LkOption *option)
{
    const LkPlugin *plugin = node->plugin;
    if (!node->is_saved_model)
        *option++ = (LkOption){
            .name = "plugin", .type = LK_OPTION_STRING, .offset = offsetof(LkLinks, plugin)};
    if ((plugin->takes & LK_FLOW_TEXT) && plugin->kind != LK_PREPROCESSOR)
        *option++ = (LkOption){
            .name = "preprocess", .type = LK_OPTION_NAMES, .offset = offsetof(LkLinks, preprocess)};
    if (lk_input_flow(plugin))
        *option++ = (LkOption){.name = lk_input_key(plugin),
                               .help = "the sections that this one reads",
                               .type = LK_OPTION_NAMES,
                               .offset = offsetof(LkLinks, inputs),
                               .required = lk_input_flow(plugin) != LK_FLOW_MODELS};
    if (plugin->fit)
        *option++ =
            (LkOption){.name = "data", .type = LK_OPTION_STRING, .offset = offsetof(LkLinks, data)};
    if (trains_on_scores(plugin))
        *option = (LkOption){.name = "inner_folds",
                             .type = LK_OPTION_INT,
                             .offset = offsetof(LkLinks, inner_folds),
                             .default_value = "5",
                             .min = 2,
                             .max = LK_MAX_FOLDS};
}

static const LkPlugin *find_plugin(const LkSection *section, const LkSession *session,
                                   GPtrArray *problems)
{
    const LkEntry *entry = lk_section_entry(section, "plugin");
    if (!entry) {
        lk_problem(problems, section, "plugin", "is missing; `lidkit plugins` lists them");
        return NULL;
    }
    g_autofree char *name = lk_value_unquote(entry->value);
    g_autoptr(GError) error = NULL;
    const LkPlugin *plugin = lk_plugin_find(session, name, &error);
    if (!plugin)
        lk_problem(problems, section, "plugin", "%s", error->message);
    else if (!g_str_equal(section->kind, lk_kind_name(plugin->kind)))
        lk_problem(problems, section, "plugin", "'%s' belongs in a [%s NAME] section", name,
                   lk_kind_name(plugin->kind));
    else
        return plugin;
    return NULL;
}

/* A plugin's message starts with the key at fault, whose line is then known. */
static void note_plugin_check(const LkNode *node, GPtrArray *problems)
{
    g_autoptr(GError) error = NULL;
    if (!node->plugin->check ||
        node->plugin->check(node->instance, node->links.inputs.count, &error))
        return;
    g_auto(GStrv) parts = g_strsplit(error ? error->message : "its options are refused", ": ", 2);
    if (parts[0] && parts[1])
        lk_problem(problems, node->section, parts[0], "%s", parts[1]);
    else
        lk_problem(problems, node->section, NULL, "%s", parts[0] ? parts[0] : "");
}

/* A node without a plugin stands in for a faulty section, so that edges to it raise no more. */
static LkNode *new_node(const LkGraph *graph, const LkSection *section, const LkPlugin *plugin,
                        GPtrArray *problems)
{
    LkNode *node = g_new(LkNode, 1);
    *node = (LkNode){.name = g_strdup(section->name),
                     .section = section,
                     .plugin = plugin,
                     .is_saved_model = g_str_equal(section->kind, "model"),
                     .inputs = g_ptr_array_new()};
    if (!plugin)
        return node;

    LkOption link_options[MAX_LINK_OPTIONS] = {0};
    list_link_options(node, link_options);
    node->instance = g_malloc0(plugin->instance_size + 1);
    if (plugin->initial_instance)
        memcpy(node->instance, plugin->initial_instance, plugin->instance_size);
    LkOptionTarget targets[] = {
        {link_options, &node->links}, {plugin->options, node->instance}, {0}};
    g_autoptr(GPtrArray) faults = lk_problems_new();
    node->values = lk_options_read(graph->config, section, targets, faults);
    if (faults->len == 0)
        note_plugin_check(node, problems);
    lk_problems_add_all(problems, faults);
    return node;
}

static void free_node(void *data)
{
    LkNode *node = data;
    g_free(node->name);
    g_free(node->instance);
    g_clear_pointer(&node->values, lk_option_values_free);
    g_ptr_array_unref(node->inputs);
    g_free(node);
}

static void free_chain(void *data)
{
    g_free(((LkNode *)data)->name);
    g_free(data);
}

LkNode *lk_graph_node(const LkGraph *graph, const char *name)
{
    for (guint i = 0; i < graph->nodes->len; i++)
        if (g_ascii_strcasecmp(((LkNode *)graph->nodes->pdata[i])->name, name) == 0)
            return graph->nodes->pdata[i];
    return NULL;
}

static char *line_of(const LkNode *node, const LkOption *option)
{
    g_autofree char *start = g_strdup_printf("\n%s = ", option->name);
    const char *line = strstr(node->values->pathless_text->str, start);
    return line ? g_strndup(line, 1 + strcspn(line + 1, "\n")) : NULL;
}

void lk_node_inherit(const LkNode *node, const LkNode *base, const json_t *own)
{
    const char *const *names = node->plugin->inherited_options;
    for (const LkOption *option = node->plugin->options; names && option && option->name;
         option++) {
        g_autofree char *old = line_of(node, option), *line = line_of(base, option);
        if (!old || !line || !g_strv_contains(names, option->name) ||
            json_object_get(own, option->name))
            continue;
        memcpy((char *)node->instance + option->offset, (char *)base->instance + option->offset,
               lk_option_field_size(option->type));
        g_string_replace(node->values->text, old, line, 1);
        g_string_replace(node->values->pathless_text, old, line, 1);
    }
}

/* ---- Edges ---- */

typedef struct {
    LkGraph *graph;
    GPtrArray *problems;
    GPtrArray *path; /* the nodes being linked, to show a cycle */
} Linker;

static void note_missing(const Linker *linker, const LkSection *section, const char *key,
                         const char *name)
{
    if (lk_problems_are_full(linker->problems))
        return;
    g_autofree const char **names = lk_config_section_names(linker->graph->config);
    g_autofree char *suggestion = lk_suggest(name, names);
    lk_problem(linker->problems, section, key, "there is no section named '%s'%s", name,
               suggestion);
}

static gboolean gives(const LkNode *node, LkFlow flow)
{
    return flow == LK_FLOW_MODELS ? node->is_saved_model : node->plugin->gives == flow;
}

/* The node `name`, if it exists and gives `flow`. */
static LkNode *follow(const Linker *linker, const LkSection *section, const char *key,
                      const char *name, LkFlow flow)
{
    LkNode *node = lk_graph_node(linker->graph, name);
    const LkSection *named = lk_config_section(linker->graph->config, name);
    if (!named) {
        note_missing(linker, section, key, name);
    } else if (!node || (node->plugin && !gives(node, flow))) {
        g_autofree char *header = lk_section_header(named);
        lk_problem(linker->problems, section, key, "takes %s, but %s gives %s", lk_flow_name(flow),
                   header,
                   node && node->plugin->gives ? lk_flow_name(node->plugin->gives) : "none");
    } else if (node->plugin) {
        return node;
    }
    return NULL;
}

static LkNode *extend_chain(const Linker *linker, LkNode *chain, LkNode *preprocessor)
{
    preprocessor->depth = 1;
    if (!chain)
        return preprocessor;
    GPtrArray *chains = linker->graph->chains;
    for (guint i = 0; i < chains->len; i++) {
        LkNode *known = chains->pdata[i];
        if (known->text == chain && known->section == preprocessor->section)
            return known;
    }
    LkNode *node = g_memdup2(preprocessor, sizeof *node);
    node->name = g_strconcat(chain->name, ">", preprocessor->name, NULL);
    node->text = chain;
    node->depth = chain->depth + 1;
    g_ptr_array_add(chains, node);
    return node;
}

static void link_text(const Linker *linker, LkNode *node)
{
    const LkList *names = &node->links.preprocess;
    for (size_t i = 0; i < MIN(names->count, LK_MAX_DEPTH); i++) {
        LkNode *next = follow(linker, node->section, "preprocess", names->names[i], LK_FLOW_TEXT);
        if (next)
            node->text = extend_chain(linker, node->text, next);
    }
    node->depth = 1 + (node->text ? node->text->depth : 0);
}

static void note_cycle(const Linker *linker, const LkNode *node, const LkNode *input)
{
    guint start = 0;
    g_ptr_array_find(linker->path, input, &start);
    g_autoptr(GString) cycle = g_string_new(NULL);
    for (guint i = start; i < linker->path->len; i++)
        g_string_append_printf(cycle, "%s -> ", ((const LkNode *)linker->path->pdata[i])->name);
    lk_problem(linker->problems, node->section, lk_input_key(node->plugin), "makes a cycle: %s%s",
               cycle->str, input->name);
}

static void check_links(const Linker *linker, const LkNode *node)
{
    const char *key = lk_input_key(node->plugin);
    if (node->depth == LK_MAX_DEPTH + 1)
        lk_problem(linker->problems, node->section, NULL,
                   "ends a chain of more than %d steps, which is the limit", LK_MAX_DEPTH);
    if (node->stacking > LK_MAX_STACKING && trains_on_scores(node->plugin))
        lk_problem(linker->problems, node->section, key,
                   "stacks scores more than %d deep, which is the limit", LK_MAX_STACKING);
    if (lk_input_flow(node->plugin) == LK_FLOW_SEQUENCES && node->links.inputs.count > 1)
        lk_problem(linker->problems, node->section, key, "takes the sequences of one section only");

    const char *data = node->links.data;
    if (!data || linker->graph->config->is_saved)
        return;
    const LkSection *named = lk_config_section(linker->graph->config, data);
    if (!named)
        note_missing(linker, node->section, "data", data);
    else if (!g_str_equal(named->kind, "data"))
        lk_problem(linker->problems, node->section, "data", "'%s' is not a [data] section", data);
}

static void link_node(const Linker *linker, LkNode *node)
{
    if (node->depth > 0 || !node->plugin)
        return;
    link_text(linker, node);
    node->is_linking = TRUE;
    g_ptr_array_add(linker->path, node);
    for (size_t i = 0; i < node->links.inputs.count; i++) {
        LkNode *input = follow(linker, node->section, lk_input_key(node->plugin),
                               node->links.inputs.names[i], lk_input_flow(node->plugin));
        if (input && input->is_linking) {
            note_cycle(linker, node, input);
        } else if (input) {
            link_node(linker, input);
            g_ptr_array_add(node->inputs, input);
            node->depth = MAX(node->depth, input->depth + 1);
            node->stacking = MAX(node->stacking, input->stacking + trains_on_scores(node->plugin));
            input->is_a_member |= node->plugin->kind == LK_COMBINER;
            input->is_a_feature |= node->plugin->kind != LK_COMBINER;
        }
    }
    g_ptr_array_remove(linker->path, node);
    node->is_linking = FALSE;
    check_links(linker, node);
}

/* ---- The graph ---- */

static void link_nodes(const Linker *linker)
{
    const GPtrArray *nodes = linker->graph->nodes;
    size_t edges = 0;
    for (guint i = 0; i < nodes->len; i++) {
        const LkLinks *links = &((const LkNode *)nodes->pdata[i])->links;
        edges += links->preprocess.count + links->inputs.count;
    }
    if (edges > LK_MAX_EDGES) {
        lk_problem_at(linker->problems, linker->graph->config->origin,
                      "its steps name %zu inputs in all; the limit is %d", edges, LK_MAX_EDGES);
        return;
    }
    for (guint i = 0; i < nodes->len; i++)
        link_node(linker, nodes->pdata[i]);
}

static void sort_nodes(const Linker *linker)
{
    LkGraph *graph = linker->graph;
    for (guint i = 0; i < graph->nodes->len; i++) {
        LkNode *node = graph->nodes->pdata[i];
        if (lk_keeps_own_labels(node) && node->is_a_member)
            lk_problem(linker->problems, node->section, NULL,
                       "is both a feature, with its own labels, and a member, with the data's; "
                       "give each use a section of its own");
        else if (node->plugin && node->plugin->kind == LK_EVALUATOR)
            g_ptr_array_add(graph->evaluators, node);
        else if (node->plugin && node->plugin->gives == LK_FLOW_SCORES &&
                 !lk_keeps_own_labels(node))
            g_ptr_array_add(graph->scored, node);
    }
}

static void read_pipeline(const Linker *linker)
{
    LkGraph *graph = linker->graph;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    LkSection absent = {.kind = "pipeline", .name = "pipeline", .entries = none};
    const LkSection *section = lk_config_section(graph->config, "pipeline");
    LkOptionTarget targets[] = {{pipeline_options, graph}, {0}};
    graph->values =
        lk_options_read(graph->config, section ? section : &absent, targets, linker->problems);

    if (graph->output_name)
        graph->output = follow(linker, section, "output", graph->output_name, LK_FLOW_SCORES);
    else if (graph->scored->len > 0)
        graph->output = graph->scored->pdata[graph->scored->len - 1];
    if (graph->output && lk_keeps_own_labels(graph->output))
        lk_problem(linker->problems, section, "output", "'%s' serves as a feature here",
                   graph->output_name);
}

LkGraph *lk_graph_new(const LkConfig *config, const LkPlugin *saved_model, const LkSession *session,
                      GPtrArray *problems)
{
    LkGraph *graph = g_new(LkGraph, 1);
    *graph = (LkGraph){.config = config,
                       .nodes = g_ptr_array_new_with_free_func(free_node),
                       .chains = g_ptr_array_new_with_free_func(free_chain),
                       .scored = g_ptr_array_new(),
                       .evaluators = g_ptr_array_new()};
    lk_problems_add_all(problems, config->problems);
    for (guint i = 0; i < config->sections->len; i++) {
        const LkSection *section = config->sections->pdata[i];
        if (g_strv_contains(LK_CHOICES("data", "pipeline", "sweep", "predictions"), section->kind))
            continue;
        const LkPlugin *plugin = g_str_equal(section->kind, "model")
                                     ? saved_model
                                     : find_plugin(section, session, problems);
        g_ptr_array_add(graph->nodes, new_node(graph, section, plugin, problems));
    }

    g_autoptr(GPtrArray) path = g_ptr_array_new();
    Linker linker = {.graph = graph, .problems = problems, .path = path};
    link_nodes(&linker);
    sort_nodes(&linker);
    read_pipeline(&linker);
    return graph;
}

void lk_graph_free(LkGraph *graph)
{
    g_ptr_array_unref(graph->nodes);
    g_ptr_array_unref(graph->chains);
    g_ptr_array_unref(graph->scored);
    g_ptr_array_unref(graph->evaluators);
    lk_option_values_free(graph->values);
    g_free(graph);
}
