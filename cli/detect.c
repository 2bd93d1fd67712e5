/* lidkit detect: a label for each line, each row of a log, or each file. */
#include "detector.h"
#include "split/identity.h"

static gboolean whole, wants_shares, by_line, with_confidence, resumes;
static char *keep_list, *split_folder, *compression_name;

static const GOptionEntry flags[] = {
    {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Treat each file as one text", NULL},
    {"shares", 0, 0, G_OPTION_ARG_NONE, &wants_shares,
     "Give each text's languages by their share of it", NULL},
    {"by-line", 0, 0, G_OPTION_ARG_NONE, &by_line,
     "Label, keep or split the lines within each text", NULL},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep_list, "Print only the input that has these labels",
     "en,de"},
    {"split", 0, 0, G_OPTION_ARG_FILENAME, &split_folder,
     "Write the input into a file for each language", "DIR"},
    {"with-confidence", 0, 0, G_OPTION_ARG_NONE, &with_confidence,
     "With --keep or --split, add each row's label and confidence", NULL},
    {"compress", 0, 0, G_OPTION_ARG_FILENAME, &compression_name, "With --split, compress the files",
     "zstd|gzip"},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &resumes,
     "With --split, go on from the last input that was finished", NULL},
    {0},
};

static void detector_clear(Detector *detector)
{
    g_clear_pointer(&detector->kept, lk_thresholds_free);
    g_clear_pointer(&detector->split, split_free);
    g_clear_pointer(&detector->file_names, label_texts_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Detector, detector_clear)

/* ---- One file ---- */

static gboolean wants_columns(const LkReadOptions *options)
{
    return options->format || options->text_column || options->label_column || options->hint_column;
}

static gboolean writes_objects(const Detector *detector, const LkLayout *layout)
{
    if (g_str_equal(layout->format, "warc") || (detector->labeller.call->json && !detector->split))
        return TRUE;
    return !layout->separator &&
           (selects_rows(detector) ? with_confidence : g_str_equal(layout->format, "jsonl"));
}

static Style choose_style(const Detector *detector, const LkLayout *layout)
{
    if (detector->writes_json)
        return STYLE_JSON;
    if (!g_str_equal(layout->format, "csv"))
        return STYLE_TSV;
    return detector->labeller.verbatim ? STYLE_VERBATIM_CSV : STYLE_CSV;
}

/* Several files become one, under the `first` one's header, unless --json makes their rows alike.
 */
static gboolean start_output(const Detector *detector, const LkReader *reader, json_t *first,
                             GError **error)
{
    const LkLayout *layout = detector->log->layout;
    if (detector->labeller.call->json && !detector->split)
        return TRUE;
    gboolean is_first = json_object_size(first) == 0;
    if (!check_same_layout(first, layout, error))
        return FALSE;
    g_autoptr(GString) header = g_string_new(NULL);
    if (detector->log->is_table && layout->columns && adds_answers(detector))
        put_header(detector->log, header);
    else if (detector->log->is_table && layout->columns)
        put_unchanged(header, layout->header);
    if (!detector->split)
        return !is_first || print_rows(header, error);
    const char *extension = detector->writes_json                  ? "jsonl"
                            : g_str_equal(layout->format, "lines") ? "txt"
                                                                   : layout->format;
    split_start_input(detector->split, reader, extension, header);
    return TRUE;
}

/* `detector` is a copy, which gets the members for this file. */
static gboolean detect_file(Detector detector, const char *path, json_t *first, GError **error)
{
    const Invocation *call = detector.labeller.call;
    LkReadOptions options = call->reader;
    options.unit = "text";
    LkReadFlags reading = LK_READ_ANY_BYTES | (wants_columns(&options) ? 0 : LK_READ_LINES_OR_WARC);
    g_autoptr(LkReader) reader = lk_reader_open(path, &options, reading, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = lk_reader_layout(reader);
    if (whole && g_str_equal(layout->format, "warc"))
        return usage_error(error, "%s is a WARC file, whose pages are labelled without --whole",
                           layout->name);
    /* Of any format, a blank log is read as lines. */
    gboolean is_blank_log = g_str_equal(layout->format, "lines") && wants_columns(&options) &&
                            g_strcmp0(options.format, "lines") != 0;
    if (is_blank_log && selects_rows(&detector))
        return TRUE;
    detector.writes_json = writes_objects(&detector, layout);
    g_auto(GStrv) added = list_added_names(&detector);
    g_auto(Log) log = log_new(layout, (const char *const *)added, detector.labeller.verbatim);
    g_autoptr(LabelTexts) labels =
        label_texts_new(lk_model_labels(call->model), call->languages, detector.labeller.codes,
                        choose_style(&detector, layout));
    detector.log = &log;
    detector.labels = labels;
    StreamPlan plan = {.work = detect_block,
                       .settings = &detector,
                       .threads = call->request.threads,
                       .is_whole = whole,
                       .sink = detector.split ? split_take_rows : NULL,
                       .sink_data = detector.split};
    gboolean done = (is_blank_log || start_output(&detector, reader, first, error)) &&
                    stream_blocks(reader, &plan, error);
    detector.counts->bad_rows += lk_reader_bad_rows(reader);
    return done;
}

/* ---- The command ---- */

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

static gboolean check_flags(const Detector *detector, GError **error)
{
    const LkReadOptions *options = &detector->labeller.call->reader;
    if (whole && wants_columns(options) && g_strcmp0(options->format, "lines") != 0)
        return usage_error(error, "--whole reads plain text, so it takes no format and no columns");
    if (by_line && (wants_shares || detector->labeller.top))
        return usage_error(error, "--by-line takes neither --shares nor --top");
    if (!split_folder && (resumes || compression_name))
        return usage_error(error, "--%s needs --split", resumes ? "resume" : "compress");
    return find_compression(compression_name) ||
           usage_error(error, "--compress takes zstd or gzip, not '%s'", compression_name);
}

static gboolean start_split(Detector *detector, GError **error)
{
    const Invocation *call = detector->labeller.call;
    g_autoptr(json_t) settings = describe_settings(call, &detect_command);
    detector->file_names = label_texts_new(lk_model_labels(call->model), call->languages,
                                           detector->labeller.codes, STYLE_TSV);
    SplitPlan plan = {.folder = split_folder,
                      .inputs = detector->labeller.inputs,
                      .settings = settings,
                      .compression = find_compression(compression_name),
                      .resumes = resumes};
    return (detector->split = split_new(call, &plan, error)) != NULL;
}

static gboolean detect_files(Detector *detector, GError **error)
{
    const Invocation *call = detector->labeller.call;
    Split *split = detector->split;
    g_autoptr(json_t) first = split ? json_incref(split_layout(split)) : json_object();
    const char *const *path = detector->labeller.inputs;
    for (path += split ? split_finished_inputs(split) : 0; *path; path++) {
        if (!wants_columns(&call->reader) && !whole)
            warn_of_columns(call, *path);
        if (!detect_file(*detector, *path, first, error) ||
            (split && !split_finish_input(split, error)))
            return FALSE;
    }
    return TRUE;
}

static gboolean run_detect(const Invocation *call, GError **error)
{
    g_auto(Detector) detector = {.whole = whole,
                                 .wants_shares = wants_shares,
                                 .by_line = by_line,
                                 .with_confidence = with_confidence,
                                 .counts = &(RowCounts){0}};
    if (!labeller_init(&detector.labeller, call, error) || !check_flags(&detector, error) ||
        (keep_list && !parse_keep_list(&detector, error)) ||
        (split_folder && !start_split(&detector, error)))
        return FALSE;
    if (detector.split)
        detector.counts = split_counts(detector.split);
    gboolean done = detect_files(&detector, error);
    if (detector.split)
        return done ? split_finish(detector.split, error) : split_abandon(detector.split, error);
    size_t others = detector.counts->other_records;
    if (others && !call->quiet)
        print_message("lidkit: skipped %zu record%s neither HTML nor plain text", others,
                      others == 1 ? " that is" : "s that are");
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
        "  lidkit detect --text-column text --codes fineweb --split by-language crawl.jsonl\n"
        "  lidkit detect --by-line --split corpus --compress zstd --resume *.warc.wet.gz\n",
    .shared_flags = FLAGS_MODEL | FLAGS_READER,
    .flags = flags,
    .more_flags = labelling_flags,
    .run = run_detect,
};
