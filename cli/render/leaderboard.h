/* The rows of a run's results, ranked, and as a table. */
#pragma once

#include "table.h"

/* The rows of `results`, best first, as a new array. */
json_t *rank_rows(const json_t *results);
/* The row whose model a run keeps, or NULL where only test data could have chosen it. */
const json_t *find_winner(const json_t *results);
/* The object that holds the scores by which a row is ranked, and where those come from. */
const json_t *ranking_scores(const json_t *row);
const char *name_ranking_data(const json_t *results);
/* The keys that any row's setting holds, as the keys of a new object. */
json_t *swept_keys(const json_t *rows);
/* "lr (lr.c = 10)", for g_free(). */
char *name_row(const json_t *row);
/* "macro F1" for "macro_f1". */
const char *name_metric(const char *key);

typedef enum {
    LEADERBOARD_NARROW, /* an interval only for the metric that ranks */
    LEADERBOARD_WIDE,
    LEADERBOARD_RAW, /* one unrounded number in a cell, for programs */
} LeaderboardForm;

/* A table with a row for each of rank_rows(). */
json_t *leaderboard_new(const json_t *results, LeaderboardForm form);
/* Sentences that say where the scores come from and what the columns mean, for g_free(). */
char *leaderboard_caption(const json_t *results);
