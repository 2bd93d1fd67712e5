/* Finds where a text may be something other than plain prose. */
#pragma once

#include <lidkit/plugin.h>

enum {
    MARKUP = 1 << 0,
    REFERENCE = 1 << 1,
    INVISIBLE = 1 << 2,
    STYLED = 1 << 3,
    LOOK_ALIKE = 1 << 4,
    MACHINE = 1 << 5,
    FACE = 1 << 6,
    HASHTAG = 1 << 7,
    LAUGH = 1 << 8,
    MOJIBAKE = 1 << 9,
    ESCAPE = 1 << 10,
    ALL_KINDS = (1 << 11) - 1,
};

/* The first byte from `at` on that may be in a thing of one of these kinds, or `end`. */
const char *find_suspect(const char *at, const char *end, unsigned kinds);

/* The kinds of thing that the text may hold. */
unsigned suspected_kinds(LkText text);
