#include "axis.h"

#include <math.h>

enum { STEPS = 5 };
/* Values crowd when half of them lie within this share of their range from one end. */
#define CROWDED 0.12

/* The least of 1, 2 or 5 times a power of ten that is not below `size`. */
static double round_step(double size)
{
    double power = pow(10, floor(log10(size))), digit = size / power;
    return power * (digit > 5 ? 10 : digit > 2 ? 5 : digit > 1 ? 2 : 1);
}

Axis round_axis(double low, double high, double least_step, double from, double to)
{
    double span = high - low > 1e-6 * fabs(high) ? high - low : high != 0 ? fabs(high) / 10 : 1;
    double step = fmax(least_step, round_step(span / STEPS));
    Axis axis = {
        .low = floor(low / step) * step, .high = ceil(high / step) * step, .from = from, .to = to};
    if (axis.high <= axis.low)
        axis.low -= step;
    axis.tick_count = (int)fmin(round((axis.high - axis.low) / step) + 1, MAX_TICKS);
    for (int tick = 0; tick < axis.tick_count; tick++)
        axis.ticks[tick] = (round(axis.low / step) + tick) * step;
    return axis;
}

static double warp(const Axis *axis, double value)
{
    return axis->linear_range > 0 ? asinh((value - axis->focus) / axis->linear_range) : value;
}

double to_pixel(const Axis *axis, double value)
{
    double low = warp(axis, axis->low), high = warp(axis, axis->high);
    return axis->from + (warp(axis, value) - low) / (high - low) * (axis->to - axis->from);
}

/* The ticks are about evenly spaced, each rounded as far as its neighbours allow. */
static Axis stretch(double low, double high, double focus, double linear_range, Axis axis)
{
    axis.focus = focus;
    axis.linear_range = linear_range;
    axis.tick_count = STEPS + 1;
    double start = warp(&axis, low), stride = (warp(&axis, high) - start) / STEPS;
    for (int tick = 0; tick <= STEPS; tick++) {
        double place = start + tick * stride;
        double value = focus + linear_range * sinh(place);
        double step = round_step(linear_range * cosh(place) * stride / 8);
        axis.ticks[tick] = step * (tick == 0 ? floor : tick == STEPS ? ceil : round)(value / step);
    }
    axis.low = axis.ticks[0];
    axis.high = axis.ticks[STEPS];
    return axis;
}

static int by_value(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

Axis fit_axis(GArray *values, double from, double to)
{
    enum { FEWEST_TO_CROWD = 3 };
    g_array_sort(values, by_value);
    const double *sorted = (const double *)values->data;
    double low = sorted[0], high = sorted[values->len - 1], span = high - low;
    Axis plain = round_axis(low, high, 0, from, to);
    if (values->len < FEWEST_TO_CROWD || !isfinite(span))
        return plain;
    double above_low = sorted[values->len / 2] - low;
    double below_high = high - sorted[(values->len - 1) / 2];
    double gap = fmin(above_low, below_high);
    if (gap >= CROWDED * span || gap <= 1e-4 * fmax(fabs(low), fabs(high)))
        return plain;
    return stretch(low, high, above_low < below_high ? low : high, gap, plain);
}
