#include "model.h"

#include "core/base/files.h"
#include "core/base/memory.h"
#include "core/base/names.h"
#include "core/base/span.h"
#include "core/plugin/loader.h"
#include "model-file.h"

#include <stdlib.h>

/* Bounds what one file can make the loader do, however its models nest. */
#define MAX_NESTED_MODELS 64

/* ---- Packing ---- */

static void add_text(GPtrArray *arrays, const char *name, const char *text, size_t length)
{
    lk_arrays_add(arrays, name, LK_U8, g_bytes_new(text, length));
}

static void add_config(GPtrArray *arrays, const LkGraph *graph, const GPtrArray *steps)
{
    const LkStep *output = steps->pdata[steps->len - 1];
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "[pipeline]\noutput = %s\nseed = %d\n", output->node->name, graph->seed);
    g_autoptr(GHashTable) written = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < steps->len; i++) {
        const LkNode *node = ((const LkStep *)steps->pdata[i])->node;
        if (g_hash_table_add(written, node->section->name))
            g_string_append_printf(text, "\n%s", node->values->pathless_text->str);
    }
    add_text(arrays, "config", text->str, text->len);
}

void lk_arrays_add_labels(GPtrArray *arrays, const char *name, const LkLabels *labels)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < labels->count; i++)
        g_string_append_len(names, labels->names[i], (gssize)strlen(labels->names[i]) + 1);
    add_text(arrays, name, names->str, names->len);
}

static void add_labels(GPtrArray *arrays, const LkLabels *labels, LkUnit unit)
{
    add_text(arrays, "unit", lk_unit_name(unit), strlen(lk_unit_name(unit)));
    lk_arrays_add_labels(arrays, "labels", labels);
}

GPtrArray *lk_model_arrays(const LkGraph *graph, const GPtrArray *steps)
{
    const LkStep *output = steps->pdata[steps->len - 1];
    GPtrArray *arrays = lk_arrays_new();
    add_config(arrays, graph, steps);
    add_labels(arrays, output->shape.labels, output->shape.unit);
    for (guint i = 0; i < steps->len; i++) {
        const LkStep *step = steps->pdata[i];
        for (guint j = 0; j < step->arrays->len; j++) {
            const LkArray *own = step->arrays->pdata[j];
            g_autofree char *name = g_strconcat(step->node->name, "/", own->name, NULL);
            lk_arrays_add(arrays, name, own->type, g_bytes_ref(own->bytes));
        }
    }
    return arrays;
}

/* ---- Other programs' files ---- */

/* The arrays of a model whose one step holds the file. */
static GPtrArray *wrap_file(GBytes *file, const char *plugin, GStrv labels)
{
    GPtrArray *arrays = lk_arrays_new();
    g_autofree char *config = g_strdup_printf("[classifier model]\nplugin = %s\n", plugin);
    add_text(arrays, "config", config, strlen(config));
    qsort(labels, g_strv_length(labels), sizeof *labels, lk_compare_names);
    add_labels(arrays, &(LkLabels){g_strv_length(labels), (const char **)labels}, LK_UNIT_TEXT);
    lk_arrays_add(arrays, "model/" LK_CLAIMED_FILE, LK_U8, g_bytes_ref(file));
    return arrays;
}

/* Only modules are asked, since any other plugin would start its interpreter. */
static GPtrArray *offer_to_plugins(GBytes *file, const LkHost *host, GError **error)
{
    LkText contents = {g_bytes_get_data(file, NULL), g_bytes_get_size(file)};
    g_autoptr(GPtrArray) paths = lk_plugin_modules(host);
    for (guint i = 0; i < paths->len; i++) {
        const LkPlugin *plugin =
            lk_plugin_is_module(paths->pdata[i]) ? lk_plugin_open(paths->pdata[i], NULL) : NULL;
        g_autoptr(GError) cause = NULL;
        g_auto(GStrv) labels = plugin && plugin->claim ? plugin->claim(contents, &cause) : NULL;
        if (labels)
            return wrap_file(file, plugin->name, labels);
        if (cause) {
            lk_fail(error, LK_ERROR_MODEL, "cannot be loaded by the plugin '%s': %s", plugin->name,
                    cause->message);
            return NULL;
        }
    }
    lk_fail(error, LK_ERROR_MODEL, "is not a lidkit model, nor one that a plugin reads");
    return NULL;
}

