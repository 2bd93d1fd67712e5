/* Named, typed arrays: all that a step learns, and all that a model file holds. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    char *name;
    LkType type;
    GBytes *bytes;
} LkArray;

size_t lk_type_size(LkType type);
const char *lk_type_name(LkType type);

/* An empty list that owns its LkArrays. */
GPtrArray *lk_arrays_new(void);
/* Takes over `bytes`. */
void lk_arrays_add(GPtrArray *arrays, const char *name, LkType type, GBytes *bytes);
const LkArray *lk_arrays_find(const GPtrArray *arrays, const char *name);
