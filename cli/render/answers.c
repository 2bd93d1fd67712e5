#include "answers.h"
#include "text.h"

#define CONFIDENCE_BYTES 6 /* "0.9876" */
#define SHORT_LABEL_BYTES 16

struct LabelTexts {
    GString *bytes; /* padded, so that SHORT_LABEL_BYTES can be copied from any label */
    size_t longest;
    LkLanguages *languages;
    LkCodes codes;
    Style style;
    gboolean *needs_script; /* per label; NULL when none does */
    size_t starts[];        /* of "und", of each label, and of the padding */
};

static void put_number(GString *out, size_t number)
{
    char digits[24], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    put_text(out, (LkText){start, end - start});
}

/* Removes and returns the UTF-8 at the start of `rest`, which stops at a bad byte or NUL. */
static LkText take_valid(LkText *rest)
{
    const char *stop = rest->data, *end = stop + rest->length;
    while (stop < end && (signed char)*stop > 0)
        stop++;
    if (stop < end)
        g_utf8_validate_len(stop, end - stop, &stop);
    LkText valid = {rest->data, stop - rest->data};
    *rest = (LkText){stop, rest->length - valid.length};
    return valid;
}

static void put_json_escape(GString *out, guchar byte)
{
    static const char hex[] = "0123456789abcdef";
    if (byte == '"' || byte == '\\')
        put_text(out, (LkText){(char[]){'\\', (char)byte}, 2});
    else if (byte == '\n')
        put(out, "\\n");
    else if (byte >= 0x80)
        put(out, "\\ufffd");
    else
        put_text(out, (LkText){(char[]){'\\', 'u', '0', '0', hex[byte >> 4], hex[byte & 15]}, 6});
}

static void put_json_characters(GString *out, LkText text)
{
    const char *plain = text.data, *end = text.data + text.length;
    for (const char *at = plain; at < end; at++) {
        if ((guchar)*at >= ' ' && *at != '"' && *at != '\\')
            continue;
        put_text(out, (LkText){plain, at - plain});
        put_json_escape(out, *at);
        plain = at + 1;
    }
    put_text(out, (LkText){plain, end - plain});
}

void put_json_string(GString *out, LkText text)
{
    put_byte(out, '"');
    for (;;) {
        put_json_characters(out, take_valid(&text));
        if (!text.length)
            break;
        put_json_escape(out, *text.data);
        text = (LkText){text.data + 1, text.length - 1};
    }
    put_byte(out, '"');
}

/* How many characters put_json_string() would give. */
static size_t count_characters(LkText text)
{
    for (size_t count = 0;; count++) {
        LkText valid = take_valid(&text);
        for (size_t at = 0; at < valid.length; at++)
            count += (valid.data[at] & 0xC0) != 0x80;
        if (!text.length)
            return count;
        text = (LkText){text.data + 1, text.length - 1};
    }
}

Range range_after(Offset previous, LkText gap, LkText text)
{
    Offset start = {previous.byte + gap.length, previous.character + count_characters(gap)};
    return (Range){start, {start.byte + text.length, start.character + count_characters(text)}};
}

void put_range(GString *out, Range range)
{
    put(out, ", \"start\": ");
    put_number(out, range.start.character);
    put(out, ", \"end\": ");
    put_number(out, range.end.character);
    put(out, ", \"byte_start\": ");
    put_number(out, range.start.byte);
    put(out, ", \"byte_end\": ");
    put_number(out, range.end.byte);
}

void put_tsv_cell(GString *out, LkText text)
{
    char *to = extend(out, text.length);
    for (size_t at = 0; at < text.length; at++) {
        char byte = text.data[at];
        to[at] = byte == '\t' || byte == '\n' || byte == '\r' ? ' ' : byte;
    }
}

void put_built_cell(GString *out, const GString *cell, const LkLayout *table)
{
    if (g_str_equal(table->format, "csv"))
        append_csv_cell_between(out, (LkText){cell->str, cell->len}, table->separator, TRUE);
    else
        put_text(out, (LkText){cell->str, cell->len});
}

