#pragma once

#include "tags.h"

#include <lidkit/languages.h>

const LkLabels *lk_languages_labels(const LkLanguages *languages);
const LkTag *lk_languages_tag(LkLanguages *languages, int32_t label);
