#include "names.h"

#include <string.h>

gboolean lk_is_name(const char *name)
{
    size_t length = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return length > 0 && length <= LK_MAX_NAME_BYTES && name[length] == '\0';
}

static char loosely(char character)
{
    return character == '_' ? '-' : g_ascii_tolower(character);
}

static size_t edit_distance(const char *left, const char *right)
{
    size_t width = strlen(right);
    g_autofree size_t *row = g_new(size_t, width + 1);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (loosely(*left) != loosely(right[j - 1]));
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

char *lk_suggest(const char *name, const char *const *candidates)
{
    size_t length = strlen(name);
    const char *nearest = NULL;
    size_t least = length / 2 + 2;
    for (; length <= LK_MAX_NAME_BYTES && *candidates; candidates++) {
        size_t distance = edit_distance(name, *candidates);
        if (length > 2 && strstr(*candidates, name))
            distance = MIN(distance, 2);
        if (distance < least && distance < MAX(length, strlen(*candidates))) {
            least = distance;
            nearest = *candidates;
        }
    }
    return nearest ? g_strdup_printf("; did you mean '%s'?", nearest) : g_strdup("");
}

/* Spreadsheets and data frames may write the number 1 as "1.0". Gives the length before that. */
static size_t whole_number_length(const char *label)
{
    size_t sign = *label == '-', length = sign + strspn(label + sign, G_CSET_DIGITS);
    const char *rest = label + length;
    if (rest[0] == '.' && rest[1] == '0')
        rest += 1 + strspn(rest + 1, "0");
    return length > sign && !*rest ? length : 0;
}

char *lk_label_key(const char *label)
{
    if (whole_number_length(label))
        return g_strndup(label, whole_number_length(label));
    g_autofree char *valid = g_utf8_make_valid(label, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
}

int32_t lk_labels_find(const LkLabels *labels, const char *name)
{
    for (size_t i = 0; i < labels->count; i++)
        if (g_ascii_strcasecmp(labels->names[i], name) == 0)
            return (int32_t)i;
    if (g_str_is_ascii(name) && !whole_number_length(name))
        return LK_NO_LABEL;

    g_autofree char *wanted = lk_label_key(name);
    for (size_t i = 0; i < labels->count; i++) {
        g_autofree char *key = lk_label_key(labels->names[i]);
        if (g_str_equal(key, wanted))
            return (int32_t)i;
    }
    return LK_NO_LABEL;
}

int lk_compare_names(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

char *lk_list_some_labels(const GPtrArray *names)
{
    enum { MOST_LISTED = 20 };
    GString *list = g_string_new(NULL);
    for (guint i = 0; i < MIN(names->len, MOST_LISTED); i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(g_string_append(list, names->len > MOST_LISTED ? " and more" : ""), FALSE);
}