/* ---- Loading ---- */

static LkText find_text(const GPtrArray *arrays, const char *name)
{
    const LkArray *array = lk_arrays_find(arrays, name);
    LkText text = {.data = ""};
    if (array && g_bytes_get_size(array->bytes) > 0)
        text.data = g_bytes_get_data(array->bytes, &text.length);
    return text;
}

static gboolean load_about(LkModel *model, GError **error)
{
    LkText text = find_text(model->arrays, "about");
    model->about = text.length ? json_loadb(text.data, text.length, 0, NULL) : NULL;
    return !text.length || json_is_object(model->about) ||
           lk_fail(error, LK_ERROR_MODEL, "its array 'about' is damaged");
}

/* An installed model is never written into, so it is safe to map. */
static GBytes *map_installed_base(const char *name, const LkHost *host, GError **error)
{
    g_autofree char *path = lk_is_name(name) ? lk_installed_model_path(name) : NULL;
    if (!path || !g_file_test(path, G_FILE_TEST_EXISTS)) {
        lk_fail(error, LK_ERROR_MODEL, "it is an add-on to the model '%s', which is not installed",
                name);
        return NULL;
    }
    GBytes *bytes =
        host->read_model ? host->read_model(host->data, path, error) : lk_map_file(path, error);
    if (bytes)
        lk_prefer_huge_pages(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    return bytes;
}

static gboolean load_base(LkModel *model, const LkPlugin *saved_model, LkSession *session,
                          GError **error)
{
    if (!json_object_get(model->about, "on_base"))
        return TRUE;
    const char *name = json_string_value(lk_model_base_fact(model, "name"));
    if (!name)
        return lk_fail(error, LK_ERROR_MODEL, "it does not name its base");
    const LkArray *embedded = lk_arrays_find(model->arrays, "base");
    g_autoptr(GBytes) mapped = embedded ? NULL : map_installed_base(name, &session->host, error);
    if (!embedded && !mapped)
        return FALSE;
    GBytes *bytes = embedded ? embedded->bytes : mapped;
    if (!(model->base = lk_model_load_nested(bytes, saved_model, session, error)))
        g_prefix_error(error, "its base '%s' ", name);
    return model->base != NULL;
}

static gboolean read_labels(LkText text, GPtrArray *names)
{
    gboolean is_sound = text.length == 0 || text.data[text.length - 1] == '\0';
    for (const char *name = text.data; is_sound && name < text.data + text.length;
         name += strlen(name) + 1) {
        is_sound = names->len < LK_MAX_LABELS && g_utf8_validate(name, -1, NULL) &&
                   !strpbrk(name, "\t\r\n") &&
                   strcmp(names->len ? names->pdata[names->len - 1] : "", name) < 0;
        g_ptr_array_add(names, g_strdup(name));
    }
    return is_sound;
}

/* As in training, a label that both have is spelled as in the base. */
static void merge_labels(GPtrArray *names, const LkLabels *base)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < base->count; i++)
        g_hash_table_add(keys, lk_label_key(base->names[i]));
    for (guint i = names->len; i > 0; i--)
        if (!g_hash_table_add(keys, lk_label_key(names->pdata[i - 1])))
            g_free(g_ptr_array_steal_index_fast(names, i - 1));
    for (size_t i = 0; i < base->count; i++)
        g_ptr_array_add(names, g_strdup(base->names[i]));
    g_ptr_array_sort(names, lk_compare_names);
}

