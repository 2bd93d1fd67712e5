#include "step.h"

#include "../config/problems.h"
#include "saved-model.h"

static const struct {
    const char *name;
    size_t size;
} types[] = {
    [LK_U8] = {"u8", 1},   [LK_U16] = {"u16", 2}, [LK_U32] = {"u32", 4}, [LK_U64] = {"u64", 8},
    [LK_I32] = {"i32", 4}, [LK_F32] = {"f32", 4}, [LK_F64] = {"f64", 8},
};

size_t lk_type_size(LkType type)
{
    return type < G_N_ELEMENTS(types) ? types[type].size : 0;
}

const char *lk_type_name(LkType type)
{
    return types[type].name;
}

static void free_array(void *data)
{
    LkArray *array = data;
    g_free(array->name);
    g_bytes_unref(array->bytes);
    g_free(array);
}

LkStep *lk_step_new(const LkNode *node, const LkLabels *labels, LkUnit unit)
{
    LkStep *step = g_new(LkStep, 1);
    *step = (LkStep){.node = node,
                     .plugin = node->plugin,
                     .instance = g_memdup2(node->instance, node->plugin->instance_size + 1),
                     .inputs = g_ptr_array_new(),
                     .arrays = g_ptr_array_new_with_free_func(free_array),
                     .shape = {.unit = unit, .labels = labels, .step = step},
                     .labels = labels};
    return step;
}

void lk_step_free(LkStep *step)
{
    if (step->needs_clearing && step->plugin->clear)
        step->plugin->clear(step->instance);
    g_free(step->instance);
    g_free((void *)step->shape.member_names);
    g_free((void *)step->shape.member_labels);
    g_ptr_array_unref(step->inputs);
    g_ptr_array_unref(step->arrays);
    g_free(step);
}

gboolean lk_step_blame(const LkStep *step, GError **error)
{
    g_autofree char *header = lk_section_header(step->node->section);
    if (error && !*error)
        lk_fail(error, LK_ERROR_PLUGIN, "the plugin '%s' failed without saying why",
                step->plugin->name);
    g_prefix_error(error, "%s ", header);
    return FALSE;
}

/* ---- Arrays ---- */

void lk_step_add_array(LkStep *step, const char *name, LkType type, GBytes *bytes)
{
    LkArray *array = g_new(LkArray, 1);
    *array = (LkArray){.name = g_strdup(name), .type = type, .bytes = bytes};
    g_ptr_array_add(step->arrays, array);
}

const LkArray *lk_step_array(const LkStep *step, const char *name)
{
    for (guint i = 0; i < step->arrays->len; i++)
        if (g_str_equal(((const LkArray *)step->arrays->pdata[i])->name, name))
            return step->arrays->pdata[i];
    return NULL;
}

const void *lk_load_list(LkLoad *load, const char *name, LkType type, size_t *count, GError **error)
{
    static _Alignas(64) const char empty[1];
    const LkArray *array = lk_step_array(load->shape->step, name);
    if (!array || array->type != type) {
        lk_fail(error, LK_ERROR_MODEL, "has no %s array '%s'", lk_type_name(type), name);
        return NULL;
    }
    *count = g_bytes_get_size(array->bytes) / types[type].size;
    return *count ? g_bytes_get_data(array->bytes, NULL) : empty;
}

const void *lk_load_array(LkLoad *load, const char *name, LkType type, size_t count, GError **error)
{
    size_t found;
    const void *values = lk_load_list(load, name, type, &found, error);
    if (values && found != count) {
        lk_fail(error, LK_ERROR_MODEL, "has %zu values in its array '%s', and needs %zu", found,
                name, count);
        return NULL;
    }
    return values;
}

/* ---- Loading ---- */

static gboolean check_columns(size_t columns, GError **error)
{
    return columns <= LK_MAX_COLUMNS ||
           lk_fail(error, LK_ERROR_LIMIT, "has %zu features; the limit is %u", columns,
                   LK_MAX_COLUMNS);
}

gboolean lk_step_take_shape(LkStep *step, GError **error)
{
    gboolean has_members = step->plugin->takes & (LK_FLOW_SCORES | LK_FLOW_MODELS);
    const char **names = g_new0(const char *, step->inputs->len + 1);
    const LkLabels **labels = g_new0(const LkLabels *, step->inputs->len + 1);
    for (guint i = 0; i < step->inputs->len; i++) {
        const LkStep *input = step->inputs->pdata[i];
        names[i] = input->node->name;
        labels[i] = input->labels;
        step->shape.columns += input->columns;
    }
    step->shape.member_count = has_members ? step->inputs->len : 0;
    step->shape.member_names = names;
    step->shape.member_labels = labels;
    return check_columns(step->shape.columns, error) || lk_step_blame(step, error);
}

gboolean lk_step_load(LkStep *step, LkSession *session, GError **error)
{
    LkCoreLoad load = {.load = {.shape = &step->shape}, .step = step, .session = session};
    step->needs_clearing = TRUE;
    if (step->plugin->load && !step->plugin->load(step->instance, &load.load, error))
        return lk_step_blame(step, error);
    step->columns = step->plugin->kind == LK_FEATURIZER ? load.load.columns : 0;
    return check_columns(step->columns, error) || lk_step_blame(step, error);
}

