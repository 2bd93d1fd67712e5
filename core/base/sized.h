/* Copies of the structs that programs fill in, whichever release they were built against. A public
 * function that takes one undefines its wrapper from <lidkit/sized.h>, and reads such a copy. */
#pragma once

#include <lidkit/lidkit.h>
#include <string.h>

/* A struct that does not come as an LkSized ends after `plain_size` bytes. */
static inline void lk_copy_given(void *copy, size_t size, const void *given, size_t plain_size)
{
    const LkSized *sized = given;
    uint64_t mark;
    if (!given)
        return;
    memcpy(&mark, given, sizeof mark);
    if (mark != LK_SIZED_MARK)
        memcpy(copy, given, plain_size);
    else if (sized->members)
        memcpy(copy, sized->members, MIN(sized->size, size));
}

#define LK_DEFINE_GIVEN(function, Type, last_plain_member)                                         \
    static inline Type function(const Type *given)                                                 \
    {                                                                                              \
        Type copy = {0};                                                                           \
        lk_copy_given(&copy, sizeof copy, given,                                                   \
                      offsetof(Type, last_plain_member) + sizeof copy.last_plain_member);          \
        return copy;                                                                               \
    }

LK_DEFINE_GIVEN(lk_host_given, LkHost, data)
LK_DEFINE_GIVEN(lk_request_given, LkRequest, threads)
LK_DEFINE_GIVEN(lk_read_options_given, LkReadOptions, sentence_end)
