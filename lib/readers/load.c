/* Reads files and folders into a data set. */
#include "core/base/memory.h"
#include "core/base/names.h"
#include "core/base/sized.h"
#include "core/base/span.h"
#include "dataset.h"
#include "file-labels.h"
#include "reader.h"
#include "row-checks.h"

#include <lidkit/options.h>

typedef struct {
    LkData *data;
    LkReadOptions options;
    LkBlock *block;
    LkFileLabels *file_labels;
    size_t unchecked_bytes; /* read since the memory was last checked */
} Loader;

static size_t count_items(const Loader *loader)
{
    return lk_data_items(loader->data).batch.count;
}

static gboolean add_row(const Loader *loader, const LkRowChecks *checks, const LkRow *row,
                        size_t item, LkText file_label, GError **error)
{
    const LkBatch *batch = &loader->block->batch;
    if (batch->starts_sentence && batch->starts_sentence[item])
        lk_data_end_sentence(loader->data);
    return (!loader->options.skip_bad_rows || lk_row_checks_foresee(checks, row, error)) &&
           lk_dataset_add(loader->data, batch->texts[item],
                          row->label.length ? row->label : file_label,
                          batch->hints ? batch->hints[item] : lk_span_of(""), row->weight, error);
}

static gboolean add_block(const Loader *loader, const LkReader *reader, LkRowChecks *checks,
                          LkText file_label, GError **error)
{
    const LkBlock *block = loader->block;
    size_t item = 0;
    for (const LkRow *row = block->rows; row < block->rows + block->row_count; row++) {
        GError *fault = NULL;
        if (!row->is_item)
            continue;
        if (add_row(loader, checks, row, item++, file_label, &fault)) {
            if (!lk_row_checks_note(checks, row, error))
                return FALSE;
        } else if (lk_data_labels(loader->data).count == LK_MAX_LABELS) { /* no fault of one row */
            g_propagate_prefixed_error(error, fault, "%s:%zu: ", checks->name, row->line);
            return FALSE;
        } else if (!lk_reject_row(lk_reader_schema(reader), row->line, fault, error)) {
            return FALSE;
        }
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

/* Leaves room for the items' arrays to grow by half, and for the text up to the next check. */
static gboolean check_room(Loader *loader, const char *name, GError **error)
{
    enum { BYTES_PER_ITEM = 48 };
    const LkBatch *batch = &loader->block->batch;
    for (size_t item = 0; item < batch->count; item++)
        loader->unchecked_bytes += batch->texts[item].length + BYTES_PER_ITEM;
    if (loader->unchecked_bytes < LK_UNCHECKED_BYTES)
        return TRUE;
    size_t bytes = loader->unchecked_bytes + count_items(loader) * BYTES_PER_ITEM / 2;
    loader->unchecked_bytes = 0;
    if (lk_check_memory((double)bytes, "labelled data is held in memory whole", error))
        return TRUE;
    g_prefix_error(error, "cannot read more of %s: ", name);
    return FALSE;
}

static gboolean fail_on_empty(const char *name, GError **error)
{
    return lk_fail(error, LK_ERROR_DATA, "%s is empty: it holds no labelled rows", name);
}

/* Common words are short, so a ranked list starts with shorter words than it has on average. */
static void doubt_ranking(const Loader *loader, const char *name, size_t first)
{
    enum { HEAD = 100, SHORTER_PERCENT = 90 };
    LkBatch batch = lk_data_items(loader->data).batch;
    size_t head_bytes = 0, bytes = 0;
    for (size_t item = first; item < batch.count; item++) {
        bytes += batch.texts[item].length;
        head_bytes += item < first + HEAD ? batch.texts[item].length : 0;
    }
    if (100 * head_bytes * (batch.count - first) >= SHORTER_PERCENT * bytes * HEAD)
        lk_reader_warn(&loader->options,
                       "%s is read as a list with the commonest word first, but may be in no "
                       "order; set format to ranked or lines",
                       name);
}

static gboolean load_file(Loader *loader, const LkDataFile *file, GError **error)
{
    const char *path = file->path;
    LkReadFlags flags =
        LK_READ_LABELS | (file->depth || loader->options.label_from ? LK_READ_BY_LABEL : 0);
    g_autoptr(LkReader) reader = lk_reader_open(path, &loader->options, flags, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = lk_reader_layout(reader);
    g_autofree char *label = NULL;
    if (lk_reader_schema(reader)->format->by_label &&
        !(label = lk_file_label(loader->file_labels, file, error)))
        return FALSE;
    size_t first = count_items(loader);
    lk_dataset_start_source(loader->data, path, source_kind(layout), layout->unit);
    g_auto(LkRowChecks) checks = lk_row_checks_new(loader->data, layout);

    GError *fault = NULL;
    while (lk_reader_next(reader, loader->block, &fault))
        if (!lk_block_parse(loader->block, error) || !check_unit(loader, layout, error) ||
            !check_room(loader, layout->name, error) ||
            !add_block(loader, reader, &checks, lk_span_of(label), error))
            return FALSE;
    if (fault) {
        g_propagate_error(error, fault);
        return FALSE;
    }
    if (!lk_reader_finish(reader, error))
        return FALSE;
    if (source_kind(layout) == LK_SOURCE_RANKED)
        lk_dataset_weigh_by_rank(loader->data, first);
    if (source_kind(layout) == LK_SOURCE_RANKED && !loader->options.format)
        doubt_ranking(loader, layout->name, first);
    return count_items(loader) > first ? lk_row_checks_finish(&checks, error)
                                       : fail_on_empty(layout->name, error);
}

/* Hidden files, backups and the notes that come with a corpus. */
static gboolean is_beside_the_data(const char *name)
{
    LkText stem = {name, strcspn(name, ".")};
    return stem.length == 0 || g_str_has_suffix(name, "~") ||
           lk_span_is_one_of(stem,
                             LK_CHOICES("readme", "license", "licence", "notice", "copying")) ||
           lk_span_is_one_of(lk_span_of(name), LK_CHOICES("__MACOSX", "thumbs.db", "desktop.ini"));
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
    g_ptr_array_sort(paths, lk_compare_names);
    return paths;
}

static gboolean list_files(GArray *files, const char *path, unsigned depth, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_array_append_vals(files, &(LkDataFile){g_strdup(path), depth}, 1);
        return TRUE;
    }
    g_autoptr(GPtrArray) paths = list_folder(path, error);
    for (guint index = 0; paths && index < paths->len; index++)
        if (!list_files(files, paths->pdata[index], depth + 1, error))
            return FALSE;
    return paths != NULL;
}

static void clear_file(gpointer file)
{
    g_free(((LkDataFile *)file)->path);
}

#undef lk_data_read
LkData *lk_data_read(const char *const *paths, const LkReadOptions *options, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(LkDataFile));
    g_array_set_clear_func(files, clear_file);
    for (; *paths; paths++) {
        guint before = files->len;
        if (!list_files(files, *paths, 0, error) ||
            (files->len == before && !fail_on_empty(*paths, error)))
            return NULL;
    }
    g_autoptr(LkData) data = lk_data_new(LK_UNIT_TEXT);
    g_autoptr(LkBlock) block = lk_block_new();
    Loader loader = {.data = data, .options = lk_read_options_given(options), .block = block};
    g_autoptr(LkFileLabels) file_labels = loader.file_labels =
        lk_file_labels_new(files, loader.options.label_from, error);
    for (guint index = 0; file_labels && index < files->len; index++)
        if (!load_file(&loader, &g_array_index(files, LkDataFile, index), error))
            return NULL;
    LkLabels labels = lk_data_labels(data);
    lk_doubt_labels(&labels, &labels, "the data", &loader.options);
    return file_labels ? g_steal_pointer(&data) : NULL;
}
