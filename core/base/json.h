/* The few conventions of the JSON that the library returns. */
#pragma once

#include <jansson.h>
#include <lidkit/types.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string from any bytes; a NULL `string` gives null. */
json_t *lk_json_text(LkText text);
json_t *lk_json_string(const char *string);
json_t *lk_json_strings(const char *const *strings, size_t count);
/* Null for what JSON cannot hold: NaN and the infinities. */
json_t *lk_json_real(double value);

#define LK_JSON_FLAGS JSON_REAL_PRECISION(12)
char *lk_json_dump(const json_t *document);
