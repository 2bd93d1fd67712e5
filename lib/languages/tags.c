#include "tags.h"

enum { MAX_TAG_BYTES = 64 };

/* Made from languages.tsv. It is searched as text, so loading the library does no work on it. */
extern const char lk_language_table[];
extern const size_t lk_language_table_size;

static LkText cell_of(const char *row, unsigned column)
{
    for (; column > 0; column--) {
        row += strcspn(row, "\t\n");
        if (*row++ == '\n')
            return lk_span_of("");
    }
    return (LkText){row, strcspn(row, "\t\n")};
}

static const char *find_row(LkText code)
{
    const char *low = lk_language_table, *high = low + lk_language_table_size;
    while (low < high) {
        const char *row = low + (high - low) / 2;
        while (row > low && row[-1] != '\n')
            row--;
        int order = strncmp(code.data, row, code.length);
        if (order == 0 && row[code.length] == '\t')
            return row;
        if (order > 0)
            low = strchr(row, '\n') + 1;
        else
            high = row;
    }
    return NULL;
}

static gboolean is_language(const char *row)
{
    return cell_of(row, LK_LANGUAGE_NAME).length > 0;
}

LkText lk_language_fact(LkLanguage language, LkLanguageFact fact)
{
    LkText cell = cell_of(language, fact);
    if (cell.length || fact >= LK_LANGUAGE_SCRIPTS)
        return cell;
    return lk_language_fact(language,
                            fact == LK_LANGUAGE_FINEWEB ? LK_LANGUAGE_ISO639_3 : LK_LANGUAGE_TAG);
}

LkLanguage lk_language_filed_under(LkLanguage language)
{
    LkText tag = cell_of(language, LK_LANGUAGE_FILED_UNDER);
    return tag.length ? find_row(tag) : language;
}

LkLanguage lk_language_named(LkText name)
{
    LkLanguage found = NULL;
    for (const char *row = lk_language_table, *end; (end = strchr(row, '\n')); row = end + 1) {
        const char *start = end - MIN(name.length, (size_t)(end - row));
        if (start > row && start[-1] == '\t' &&
            g_ascii_strncasecmp(start, name.data, name.length) == 0 && is_language(row) &&
            (!found || cell_of(row, LK_LANGUAGE_TAG).length == 2))
            found = row;
    }
    return found;
}

gboolean lk_take_other_name(const char **cursor, LkText *name)
{
    for (const char *row = *cursor ? *cursor : lk_language_table; *row; row = *cursor) {
        *cursor = strchr(row, '\n') + 1;
        *name = cell_of(row, 0);
        if (name->length > 3 && !lk_span_has(*name, '-'))
            return TRUE;
    }
    return FALSE;
}

static void read_subtags(LkTag *tag, LkText rest)
{
    while (rest.length && !tag->has_more) {
        LkText subtag = lk_span_take_until(&rest, '-');
        gboolean is_number = subtag.length && g_ascii_isdigit(*subtag.data);
        gboolean is_script = subtag.length == 4 && !is_number;
        tag->has_more = *tag->region || (!is_script && subtag.length != (is_number ? 3 : 2));
        tag->names_script |= is_script && !tag->has_more;
        char *to = is_script ? tag->script : tag->region;
        for (size_t i = 0; !tag->has_more && i < subtag.length; i++)
            to[i] = is_script && i > 0 ? subtag.data[i] : g_ascii_toupper(subtag.data[i]);
    }
}

/* A POSIX locale names its script last, as in "sr_RS.UTF-8@latin". */
static void read_modifier(LkTag *tag, LkText rest)
{
    static const struct {
        char name[12], script[5];
    } modifiers[] = {
        {"latin", "Latn"}, {"iqtelif", "Latn"}, {"cyrillic", "Cyrl"}, {"devanagari", "Deva"}};
    lk_span_take_until(&rest, '@');
    for (size_t i = 0; rest.length && i < G_N_ELEMENTS(modifiers); i++)
        if (lk_span_is(rest, modifiers[i].name) || lk_span_is(rest, modifiers[i].script)) {
            memcpy(tag->script, modifiers[i].script, sizeof tag->script);
            tag->names_script = TRUE;
        }
}

LkTag lk_tag_parse(LkText text)
{
    char lower[MAX_TAG_BYTES + 1];
    size_t length = 0;
    for (; length < MIN(text.length, MAX_TAG_BYTES) && !strchr(".@", text.data[length]); length++)
        lower[length] = text.data[length] == '_' ? '-' : g_ascii_tolower(text.data[length]);
    lower[length] = '-';

    /* The longest run of subtags that the table has: "zh-yue" is not Mandarin. */
    size_t end = length;
    const char *row = NULL;
    while (end > 0 && (lower[end] != '-' || !(row = find_row((LkText){lower, end}))))
        end--;
    if (!row)
        return (LkTag){0};
    LkTag tag = is_language(row) ? (LkTag){.language = row} : lk_tag_parse(cell_of(row, 1));
    tag.names_script = FALSE;
    read_subtags(&tag, lk_span_between(lower + MIN(end + 1, length), lower + length));
    read_modifier(&tag, lk_span_between(text.data + length, lk_span_end(text)));
    tag.has_more |= length < text.length;
    return tag;
}
