#include "smoothing.h"

#include <math.h>

static size_t cheapest(const double *totals, size_t count)
{
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        best = totals[i] < totals[best] ? i : best;
    return best;
}

/* Viterbi's algorithm, among the languages that are not dropped. Returns the path's cost. */
static double find_path(const LkLattice *lattice, const uint8_t *dropped, uint8_t *previous,
                        uint8_t *path)
{
    size_t count = lattice->language_count;
    double totals[UINT8_MAX];
    for (size_t language = 0; language < count; language++)
        totals[language] = dropped[language] ? INFINITY : 0;
    for (size_t run = 0; run < lattice->run_count; run++) {
        size_t best = cheapest(totals, count);
        double switched = totals[best] + lattice->switch_cost;
        for (size_t language = 0; language < count; language++) {
            gboolean stays = dropped[language] || totals[language] <= switched;
            previous[run * count + language] = stays ? language : best;
            totals[language] =
                (stays ? totals[language] : switched) + lattice->costs[run * count + language];
        }
    }
    size_t last = cheapest(totals, count);
    for (size_t run = lattice->run_count, language = last; run-- > 0;) {
        path[run] = language;
        language = previous[run * count + language];
    }
    return totals[last];
}

void lk_smooth_languages(const LkLattice *lattice, uint8_t *chosen)
{
    uint8_t dropped[UINT8_MAX] = {0};
    g_autofree uint8_t *previous = g_new(uint8_t, lattice->run_count * lattice->language_count);
    double cost = find_path(lattice, dropped, previous, chosen);
    for (size_t language = lattice->language_count; language-- > 0;) {
        dropped[language] = TRUE;
        double without = find_path(lattice, dropped, previous, chosen);
        if (without < cost + lattice->language_cost)
            cost = without;
        else
            dropped[language] = FALSE;
    }
    find_path(lattice, dropped, previous, chosen);
}
