/* lidkit tag: a label for each word of raw sentences or of a word file. */
#include "labelling.h"
#include "render/answers.h"
#include "render/text.h"

#define PIECE_BYTES (1 << 20)

static char *output_name;

static const GOptionEntry flags[] = {
    {"output", 0, 0, G_OPTION_ARG_FILENAME, &output_name, "Print tsv (the default), csv or json",
     "FORMAT"},
    {0},
};

typedef struct {
    Labeller labeller;
    Style style;
    const LabelTexts *labels;
} Tagger;

/* Words of a labelled batch that are printed as one sentence. */
typedef struct {
    const LkText *words;
    size_t first, end;
    LkText text; /* that the words point into; NULL data for the rows of a word file */
} Sentence;

static gboolean writes_csv(const Tagger *tagger)
{
    return tagger->style == STYLE_CSV || tagger->style == STYLE_VERBATIM_CSV;
}

/* ---- Rows ---- */

static void put_word_row(const Tagger *tagger, Buffers *buffers, LkText word, size_t item)
{
    GString *out = buffers->output;
    char separator = writes_csv(tagger) ? ',' : '\t';
    if (writes_csv(tagger))
        append_csv_cell(out, word, tagger->labeller.verbatim);
    else
        put_tsv_cell(out, word);
    put_byte(out, separator);
    const LkAnswer *answers = answers_of(&tagger->labeller, buffers, item);
    if (tagger->labeller.top)
        put_answer_cells(out, tagger->labels, answers, word, tagger->labeller.top, separator);
    else
        put_label(out, tagger->labels, answers->index, word);
    put_byte(out, '\n');
    limit_output(buffers);
}

/* A table's empty rows stay where they were, so that the output lines up with it. */
static void put_csv_rows(const Tagger *tagger, Buffers *buffers)
{
    const LkBlock *block = buffers->block;
    size_t item = 0;
    for (const LkRow *row = block->rows; row < block->rows + block->row_count; row++) {
        if (row->is_item) {
            put_word_row(tagger, buffers, block->batch.texts[item], item);
            item++;
        } else if (row->is_blank) {
            put_byte(buffers->output, '\n');
        }
    }
}

/* ---- JSON ---- */

/* Where a word is in its sentence's text, given where the word before it ends. */
static Range locate(const Sentence *sentence, size_t item, Offset previous)
{
    LkText word = sentence->words[item], gap = {" ", item > sentence->first};
    if (sentence->text.data) {
        gap.data = sentence->text.data + previous.byte;
        gap.length = word.data - gap.data;
    }
    return range_after(previous, gap, word);
}

static void put_json_words(const Tagger *tagger, Buffers *buffers, const Sentence *sentence)
{
    GString *out = buffers->output;
    Range range = {0};
    for (size_t item = sentence->first; item < sentence->end; item++) {
        range = locate(sentence, item, range.end);
        put(out, item > sentence->first ? ", {\"text\": " : "{\"text\": ");
        put_json_string(out, sentence->words[item]);
        put(out, ", ");
        put_answer_members(out, tagger->labels, answers_of(&tagger->labeller, buffers, item),
                           sentence->words[item], tagger->labeller.top, "");
        put_range(out, range);
        put_byte(out, '}');
        limit_output(buffers);
    }
}

static void put_json_span(const Tagger *tagger, Buffers *buffers, LkText text, int32_t label,
                          Range range)
{
    GString *out = buffers->output;
    put(out, "{\"text\": ");
    LkText span = {text.data + range.start.byte, range.end.byte - range.start.byte};
    put_json_string(out, span);
    put(out, ", \"label\": ");
    put_label(out, tagger->labels, label, span);
    put_range(out, range);
    put_byte(out, '}');
    limit_output(buffers);
}

