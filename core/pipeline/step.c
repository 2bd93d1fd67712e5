#include "step.h"

LkStep *lk_step_new(const LkNode *node, const LkLabels *labels, LkUnit unit)
{
    LkStep *step = g_new(LkStep, 1);
    *step = (LkStep){.node = node,
                     .plugin = node->plugin,
                     .instance = g_memdup2(node->instance, node->plugin->instance_size + 1),
                     .inputs = g_ptr_array_new(),
                     .arrays = lk_arrays_new(),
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

const void *lk_load_list(LkLoad *load, const char *name, LkType type, size_t *count, GError **error)
{
    static _Alignas(64) const char empty[1];
    const LkArray *array = lk_arrays_find(load->shape->step->arrays, name);
    if (!array || array->type != type) {
        lk_fail(error, LK_ERROR_MODEL, "has no %s array '%s'", lk_type_name(type), name);
        return NULL;
    }
    *count = g_bytes_get_size(array->bytes) / lk_type_size(type);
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
    load.load.base = step->base ? step->base->instance : NULL;
    step->needs_clearing = TRUE;
    if (step->plugin->load && !step->plugin->load(step->instance, &load.load, error))
        return lk_step_blame(step, error);
    step->columns = step->plugin->kind == LK_FEATURIZER ? load.load.columns : 0;
    step->window = load.load.window;
    return check_columns(step->columns, error) || lk_step_blame(step, error);
}

size_t lk_shape_window(const LkShape *shape)
{
    const GPtrArray *inputs = shape->step->inputs;
    return inputs->len ? ((const LkStep *)inputs->pdata[0])->window : 0;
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