void lk_shape_name_column(const LkShape *shape, uint32_t column, GString *name)
{
    const GPtrArray *inputs = shape->step->inputs;
    for (guint i = 0; i < inputs->len; i++) {
        const LkStep *input = inputs->pdata[i];
        if (column >= input->columns) {
            column -= input->columns;
        } else if (!input->plugin->name_column) {
            g_string_append_printf(name, "%s #%u", input->node->name, column);
            return;
        } else {
            if (inputs->len > 1)
                g_string_append_printf(name, "%s: ", input->node->name);
            input->plugin->name_column(input->instance, column, name);
            return;
        }
    }
}

/* ---- Running ---- */

void lk_work_clear(LkWork *work)
{
    if (work->scratch && work->step->plugin->clear_scratch)
        work->step->plugin->clear_scratch(work->scratch);
    g_free(work->scratch);
    g_free(work->members);
    lk_output_clear(&work->joined);
}

static const LkRows *join_rows(const LkStep *step, LkWork *work, size_t first, size_t count,
                               const LkOutput *const *sources)
{
    if (step->inputs->len == 1) {
        work->rows = sources[0]->rows;
        work->rows.starts += first;
        work->rows.count = count;
        return &work->rows;
    }
    LkRows *joined = &work->joined.rows;
    lk_output_reset_rows(&work->joined, count, step->shape.columns);
    size_t size = 0;
    for (guint i = 0; i < step->inputs->len; i++)
        size += sources[i]->rows.starts[first + count] - sources[i]->rows.starts[first];
    lk_rows_reserve(joined, size);

    for (size_t item = first; item < first + count; item++) {
        uint32_t offset = 0;
        for (guint i = 0; i < step->inputs->len; i++) {
            lk_rows_append(joined, &sources[i]->rows, item, 1, offset);
            offset += sources[i]->rows.columns;
        }
        lk_rows_end_row(joined);
    }
    return joined;
}

LkCall lk_step_prepare(const LkStep *step, LkWork *work, const LkBatch *batch, size_t first,
                       const LkOutput *text, const LkOutput *const *sources)
{
    if (!work->step) {
        work->step = step;
        work->scratch = g_malloc0(step->plugin->scratch_size);
        work->members = g_new(LkScores, step->shape.member_count);
    }
    LkCall call = {.input = {.batch = *batch}, .scratch = work->scratch};
    if (text)
        call.input.batch.texts = text->texts.spans + first;
    if (step->plugin->takes & (LK_FLOW_ROWS | LK_FLOW_SEQUENCES))
        call.input.rows = join_rows(step, work, first, batch->count, sources);
    if (step->plugin->takes & LK_FLOW_SCORES) {
        for (guint i = 0; i < step->inputs->len; i++)
            work->members[i] = lk_scores_slice(&sources[i]->scores, first, batch->count);
        call.input.member_count = step->inputs->len;
        call.input.members = work->members;
    }
    return call;
}

void lk_step_reset_output(const LkStep *step, LkOutput *output, size_t count)
{
    if (step->plugin->kind == LK_PREPROCESSOR)
        lk_output_reset_texts(output, count);
    else if (step->plugin->kind == LK_FEATURIZER)
        lk_output_reset_rows(output, count, step->columns);
    else
        lk_output_reset_scores(output, count, step->labels);
}

static gboolean check_count(size_t given, const LkCall *call, GError **error)
{
    return given == call->input.batch.count ||
           lk_fail(error, LK_ERROR_PLUGIN, "gave %zu results for %zu items", given,
                   call->input.batch.count);
}

static gboolean run_plugin(const LkStep *step, const LkCall *call, LkOutput *output, GError **error)
{
    const LkPlugin *plugin = step->plugin;
    if (plugin->kind == LK_FEATURIZER)
        return plugin->featurize(step->instance, call, &output->rows, error) &&
               check_count(output->rows.count, call, error);
    if (plugin->kind == LK_PREPROCESSOR) {
        if (!plugin->preprocess(step->instance, call, &output->texts, error) ||
            !check_count(output->texts.count, call, error))
            return FALSE;
        lk_texts_settle(&output->texts);
        return TRUE;
    }

    LkScores *scores = &output->scores;
    memset(scores->decisions, 0x7F, scores->count * sizeof *scores->decisions);
    if (!plugin->predict(step->instance, call, scores, error))
        return FALSE;
    gboolean all_decided = TRUE;
    for (size_t i = 0; i < scores->count; i++)
        all_decided &= (uint32_t)scores->decisions[i] + 1 <= scores->labels->count;
    return all_decided || lk_fail(error, LK_ERROR_PLUGIN,
                                  "left an item undecided: end `predict` with lk_scores_softmax() "
                                  "or lk_scores_normalize()");
}

gboolean lk_step_run(const LkStep *step, const LkCall *call, LkOutput *output, GError **error)
{
    return run_plugin(step, call, output, error) || lk_step_blame(step, error);
}
