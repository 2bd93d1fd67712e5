#include "json.h"

#include <math.h>
#include <string.h>

json_t *lk_json_text(LkText text)
{
    g_autofree char *valid = g_utf8_make_valid(text.length ? text.data : "", (gssize)text.length);
    return json_string_nocheck(valid);
}

json_t *lk_json_string(const char *string)
{
    return string ? lk_json_text((LkText){string, strlen(string)}) : json_null();
}

json_t *lk_json_strings(const char *const *strings, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, lk_json_string(strings[i]));
    return array;
}

json_t *lk_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

char *lk_json_dump(const json_t *document)
{
    return json_dumps(document, LK_JSON_FLAGS);
}
