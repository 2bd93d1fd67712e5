/* Data sets: read from files or built in memory. Include <lidkit/lidkit.h>, not this file. */
#ifndef LIDKIT_DATA_H
#define LIDKIT_DATA_H

#include <lidkit/types.h>

G_BEGIN_DECLS

/* How to read a file. A NULL member takes its default; doc/data.md describes each. */
typedef struct {
    const char *format;
    const char *unit; /* "word" or "text" */
    const char *encoding;
    const char *text_column;
    const char *label_column;
    const char *hint_column;
    const char *sentence_end; /* "" for none */
} LkReadOptions;

/* The values of LkReadOptions.format, ending in NULL. */
LK_API const char *const *lk_data_formats(void);

/* Labelled items that own their text. Counted by reference; safe to share once complete. */
typedef struct LkData LkData;

/* Reads files and folders, given as a list that ends in NULL, into one set. "-" is stdin. */
LK_API LkData *lk_data_read(const char *const *paths, const LkReadOptions *options, GError **error);

LK_API LkData *lk_data_new(LkUnit unit);
/* Copies one item, without the white space around it. `hint` may be NULL. */
LK_API gboolean lk_data_add(LkData *data, LkText text, const char *label, const char *hint,
                            GError **error);
/* Makes the next word start a new sentence. */
LK_API void lk_data_end_sentence(LkData *data);

/* The items, whose labels index lk_data_labels(). Labels that differ only in letter case are one
 * label, in its commonest spelling. Both views last until the set changes. */
LK_API LkItems lk_data_items(const LkData *data);
LK_API LkLabels lk_data_labels(const LkData *data);

LK_API LkData *lk_data_ref(LkData *data);
LK_API void lk_data_unref(LkData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkData, lk_data_unref)

G_END_DECLS

#endif
