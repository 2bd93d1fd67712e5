/* Writes answers and users' text into output, millions of times a second. */
#pragma once

#include <lidkit/lidkit.h>
#include <string.h>

/* Lengthens `out` and returns the new bytes. GString's own calls are too slow for each line. */
static inline char *extend(GString *out, size_t extra)
{
    size_t start = out->len;
    if (G_UNLIKELY(start + extra >= out->allocated_len))
        g_string_set_size(out, start + extra);
    out->len = start + extra;
    out->str[out->len] = '\0';
    return out->str + start;
}

static inline void put_text(GString *out, LkText text)
{
    memcpy(extend(out, text.length), text.data, text.length);
}

static inline LkText text_of(const char *string)
{
    return (LkText){string, strlen(string)};
}

static inline void put(GString *out, const char *string)
{
    put_text(out, text_of(string));
}

static inline void put_byte(GString *out, char byte)
{
    *extend(out, 1) = byte;
}

static inline void put_key(GString *out, const char *prefix, const char *name)
{
    put_byte(out, '"');
    if (*prefix)
        put(out, prefix);
    put(out, name);
    put(out, "\": ");
}

void put_probability(GString *out, float probability);
/* In quotes. Each byte that is not UTF-8 becomes U+FFFD. */
void put_json_string(GString *out, LkText text);
/* With spaces for the tabs and line breaks that would divide it. */
void put_tsv_cell(GString *out, LkText text);
/* A cell of several labels, in quotes if the table needs them. */
void put_built_cell(GString *out, const GString *cell, const LkLayout *table);

typedef struct {
    size_t byte, character;
} Offset;

typedef struct {
    Offset start, end;
} Range;

/* Where `text` is, if it follows `gap`, which starts at `previous`. */
Range range_after(Offset previous, LkText gap, LkText text);
/* As JSON members, after a comma. */
void put_range(GString *out, Range range);

typedef enum { STYLE_TSV, STYLE_CSV, STYLE_VERBATIM_CSV, STYLE_JSON } Style;

/* A model's labels, each written once in a style. */
typedef struct LabelTexts LabelTexts;
LabelTexts *label_texts_new(const LkLabels *labels, LkLanguages *languages, LkCodes codes,
                            Style style);
void label_texts_free(LabelTexts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelTexts, label_texts_free)

/* Here and below, `text` is what was labelled, whose script some codes show. */
void put_label(GString *out, const LabelTexts *texts, int32_t label, LkText text);
/* A label and a confidence for each of `top` answers, between separators. The cells of an answer
 * that there is no label for are empty. */
void put_answer_cells(GString *out, const LabelTexts *texts, const LkAnswer *answers, LkText text,
                      unsigned top, char separator);
/* "label<TAB>confidence" on a line for each answer, in codes that show no script. */
void put_answer_lines(GString *out, const LabelTexts *texts, const LkAnswer *answers, size_t count);
/* The JSON members label and confidence and, unless `top` is 0, top; each key after `prefix`. */
void put_answer_members(GString *out, const LabelTexts *texts, const LkAnswer *answers, LkText text,
                        unsigned top, const char *prefix);
