/* Files whose name is their label: sentences, word counts and ranked words. */
#include "schema.h"

#include <float.h>

/* Fewer lines than this are too few to be taken for a ranked list. */
#define MIN_RANKED_WORDS 500

static gboolean parse_line(const Schema *schema G_GNUC_UNUSED, Cells *cells G_GNUC_UNUSED,
                           Record *record, GError **error G_GNUC_UNUSED)
{
    record->text = lk_text_trim(record->row->bytes);
    return TRUE;
}

static gboolean read_count(LkText text, float *count)
{
    double value = 0;
    size_t digits = 0;
    for (; digits < text.length && g_ascii_isdigit(text.data[digits]); digits++)
        value = 10 * value + (text.data[digits] - '0');
    if (digits < text.length) {
        g_autofree char *copy = g_strndup(text.data, text.length);
        char *end;
        value = g_ascii_strtod(copy, &end);
        digits = end - copy;
    }
    gboolean valid = digits && digits == text.length && value >= 0 && value <= FLT_MAX;
    *count = valid ? (float)value : 0;
    return valid;
}

/* Cuts the last cell off a trimmed line, at the likeliest separator that the line has. */
static LkText take_last_cell(LkText *line)
{
    const char *cut = NULL, *end = span_end(*line);
    for (const char *separator = "\t ;,"; *separator && !cut; separator++)
        cut = memrchr(line->data, *separator, line->length);
    if (!cut)
        return span_of("");
    *line = lk_text_trim(span_between(line->data, cut));
    return lk_text_trim(span_between(cut + 1, end));
}

static gboolean take_count(LkText *line, float *count)
{
    return read_count(take_last_cell(line), count) && !span_has(*line, '\t');
}

/* Also true of a count that cannot be read, such as 12,765, which must then be refused as one. */
static gboolean looks_counted(LkText line)
{
    LkText word = line, cell = take_last_cell(&word);
    float count;
    gboolean is_number =
        read_count(cell, &count) ||
        (cell.length > 4 && g_ascii_isdigit(cell.data[0]) && g_ascii_isdigit(span_end(cell)[-1]));
    return is_number && !span_has(word, '\t') && (span_has(line, '\t') || !span_has(word, ' '));
}

/* Skips a header, such as "word<TAB>count", with any title above it. */
static Study study_counts(Schema *schema, Sample sample, GError **error G_GNUC_UNUSED)
{
    LkText rest = sample.lines;
    for (int titles = 0; titles <= MAX_TITLE_ROWS && rest.length; titles++) {
        LkText line = lk_text_trim(span_take_until(&rest, schema->dialect.newline));
        if (looks_counted(line))
            return STUDY_DONE;
        take_last_cell(&line);
        if (is_usual_column_name(line)) {
            schema->header_bytes = rest.data - sample.lines.data;
            return STUDY_DONE;
        }
    }
    return sample.is_final ? STUDY_DONE : STUDY_NEEDS_MORE;
}

static gboolean parse_count(const Schema *schema G_GNUC_UNUSED, Cells *cells G_GNUC_UNUSED,
                            Record *record, GError **error)
{
    record->text = lk_text_trim(record->row->bytes);
    return take_count(&record->text, &record->row->weight) ||
           lk_fail(error, LK_ERROR_DATA,
                   "expected a word, a tab and a count of 0 or more, with no thousands separators");
}

const Format lines_format = {"lines", .by_label = TRUE, .parse = parse_line};
const Format counts_format = {"counts", .by_label = TRUE, .study = study_counts,
                              .parse = parse_count};
const Format ranked_format = {"ranked", .by_label = TRUE, .parse = parse_line};

static gboolean ends_in_punctuation(LkText line)
{
    const char *last = g_utf8_find_prev_char(line.data, span_end(line));
    return last && g_unichar_ispunct(g_utf8_get_char_validated(last, span_end(line) - last));
}

/* Tells sentences, counts, ranked words and tables apart. Text in a script without spaces has
 * longer lines or punctuation, and a list in alphabetical order is not ranked. */
const Format *guess_list_format(LkText lines, char newline)
{
    size_t total = 0, counted = 0, tabbed = 0, spaced = 0, punctuated = 0, ascending = 0,
           bytes = lines.length;
    for (LkText previous = span_of(""); lines.length;) {
        LkText line = lk_text_trim(span_take_until(&lines, newline));
        if (!line.length)
            continue;
        total++;
        counted += looks_counted(line);
        tabbed += span_has(line, '\t');
        spaced += span_has(line, ' ');
        punctuated += ends_in_punctuation(line);
        ascending += memcmp(previous.data, line.data, MIN(previous.length, line.length)) <= 0;
        previous = line;
    }
    if (2 * counted > total)
        return &counts_format;
    if (2 * tabbed > total)
        return &tsv_format;
    gboolean are_words = 1000 * spaced < total && 3 * punctuated < total && bytes < 32 * total;
    return are_words && total >= MIN_RANKED_WORDS && 10 * ascending < 9 * total ? &ranked_format
                                                                                : &lines_format;
}
