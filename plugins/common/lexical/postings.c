#include "postings.h"

G_STATIC_ASSERT(LK_MAX_LABELS <= UINT16_MAX);

static int compare_postings(const void *left, const void *right)
{
    const Posting *a = left, *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->label > b->label) - (a->label < b->label);
}

/* A hash that many labels have gets a value for all, which vector code adds faster. */
static void append_values(GArray *labels, GArray *values, const Posting *list, size_t count,
                          size_t label_count)
{
    gboolean dense = count > 4 && count >= label_count / 4;
    size_t start = values->len;
    g_array_set_size(labels, start + (dense ? label_count : count));
    g_array_set_size(values, labels->len);
    for (size_t i = 0; start + i < labels->len; i++)
        g_array_index(labels, uint16_t, start + i) = dense ? i : list[i].label;
    for (size_t i = 0; i < count; i++)
        g_array_index(values, float, start + (dense ? list[i].label : i)) = list[i].value;
}

void postings_store(LkFit *fit, GArray *postings)
{
    g_array_sort(postings, compare_postings);
    g_autoptr(GArray) hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    g_autoptr(GArray) values = g_array_new(FALSE, TRUE, sizeof(float));
    const Posting *list = (const Posting *)postings->data;
    g_array_append_val(starts, values->len);
    for (size_t first = 0, end = 0; first < postings->len; first = end) {
        while (end < postings->len && list[end].hash == list[first].hash)
            end++;
        append_values(labels, values, list + first, end - first, fit->shape->labels->count);
        g_array_append_val(hashes, list[first].hash);
        g_array_append_val(starts, values->len);
    }
    lk_fit_store(fit, "hashes", LK_U64, hashes->data, hashes->len);
    lk_fit_store(fit, "starts", LK_U32, starts->data, starts->len);
    lk_fit_store(fit, "labels", LK_U16, labels->data, labels->len);
    lk_fit_store(fit, "values", LK_F32, values->data, values->len);
}

static size_t range_of(const Postings *postings, uint64_t hash)
{
    return (__uint128_t)hash * (postings->hash_count + 1) >> 64;
}

static gboolean load_arrays(Postings *postings, LkLoad *load, GError **error)
{
    postings->label_count = load->shape->labels->count;
    return (postings->hashes =
                lk_load_list(load, "hashes", LK_U64, &postings->hash_count, error)) &&
           (postings->starts =
                lk_load_array(load, "starts", LK_U32, postings->hash_count + 1, error)) &&
           (postings->labels =
                lk_load_list(load, "labels", LK_U16, &postings->value_count, error)) &&
           (postings->values = lk_load_array(load, "values", LK_F32, postings->value_count, error));
}

gboolean postings_load(Postings *postings, LkLoad *load, float least, float most, GError **error)
{
    if (!load_arrays(postings, load, error))
        return FALSE;
    for (size_t i = 0; i < postings->value_count; i++)
        if (postings->labels[i] >= postings->label_count ||
            !(postings->values[i] >= least && postings->values[i] <= most))
            return lk_fail(error, LK_ERROR_MODEL, "value %zu or its label is out of range", i);

    postings->range_starts = g_new0(uint32_t, postings->hash_count + 2);
    for (size_t i = 0; i < postings->hash_count; i++) {
        if (postings->starts[i] >= postings->starts[i + 1] ||
            postings->starts[i + 1] > postings->value_count ||
            (i > 0 && postings->hashes[i] <= postings->hashes[i - 1]))
            return lk_fail(error, LK_ERROR_MODEL, "hash %zu or its values are out of order", i);
        postings->range_starts[range_of(postings, postings->hashes[i]) + 1]++;
    }
    for (size_t range = 0; range <= postings->hash_count; range++)
        postings->range_starts[range + 1] += postings->range_starts[range];
    return TRUE;
}

void postings_clear(Postings *postings)
{
    g_free(postings->range_starts);
}

LK_VECTORIZED static void add_all(const float *values, size_t count, double *restrict sums)
{
    for (size_t label = 0; label < count; label++)
        sums[label] += values[label];
}

gboolean postings_add(const Postings *postings, uint64_t hash, double *sums)
{
    size_t range = range_of(postings, hash);
    size_t place = postings->range_starts[range], end = postings->range_starts[range + 1];
    while (place < end && postings->hashes[place] != hash)
        place++;
    if (place == end)
        return FALSE;
    size_t first = postings->starts[place], count = postings->starts[place + 1] - first;
    if (count == postings->label_count)
        add_all(postings->values + first, count, sums);
    else
        for (size_t i = first; i < first + count; i++)
            sums[postings->labels[i]] += postings->values[i];
    return TRUE;
}
