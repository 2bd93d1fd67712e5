/* Cross-validation of taught lanes on the user's own texts. */
#pragma once

#include "lessons.h"

enum { FOLDS = 5, LEAST_TRIALS = 5 };

/* A text that is answered by the lanes of its fold, which lack it. */
typedef struct {
    size_t item, fold;
    int32_t label, before, after;
    float confidence; /* before */
} Trial;

/* How far a lane led its rival on a trial, in nats for each word. */
typedef struct {
    uint32_t lane;
    int32_t label; /* the trial's */
    float nats;
} Lead;

typedef struct {
    Training *training;
    const LkItems *items;
    Alphabet alphabet;
    Course course, folds[FOLDS];
    size_t fold_count;
    GArray *trials, *leads;
} Teaching;

static inline gboolean is_text(const LkItems *items, size_t item)
{
    return items->sources[items->source_ids[item]].kind == LK_SOURCE_TEXT &&
           items->weights[item] > 0 && items->labels[item] != LK_NO_LABEL;
}

static inline gboolean is_taught(const Course *course, int32_t label)
{
    for (size_t i = 0; i < course->labels->len; i++)
        if ((int32_t)label_at(course, i) == label)
            return TRUE;
    return FALSE;
}

/* Makes the folds and the trials. Word lists are never held back, nor are too few texts. */
void hold_back(Teaching *teaching);
/* Answers the trials before and after teaching, at the course's strengths, and lists the leads. */
void run_trials(Teaching *teaching);
void report_trials(const Teaching *teaching);
