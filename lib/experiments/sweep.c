#include "sweep.h"

#include "core/base/names.h"
#include "core/config/options.h"

typedef struct {
    const LkEntry *entry;
    GStrv values;
    guint count;
} Axis;

static void clear_axis(void *data)
{
    g_strfreev(((Axis *)data)->values);
}

/* A whole number from a key that may be absent; whoever owns the key reports its faults. */
static int read_int(const LkSection *section, const char *key, const LkOption *option, int absent,
                    GError **error)
{
    g_autoptr(GPtrArray) allocations = g_ptr_array_new_with_free_func(g_free);
    const LkEntry *entry = lk_section_entry(section, key);
    int value = absent;
    if (entry)
        lk_option_parse(option, entry->value, ".", &value, allocations, error);
    return value;
}

static GArray *read_axes(const LkConfig *config, const LkSection *sweep, GPtrArray *problems)
{
    GArray *axes = g_array_new(FALSE, FALSE, sizeof(Axis));
    g_array_set_clear_func(axes, clear_axis);
    g_autoptr(LkConfig) trial = lk_config_copy(config);
    for (guint i = 0; sweep && i < sweep->entries->len; i++) {
        const LkEntry *entry = sweep->entries->pdata[i];
        g_autoptr(GError) error = NULL;
        if (g_str_equal(entry->key, "sample"))
            continue;
        if (g_str_has_prefix(entry->key, "sweep.") || g_str_equal(entry->key, "pipeline.metric")) {
            lk_problem(problems, sweep, entry->key, "cannot be swept");
        } else if (!lk_config_put(trial, entry->key, "", entry, &error)) {
            lk_problem(problems, sweep, entry->key, "%s", error->message);
        } else {
            Axis axis = {.entry = entry, .values = lk_value_split(entry->value, '|')};
            axis.count = g_strv_length(axis.values);
            g_array_append_val(axes, axis);
        }
    }
    return axes;
}

/* Moves the seed's axis to the end, and returns its number of values, or 0 without one. */
static guint put_seeds_last(GArray *axes)
{
    Axis *all = (Axis *)axes->data;
    for (guint i = 0; i < axes->len; i++) {
        Axis axis = all[i];
        if (!g_str_equal(axis.entry->key, LK_SEED_KEY))
            continue;
        memmove(all + i, all + i + 1, (axes->len - i - 1) * sizeof axis);
        all[axes->len - 1] = axis;
        return axis.count;
    }
    return 0;
}

/* A point of the grid is a string with the index on each axis in a fixed width, so points sort into
 * grid order and a grid too large to count can still be sampled. */
#define INDEX_FORMAT "%08x"
#define INDEX_WIDTH 8

static GPtrArray *list_points(const GArray *axes, guint axis_count, size_t count, GRand *random)
{
    GPtrArray *points = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    while (points->len < count) {
        g_autoptr(GString) point = g_string_new(NULL);
        for (guint i = 0, rest = points->len; i < axis_count; i++) {
            guint size = g_array_index(axes, Axis, i).count;
            g_string_append_printf(point, INDEX_FORMAT,
                                   random ? (guint)g_rand_int_range(random, 0, (int)size)
                                          : rest % size);
            rest /= size;
        }
        if (!g_hash_table_contains(seen, point->str)) {
            g_ptr_array_add(points, g_strdup(point->str));
            g_hash_table_add(seen, points->pdata[points->len - 1]);
        }
    }
    g_ptr_array_sort(points, lk_compare_names);
    return points;
}

static LkVariant make_variant(const LkConfig *config, const GArray *axes, const char *point)
{
    LkVariant variant = {.config = lk_config_copy(config), .values = json_object()};
    for (guint i = 0; i < axes->len; i++) {
        const Axis *axis = &g_array_index(axes, Axis, i);
        g_autofree char *digits = g_strndup(point + i * INDEX_WIDTH, INDEX_WIDTH);
        const char *value = axis->values[g_ascii_strtoull(digits, NULL, 16)];
        lk_config_put(variant.config, axis->entry->key, value, axis->entry, NULL);
        g_autofree char *plain = lk_value_unquote(value);
        json_object_set_new(variant.values, axis->entry->key, lk_json_string(plain));
    }
    return variant;
}

