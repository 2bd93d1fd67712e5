#include "split.h"

#include "cli/guards.h"
#include "cli/render/answers.h"
#include "cli/render/table.h"
#include "folder.h"
#include "identity.h"

enum {
    MOST_FILE_BYTES = 1 << 20,
    MOST_WAITING_BYTES = 16 << 20,
    /* A checkpoint waits for the disk, so in a long list of small inputs several share one. */
    FREE_CHECKPOINTS = 32,
    BYTES_PER_CHECKPOINT = 16 << 20,
};

typedef struct {
    char *language, *name;
    GString *waiting;
    Tally tally;
    gboolean has_grown; /* since the last checkpoint */
} File;

struct Split {
    const Invocation *call;
    SplitPlan plan;
    size_t input_count;
    Folder folder;
    json_t *summary; /* its files are those of the last checkpoint */
    GHashTable *by_language;
    GPtrArray *files;
    size_t waiting_bytes, checkpoints;
    RowCounts counts;
    gboolean has_failed;

    /* For the input being read: */
    const LkReader *reader;
    const char *extension;
    GString *header;
};

/* What follows a row's language and its NUL in a block's output. */
typedef struct {
    size_t length;
    float confidence;
} RowHead;

/* ---- Files ---- */

static void free_file(void *data)
{
    File *file = data;
    g_free(file->language);
    g_free(file->name);
    g_string_free(file->waiting, TRUE);
    g_free(file);
}

static File *add_file(Split *split, const char *language, const char *name)
{
    File *file = g_new(File, 1);
    *file = (File){
        .language = g_strdup(language), .name = g_strdup(name), .waiting = g_string_new(NULL)};
    g_hash_table_insert(split->by_language, file->language, file);
    g_ptr_array_add(split->files, file);
    return file;
}

static File *file_of(Split *split, const char *language)
{
    File *file = g_hash_table_lookup(split->by_language, language);
    if (file)
        return file;
    /* A label is anyone's text, and must not name another folder or a hidden file. */
    g_autofree char *stem = g_uri_escape_string(language, " ()',+", TRUE);
    g_autofree char *name =
        g_strdup_printf("%s%s.%s%s", *stem == '.' ? "%2E" : "", stem + (*stem == '.'),
                        split->extension, split->plan.compression->suffix);
    file = add_file(split, language, name);
    put_text(file->waiting, (LkText){split->header->str, split->header->len});
    split->waiting_bytes += file->tally.bytes = split->header->len;
    return file;
}

static gboolean write_waiting(Split *split, File *file, GError **error)
{
    g_autoptr(GString) rows = file->waiting;
    file->waiting = g_string_new(NULL);
    split->waiting_bytes -= rows->len;
    g_autoptr(GBytes) packed = split->plan.compression->pack((LkText){rows->str, rows->len});
    split->has_failed =
        packed ? !folder_append(&split->folder, file->name, file->tally.file_bytes, packed, error)
               : !lk_fail(error, LK_ERROR_LIMIT, "cannot compress %s: out of memory", file->name);
    file->tally.file_bytes += split->has_failed ? 0 : g_bytes_get_size(packed);
    file->has_grown = TRUE;
    return !split->has_failed;
}

static gboolean write_all_waiting(Split *split, GError **error)
{
    for (guint i = 0; i < split->files->len; i++) {
        File *file = split->files->pdata[i];
        if (file->waiting->len && !write_waiting(split, file, error))
            return FALSE;
    }
    return TRUE;
}

static int by_language(const void *left, const void *right)
{
    return strcmp((*(File *const *)left)->language, (*(File *const *)right)->language);
}

/* The summary must not get to the disk before the rows that it counts. */
static gboolean make_checkpoint(Split *split, GError **error)
{
    if (!write_all_waiting(split, error))
        return FALSE;
    g_ptr_array_sort(split->files, by_language);
    json_t *entries = json_array();
    json_object_set_new(split->summary, "files", entries);
    for (guint i = 0; i < split->files->len; i++) {
        File *file = split->files->pdata[i];
        if (file->has_grown && !folder_sync(&split->folder, file->name, error))
            return FALSE;
        file->has_grown = FALSE;
        json_array_append_new(entries, tally_to_json(&file->tally, file->language, file->name));
    }
    json_object_set_new(split->summary, "totals", counts_to_json(&split->counts));
    split->checkpoints++;
    return folder_save_summary(&split->folder, split->summary, error);
}

/* ---- Rows ---- */

size_t start_split_row(GString *out)
{
    put_byte(out, '\0');
    extend(out, sizeof(RowHead));
    return out->len;
}

void end_split_row(GString *out, size_t start, float confidence)
{
    RowHead head = {out->len - start, confidence};
    memcpy(out->str + start - sizeof head, &head, sizeof head);
}

