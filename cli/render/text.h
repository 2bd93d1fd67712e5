/* Users' text made safe for each place that it is written to, and numbers made short. */
#pragma once

#include <lidkit/types.h>

/* For a terminal: control characters become escapes such as \n and \u001b, as in JSON. */
void append_printable(GString *out, const char *text);
/* The same, but line breaks stay. */
void append_printable_lines(GString *out, const char *text);
/* How many terminal columns valid UTF-8 fills. */
size_t display_width(const char *text);
/* Shortens valid UTF-8 to `width` columns, ending it with an ellipsis. */
void clip_to_width(GString *text, size_t width);

/* These are printable too. */
void append_markdown(GString *out, const char *text);
void append_latex(GString *out, const char *text);

static inline gboolean is_formula_sign(char byte)
{
    return (byte == '=') | (byte == '+') | (byte == '-') | (byte == '@');
}

/* Whether a spreadsheet would run a cell. It would not run a plain number. */
gboolean looks_like_formula(LkText text);
/* Quotes where CSV needs it. Unless `verbatim`, an apostrophe goes before what a spreadsheet would
 * run as a formula. */
void append_csv_cell(GString *out, LkText text, gboolean verbatim);
void append_csv_cell_between(GString *out, LkText text, char separator, gboolean verbatim);

/* For g_free(): "1.2 M", "3.4 MB", "56 ms". */
char *format_count(double count);
char *format_bytes(double bytes);
char *format_seconds(double seconds);
