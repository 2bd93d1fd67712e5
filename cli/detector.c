#include "detector.h"

#include "lines.h"
#include "render/shares.h"

#include <stdatomic.h>

/* One item with what the model said of it: answers or shares, and perhaps its lines' too. */
typedef struct {
    const LkRow *row;
    LkText text;
    int32_t label;
    const LkAnswer *answers;
    const LkShares *shares;
    const Lines *lines;
} Result;

/* What a label's script goes by. */
static LkText labelled_text(const Result *result)
{
    return result->shares ? lk_shares_text(result->shares, result->text, result->label)
                          : result->text;
}

/* That of shares is the mean over the largest one's spans. */
static float confidence_of(const Result *result)
{
    if (!result->shares)
        return result->answers->confidence;
    float sum = 0, bytes = 0;
    for (size_t i = 0; i < result->shares->span_count; i++) {
        const LkSpan *span = &result->shares->spans[i];
        float own = span->answer.index == result->label ? (float)(span->end - span->start) : 0;
        sum += own * span->answer.confidence;
        bytes += own;
    }
    return sum / MAX(bytes, 1);
}

/* ---- Writing ---- */

GStrv list_added_names(const Detector *detector)
{
    gboolean of_shares = detector->wants_shares;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "label", of_shares ? "shares" : "confidence", NULL);
    if (detector->by_line && !selects_rows(detector))
        g_strv_builder_add(names, "lines");
    if (detector->writes_json)
        g_strv_builder_add(names, of_shares ? "spans" : "top");
    for (unsigned rank = 2; !detector->writes_json && !of_shares && rank <= detector->labeller.top;
         rank++) {
        g_autofree char *label = g_strdup_printf("label_%u", rank);
        g_autofree char *confidence = g_strdup_printf("confidence_%u", rank);
        g_strv_builder_add_many(names, label, confidence, NULL);
    }
    return g_strv_builder_end(names);
}

/* Whether a file's name stands in for its text. */
static gboolean writes_names(const Detector *detector)
{
    return detector->whole && !(detector->by_line && selects_rows(detector));
}

static void put_table_row(const Detector *detector, Buffers *buffers, const Result *result)
{
    GString *out = buffers->output;
    char separator = detector->log->layout->separator;
    put_cells(detector->log, buffers, result->row);
    put_byte(out, separator);
    if (result->shares) {
        put_label(out, detector->labels, result->label, labelled_text(result));
        put_byte(out, separator);
        put_shares_cell(out, detector->labels, result->shares, result->text, detector->log->layout);
    } else {
        put_answer_cells(out, detector->labels, result->answers, result->text,
                         detector->labeller.answers_per_item, separator);
    }
    if (result->lines) {
        put_byte(out, separator);
        put_lines_cell(out, detector->labels, result->lines, detector->log->layout);
    }
    end_line_like(out, result->row->bytes);
}

static void warn_of_prefix(const Detector *detector, const LkRow *row, const char *prefix)
{
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!detector->labeller.call->quiet && !atomic_flag_test_and_set(&has_warned))
        print_message("lidkit: warning: %s:%zu has a key that the answer would repeat, so in such "
                      "rows the answer is in \"%slabel\"",
                      detector->log->layout->name, row->line, prefix);
}

static void put_object(const Detector *detector, Buffers *buffers, const Result *result)
{
    GString *out = buffers->output;
    const Log *log = detector->log;
    g_autofree char *own_prefix = put_members(log, buffers, result->row);
    if (own_prefix)
        warn_of_prefix(detector, result->row, own_prefix);
    if (!log->is_table && !log->is_jsonl &&
        (detector->whole || selects_rows(detector) || log->is_warc)) {
        put_key(out, "", writes_names(detector) ? "file" : "text");
        put_json_string(out, writes_names(detector) ? text_of(log->layout->name) : result->text);
        put(out, ", ");
    }
    const char *prefix = own_prefix ? own_prefix : log->prefix;
    if (result->shares)
        put_share_members(out, detector->labels, result->shares, result->text, prefix,
                          detector->labeller.call->json && !detector->split);
    else
        put_answer_members(out, detector->labels, result->answers, result->text,
                           detector->labeller.top, prefix);
    if (result->lines) {
        put(out, ", ");
        put_key(out, prefix, "lines");
        put_line_objects(out, detector->labels, result->lines);
    }
    put(out, "}\n");
}

