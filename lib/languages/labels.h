#pragma once

#include "tags.h"

#include <lidkit/lidkit.h>

const LkLabels *lk_languages_labels(const LkLanguages *languages);
/* These two give NULL where there is none. */
const LkModel *lk_languages_model(const LkLanguages *languages);
const char *lk_languages_given_name(const LkLanguages *languages, int32_t label);
const LkTag *lk_languages_tag(LkLanguages *languages, int32_t label);

/* As lk_languages_map(), for the labels of a model, which mean different things: a label of `to`
 * that the model has as it is gets no other. */
int32_t *lk_languages_map_model(const LkLabels *from, const LkLabels *to);
/* A label's name, or another code for its language if `others` uses that name for a different one.
 */
const char *lk_languages_name_beside(const LkLabels *labels, size_t label, const LkLabels *others);
