/* A pipeline's label table, gathered from several data sets whose letter case may differ. */
#pragma once

#include <lidkit/types.h>

typedef struct {
    LkLabels known; /* the labels that a model can give */
    LkLabels all;   /* those, and then the labels that only held-out data has */
    GPtrArray *names;
    GHashTable *indexes; /* by lk_label_key(), plus 1 */
} LkLabelTable;

LkLabelTable *lk_label_table_new(void);
void lk_label_table_free(LkLabelTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LkLabelTable, lk_label_table_free)

/* The index of a label, which is added in this spelling if it is new. */
int32_t lk_label_table_add(LkLabelTable *table, const char *name);
/* Sorts the labels so far, which changes their indexes, and makes them the known ones. */
void lk_label_table_close(LkLabelTable *table);

/* Adds `labels` and returns each one's index. */
int32_t *lk_label_table_map(LkLabelTable *table, const LkLabels *labels);

/* Whether UTF-8 text is several of the table's labels, as "en,de" may be. */
gboolean lk_is_list_of_labels(const char *text, const LkLabelTable *table);
