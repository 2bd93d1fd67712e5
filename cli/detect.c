/* lidkit detect: a label for each line, each row of a log, or each file. */
#include "labelling.h"
#include "render/answers.h"

static gboolean whole;
static char *keep_list;

static const GOptionEntry flags[] = {
    LABELLING_FLAGS,
    {"whole", 0, 0, G_OPTION_ARG_NONE, &whole, "Treat each file as one text", NULL},
    {"keep", 0, 0, G_OPTION_ARG_FILENAME, &keep_list, "Print only the input that has these labels",
     "en,de"},
    {0},
};

typedef struct {
    Labeller labeller;
    gboolean *kept; /* --keep: for "und", then for each label */
    GStrv columns;  /* of the first table whose header was printed */

    /* For the file being read: */
    const LkLayout *layout;
    gboolean is_table, is_jsonl;
    LabelTexts *labels;
    const char *prefix; /* of the names that are added to its own */
} Detector;

static void detector_clear(Detector *detector)
{
    g_free(detector->kept);
    g_strfreev(detector->columns);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Detector, detector_clear)

static LkText text_of(const char *string)
{
    return (LkText){string, strlen(string)};
}

/* ---- Writing ---- */

/* The input's bytes go on past a row, so its own line ending can be seen. */
static void end_line_like(GString *out, LkText row)
{
    if (row.data[row.length] == '\r')
        put_byte(out, '\r');
    put_byte(out, '\n');
}

/* A row of a table, with as many cells as the header, and then its answer. */
static void put_table_row(const Detector *detector, GString *out, const LkRow *row,
                          const LkAnswer *answers)
{
    char separator = detector->layout->separator;
    LkText bytes = row->bytes;
    for (int32_t spare = -row->missing_cells; spare > 0 && bytes.length;)
        spare -= bytes.data[--bytes.length] == separator;
    put_text(out, bytes);
    for (int32_t cell = 0; cell <= MAX(row->missing_cells, 0); cell++)
        put_byte(out, separator);
    put_answer_cells(out, detector->labels, answers, detector->labeller.answers_per_item,
                     separator);
    end_line_like(out, row->bytes);
}

static void put_cells_as_members(const Detector *detector, Buffers *buffers, const LkRow *row)
{
    const LkLayout *layout = detector->layout;
    const LkText *cells = lk_block_cells(buffers->block, row);
    for (size_t column = 0; column < layout->column_count; column++) {
        if (layout->columns) {
            put_json_string(buffers->output, text_of(layout->columns[column]));
        } else {
            put_byte(buffers->output, '"');
            put_number(buffers->output, column + 1);
            put_byte(buffers->output, '"');
        }
        put(buffers->output, ": ");
        put_json_string(buffers->output, cells[column]);
        put(buffers->output, ", ");
    }
}

/* An object as it was written, up to its last value, and a comma if it has any. */
static void put_open_object(GString *out, LkText object)
{
    object.length = (const char *)memrchr(object.data, '}', object.length) - object.data;
    while (g_ascii_isspace(object.data[object.length - 1]))
        object.length--;
    put_text(out, object);
    if (object.data[object.length - 1] != '{')
        put(out, ", ");
}

static void put_object(const Detector *detector, Buffers *buffers, const LkRow *row, size_t item)
{
    GString *out = buffers->output;
    if (detector->is_jsonl)
        put_open_object(out, row->bytes);
    else
        put_byte(out, '{');
    if (detector->is_table) {
        put_cells_as_members(detector, buffers, row);
    } else if (!detector->is_jsonl && (whole || detector->kept)) {
        put(out, whole ? "\"file\": " : "\"text\": ");
        put_json_string(out, whole ? text_of(detector->layout->name)
                                   : buffers->block->batch.texts[item]);
        put(out, ", ");
    }
    put_answer_members(out, detector->labels, answers_of(&detector->labeller, buffers, item),
                       detector->labeller.top, detector->prefix);
    put(out, "}\n");
}

