/* Replaces every match of a regular expression. */
#include "limit.h"
#include "plugins/common/utf8.h"
#include "portable-pattern.h"

/* In KiB, for the places that one match may go back to. */
#define HEAP_LIMIT "(*LIMIT_HEAP=262144)"

typedef struct {
    const char *pattern;
    const char *with;
    gboolean ignore_case;
    gboolean unless_empty;
    /* The compiled one is faster, but its stack holds only some hundred turns of a group. */
    GRegex *compiled, *interpreted;
    char *fixed_replacement; /* `with` unescaped, unless it refers to the match */
} Replace;

static const LkOption options[] = {
    {LK_FIELD(Replace, pattern),
     .help = "a Perl-compatible regular expression; \\w and \\b count all marks as parts of words",
     .type = LK_OPTION_STRING, .required = TRUE},
    {LK_FIELD(Replace, with),
     .help = "what takes the place of each match: \\1 is its first group and \\x20 a space",
     .type = LK_OPTION_STRING, .default_value = ""},
    {LK_FIELD(Replace, ignore_case), .help = "match letters in any case", .type = LK_OPTION_BOOL,
     .default_value = "false"},
    {LK_FIELD(Replace, unless_empty),
     .help = "leave a text as it was when only white space would remain", .type = LK_OPTION_BOOL,
     .default_value = "false"},
    {0},
};

static GRegex *compile(const Replace *self, const char *pattern, GRegexCompileFlags flags,
                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    GRegex *regex =
        g_regex_new(pattern, flags | (self->ignore_case ? G_REGEX_CASELESS : 0), 0, &cause);
    if (!regex)
        lk_fail(error, LK_ERROR_CONFIG, "pattern: %s", cause->message);
    return regex;
}

static gboolean check(const void *instance, G_GNUC_UNUSED size_t input_count, GError **error)
{
    const Replace *self = instance;
    g_autoptr(GError) cause = NULL;
    if (!g_regex_check_replacement(self->with, NULL, &cause))
        return lk_fail(error, LK_ERROR_CONFIG, "with: %s", cause->message);
    if (strstr(self->pattern, "\\C"))
        return lk_fail(error, LK_ERROR_CONFIG,
                       "pattern: \\C is refused, as it can cut a character in two");
    g_autoptr(GRegex) regex = compile(self, self->pattern, 0, error);
    return regex != NULL;
}

static gboolean load(void *instance, G_GNUC_UNUSED LkLoad *model, GError **error)
{
    Replace *self = instance;
    if (!check(self, 1, error))
        return FALSE;
    g_autofree char *portable = portable_pattern(self->pattern);
    g_autofree char *pattern = g_strconcat(HEAP_LIMIT, portable, NULL);
    if (!(self->compiled = compile(self, pattern, G_REGEX_OPTIMIZE, error)) ||
        !(self->interpreted = compile(self, pattern, 0, error)))
        return FALSE;
    gboolean has_references;
    if (g_regex_check_replacement(self->with, &has_references, NULL) && !has_references)
        self->fixed_replacement = g_match_info_expand_references(NULL, self->with, NULL);
    return TRUE;
}

static void clear(void *instance)
{
    Replace *self = instance;
    g_clear_pointer(&self->compiled, g_regex_unref);
    g_clear_pointer(&self->interpreted, g_regex_unref);
    g_free(self->fixed_replacement);
}

static void append_replacement(const Replace *self, const GMatchInfo *match, GString *result)
{
    g_autofree char *expanded =
        self->fixed_replacement ? NULL : g_match_info_expand_references(match, self->with, NULL);
    g_string_append(result, expanded ? expanded : self->fixed_replacement);
}

/* g_regex_replace() would lose what follows a NUL, and has no limit on its output. */
static gboolean replace_all(const Replace *self, const GRegex *regex, LkText text, GString *result,
                            GError **error)
{
    g_string_truncate(result, 0);
    g_autoptr(GMatchInfo) match = NULL;
    g_autoptr(GError) cause = NULL;
    const char *subject = text.length ? text.data : "";
    int copied = 0, start, end;
    g_regex_match_full(regex, subject, (gssize)text.length, 0, 0, &match, &cause);
    for (; !cause && g_match_info_matches(match); g_match_info_next(match, &cause)) {
        if (!g_match_info_fetch_pos(match, 0, &start, &end) || start < copied || end < start)
            break;
        g_string_append_len(result, subject + copied, start - copied);
        append_replacement(self, match, result);
        copied = end;
        if (!check_text_length(result, error))
            return FALSE;
    }
    g_string_append_len(result, subject + copied, (gssize)text.length - copied);
    if (cause)
        return lk_fail(error, LK_ERROR_LIMIT,
                       "the pattern %s backtracks too much in a text of %zu bytes; make its "
                       "repeats possessive, as in (a|b)++",
                       self->pattern, text.length);
    return check_text_length(result, error);
}

static gboolean is_blank(const GString *text)
{
    for (const char *cursor = text->str; cursor < text->str + text->len;)
        if (!utf8_is_space(utf8_next(&cursor)))
            return FALSE;
    return TRUE;
}

static gboolean preprocess(const void *instance, const LkCall *call, LkTexts *out, GError **error)
{
    const Replace *self = instance;
    g_autoptr(GString) result = g_string_new(NULL);
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        if (!replace_all(self, self->compiled, text, result, NULL) &&
            !replace_all(self, self->interpreted, text, result, error))
            return FALSE;
        gboolean restore = self->unless_empty && is_blank(result);
        lk_texts_add(out, restore ? text : (LkText){result->str, result->len});
    }
    return TRUE;
}

LK_PLUGIN(.kind = LK_PREPROCESSOR, .name = "replace",
          .summary = "replaces or removes what a regular expression matches",
          .flags = LK_IGNORES_CONTEXT, .options = options, .instance_size = sizeof(Replace),
          .check = check, .load = load, .clear = clear, .preprocess = preprocess);