static void show_progress(const Split *split)
{
    const LkHost *host = &split->call->host;
    if (!host->progress)
        return;
    size_t finished = split_finished_inputs(split);
    g_autofree char *note = g_strdup_printf("%zu of %zu, %s", finished + 1, split->input_count,
                                            lk_reader_layout(split->reader)->name);
    double done = (double)finished + lk_reader_progress(split->reader);
    host->progress(host->data, "file", done / (double)split->input_count, note);
}

gboolean split_take_rows(void *data, const GString *rows, GError **error)
{
    Split *split = data;
    if (!check_model_unchanged(error))
        return FALSE;
    show_progress(split);
    RowHead head;
    for (const char *at = rows->str; at < rows->str + rows->len; at += head.length) {
        File *file = file_of(split, at);
        at += strlen(at) + 1;
        memcpy(&head, at, sizeof head);
        at += sizeof head;
        put_text(file->waiting, (LkText){at, head.length});
        tally_row(&file->tally, head.length, head.confidence);
        split->waiting_bytes += head.length;
        if (file->waiting->len > MOST_FILE_BYTES && !write_waiting(split, file, error))
            return FALSE;
    }
    return split->waiting_bytes < MOST_WAITING_BYTES || write_all_waiting(split, error);
}

/* ---- Inputs ---- */

size_t split_finished_inputs(const Split *split)
{
    return MIN(json_array_size(json_object_get(split->summary, "finished")), split->input_count);
}

json_t *split_layout(const Split *split)
{
    return json_object_get(split->summary, "layout");
}

RowCounts *split_counts(Split *split)
{
    return &split->counts;
}

void split_start_input(Split *split, const LkReader *reader, const char *extension,
                       const GString *header)
{
    split->reader = reader;
    split->extension = extension;
    put_text(g_string_truncate(split->header, 0), (LkText){header->str, header->len});
}

gboolean split_finish_input(Split *split, GError **error)
{
    size_t finished = split_finished_inputs(split);
    json_array_append_new(json_object_get(split->summary, "finished"),
                          fingerprint_file(split->plan.inputs[finished]));
    gboolean is_due =
        split->checkpoints < FREE_CHECKPOINTS + split->counts.bytes_read / BYTES_PER_CHECKPOINT;
    return (!is_due && finished + 1 < split->input_count) || make_checkpoint(split, error);
}

/* ---- The whole ---- */

static gboolean resume(Split *split, json_t *saved, GError **error)
{
    if (!check_same_split(saved, split->summary, split->plan.inputs, error)) {
        g_prefix_error(error, "cannot resume %s: ", split->plan.folder);
        return FALSE;
    }
    json_object_update(split->summary, saved);
    counts_from_json(&split->counts, json_object_get(saved, "totals"));
    const json_t *entries = json_object_get(saved, "files");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        add_file(split, string_at(entry, "label"), string_at(entry, "file"))->tally =
            tally_from_json(entry);
    }
    return folder_roll_back(&split->folder, entries, error);
}

Split *split_new(const Invocation *call, const SplitPlan *plan, GError **error)
{
    Split *split = g_new(Split, 1);
    *split = (Split){.call = call,
                     .plan = *plan,
                     .input_count = g_strv_length((GStrv)plan->inputs),
                     .summary = json_pack("{sO so s[] s{}}", "settings", plan->settings, "inputs",
                                          digest_strings(plan->inputs), "finished", "layout"),
                     .header = g_string_new(NULL),
                     .by_language = g_hash_table_new(g_str_hash, g_str_equal),
                     .files = g_ptr_array_new_with_free_func(free_file)};
    g_autoptr(json_t) saved = NULL;
    if (folder_open(&split->folder, plan->folder, plan->resumes, &saved, error) &&
        (saved ? resume(split, saved, error) : make_checkpoint(split, error)))
        return split;
    split_free(split);
    return NULL;
}

void split_free(Split *split)
{
    folder_close(&split->folder);
    json_decref(split->summary);
    g_string_free(split->header, TRUE);
    g_hash_table_unref(split->by_language);
    g_ptr_array_unref(split->files);
    g_free(split);
}

gboolean split_abandon(Split *split, GError **error)
{
    if (!split->has_failed)
        write_all_waiting(split, NULL);
    g_autoptr(GError) cause = g_steal_pointer(error);
    g_set_error(error, cause->domain, cause->code,
                "%s\n%s is incomplete; once that is put right, --resume goes on with it",
                cause->message, split->plan.folder);
    return FALSE;
}

gboolean split_finish(Split *split, GError **error)
{
    return folder_mark_complete(&split->folder, error) &&
           print_summary(split->call, split->summary, split->plan.folder, error);
}
