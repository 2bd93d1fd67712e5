/* PCRE2 10.43 added some marks to \w, and began to read {,3} and { 1, 3 } as quantifiers. Here a
 * word takes all marks, as in Unicode's UTS #18, so that no vowel sign cuts one in two. */
#include "portable-pattern.h"

#include <glib.h>
#include <string.h>

#define WORD "\\p{L}\\p{M}\\p{N}\\p{Pc}"
#define OTHER "\\p{S}\\p{Z}\\p{C}\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}"
#define AT_START "(?<![" WORD "])(?=[" WORD "])"
#define AT_END "(?<=[" WORD "])(?![" WORD "])"

typedef struct {
    const char *piece, *replacement;
} Rewriting;

static const Rewriting outside_classes[] = {
    {"\\w", "[" WORD "]"},
    {"\\W", "[^" WORD "]"},
    {"\\b", "(?:" AT_START "|" AT_END ")"},
    {"\\B", "(?!" AT_START "|" AT_END ")"},
    {"[[:<:]]", "(?:" AT_START ")"},
    {"[[:>:]]", "(?:" AT_END ")"},
    {0},
};
static const Rewriting inside_classes[] = {
    {"\\w", WORD}, {"[:word:]", WORD}, {"\\W", OTHER}, {"[:^word:]", OTHER}, {0},
};

#define QUOTED "\\\\Q.*?(?:\\\\E|$)"
#define ESCAPE "\\\\(?:c.|[xopPNgk]\\{.*?\\}|.)"
#define CLASS_PIECE QUOTED "|" ESCAPE "|\\[:\\^?[a-z]+:\\]"
#define CLASS "\\[\\^?\\]?(?:" CLASS_PIECE "|[^]])*+\\]"
#define QUANTIFIER "\\{ *(?|(\\d+) *(,) *(\\d*)|()(,) *(\\d+)|(\\d+)()()) *\\}"
#define PIECE "\\[\\[:[<>]:\\]\\]|\\(\\?#.*?\\)|" QUOTED "|" ESCAPE "|" CLASS "|" QUANTIFIER

static char *rewrite(const char *pattern, const Rewriting *rewritings);

static gboolean rewrite_piece(const GMatchInfo *match, GString *out, gpointer data)
{
    const Rewriting *rewritings = data;
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *piece = groups[0];
    for (const Rewriting *one = rewritings; one->piece; one++)
        if (strcmp(piece, one->piece) == 0) {
            g_string_append(out, one->replacement);
            return FALSE;
        }
    if (piece[0] == '[' && rewritings == outside_classes) {
        g_autofree char *members = rewrite(piece + 1, inside_classes);
        g_string_append_printf(out, "[%s", members);
    } else if (piece[0] == '{') {
        g_string_append_printf(out, "{%s%s%s}", *groups[1] ? groups[1] : "0", groups[2], groups[3]);
    } else {
        g_string_append(out, piece);
    }
    return FALSE;
}

static char *rewrite(const char *pattern, const Rewriting *rewritings)
{
    g_autoptr(GRegex) pieces =
        g_regex_new(rewritings == outside_classes ? PIECE : CLASS_PIECE, G_REGEX_DOTALL, 0, NULL);
    return g_regex_replace_eval(pieces, pattern, -1, 0, 0, rewrite_piece, (gpointer)rewritings,
                                NULL);
}

char *portable_pattern(const char *pattern)
{
    return rewrite(pattern, outside_classes);
}