/* With --whole, several files are told apart by their names. */
static void put_answer_line(const Detector *detector, GString *out, const Result *result)
{
    if (result->shares) {
        put_shares(out, detector->labels, result->shares, result->text, '\t', '\t');
    } else {
        unsigned count = 1;
        while (count < detector->labeller.top && result->answers[count].label)
            count++;
        put_answer_cells(out, detector->labels, result->answers, result->text, count, '\t');
    }
    if (detector->whole && detector->labeller.call->operand_count > 1) {
        put_byte(out, '\t');
        put_tsv_cell(out, text_of(detector->log->layout->name));
    }
    put_byte(out, '\n');
}

static void put_answer_for_each_line(const Detector *detector, GString *out, const Lines *lines)
{
    for (guint line = 0; line < lines->texts->len; line++)
        put_answer_line(detector, out,
                        &(Result){.text = g_array_index(lines->texts, LkText, line),
                                  .answers = &lines->answers[line]});
}

static void put_result(const Detector *detector, Buffers *buffers, const Result *result)
{
    GString *out = buffers->output;
    size_t start = 0;
    if (detector->split) {
        put_label(out, detector->file_names, result->label, labelled_text(result));
        start = start_split_row(out);
    }
    if (detector->writes_json)
        put_object(detector, buffers, result);
    else if (!adds_answers(detector))
        put_unchanged(out, writes_names(detector) ? text_of(detector->log->layout->name)
                                                  : result->row->bytes);
    else if (detector->log->is_table)
        put_table_row(detector, buffers, result);
    else if (result->lines)
        put_answer_for_each_line(detector, out, result->lines);
    else
        put_answer_line(detector, out, result);
    if (detector->split)
        end_split_row(out, start, confidence_of(result));
}

/* A row that is no item still gets its line, unless rows are being selected. */
static void put_other_row(const Detector *detector, Buffers *buffers, const LkRow *row)
{
    if (detector->log->is_warc)
        detector->counts->other_records++;
    if (selects_rows(detector) || detector->log->is_warc)
        return;
    if (detector->labeller.call->json && !detector->log->is_jsonl)
        g_string_append_printf(buffers->output,
                               "{\"%slabel\": \"" LK_UNDETERMINED "\", \"%sconfidence\": 0.0000}\n",
                               detector->log->prefix, detector->log->prefix);
    else if (detector->log->is_table)
        put_unchanged(buffers->output, row->bytes);
    else
        put_byte(buffers->output, '\n');
}

/* ---- Selecting ---- */

static gboolean is_kept(const Detector *detector, int32_t label, LkText text)
{
    if (!detector->kept)
        return TRUE;
    return label == LK_NO_LABEL ? detector->keeps_undetermined
                                : lk_thresholds_accept(detector->kept, label, 0, text);
}

/* Writes the row with `text` in the place of its own, unless that is all of its own. */
static void put_part(const Detector *detector, Buffers *buffers, const Result *whole, LkText text,
                     const LkAnswer *answer)
{
    g_autoptr(GString) room = g_string_new(NULL);
    LkRow row = *whole->row;
    if (text.length != whole->text.length)
        row.bytes = replace_text(detector->log, buffers->block, whole->row, text, room);
    put_result(detector, buffers,
               &(Result){.row = &row, .text = text, .label = answer->index, .answers = answer});
}