static gboolean load_labels(LkModel *model, GError **error)
{
    LkText unit = find_text(model->arrays, "unit");
    model->unit = lk_span_equal(unit, lk_span_of("word")) ? LK_UNIT_WORD : LK_UNIT_TEXT;

    gboolean merges = model->base && lk_arrays_find(model->arrays, "own-labels");
    GPtrArray *names = g_ptr_array_new();
    gboolean is_sound =
        read_labels(find_text(model->arrays, merges ? "own-labels" : "labels"), names);
    if (is_sound && merges)
        merge_labels(names, &model->base->labels);
    model->labels.count = names->len;
    g_ptr_array_add(names, NULL);
    model->labels.names = (const char *const *)g_ptr_array_free(names, FALSE);
    if (!is_sound || model->labels.count == 0)
        return lk_fail(error, LK_ERROR_MODEL, "its labels are damaged");
    return model->labels.count <= LK_MAX_LABELS ||
           lk_fail(error, LK_ERROR_LIMIT, "with its base it has more than %d labels",
                   LK_MAX_LABELS);
}

static gboolean load_graph(LkModel *model, const LkPlugin *saved_model, const LkSession *session,
                           GError **error)
{
    LkText text = find_text(model->arrays, "config");
    if (!(model->config = lk_config_parse_from(text, "its config", ".", error)))
        return FALSE;
    model->config->is_saved = TRUE;
    model->config_text = g_string_new_len(text.data, (gssize)text.length);
    g_autoptr(GPtrArray) problems = lk_problems_new();
    model->graph = lk_graph_new(model->config, saved_model, session, problems);
    return lk_problems_check(problems, error) &&
           (model->graph->output || lk_fail(error, LK_ERROR_MODEL, "it has no classifier"));
}

static void give_arrays(LkStep *step, const GPtrArray *arrays)
{
    size_t length = strlen(step->node->name);
    for (guint i = 0; i < arrays->len; i++) {
        const LkArray *array = arrays->pdata[i];
        if (strncmp(array->name, step->node->name, length) == 0 && array->name[length] == '/')
            lk_arrays_add(step->arrays, array->name + length + 1, array->type,
                          g_bytes_ref(array->bytes));
    }
}

/* The base may be a later one than the config was written with. */
static gboolean find_base(LkModel *model, const LkNode *node, const LkStep **base, GError **error)
{
    const json_t *own = json_object_get(json_object_get(model->about, "on_base"), node->name);
    if (!(*base = model->base && own ? lk_model_output(model->base) : NULL))
        return TRUE;
    if ((*base)->plugin != node->plugin || model->base->steps->len != 1)
        return lk_fail(error, LK_ERROR_MODEL, "its base is not one step of the plugin '%s'",
                       node->plugin->name);
    g_autofree char *saved = g_strdup(node->values->pathless_text->str);
    lk_node_inherit(node, (*base)->node, own);
    g_string_replace(model->config_text, saved, node->values->pathless_text->str, 1);
    return TRUE;
}

static LkStep *load_step(LkModel *model, const LkNode *node, LkSession *session, GError **error)
{
    for (guint i = 0; i < model->steps->len; i++)
        if (((LkStep *)model->steps->pdata[i])->node == node)
            return model->steps->pdata[i];

    const LkStep *base;
    if (!find_base(model, node, &base, error))
        return NULL;
    g_autoptr(LkStep) step = lk_step_new(node, &model->labels, model->unit);
    step->base = base;
    if (node->text && !(step->text = load_step(model, node->text, session, error)))
        return NULL;
    for (guint i = 0; i < node->inputs->len; i++) {
        LkStep *input = load_step(model, node->inputs->pdata[i], session, error);
        if (!input)
            return NULL;
        g_ptr_array_add(step->inputs, input);
    }
    give_arrays(step, model->arrays);
    if (!lk_step_take_shape(step, error) || !lk_step_load(step, session, error))
        return NULL;
    g_ptr_array_add(model->steps, step);
    return g_steal_pointer(&step);
}

