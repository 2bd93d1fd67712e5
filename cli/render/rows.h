/* The rows of a run's results, ranked and named. */
#pragma once

#include "table.h"

/* The rows of `results`, as a new array. A step that some swept keys do not affect has one row for
 * all their values, and they are left out of its setting. */
json_t *list_rows(const json_t *results);
/* The same, best first. */
json_t *rank_rows(const json_t *results);
json_t *rank_every_row(const json_t *results);
/* The row whose model a run keeps, or NULL where only test data could have chosen it. */
const json_t *find_winner(const json_t *results);
/* The object that holds the scores by which a row is ranked, and where those come from. */
const json_t *ranking_scores(const json_t *row);
const char *name_ranking_data(const json_t *results);
/* "the test data" for "test". */
const char *name_data(const char *source);
/* The keys that any row's setting holds, as the keys of a new object. */
json_t *swept_keys(const json_t *rows);
/* "lr (lr.c = 10)", for g_free(). */
char *name_row(const json_t *row);
/* Whether it takes their runs to tell the rows apart. */
gboolean names_repeat(const json_t *rows);
/* "macro F1" for "macro_f1". */
const char *name_metric(const char *key);
/* The keys of the scores that each row has, ending in NULL; free the list alone. */
const char **list_metrics(const json_t *results);