/* A span is a run of words with one label; undetermined words neither break nor extend it. */
static void put_json_spans(const Tagger *tagger, Buffers *buffers, const Sentence *sentence,
                           LkText text)
{
    Range word = {0}, span = {0};
    int32_t open = LK_NO_LABEL;
    for (size_t item = sentence->first; item < sentence->end; item++) {
        word = locate(sentence, item, word.end);
        int32_t label = answers_of(&tagger->labeller, buffers, item)->index;
        if (label == LK_NO_LABEL)
            continue;
        if (label != open && open != LK_NO_LABEL) {
            put_json_span(tagger, buffers, text, open, span);
            put(buffers->output, ", ");
        }
        span = (Range){label == open ? span.start : word.start, word.end};
        open = label;
    }
    if (open != LK_NO_LABEL)
        put_json_span(tagger, buffers, text, open, span);
}

static GString *join_words(const Sentence *sentence)
{
    GString *joined = g_string_new(NULL);
    for (size_t item = sentence->first; item < sentence->end; item++) {
        if (item > sentence->first)
            put_byte(joined, ' ');
        put_text(joined, sentence->words[item]);
    }
    return joined;
}

static void put_json_sentence(const Tagger *tagger, Buffers *buffers, const Sentence *sentence)
{
    g_autoptr(GString) joined = sentence->text.data ? NULL : join_words(sentence);
    LkText text = joined ? (LkText){joined->str, joined->len} : sentence->text;
    put(buffers->output, "{\"text\": ");
    put_json_string(buffers->output, text);
    put(buffers->output, ", \"spans\": [");
    put_json_spans(tagger, buffers, sentence, text);
    put(buffers->output, "], \"words\": [");
    put_json_words(tagger, buffers, sentence);
    put(buffers->output, "]}");
}

/* ---- Blocks ---- */

static void put_sentence(const Tagger *tagger, Buffers *buffers, const Sentence *sentence)
{
    if (tagger->style == STYLE_JSON)
        put_json_sentence(tagger, buffers, sentence);
    else
        for (size_t item = sentence->first; item < sentence->end; item++)
            put_word_row(tagger, buffers, sentence->words[item], item);
    put_byte(buffers->output, '\n');
}

static gboolean tag_words(const Tagger *tagger, Buffers *buffers, GError **error)
{
    const LkBatch *batch = &buffers->block->batch;
    if (!label_batch(&tagger->labeller, buffers, *batch, error))
        return FALSE;
    if (writes_csv(tagger)) {
        put_csv_rows(tagger, buffers);
        return TRUE;
    }
    for (Sentence sentence = {.words = batch->texts}; sentence.end < batch->count;) {
        sentence.first = sentence.end;
        sentence.end = lk_sentence_end(batch, sentence.first);
        put_sentence(tagger, buffers, &sentence);
    }
    return TRUE;
}

static gboolean tag_texts(const Tagger *tagger, Buffers *buffers, const LkBatch *texts,
                          GError **error)
{
    lk_word_batch_split(buffers->words, texts);
    LkBatch words = buffers->words->batch;
    const size_t *ends = buffers->words->ends;
    if (!label_batch(&tagger->labeller, buffers, words, error))
        return FALSE;
    for (size_t text = 0; text < texts->count; text++)
        put_sentence(
            tagger, buffers,
            &(Sentence){words.texts, text ? ends[text - 1] : 0, ends[text], texts->texts[text]});
    return TRUE;
}

/* Words and their answers take several times the memory of their text, so a long text is tagged a
 * piece at a time, without the blank lines between them. No piece ends inside markup. */
static gboolean tag_in_pieces(const Tagger *tagger, Buffers *buffers, LkBatch one, GError **error)
{
    LkText text = one.texts[0], piece = {text.data, 0};
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(LkText));
    if (tagger->style != STYLE_JSON && text.length > PIECE_BYTES)
        lk_find_prose(text, spans);
    one.texts = &piece;
    for (guint index = 0; index < spans->len; index++) {
        LkText span = g_array_index(spans, LkText, index);
        for (const char *end = span.data + span.length; end - piece.data > PIECE_BYTES;) {
            const char *least = MAX(span.data, piece.data + PIECE_BYTES);
            const char *space = memchr(least, ' ', end - least);
            piece.length = (space ? space : end) - piece.data;
            if (!tag_texts(tagger, buffers, &one, error))
                return FALSE;
            g_string_truncate(buffers->output, buffers->output->len - 1);
            piece.data += piece.length;
        }
    }
    piece.length = text.data + text.length - piece.data;
    return tag_texts(tagger, buffers, &one, error);
}

