/* Reads files and folders into a data set. */
#include "core/base/span.h"
#include "dataset.h"
#include "row-checks.h"

typedef struct {
    LkData *data;
    const LkReadOptions *options;
    LkBlock *block;
} Loader;

static size_t count_items(const Loader *loader)
{
    return lk_data_items(loader->data).batch.count;
}

/* "pt-BR" from "corpus/pt-BR.txt.gz". */
static char *label_from_path(const char *path)
{
    char *name = g_path_get_basename(path);
    name[strcspn(name, ".")] = '\0';
    return name;
}

static gboolean add_row(const Loader *loader, const LkRow *row, size_t item, LkText file_label,
                        GError **error)
{
    const LkBatch *batch = &loader->block->batch;
    if (batch->starts_sentence && batch->starts_sentence[item])
        lk_data_end_sentence(loader->data);
    return lk_dataset_add(loader->data, batch->texts[item],
                          row->label.length ? row->label : file_label,
                          batch->hints ? batch->hints[item] : lk_span_of(""), row->weight, error);
}

static gboolean add_block(const Loader *loader, LkRowChecks *checks, LkText file_label,
                          GError **error)
{
    const LkBlock *block = loader->block;
    size_t item = 0;
    for (const LkRow *row = block->rows; row < block->rows + block->row_count; row++) {
        if (!row->is_item)
            continue;
        if (!add_row(loader, row, item++, file_label, error)) {
            g_prefix_error(error, "%s:%zu: ", checks->name, row->line);
            return FALSE;
        }
        if (!lk_row_checks_note(checks, row, error))
            return FALSE;
    }
    return TRUE;
}

static LkSourceKind source_kind(const LkLayout *layout)
{
    if (strcmp(layout->format, "counts") == 0)
        return LK_SOURCE_COUNTS;
    return strcmp(layout->format, "ranked") == 0 ? LK_SOURCE_RANKED : LK_SOURCE_TEXT;
}

static gboolean check_unit(const Loader *loader, const LkLayout *layout, GError **error)
{
    LkItems items = lk_data_items(loader->data);
    if (!loader->block->batch.count || items.batch.unit == layout->unit)
        return TRUE;
    return lk_fail(error, LK_ERROR_DATA,
                   "%s holds %s, but %s does not; set unit to word or text to read them together",
                   layout->name, layout->unit == LK_UNIT_WORD ? "words" : "whole texts",
                   items.sources[items.source_ids[0]].path);
}

static gboolean check_not_empty(const Loader *loader, size_t items_before, const char *name,
                                GError **error)
{
    return count_items(loader) > items_before ||
           lk_fail(error, LK_ERROR_DATA, "%s is empty: it holds no labelled rows", name);
}

static gboolean load_file(const Loader *loader, const char *path, LkReadFlags flags, GError **error)
{
    g_autoptr(LkReader) reader =
        lk_reader_open(path, loader->options, flags | LK_READ_LABELS, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = lk_reader_layout(reader);
    g_autofree char *label = label_from_path(path);
    size_t first = count_items(loader);
    lk_dataset_start_source(loader->data, path, source_kind(layout), layout->unit);
    g_auto(LkRowChecks) checks =
        lk_row_checks_new(loader->data, layout->name, source_kind(layout) == LK_SOURCE_COUNTS);

    GError *fault = NULL;
    while (lk_reader_next(reader, loader->block, &fault))
        if (!lk_block_parse(loader->block, error) || !check_unit(loader, layout, error) ||
            !add_block(loader, &checks, lk_span_of(label), error))
            return FALSE;
    if (fault) {
        g_propagate_error(error, fault);
        return FALSE;
    }
    if (source_kind(layout) == LK_SOURCE_RANKED)
        lk_dataset_weigh_by_rank(loader->data, first);
    return check_not_empty(loader, first, layout->name, error) &&
           lk_row_checks_finish(&checks, error);
}

/* Hidden files, backups and the notes that come with a corpus. */
static gboolean is_beside_the_data(const char *name)
{
    static const char *const notes[] = {"readme", "license", "licence", "notice", "copying"};
    LkText stem = {name, strcspn(name, ".")};
    for (size_t note = 0; note < G_N_ELEMENTS(notes); note++)
        if (lk_span_is(stem, notes[note]))
            return TRUE;
    return stem.length == 0 || g_str_has_suffix(name, "~") || strcmp(name, "__MACOSX") == 0 ||
           lk_span_is(lk_span_of(name), "thumbs.db") || lk_span_is(lk_span_of(name), "desktop.ini");
}

static int compare_paths(gconstpointer first, gconstpointer second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* The paths in a folder, sorted by bytes. */
static GPtrArray *list_folder(const char *path, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &fault);
    if (!folder) {
        lk_fail(error, LK_ERROR_IO, "%s", fault->message);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (!is_beside_the_data(name))
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

static gboolean load_path(const Loader *loader, const char *path, LkReadFlags flags, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return load_file(loader, path, flags, error);
    g_autoptr(GPtrArray) paths = list_folder(path, error);
    for (guint index = 0; paths && index < paths->len; index++)
        if (!load_path(loader, paths->pdata[index], LK_READ_BY_LABEL, error))
            return FALSE;
    return paths != NULL;
}

LkData *lk_data_read(const char *const *paths, const LkReadOptions *options, GError **error)
{
    g_autoptr(LkData) data = lk_data_new(LK_UNIT_TEXT);
    g_autoptr(LkBlock) block = lk_block_new();
    Loader loader = {data, options, block};
    for (; *paths; paths++) {
        size_t before = count_items(&loader);
        if (!load_path(&loader, *paths, 0, error) ||
            !check_not_empty(&loader, before, *paths, error))
            return NULL;
    }
    return g_steal_pointer(&data);
}
