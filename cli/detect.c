/* lidkit detect: a label for each line, each row of a log, or each file. */
#include "labelling.h"
#include "log.h"
#include "render/shares.h"
#include "split.h"

#include <stdatomic.h>

static gboolean whole, wants_shares;
static char *keep_list, *split_folder;

static const GOptionEntry flags[] = {
    {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Treat each file as one text", NULL},
    {"shares", 0, 0, G_OPTION_ARG_NONE, &wants_shares,
     "Give each text's languages by their share of it", NULL},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep_list, "Print only the input that has these labels",
     "en,de"},
    {"split", 0, 0, G_OPTION_ARG_FILENAME, &split_folder,
     "Write the input into a file for each language", "DIR"},
    {0},
};

typedef struct {
    atomic_size_t other_records;
} Counts;

typedef struct {
    Labeller labeller;
    Counts *counts;
    LkThresholds *kept; /* --keep: 0 for what is listed, and 1 for the rest */
    gboolean keeps_undetermined;
    Split *split;
    LkLayout first; /* of the first file that is not blank; it owns its `columns` */

    /* For the file being read: */
    const Log *log;
    const LabelTexts *labels;
    gboolean writes_json;
} Detector;

static void detector_clear(Detector *detector)
{
    g_clear_pointer(&detector->kept, lk_thresholds_free);
    g_clear_pointer(&detector->split, split_free);
    g_strfreev((GStrv)detector->first.columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Detector, detector_clear)

/* One item with what the model said of it: answers or shares. */
typedef struct {
    const LkRow *row;
    LkText text;
    int32_t label;
    const LkAnswer *answers;
    const LkShares *shares;
} Result;

/* ---- Writing ---- */

static void put_table_row(const Detector *detector, Buffers *buffers, const Result *result)
{
    GString *out = buffers->output;
    char separator = detector->log->layout->separator;
    put_cells(detector->log, buffers, result->row);
    put_byte(out, separator);
    if (result->shares) {
        put_label(out, detector->labels, result->label,
                  lk_shares_text(result->shares, result->text, result->label));
        put_byte(out, separator);
        put_shares_cell(out, detector->labels, result->shares, result->text, detector->log->layout);
    } else {
        put_answer_cells(out, detector->labels, result->answers, result->text,
                         detector->labeller.answers_per_item, separator);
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
    if (!log->is_table && !log->is_jsonl && (whole || detector->kept || log->is_warc)) {
        put_key(out, "", whole ? "file" : "text");
        put_json_string(out, whole ? text_of(log->layout->name) : result->text);
        put(out, ", ");
    }
    const char *prefix = own_prefix ? own_prefix : log->prefix;
    if (result->shares)
        put_share_members(out, detector->labels, result->shares, result->text, prefix,
                          detector->labeller.call->json);
    else
        put_answer_members(out, detector->labels, result->answers, result->text,
                           detector->labeller.top, prefix);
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
    if (whole && detector->labeller.call->operand_count > 1) {
        put_byte(out, '\t');
        put_tsv_cell(out, text_of(detector->log->layout->name));
    }
    put_byte(out, '\n');
}

static void put_unchanged(GString *out, LkText row)
{
    put_text(out, row);
    end_line_like(out, row);
}

static gboolean is_kept(const Detector *detector, const Result *result)
{
    if (result->label == LK_NO_LABEL)
        return detector->keeps_undetermined;
    LkText text =
        result->shares ? lk_shares_text(result->shares, result->text, result->label) : result->text;
    return lk_thresholds_accept(detector->kept, result->label, 0, text);
}

static void put_result(const Detector *detector, Buffers *buffers, const Result *result)
{
    if (detector->kept && !is_kept(detector, result))
        return;
    LkText input = whole ? text_of(detector->log->layout->name) : result->row->bytes;
    if (detector->split) {
        put_label(buffers->output, detector->labels, result->label, result->text);
        put_split_row(buffers->output, input);
    } else if (detector->writes_json) {
        put_object(detector, buffers, result);
    } else if (detector->kept) {
        put_unchanged(buffers->output, input);
    } else if (detector->log->is_table) {
        put_table_row(detector, buffers, result);
    } else {
        put_answer_line(detector, buffers->output, result);
    }
}

/* A row that is no item still gets its line, unless rows are being selected. */
static void put_other_row(const Detector *detector, Buffers *buffers, const LkRow *row)
{
    detector->counts->other_records += detector->log->is_warc;
    if (detector->kept || detector->split || detector->log->is_warc)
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

/* ---- Blocks ---- */

static gboolean put_item(const Detector *detector, Buffers *buffers, const LkRow *row, size_t item,
                         GError **error)
{
    const Labeller *labeller = &detector->labeller;
    const LkBatch *batch = &buffers->block->batch;
    Result result = {.row = row, .text = batch->texts[item]};
    g_autofree LkShares *shares = NULL;
    if (wants_shares) {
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
    put_result(detector, buffers, &result);
    return TRUE;
}

static gboolean has_plain_output(const Detector *detector)
{
    LkCodes codes = detector->labeller.codes;
    return !whole && !wants_shares && !detector->kept && !detector->split &&
           !detector->writes_json && detector->labeller.top <= 1 && codes != LK_CODES_SCRIPT &&
           codes != LK_CODES_FINEWEB;
}

static gboolean detect_block(const void *settings, Buffers *buffers, GError **error)
{
    const Detector *detector = settings;
    const LkBlock *block = buffers->block;
    size_t count = block->batch.count;
    size_t answered =
        wants_shares ? count : label_until_failure(&detector->labeller, buffers, error);
    if (!block->rows && has_plain_output(detector)) {
        put_answer_lines(buffers->output, detector->labels,
                         answers_of(&detector->labeller, buffers, 0), answered);
        return answered == count;
    }
    for (size_t index = 0, item = 0; index < (block->rows ? block->row_count : count); index++) {
        LkRow row = block->rows ? block->rows[index]
                                : (LkRow){.bytes = block->batch.texts[item], .is_item = TRUE};
        if (!row.is_item)
            put_other_row(detector, buffers, &row);
        else if (item == answered || !put_item(detector, buffers, &row, item++, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- Files ---- */

/* The columns or keys that an answer takes. */
static GStrv list_added_names(const Detector *detector)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "label", wants_shares ? "shares" : "confidence", NULL);
    if (detector->writes_json)
        g_strv_builder_add(names, wants_shares ? "spans" : "top");
    for (unsigned rank = 2;
         !detector->writes_json && !wants_shares && rank <= detector->labeller.top; rank++) {
        g_autofree char *label = g_strdup_printf("label_%u", rank);
        g_autofree char *confidence = g_strdup_printf("confidence_%u", rank);
        g_strv_builder_add_many(names, label, confidence, NULL);
    }
    return g_strv_builder_end(names);
}

static gboolean wants_columns(const LkReadOptions *options)
{
    return options->format || options->text_column || options->label_column || options->hint_column;
}

static gboolean check_same_layout(const LkLayout *first, const LkLayout *layout, GError **error)
{
    if (!g_str_equal(layout->format, first->format))
        return lk_fail(error, LK_ERROR_DATA, "%s is %s, but the file before it is %s", layout->name,
                       layout->format, first->format);
    if (layout->separator != first->separator)
        return lk_fail(error, LK_ERROR_DATA,
                       "%s has '%c' between its cells, but the file before it has '%c'",
                       layout->name, layout->separator, first->separator);
    gboolean is_same =
        layout->columns && first->columns
            ? g_strv_equal(layout->columns, first->columns)
            : layout->columns == first->columns && layout->column_count == first->column_count;
    return is_same || !layout->separator ||
           lk_fail(error, LK_ERROR_DATA, "%s has other columns than the file before it",
                   layout->name);
}

/* Several files become one, under the first one's header, unless their rows become objects. A blank
 * log of any format is read as lines. */
static gboolean start_output(Detector *detector, GError **error)
{
    const LkLayout *layout = detector->log->layout;
    const Invocation *call = detector->labeller.call;
    if ((g_str_equal(layout->format, "lines") && wants_columns(&call->reader)) ||
        (call->json && !detector->split))
        return TRUE;
    if (detector->first.format)
        return check_same_layout(&detector->first, layout, error);
    detector->first = *layout;
    detector->first.columns = (const char *const *)g_strdupv((char **)layout->columns);
    if (detector->split)
        split_set_layout(detector->split, layout);
    if (detector->split || !detector->log->is_table || !layout->columns)
        return TRUE;

    g_autoptr(GString) out = g_string_new(NULL);
    if (detector->kept)
        put_unchanged(out, layout->header);
    else
        put_header(detector->log, out);
    return print_rows(out, error);
}

static Style choose_style(const Detector *detector, const LkLayout *layout)
{
    if (detector->writes_json)
        return STYLE_JSON;
    if (detector->split || !g_str_equal(layout->format, "csv"))
        return STYLE_TSV;
    return detector->labeller.verbatim ? STYLE_VERBATIM_CSV : STYLE_CSV;
}

static gboolean detect_file(Detector *detector, const char *path, const LkReadOptions *options,
                            GError **error)
{
    const Invocation *call = detector->labeller.call;
    LkReadFlags reading = LK_READ_ANY_BYTES | (wants_columns(options) ? 0 : LK_READ_LINES_OR_WARC);
    g_autoptr(LkReader) reader = lk_reader_open(path, options, reading, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = lk_reader_layout(reader);
    gboolean is_warc = g_str_equal(layout->format, "warc");
    if (is_warc && whole)
        return usage_error(error, "%s is a WARC file, whose pages are labelled without --whole",
                           layout->name);
    detector->writes_json =
        !detector->split &&
        (call->json || is_warc || (g_str_equal(layout->format, "jsonl") && !detector->kept));
    g_auto(GStrv) added = list_added_names(detector);
    g_auto(Log) log = log_new(layout, (const char *const *)added, detector->labeller.verbatim);
    g_autoptr(LabelTexts) labels =
        label_texts_new(lk_model_labels(call->model), call->languages, detector->labeller.codes,
                        choose_style(detector, layout));
    detector->log = &log;
    detector->labels = labels;
    StreamPlan plan = {.work = detect_block,
                       .settings = detector,
                       .threads = call->request.threads,
                       .is_whole = whole,
                       .sink = detector->split ? split_take_rows : NULL,
                       .sink_data = detector->split};
    gboolean done = start_output(detector, error) && stream_blocks(reader, &plan, error);
    detector->log = NULL;
    return done;
}

static gboolean parse_keep_list(Detector *detector, GError **error)
{
    const Invocation *call = detector->labeller.call;
    g_auto(GStrv) names = g_strsplit(keep_list, ",", -1);
    if (!*names)
        return usage_error(error, "--keep takes a list of labels, such as en,de");
    const LkLabels *labels = lk_model_labels(call->model);
    g_autoptr(GString) list = g_string_new("1");
    for (char **name = names; *name; name++) {
        (*name)[strcspn(*name, ";")] = '\0'; /* a weight, as in "en;q=0.5" */
        gboolean is_undetermined = g_ascii_strcasecmp(g_strstrip(*name), LK_UNDETERMINED) == 0;
        detector->keeps_undetermined |= is_undetermined;
        if (!is_undetermined || lk_labels_find(labels, *name) != LK_NO_LABEL)
            g_string_append_printf(list, ",%s=0", *name);
    }
    if (!(detector->kept = lk_thresholds_new(call->model, list->str, NULL, error)))
        g_prefix_error(error, "--keep: ");
    return detector->kept != NULL;
}

/* A line out for each line in is the promise, but a table's other columns would sway the answers.
 */
static void warn_of_columns(const Invocation *call, const char *path)
{
    static const char *const patterns[] = {"*.csv",     "*.tsv",     "*.jsonl",
                                           "*.csv.*z*", "*.tsv.*z*", "*.jsonl.*z*"};
    for (size_t i = 0; call->host.warn && i < G_N_ELEMENTS(patterns); i++)
        if (g_pattern_match_simple(patterns[i], path)) {
            g_autofree char *message = g_strdup_printf(
                "%s is read as plain lines; --text-column NAME labels one of its columns", path);
            call->host.warn(call->host.data, message);
        }
}

static gboolean run_detect(const Invocation *call, GError **error)
{
    LkReadOptions options = call->reader;
    if (whole && wants_columns(&options) && g_strcmp0(options.format, "lines") != 0)
        return usage_error(error, "--whole reads plain text, so it takes no format and no columns");
    options.unit = "text";

    g_auto(Detector) detector = {.counts = &(Counts){0}};
    if (!labeller_init(&detector.labeller, call, error) ||
        (keep_list && !parse_keep_list(&detector, error)) ||
        (split_folder && !(detector.split = split_new(split_folder, error))))
        return FALSE;
    gboolean done = TRUE;
    for (const char *const *path = detector.labeller.inputs; done && *path; path++) {
        if (!wants_columns(&options) && !whole)
            warn_of_columns(call, *path);
        done = detect_file(&detector, *path, &options, error);
    }
    size_t others = detector.counts->other_records;
    if (others && !call->quiet)
        print_message("lidkit: skipped %zu record%s neither HTML nor plain text", others,
                      others == 1 ? " that is" : "s that are");
    /* The rows above a bad one are still written. */
    if (detector.split)
        done = split_flush(detector.split, done ? error : NULL) && done &&
               split_print_counts(detector.split, call->json, error);
    return done;
}

const Command detect_command = {
    .name = "detect",
    .summary = "print the language of each line",
    .operands = "[FILE...]",
    .max_operands = ANY_NUMBER,
    .examples =
        "  echo 'Good evening' | lidkit detect\n"
        "  lidkit detect --languages en,de,fr --top 2 --json sentences.txt\n"
        "  lidkit detect --whole letters/*.txt\n"
        "  lidkit detect --text-column query --hint-column locale log.csv\n"
        "  lidkit detect --keep sw --min-confidence 0.9 crawl.txt.gz > swahili.txt\n"
        "  lidkit detect --whole --shares report.txt\n"
        "  lidkit detect --text-column text --codes fineweb --split by-language crawl.jsonl\n",
    .shared_flags = FLAGS_MODEL | FLAGS_READER,
    .flags = flags,
    .more_flags = labelling_flags,
    .run = run_detect,
};
