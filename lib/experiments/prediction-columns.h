/* Which columns of a file of predictions hold the answers, their confidences and the texts. */
#pragma once

#include <lidkit/lidkit.h>

typedef struct {
    char *answer, *confidence, *text; /* each may be NULL; all are where the file has no header */
    /* NULL, or a column of unknown use beside answers that are named as gold labels are. */
    char *rival;
} LkPredictionColumns;

/* Fails where the header leaves the answers in doubt. `items` are those to be scored. */
gboolean lk_prediction_columns_find(LkPredictionColumns *found, const char *path,
                                    const LkReadOptions *options, const LkBatch *items,
                                    GError **error);
void lk_prediction_columns_clear(LkPredictionColumns *columns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LkPredictionColumns, lk_prediction_columns_clear)

gboolean lk_names_answer_column(LkText name);
gboolean lk_fail_on_rival_columns(const char *path, const char *one, const char *other,
                                  GError **error);