/* With --whole, several files are told apart by their names. */
static void put_answer_line(const Detector *detector, GString *out, const LkAnswer *answers)
{
    unsigned count = 1;
    while (count < detector->labeller.top && answers[count].label)
        count++;
    put_answer_cells(out, detector->labels, answers, count, '\t');
    if (whole && detector->labeller.call->operand_count > 1) {
        put_byte(out, '\t');
        put_tsv_cell(out, text_of(detector->layout->name));
    }
    put_byte(out, '\n');
}

static void put_unchanged(GString *out, LkText row)
{
    put_text(out, row);
    end_line_like(out, row);
}

static void put_item(const Detector *detector, Buffers *buffers, const LkRow *row, size_t item)
{
    const LkAnswer *answers = answers_of(&detector->labeller, buffers, item);
    if (detector->kept && !detector->kept[answers->index - LK_NO_LABEL])
        return;
    if (detector->labeller.call->json || (detector->is_jsonl && !detector->kept))
        put_object(detector, buffers, row, item);
    else if (detector->kept)
        put_unchanged(buffers->output, whole ? text_of(detector->layout->name) : row->bytes);
    else if (detector->is_table)
        put_table_row(detector, buffers->output, row, answers);
    else
        put_answer_line(detector, buffers->output, answers);
}

/* A row that is no item still gets its line, unless the input is being filtered. */
static void put_other_row(const Detector *detector, Buffers *buffers, const LkRow *row)
{
    if (detector->kept)
        return;
    if (detector->labeller.call->json && !detector->is_jsonl)
        put(buffers->output, "{\"label\": \"" LK_UNDETERMINED "\", \"confidence\": 0.0000}\n");
    else if (detector->is_table)
        put_unchanged(buffers->output, row->bytes);
    else
        put_byte(buffers->output, '\n');
}

static gboolean detect_block(const void *settings, Buffers *buffers, GError **error)
{
    const Detector *detector = settings;
    const LkBlock *block = buffers->block;
    if (!label_batch(&detector->labeller, buffers, block->batch, error))
        return FALSE;
    if (block->rows) {
        size_t item = 0;
        for (const LkRow *row = block->rows; row < block->rows + block->row_count; row++) {
            if (row->is_item)
                put_item(detector, buffers, row, item++);
            else
                put_other_row(detector, buffers, row);
        }
    } else if (whole || detector->kept || detector->labeller.top > 1 ||
               detector->labeller.call->json) {
        for (size_t item = 0; item < block->batch.count; item++)
            put_item(detector, buffers, &(LkRow){.bytes = block->batch.texts[item]}, item);
    } else {
        put_answer_lines(buffers->output, detector->labels,
                         answers_of(&detector->labeller, buffers, 0), block->batch.count);
    }
    return TRUE;
}

/* ---- Files ---- */

static const char *choose_prefix(const LkLayout *layout)
{
    for (const char *const *name = layout->columns; name && *name; name++)
        if (!g_ascii_strcasecmp(*name, "label") || !g_ascii_strcasecmp(*name, "confidence") ||
            strcmp(*name, "top") == 0)
            return "detected_";
    return "";
}

/* Several tables become one, under the first one's header. */
static gboolean print_header(Detector *detector, GError **error)
{
    const LkLayout *layout = detector->layout;
    if (!detector->is_table || !layout->columns || detector->labeller.call->json)
        return TRUE;
    if (detector->columns)
        return g_strv_equal(layout->columns, (const char *const *)detector->columns) ||
               lk_fail(error, LK_ERROR_DATA, "%s has other columns than the file before it",
                       layout->name);
    detector->columns = g_strdupv((char **)layout->columns);

    g_autoptr(GString) out = g_string_new(NULL);
    put_text(out, layout->header);
    for (unsigned rank = 1; !detector->kept && rank <= detector->labeller.answers_per_item;
         rank++) {
        g_autofree char *suffix = rank > 1 ? g_strdup_printf("_%u", rank) : g_strdup("");
        g_string_append_printf(out, "%c%slabel%s%c%sconfidence%s", layout->separator,
                               detector->prefix, suffix, layout->separator, detector->prefix,
                               suffix);
    }
    end_line_like(out, layout->header);
    return print_rows(out, error);
}

