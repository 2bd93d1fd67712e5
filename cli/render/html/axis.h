/* A chart's axis: where a value lies on it, and which values get a tick. */
#pragma once

#include <glib.h>

enum { MAX_TICKS = 11 };

typedef struct {
    double low, high;
    double from, to; /* the pixels of `low` and `high` */
    /* Above 0 on a stretched axis, which is linear this far from `focus` and logarithmic beyond. */
    double linear_range, focus;
    int tick_count;
    double ticks[MAX_TICKS];
} Axis;

/* Widens a range to whole steps of 1, 2 or 5 times a power of ten. */
Axis round_axis(double low, double high, double least_step, double from, double to);
/* An axis for an array of doubles, which it sorts. Where most of them crowd at one end, that end is
 * stretched so that their differences show. */
Axis fit_axis(GArray *values, double from, double to);
double to_pixel(const Axis *axis, double value);
