/* A part is the JSON of one finished setting. Parts are what a run folder keeps, and what is ranked
 * into the results of doc/results.md, whether they come from this run or from several earlier. */
#pragma once

#include "../base/json.h"

#define LK_RESULTS_FORMAT 1

typedef struct {
    size_t setting;
    const char *metric;
    const char *scored_on, *chosen_on;
} LkPartHeading;

json_t *lk_part_new(const LkPartHeading *heading);
/* `may_win` is FALSE for a row other than the config's stated output. */
void lk_part_add_row(json_t *part, json_t *row, json_t *resamples, gboolean may_win);
gboolean lk_part_is_sound(const json_t *part, size_t setting);

/* `settings` is how many the whole has; `warnings` is an array of strings. */
json_t *lk_results_new(const json_t *parts, size_t settings, json_t *warnings);
/* The winning row, or NULL. */
const json_t *lk_results_winner(const json_t *results);
