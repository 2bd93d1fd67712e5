/* What `detect` makes of a block's rows. */
#pragma once

#include "labelling.h"
#include "log.h"
#include "split/split.h"

typedef struct {
    Labeller labeller;
    gboolean whole, wants_shares, by_line, with_confidence;
    LkThresholds *kept; /* --keep: 0 for what is listed, and 1 for the rest */
    gboolean keeps_undetermined;
    Split *split;
    LabelTexts *file_names; /* for `split` */

    /* For the file being read: */
    const Log *log;
    const LabelTexts *labels;
    gboolean writes_json;
    RowCounts *counts;
} Detector;

static inline gboolean selects_rows(const Detector *detector)
{
    return detector->kept || detector->split;
}

static inline gboolean adds_answers(const Detector *detector)
{
    return !selects_rows(detector) || detector->with_confidence || detector->writes_json;
}

/* The columns or keys that an answer takes. */
GStrv list_added_names(const Detector *detector);
/* A BlockWork, for a Detector. */
gboolean detect_block(const void *settings, Buffers *buffers, GError **error);
