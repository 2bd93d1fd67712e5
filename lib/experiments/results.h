/* A record is the JSON of one finished setting. Records are what a run folder keeps, and what is
 * ranked into the results of doc/results.md, whether they come from this run or from several
 * earlier. */
#pragma once

#include "core/base/json.h"

#define LK_RESULTS_FORMAT 1

typedef struct {
    size_t setting;
    const char *metric;
    gboolean lowest_is_best;
    const char *scored_on, *chosen_on;
    const json_t *data_summary; /* or NULL */
    json_t *items;              /* NULL, or what identifies the data set, which is taken over */
} LkRecordHeading;

json_t *lk_record_new(const LkRecordHeading *heading);
/* `may_win` is FALSE for a row other than the config's stated output. */
void lk_record_add_row(json_t *record, json_t *row, json_t *resamples, gboolean may_win);
gboolean lk_record_is_sound(const json_t *record, size_t setting);

/* `settings` is how many the whole has; `warnings` is an array of strings. */
json_t *lk_results_new(const json_t *records, size_t settings, json_t *warnings);
/* The same for an object with the records of each data set, which are ranked apart. */
json_t *lk_results_by_data_set(json_t *records_by_name, size_t settings, json_t *warnings);
/* Keeps a config's text in the results. `folder` is NULL unless runs are being merged. */
void lk_results_add_config(json_t *results, const char *folder, const char *text);
/* The winning row, or NULL. */
const json_t *lk_results_winner(const json_t *results);