static gboolean detect_file(Detector *detector, const char *path, const LkReadOptions *options,
                            GError **error)
{
    const Invocation *call = detector->labeller.call;
    g_autoptr(LkReader) reader = lk_reader_open(path, LK_SIZED(options), LK_READ_ANY_BYTES, error);
    if (!reader)
        return FALSE;
    const LkLayout *layout = detector->layout = lk_reader_layout(reader);
    gboolean is_csv = strcmp(layout->format, "csv") == 0;
    detector->is_table = layout->separator != 0;
    detector->is_jsonl = strcmp(layout->format, "jsonl") == 0;
    detector->prefix = choose_prefix(layout);
    Style style = call->json || detector->is_jsonl ? STYLE_JSON : is_csv ? STYLE_CSV : STYLE_TSV;
    g_autoptr(LabelTexts) labels = label_texts_new(lk_model_labels(call->model), style);
    detector->labels = labels;
    if (whole)
        return stream_whole(reader, detect_block, detector, error);
    return print_header(detector, error) &&
           stream_blocks(reader, call->request.threads, detect_block, detector, error);
}

static gboolean parse_keep_list(Detector *detector, GError **error)
{
    const LkLabels *labels = lk_model_labels(detector->labeller.call->model);
    detector->kept = g_new0(gboolean, labels->count + 1);
    g_auto(GStrv) names = g_strsplit(keep_list, ",", -1);
    if (!*names)
        return usage_error(error, "--keep takes a list of labels, such as en,de");
    for (char **name = names; *name; name++) {
        int32_t label = lk_labels_find(labels, g_strstrip(*name));
        gboolean is_undetermined = g_ascii_strcasecmp(*name, LK_UNDETERMINED) == 0;
        if (label == LK_NO_LABEL && !is_undetermined)
            return lk_fail(error, LK_ERROR_CONFIG,
                           "--keep: the model has no label \"%s\"; `lidkit inspect` lists them",
                           *name);
        detector->kept[label - LK_NO_LABEL] = TRUE;
        detector->kept[0] |= is_undetermined;
    }
    return TRUE;
}

/* A line out for each line in is the promise, but a table's other columns would sway the answers.
 */
static void warn_of_columns(const Invocation *call, const char *path)
{
    static const char *const patterns[] = {"*.csv",    "*.tsv",    "*.jsonl",
                                           "*.csv.gz", "*.tsv.gz", "*.jsonl.gz"};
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
    gboolean wants_columns =
        options.format || options.text_column || options.label_column || options.hint_column;
    if (whole && wants_columns && g_strcmp0(options.format, "lines") != 0)
        return usage_error(error, "--whole reads plain text, so it takes no format and no columns");
    if (!wants_columns)
        options.format = "lines";
    options.unit = "text";

    g_auto(Detector) detector = {0};
    if (!labeller_init(&detector.labeller, call, error) ||
        (keep_list && !parse_keep_list(&detector, error)))
        return FALSE;
    for (const char *const *path = detector.labeller.inputs; *path; path++) {
        if (!wants_columns && !whole)
            warn_of_columns(call, *path);
        if (!detect_file(&detector, *path, &options, error))
            return FALSE;
    }
    return TRUE;
}

const Command detect_command = {
    .name = "detect",
    .summary = "print the language of each line",
    .operands = "[FILE...]",
    .max_operands = ANY_NUMBER,
    .examples = "  echo 'Good evening' | lidkit detect\n"
                "  lidkit detect --languages en,de,fr --top 2 --json sentences.txt\n"
                "  lidkit detect --whole letters/*.txt\n"
                "  lidkit detect --text-column query --hint-column locale log.csv\n"
                "  lidkit detect --keep sw --min-confidence 0.9 crawl.txt.gz > swahili.txt\n",
    .shared_flags = FLAGS_MODEL | FLAGS_READER,
    .flags = flags,
    .run = run_detect,
};
