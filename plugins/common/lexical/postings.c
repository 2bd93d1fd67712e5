#include "postings.h"

static int compare_postings(const void *left, const void *right)
{
    const Posting *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

void postings_store(LkFit *fit, GArray *postings)
{
    g_array_sort(postings, compare_postings);
    lk_fit_store(fit, "postings", LK_U64, postings->data,
                 postings->len * sizeof(Posting) / sizeof(uint64_t));
}

static size_t range_of(const Postings *postings, uint64_t hash)
{
    return (__uint128_t)hash * postings->range_count >> 64;
}

gboolean postings_load(Postings *postings, LkLoad *load, float least, float most, GError **error)
{
    size_t numbers;
    const Posting *list = postings->list = lk_load_list(load, "postings", LK_U64, &numbers, error);
    if (!list)
        return FALSE;
    postings->count = numbers * sizeof(uint64_t) / sizeof(Posting);
    postings->range_count = postings->count / 2 + 1;
    postings->range_starts = g_new0(size_t, postings->range_count + 1);
    for (size_t i = 0; i < postings->count; i++) {
        if (list[i].label >= load->shape->labels->count ||
            !(list[i].value >= least && list[i].value <= most) ||
            (i > 0 && list[i].hash < list[i - 1].hash))
            return lk_fail(error, LK_ERROR_MODEL, "posting %zu is damaged", i);
        postings->range_starts[range_of(postings, list[i].hash) + 1]++;
    }
    for (size_t range = 0; range < postings->range_count; range++)
        postings->range_starts[range + 1] += postings->range_starts[range];
    return TRUE;
}

void postings_clear(Postings *postings)
{
    g_free(postings->range_starts);
}

gboolean postings_add(const Postings *postings, uint64_t hash, double *sums)
{
    size_t range = range_of(postings, hash);
    const Posting *posting = postings->list + postings->range_starts[range];
    const Posting *end = postings->list + postings->range_starts[range + 1];
    while (posting < end && posting->hash < hash)
        posting++;
    const Posting *first = posting;
    for (; posting < end && posting->hash == hash; posting++)
        sums[posting->label] += posting->value;
    return posting > first;
}
