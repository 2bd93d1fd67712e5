/* The table that sums up a run's results. */
#pragma once

#include "data-sets.h"

typedef enum {
    LEADERBOARD_NARROW, /* an interval only for the metric that ranks */
    LEADERBOARD_WIDE,
    LEADERBOARD_PAPER, /* scores alone, to fit a column of a page */
    LEADERBOARD_RAW,   /* every row, and one unrounded number in a cell, for programs */
} LeaderboardForm;

/* A table with a row for each of rank_rows(), or with several data sets for each of list_systems().
 */
json_t *leaderboard_new(const json_t *results, LeaderboardForm form);
/* Sentences that say where the scores come from and what the columns mean, for g_free(). */
char *leaderboard_caption(const json_t *results, LeaderboardForm form);
