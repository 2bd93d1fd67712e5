/* Reads files and folders into a data set. */
#include "dataset.h"
#include "span.h"

/* A row with spaces for its tab looks like one that has lost its label and has a word in the
 * label's place. So a label that such a row brings is in doubt until a row with a tab has it. */
typedef struct {
    int32_t label;
    size_t line;
} Doubt;

#define MAX_DOUBTS 1000

typedef struct {
    LkData *data;
    const LkReadOptions *options;
    LkBlock *block;
    GArray *doubts;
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

static void weigh_doubts(const Loader *loader, const LkRow *row, size_t known_labels)
{
    LkItems items = lk_data_items(loader->data);
    Doubt doubt = {items.labels[items.batch.count - 1], row->line};
    if (row->lacks_tab && (size_t)doubt.label == known_labels)
        g_array_append_val(loader->doubts, doubt);
    for (guint index = 0; !row->lacks_tab && index < loader->doubts->len; index++)
        if (g_array_index(loader->doubts, Doubt, index).label == doubt.label)
            g_array_remove_index(loader->doubts, index);
}

static gboolean check_doubts(const Loader *loader, const char *name, guint allowed, GError **error)
{
    return loader->doubts->len <= allowed ||
           lk_fail(error, LK_ERROR_DATA, "%s:%zu: no tab between the text and its label", name,
                   g_array_index(loader->doubts, Doubt, 0).line);
}

static gboolean add_row(const Loader *loader, const LkRow *row, size_t item, LkText file_label,
                        GError **error)
{
    const LkBatch *batch = &loader->block->batch;
    size_t known_labels = row->lacks_tab ? lk_data_labels(loader->data).count : 0;
    if (batch->starts_sentence && batch->starts_sentence[item])
        lk_data_end_sentence(loader->data);
    if (!dataset_add(loader->data, batch->texts[item], row->label.length ? row->label : file_label,
                     batch->hints ? batch->hints[item] : span_of(""), row->weight, error))
        return FALSE;
    if (row->lacks_tab || loader->doubts->len)
        weigh_doubts(loader, row, known_labels);
    return TRUE;
}

static gboolean add_block(const Loader *loader, const char *name, LkText file_label, GError **error)
{
    const LkBlock *block = loader->block;
    size_t item = 0;
    for (const LkRow *row = block->rows; row < block->rows + block->row_count; row++) {
        if (row->is_item && !add_row(loader, row, item++, file_label, error)) {
            g_prefix_error(error, "%s:%zu: ", name, row->line);
            return FALSE;
        }
        if (!check_doubts(loader, name, MAX_DOUBTS, error))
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

static gboolean load_file(const Loader *loader, const char *path, LkReadFlags flags, GError **error)
{
    g_autoptr(LkReader) reader =
        lk_reader_open(path, loader->options, flags | LK_READ_LABELS, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = lk_reader_layout(reader);
    g_autofree char *label = label_from_path(path);
    size_t first = count_items(loader);
    dataset_start_source(loader->data, path, source_kind(layout), layout->unit);

    GError *fault = NULL;
    while (lk_reader_next(reader, loader->block, &fault))
        if (!lk_block_parse(loader->block, error) || !check_unit(loader, layout, error) ||
            !add_block(loader, layout->name, span_of(label), error))
            return FALSE;
    if (fault) {
        g_propagate_error(error, fault);
        return FALSE;
    }
    if (source_kind(layout) == LK_SOURCE_RANKED)
        dataset_weigh_by_rank(loader->data, first);
    return check_doubts(loader, layout->name, 0, error);
}

/* Hidden files, backups and the notes that come with a corpus. */
static gboolean is_beside_the_data(const char *name)
{
    static const char *const notes[] = {"readme", "license", "licence", "notice", "copying"};
    LkText stem = {name, strcspn(name, ".")};
    for (size_t note = 0; note < G_N_ELEMENTS(notes); note++)
        if (span_is(stem, notes[note]))
            return TRUE;
    return stem.length == 0 || g_str_has_suffix(name, "~") || strcmp(name, "__MACOSX") == 0 ||
           span_is(span_of(name), "thumbs.db") || span_is(span_of(name), "desktop.ini");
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
    g_autoptr(GArray) doubts = g_array_new(FALSE, FALSE, sizeof(Doubt));
    Loader loader = {data, options, block, doubts};
    for (; *paths; paths++) {
        size_t before = count_items(&loader);
        if (!load_path(&loader, *paths, 0, error))
            return NULL;
        if (count_items(&loader) == before) {
            lk_fail(error, LK_ERROR_DATA, "%s is empty: it holds no labelled rows", *paths);
            return NULL;
        }
    }
    return g_steal_pointer(&data);
}
