/* The "Name: value" lines that head a WARC record or an HTTP message. */
#pragma once

#include "core/base/span.h"

/* Removes and returns the lines up to the first blank one. Has NULL data if there is none yet. */
static inline LkText lk_take_fields(LkText *message)
{
    for (LkText rest = *message; lk_span_has(rest, '\n');) {
        LkText line = lk_span_take_until(&rest, '\n');
        if (lk_text_trim(line).length)
            continue;
        LkText fields = lk_span_between(message->data, line.data);
        *message = rest;
        return fields;
    }
    return (LkText){0};
}

/* The value of the first field of that name, or an empty text. */
static inline LkText lk_find_field(LkText fields, const char *name)
{
    while (fields.length) {
        LkText line = lk_span_take_until(&fields, '\n');
        if (lk_span_is(lk_span_take_until(&line, ':'), name))
            return lk_text_trim(line);
    }
    return lk_span_of("");
}
