/* Distinct strings, numbered from 0 in the order that they came. */
#pragma once

#include <lidkit/plugin.h>

typedef struct {
    GPtrArray *strings;
    GHashTable *numbers;
} Index;

Index index_new(void);
void index_clear(Index *index);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Index, index_clear)

gboolean index_find(const Index *index, const char *string, uint32_t *number);
/* Returns the string's number, and copies it if it is new. */
uint32_t index_add(Index *index, const char *string);

/* In a model it is one array of strings that each end in NUL. */
void index_store(const Index *index, LkFit *fit, const char *name);
gboolean index_load(Index *index, LkLoad *load, const char *name, GError **error);