/* A split gets a row for each language that is kept; otherwise their lines stay in one. */
static gboolean put_kept_lines(const Detector *detector, Buffers *buffers, const Result *whole)
{
    GArray *list = whole->lines->parts;
    Part *parts = (Part *)list->data;
    g_autoptr(GString) room = g_string_new(NULL);
    g_autofree gboolean *stays = g_new(gboolean, list->len);
    const Part *largest = NULL;
    for (guint i = 0; i < list->len; i++) {
        parts[i].is_chosen = TRUE;
        LkText text = lines_join_chosen(whole->lines, room);
        parts[i].is_chosen = FALSE;
        stays[i] = is_kept(detector, parts[i].answer.index, text);
        largest = largest || !stays[i] ? largest : &parts[i];
        if (stays[i] && detector->split)
            put_part(detector, buffers, whole, text, &parts[i].answer);
    }
    for (guint i = 0; i < list->len; i++)
        parts[i].is_chosen = stays[i];
    if (largest && !detector->split)
        put_part(detector, buffers, whole, lines_join_chosen(whole->lines, room), &largest->answer);
    return largest != NULL;
}

/* ---- Blocks ---- */

static gboolean put_item_by_line(const Detector *detector, Buffers *buffers, const LkRow *row,
                                 size_t item, size_t *rejected, GError **error)
{
    g_auto(Lines) lines = {0};
    if (!lines_label(&lines, &detector->labeller, buffers->block, item, error))
        return FALSE;
    const LkAnswer *largest = &g_array_index(lines.parts, Part, 0).answer;
    Result result = {.row = row,
                     .text = buffers->block->batch.texts[item],
                     .label = largest->index,
                     .answers = largest,
                     .lines = &lines};
    if (selects_rows(detector))
        *rejected += !put_kept_lines(detector, buffers, &result);
    else
        put_result(detector, buffers, &result);
    return TRUE;
}

static gboolean put_item(const Detector *detector, Buffers *buffers, const LkRow *row, size_t item,
                         size_t *rejected, GError **error)
{
    if (detector->by_line)
        return put_item_by_line(detector, buffers, row, item, rejected, error);
    const Labeller *labeller = &detector->labeller;
    const LkBatch *batch = &buffers->block->batch;
    Result result = {.row = row, .text = batch->texts[item]};
    g_autofree LkShares *shares = NULL;
    if (detector->wants_shares) {
        LkRequest request = request_for_block(labeller, buffers->block);
        result.shares = shares = lk_model_shares(labeller->call->model, result.text,
                                                 hint_of(labeller, batch, item), &request, error);
        if (!shares)
            return FALSE;
        result.label = shares->shares->index;
    } else {
        result.answers = answers_of(labeller, buffers, item);
        result.label = result.answers->index;
    }
    if (is_kept(detector, result.label, labelled_text(&result)))
        put_result(detector, buffers, &result);
    else
        ++*rejected;
    return TRUE;
}

static gboolean has_plain_output(const Detector *detector)
{
    LkCodes codes = detector->labeller.codes;
    return !detector->whole && !selects_rows(detector) && !detector->writes_json &&
           detector->labeller.top <= 1 && codes != LK_CODES_SCRIPT && codes != LK_CODES_FINEWEB;
}

gboolean detect_block(const void *settings, Buffers *buffers, GError **error)
{
    const Detector *detector = settings;
    const LkBlock *block = buffers->block;
    size_t count = block->batch.count, rejected = 0;
    gboolean labels_batch = !detector->wants_shares && !detector->by_line;
    size_t answered =
        labels_batch ? label_until_failure(&detector->labeller, buffers, error) : count;
    if (labels_batch && !block->rows && has_plain_output(detector)) {
        put_answer_lines(buffers->output, detector->labels,
                         answers_of(&detector->labeller, buffers, 0), answered);
        return answered == count;
    }
    for (size_t index = 0, item = 0; index < (block->rows ? block->row_count : count); index++) {
        LkRow row = block->rows ? block->rows[index]
                                : (LkRow){.bytes = block->batch.texts[item], .is_item = TRUE};
        if (!row.is_item)
            put_other_row(detector, buffers, &row);
        else if (item == answered || !put_item(detector, buffers, &row, item++, &rejected, error))
            return FALSE;
    }
    detector->counts->bytes_read += block->bytes;
    detector->counts->rows_read += count;
    detector->counts->rejected += rejected;
    return TRUE;
}