/* The bytes of keys and values that each setting holds a copy of. */
static size_t measure_setting(const LkConfig *config, const GArray *axes)
{
    size_t bytes = 0;
    for (guint i = 0; i < config->sections->len; i++) {
        const LkSection *section = config->sections->pdata[i];
        for (guint j = 0; !g_str_equal(section->kind, "sweep") && j < section->entries->len; j++) {
            const LkEntry *entry = section->entries->pdata[j];
            bytes += strlen(entry->key) + strlen(entry->value);
        }
    }
    for (guint i = 0; i < axes->len; i++) {
        const Axis *axis = &g_array_index(axes, Axis, i);
        bytes += strlen(axis->entry->key) + strlen(axis->entry->value) / axis->count;
    }
    return bytes;
}

/* How many points of the grid to run, each with all the seeds; 0 if the sweep is refused. */
static size_t count_points(const LkConfig *config, const GArray *axes, double grid, guint seeds,
                           GPtrArray *problems)
{
    static const LkOption sample_option = {.type = LK_OPTION_INT, .min = 1, .max = LK_MAX_SETTINGS};
    const LkSection *sweep = lk_config_section(config, "sweep");
    g_autoptr(GError) error = NULL;
    int sample = read_int(sweep, "sample", &sample_option, INT_MAX, &error);
    double count = MIN(grid, sample) * seeds;
    size_t bytes = measure_setting(config, axes);
    if (error)
        lk_problem(problems, sweep, "sample", "%s", error->message);
    else if (count > LK_MAX_SETTINGS)
        lk_problem(problems, sweep, NULL,
                   "has %.0f settings; the limit is %d, so list fewer values or add `sample = N`",
                   count, LK_MAX_SETTINGS);
    else if (count * config->sections->len > LK_MAX_SWEPT_SECTIONS)
        lk_problem(problems, sweep, NULL,
                   "has %.0f settings of %u sections each; the limit is %d sections in all", count,
                   config->sections->len, LK_MAX_SWEPT_SECTIONS);
    else if (count > 1 && count * (double)bytes > LK_MAX_SWEPT_BYTES)
        lk_problem(problems, sweep, NULL,
                   "has %.0f settings of %zu bytes each; the limit is %u bytes in all", count,
                   bytes, LK_MAX_SWEPT_BYTES);
    else
        return (size_t)count / seeds;
    return 0;
}

GArray *lk_sweep_expand(const LkConfig *config, GPtrArray *problems)
{
    lk_problems_add_all(problems, config->problems);
    g_autoptr(GArray) axes = read_axes(config, lk_config_section(config, "sweep"), problems);
    guint listed_seeds = put_seeds_last(axes), seeds = MAX(listed_seeds, 1);
    guint grid_axes = axes->len - (listed_seeds > 0);
    double grid = 1;
    for (guint i = 0; i < grid_axes; i++)
        grid *= g_array_index(axes, Axis, i).count;
    size_t count = count_points(config, axes, grid, seeds, problems);
    /* A sweep that is refused has one setting, in which the config's other faults are found. */
    if (count == 0)
        count = seeds = 1;

    int seed = read_int(lk_config_section(config, "pipeline"), "seed",
                        &(LkOption){.type = LK_OPTION_INT}, 1, NULL);
    g_autoptr(GRand) random = (double)count < grid ? g_rand_new_with_seed((guint32)seed) : NULL;
    g_autoptr(GPtrArray) points = list_points(axes, grid_axes, count, random);
    GArray *variants = g_array_new(FALSE, FALSE, sizeof(LkVariant));
    for (guint i = 0; i < points->len * seeds; i++) {
        g_autofree char *point =
            g_strdup_printf("%s" INDEX_FORMAT, (char *)points->pdata[i / seeds], i % seeds);
        LkVariant variant = make_variant(config, axes, point);
        variant.seeds = seeds;
        g_array_append_val(variants, variant);
    }
    return variants;
}
