#pragma once

#include "core/base/span.h"

/* Gives the character at `*at`, or the one that a reference there stands for, and moves past it. */
static inline uint32_t lk_next_unescaped(const char **at, const char *end)
{
    uint32_t character;
    size_t length = **at == '&' ? lk_read_reference(lk_span_between(*at, end), &character) : 0;
    *at += length;
    return length ? character : lk_next_character(at, end);
}

/* Whether a letter or digit ends at `at`, of a script that parts its words with spaces. */
gboolean lk_follows_spaced_letter(const char *start, const char *at);