static gboolean tag_block(const void *settings, Buffers *buffers, GError **error)
{
    const Tagger *tagger = settings;
    const LkBatch *batch = &buffers->block->batch;
    if (batch->unit == LK_UNIT_WORD)
        return tag_words(tagger, buffers, error);
    /* After a failure too it goes text by text, so that those before keep their answers. */
    if (buffers->block->bytes < PIECE_BYTES && tag_texts(tagger, buffers, batch, NULL))
        return TRUE;
    for (size_t item = 0; item < batch->count; item++)
        if (!tag_in_pieces(tagger, buffers, one_text(batch, item), error))
            return FALSE;
    return TRUE;
}

/* ---- The command ---- */

static gboolean choose_style(const Invocation *call, gboolean verbatim, Style *style,
                             GError **error)
{
    const char *name = output_name ? output_name : call->json ? "json" : "tsv";
    if (strcmp(name, "tsv") == 0)
        *style = STYLE_TSV;
    else if (strcmp(name, "csv") == 0)
        *style = verbatim ? STYLE_VERBATIM_CSV : STYLE_CSV;
    else if (strcmp(name, "json") == 0)
        *style = STYLE_JSON;
    else
        return usage_error(error, "--output takes tsv, csv or json, not '%s'", name);
    return !call->json || *style == STYLE_JSON ||
           usage_error(error, "--json and --output %s exclude each other", name);
}

static gboolean print_csv_header(unsigned top, GError **error)
{
    g_autoptr(GString) out = g_string_new(top ? "Word,Tag,Confidence" : "Word,Tag");
    for (unsigned rank = 2; rank <= top; rank++)
        g_string_append_printf(out, ",Tag_%u,Confidence_%u", rank, rank);
    put_byte(out, '\n');
    return print_rows(out, error);
}

static gboolean run_tag(const Invocation *call, GError **error)
{
    Tagger tagger = {0};
    if (!labeller_init(&tagger.labeller, call, error) ||
        !choose_style(call, tagger.labeller.verbatim, &tagger.style, error))
        return FALSE;
    g_autoptr(LabelTexts) labels = label_texts_new(lk_model_labels(call->model), call->languages,
                                                   tagger.labeller.codes, tagger.style);
    tagger.labels = labels;
    LkReadFlags read_flags = writes_csv(&tagger) ? LK_READ_WORD_HEADER : 0;
    for (const char *const *path = tagger.labeller.inputs; *path; path++) {
        g_autoptr(LkReader) reader = lk_reader_open(*path, &call->reader, read_flags, error);
        gboolean needs_header = writes_csv(&tagger) && path == tagger.labeller.inputs;
        if (!reader || (needs_header && !print_csv_header(tagger.labeller.top, error)) ||
            !stream_blocks(reader,
                           &(StreamPlan){.work = tag_block,
                                         .settings = &tagger,
                                         .threads = call->request.threads},
                           error))
            return FALSE;
    }
    return TRUE;
}

const Command tag_command = {
    .name = "tag",
    .summary = "print the language of each word",
    .operands = "[FILE...]",
    .max_operands = ANY_NUMBER,
    .examples = "  echo 'Das Meeting wurde auf next week verschoben' | lidkit tag\n"
                "  lidkit tag --json --languages de,tr posts.txt\n"
                "  lidkit tag -m tamil.lid --output csv --verbatim test.csv > submission.csv\n",
    .shared_flags = FLAGS_MODEL | FLAGS_READER,
    .flags = flags,
    .more_flags = labelling_flags,
    .run = run_tag,
};
