/* Language codes: which language a label stands for, however it is spelled.
 * Include <lidkit/lidkit.h> or <lidkit/plugin.h>, not this file. */
#pragma once

#include <lidkit/types.h>

G_BEGIN_DECLS

/* The languages behind a table of labels. Any number of threads may use one at once. */
typedef struct LkLanguages LkLanguages;

/* Borrows `labels`, and does no work until it is first asked. */
LK_API LkLanguages *lk_languages_new(const LkLabels *labels);
LK_API void lk_languages_free(LkLanguages *languages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkLanguages, lk_languages_free)

/* The label that `name` means, or LK_NO_LABEL. An exact label wins, in any letter case. Otherwise
 * any usual spelling will do: "deu", "iw", "pt_BR.UTF-8", "eng_Latn", "German", or a list such as
 * "de,en;q=0.5", whose most wanted label it gives. */
LK_API int32_t lk_languages_find(LkLanguages *languages, LkText name);
/* Sets the flag of each label that one name means, as "sr" means both "srp_Cyrl" and "srp_Latn".
 * Fails, suggesting a label, when there is none. */
LK_API gboolean lk_languages_select(LkLanguages *languages, const char *name, uint8_t *selected,
                                    GError **error);
/* For each label of `from`, the label of `to` that is the same language, or LK_NO_LABEL; for
 * g_free(). Several may map to one. */
LK_API int32_t *lk_languages_map(const LkLabels *from, const LkLabels *to);

typedef enum {
    LK_CODES_LABEL,    /* as the model has it */
    LK_CODES_SCRIPT,   /* sr-Cyrl */
    LK_CODES_ISO639_3, /* srp */
    LK_CODES_FINEWEB,  /* srp_Cyrl, as FineWeb-2 and GlotLID spell it */
    LK_CODES_NAME,     /* Serbian */
} LkCodes;

/* The names of the LkCodes, in order and ending in NULL: "label", "script", ... */
LK_API const char *const *lk_codes_names(void);
/* Appends the code of a label that `text` was given. The script is the label's own, or else the
 * text's. A label that is no language, and LK_NO_LABEL, are appended as they are called. */
LK_API void lk_languages_spell(LkLanguages *languages, int32_t label, LkCodes codes, LkText text,
                               GString *out);

/* JSON: each label with its codes, name and data; with `search`, only those that it is a code of or
 * whose name contains it. */
LK_API char *lk_languages_describe(LkLanguages *languages, const char *search);

G_END_DECLS