static GBytes *aligned(GBytes *bytes)
{
    size_t size;
    const void *data = g_bytes_get_data(bytes, &size);
    if ((uintptr_t)data % LK_ALIGNMENT == 0)
        return g_bytes_ref(bytes);
    void *contents;
    GBytes *copy = lk_aligned_bytes(size, &contents);
    memcpy(contents, data, size);
    return copy;
}

LkModel *lk_model_load(GBytes *bytes, const LkPlugin *saved_model, LkSession *session,
                       GError **error)
{
    g_autoptr(LkModel) model = g_new0(LkModel, 1);
    model->references = 1;
    gboolean is_own = lk_model_file_is_own(bytes);
    model->bytes = is_own ? aligned(bytes) : g_bytes_ref(bytes);
    model->steps = g_ptr_array_new();
    model->arrays = is_own ? lk_model_file_unpack(model->bytes, error)
                           : offer_to_plugins(bytes, &session->host, error);
    if (!model->arrays)
        return NULL;
    g_autoptr(GError) cause = NULL;
    if (load_about(model, &cause) && load_base(model, saved_model, session, &cause) &&
        load_labels(model, &cause) && load_graph(model, saved_model, session, &cause) &&
        load_step(model, model->graph->output, session, &cause))
        return g_steal_pointer(&model);
    lk_fail(error, LK_ERROR_MODEL, "cannot be loaded: %s", cause->message);
    return NULL;
}

LkModel *lk_model_load_nested(GBytes *bytes, const LkPlugin *saved_model, LkSession *session,
                              GError **error)
{
    static _Thread_local unsigned depth, opened;
    opened = depth == 0 ? 1 : opened + 1;
    if (opened > MAX_NESTED_MODELS) {
        lk_fail(error, LK_ERROR_LIMIT, "makes more than %d nested models", MAX_NESTED_MODELS);
        return NULL;
    }
    depth++;
    LkModel *model = lk_model_load(bytes, saved_model, session, error);
    depth--;
    return model;
}

/* ---- Using ---- */

const LkModel *lk_model_find_add_on(const LkModel *model)
{
    while (model->base && lk_arrays_find(model->arrays, "base"))
        model = model->base;
    return model->base ? model : NULL;
}

LkModel *lk_model_ref(LkModel *model)
{
    model->references++;
    return model;
}

void lk_model_unref(LkModel *model)
{
    if (--model->references > 0)
        return;
    for (size_t i = 0; i < LK_SPARE_PREDICTORS; i++)
        if (model->spare_predictors[i])
            lk_predictor_free(model->spare_predictors[i]);
    for (guint i = model->steps->len; i > 0; i--)
        lk_step_free(model->steps->pdata[i - 1]);
    g_ptr_array_unref(model->steps);
    g_clear_pointer(&model->graph, lk_graph_free);
    g_clear_pointer(&model->config, lk_config_free);
    if (model->config_text)
        g_string_free(model->config_text, TRUE);
    g_strfreev((GStrv)model->labels.names);
    g_clear_pointer(&model->base, lk_model_unref);
    json_decref(model->training);
    json_decref(model->about);
    g_clear_pointer(&model->arrays, g_ptr_array_unref);
    g_bytes_unref(model->bytes);
    g_free(model);
}

GBytes *lk_model_bytes(const LkModel *model)
{
    return model->bytes;
}

gboolean lk_model_save(const LkModel *model, const char *path, GError **error)
{
    return lk_model_file_check_replaceable(path, error) &&
           lk_write_file(path, g_bytes_get_data(model->bytes, NULL), g_bytes_get_size(model->bytes),
                         error);
}

const LkLabels *lk_model_labels(const LkModel *model)
{
    return &model->labels;
}

LkUnit lk_model_unit(const LkModel *model)
{
    return model->unit;
}
