/* Language tags, read against the table that make_tables.py describes. */
#pragma once

#include "core/base/span.h"

/* A row of the table. One language is always one pointer. */
typedef const char *LkLanguage;

typedef enum {
    LK_LANGUAGE_TAG,
    LK_LANGUAGE_ISO639_3,
    LK_LANGUAGE_FILED_UNDER,
    LK_LANGUAGE_FINEWEB,
    LK_LANGUAGE_SCRIPTS, /* the usual one first, with spaces between */
    LK_LANGUAGE_NAME,
} LkLanguageFact;

LkText lk_language_fact(LkLanguage language, LkLanguageFact fact);
/* Mandarin is filed under Chinese; most languages, under themselves. */
LkLanguage lk_language_filed_under(LkLanguage language);
/* By its English name, in any letter case; or NULL. This reads the whole table. */
LkLanguage lk_language_named(LkText name);
/* Goes through the names, such as "farsi", that read as tags. `*cursor` starts as NULL. */
gboolean lk_take_other_name(const char **cursor, LkText *name);

typedef struct {
    LkLanguage language;       /* NULL when the text is no tag */
    char script[5], region[4]; /* "Hant" and "TW", or empty */
    gboolean names_script;     /* or else a region implied it */
    gboolean has_more;         /* such as a variant or an encoding */
} LkTag;

/* Takes "-" or "_" between subtags, and any letter case. */
LkTag lk_tag_parse(LkText text);
