/* Files whose name is their label: sentences, word counts and ranked words. */
#include "schema.h"

#include <float.h>

/* What makes lines a list of words, and that list a ranked one. */
enum {
    LINES_PER_SPACED_LINE = 1000,
    LINES_PER_PUNCTUATED_LINE = 3,
    MAX_MEAN_WORD_BYTES = 32,
    MIN_RANKED_WORDS = 500,
    SORTED_PERCENT = 90, /* of lines that follow their predecessor in the alphabet */
};

static gboolean parse_line(const LkSchema *schema G_GNUC_UNUSED, LkCells *cells G_GNUC_UNUSED,
                           LkParsedRow *record, GError **error G_GNUC_UNUSED)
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
    const char *cut = NULL, *end = lk_span_end(*line);
    for (const char *separator = "\t ;,"; *separator && !cut; separator++)
        cut = lk_span_find_last(*line, *separator);
    if (!cut)
        return lk_span_of("");
    *line = lk_span_unquote(lk_span_between(line->data, cut));
    return lk_span_unquote(lk_span_between(cut + 1, end));
}

/* As in "the,12,765". In "1,000,5" the word may be the number. */
static gboolean holds_start_of_count(LkText word)
{
    const char *comma = *lk_span_end(word) == ',' ? lk_span_find_last(word, ',') : NULL;
    return comma && g_ascii_isdigit(comma[1]) && !g_ascii_isdigit(*word.data);
}

static gboolean take_count(LkText *line, float *count)
{
    return read_count(take_last_cell(line), count) && !lk_span_has(*line, '\t') &&
           !holds_start_of_count(*line);
}

/* Also true of a count that cannot be read, such as 12,765, which must then be refused as one. */
static gboolean looks_counted(LkText line)
{
    LkText word = line, cell = take_last_cell(&word);
    float count;
    gboolean is_number =
        read_count(cell, &count) || (cell.length > 4 && g_ascii_isdigit(cell.data[0]) &&
                                     g_ascii_isdigit(lk_span_end(cell)[-1]));
    return is_number && !lk_span_has(word, '\t') &&
           (lk_span_has(line, '\t') || !lk_span_has(word, ' '));
}

/* "30 de", as `uniq -c` writes it. The number may also be a rank, so it is refused as a count. */
static gboolean looks_numbered(LkText line)
{
    float count;
    return !lk_span_has(line, '\t') && read_count(lk_span_take_first_word(&line), &count) &&
           line.length && !lk_span_has(line, ' ');
}

/* Skips a header, such as "word<TAB>count", with any title above it. */
static LkSniffResult sniff_counts(LkSchema *schema, LkSample sample, GError **error G_GNUC_UNUSED)
{
    LkText rest = sample.lines;
    for (int titles = 0; titles <= LK_MAX_TITLE_ROWS && rest.length; titles++) {
        LkText line = lk_text_trim(lk_span_take_until(&rest, schema->dialect.newline));
        if (looks_counted(line))
            return LK_SNIFF_DONE;
        take_last_cell(&line);
        if (lk_is_usual_column_name(line)) {
            schema->header_bytes = rest.data - sample.lines.data;
            return LK_SNIFF_DONE;
        }
    }
    return sample.is_final ? LK_SNIFF_DONE : LK_SNIFF_NEEDS_MORE;
}

static gboolean parse_count(const LkSchema *schema G_GNUC_UNUSED, LkCells *cells G_GNUC_UNUSED,
                            LkParsedRow *record, GError **error)
{
    record->text = lk_text_trim(record->row->bytes);
    return take_count(&record->text, &record->row->weight) ||
           lk_fail(error, LK_ERROR_DATA,
                   "expected a word, a tab and a count of 0 or more, with no thousands separators");
}

const LkFormat lk_lines_format = {"lines", .by_label = TRUE, .parse = parse_line};
const LkFormat lk_counts_format = {"counts", .by_label = TRUE, .sniff = sniff_counts,
                                   .parse = parse_count};
const LkFormat lk_ranked_format = {"ranked", .by_label = TRUE, .parse = parse_line};

/* Tells sentences, counts, ranked words and tables apart. Text in a script without spaces has
 * longer lines or punctuation, and a list in alphabetical order is not ranked. */
const LkFormat *lk_guess_list_format(LkText lines, char newline)
{
    size_t total = 0, counted = 0, tabbed = 0, spaced = 0, punctuated = 0, ascending = 0,
           bytes = lines.length;
    for (LkText previous = lk_span_of(""); lines.length;) {
        LkText line = lk_text_trim(lk_span_take_until(&lines, newline));
        if (!line.length)
            continue;
        total++;
        counted += looks_counted(line) || looks_numbered(line);
        tabbed += lk_span_has(line, '\t');
        spaced += lk_span_has(line, ' ');
        punctuated += g_unichar_ispunct(lk_last_character(line));
        ascending += memcmp(previous.data, line.data, MIN(previous.length, line.length)) <= 0;
        previous = line;
    }
    if (2 * counted > total)
        return &lk_counts_format;
    if (2 * tabbed > total)
        return NULL;
    gboolean are_words = LINES_PER_SPACED_LINE * spaced < total &&
                         LINES_PER_PUNCTUATED_LINE * punctuated < total &&
                         bytes < MAX_MEAN_WORD_BYTES * total;
    gboolean is_sorted = 100 * ascending >= SORTED_PERCENT * total;
    return are_words && total >= MIN_RANKED_WORDS && !is_sorted ? &lk_ranked_format
                                                                : &lk_lines_format;
}