LabelTexts *label_texts_new(const LkLabels *labels, LkLanguages *languages, LkCodes codes,
                            Style style)
{
    LabelTexts *texts = g_malloc(sizeof *texts + (labels->count + 2) * sizeof *texts->starts);
    *texts = (LabelTexts){
        .bytes = g_string_new(NULL), .languages = languages, .codes = codes, .style = style};
    if (codes == LK_CODES_SCRIPT || codes == LK_CODES_FINEWEB)
        texts->needs_script = g_new0(gboolean, labels->count);
    texts->starts[0] = 0;
    g_autoptr(GString) name = g_string_new(NULL);
    for (size_t index = 0; index <= labels->count; index++) {
        lk_languages_spell(languages, (int32_t)index + LK_NO_LABEL, codes, text_of(""),
                           g_string_truncate(name, 0));
        if (index > 0 && texts->needs_script)
            texts->needs_script[index - 1] = !g_str_equal(name->str, labels->names[index - 1]);
        LkText label = {name->str, name->len};
        if (style == STYLE_JSON)
            put_json_string(texts->bytes, label);
        else if (style == STYLE_TSV)
            put_tsv_cell(texts->bytes, label);
        else
            append_csv_cell(texts->bytes, label, style == STYLE_VERBATIM_CSV);
        texts->starts[index + 1] = texts->bytes->len;
        texts->longest = MAX(texts->longest, texts->bytes->len - texts->starts[index]);
    }
    memset(extend(texts->bytes, SHORT_LABEL_BYTES), 0, SHORT_LABEL_BYTES);
    return texts;
}

void label_texts_free(LabelTexts *texts)
{
    g_string_free(texts->bytes, TRUE);
    g_free(texts->needs_script);
    g_free(texts);
}

static inline LkText label_text(const LabelTexts *texts, int32_t label)
{
    const size_t *start = &texts->starts[label - LK_NO_LABEL];
    return (LkText){texts->bytes->str + start[0], start[1] - start[0]};
}

void put_label(GString *out, const LabelTexts *texts, int32_t label, LkText text)
{
    if (!texts->needs_script || label == LK_NO_LABEL || !texts->needs_script[label]) {
        put_text(out, label_text(texts, label));
        return;
    }
    const char *quote = texts->style == STYLE_JSON ? "\"" : "";
    put(out, quote);
    lk_languages_spell(texts->languages, label, texts->codes, text, out);
    put(out, quote);
}

static inline void write_confidence(char *to, float confidence)
{
    unsigned digits = confidence > 0 ? (unsigned)(MIN(confidence, 1) * 10000.0 + 0.5) : 0;
    unsigned hundreds = digits / 100 % 100, ones = digits % 100;
    to[0] = digits == 10000 ? '1' : '0';
    to[1] = '.';
    to[2] = (char)('0' + hundreds / 10);
    to[3] = (char)('0' + hundreds % 10);
    to[4] = (char)('0' + ones / 10);
    to[5] = (char)('0' + ones % 10);
}

void put_probability(GString *out, float probability)
{
    write_confidence(extend(out, CONFIDENCE_BYTES), probability);
}

void put_answer_cells(GString *out, const LabelTexts *texts, const LkAnswer *answers, LkText text,
                      unsigned top, char separator)
{
    for (const LkAnswer *answer = answers; answer < answers + top; answer++) {
        if (answer > answers)
            put_byte(out, separator);
        if (answer->label)
            put_label(out, texts, answer->index, text);
        put_byte(out, separator);
        if (answer->label)
            put_probability(out, answer->confidence);
    }
}

void put_answer_lines(GString *out, const LabelTexts *texts, const LkAnswer *answers, size_t count)
{
    char *to = extend(out, count * (texts->longest + CONFIDENCE_BYTES + 2) + SHORT_LABEL_BYTES);
    for (const LkAnswer *answer = answers; answer < answers + count; answer++) {
        LkText label = label_text(texts, answer->index);
        if (label.length <= SHORT_LABEL_BYTES) /* a fixed size is one instruction */
            memcpy(to, label.data, SHORT_LABEL_BYTES);
        else
            memcpy(to, label.data, label.length);
        to += label.length;
        *to++ = '\t';
        write_confidence(to, answer->confidence);
        to += CONFIDENCE_BYTES;
        *to++ = '\n';
    }
    g_string_truncate(out, to - out->str);
}

void put_answer_members(GString *out, const LabelTexts *texts, const LkAnswer *answers, LkText text,
                        unsigned top, const char *prefix)
{
    put_key(out, prefix, "label");
    put_label(out, texts, answers->index, text);
    put(out, ", ");
    put_key(out, prefix, "confidence");
    put_probability(out, answers->confidence);
    if (!top)
        return;
    put(out, ", ");
    put_key(out, prefix, "top");
    put_byte(out, '[');
    for (unsigned rank = 0; rank < top && answers[rank].label; rank++) {
        put(out, rank ? ", {" : "{");
        put_answer_members(out, texts, &answers[rank], text, 0, "");
        put_byte(out, '}');
    }
    put_byte(out, ']');
}
