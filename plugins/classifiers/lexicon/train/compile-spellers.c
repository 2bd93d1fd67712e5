/* Packs each lane's character model into a hash table of its own. */
#include "compile.h"

/* How full the buckets are. The n-grams that overflow are left out. */
#define LOAD 0.7
/* Beside the dense tables' n-grams, these must gain this much more to be kept; and more again in a
 * lane that deserves little room. */
#define PRUNE_SCALE 1.5F

/* Short n-grams are met most often, and so would be missed most. */
static int compare_grams(const void *left, const void *right)
{
    const GramWeight *a = left, *b = right;
    if (gram_length(a->gram) != gram_length(b->gram))
        return gram_length(a->gram) < gram_length(b->gram) ? -1 : 1;
    return (fabsf(a->weight) < fabsf(b->weight)) - (fabsf(a->weight) > fabsf(b->weight));
}

static void add_gram(const Speller *speller, SpellerBucket *buckets, const GramWeight *gram)
{
    uint32_t hash = speller_hash(gram_of(gram->gram, gram_length(gram->gram), 0));
    SpellerBucket *slots = &buckets[speller_bucket(speller, hash)];
    long steps = lrintf(CLAMP(gram->weight * SPELLER_STEPS_PER_NAT, -INT8_MAX, INT8_MAX));
    for (size_t slot = 0; slot < SPELLER_SLOTS && steps != 0; slot++) {
        if ((*slots)[slot] == 0)
            (*slots)[slot] = (int16_t)(steps * 256 + (hash & 0xFF));
        if (((*slots)[slot] & 0xFF) == (hash & 0xFF))
            return;
    }
}

Speller add_speller(GArray *buckets, const Vocabulary *vocabulary, unsigned script, double prune)
{
    g_autoptr(GArray) grams =
        spelling_fit(vocabulary, script, &(Spelling){.order = SPELLER_ORDER, .least_gain = prune});
    g_array_sort(grams, compare_grams);
    Speller speller = {.first_bucket = buckets->len,
                       .bucket_count = (uint32_t)(grams->len / (LOAD * SPELLER_SLOTS)) + 16,
                       .letter_cost = logf(LETTER_COUNT)};
    g_array_set_size(buckets, buckets->len + speller.bucket_count);
    SpellerBucket *own = &g_array_index(buckets, SpellerBucket, speller.first_bucket);
    memset(own, 0, speller.bucket_count * sizeof *own);
    for (size_t i = 0; i < grams->len; i++) {
        const GramWeight *gram = &g_array_index(grams, GramWeight, i);
        if (gram_length(gram->gram) == 0)
            speller.letter_cost -= gram->weight;
        else
            add_gram(&speller, own, gram);
    }
    return speller;
}

const SpellerBucket *store_spellers(LkFit *fit, const char *name, const GArray *buckets)
{
    SpellerBucket *stored = lk_fit_array(fit, name, LK_U16, (size_t)buckets->len * SPELLER_SLOTS);
    return buckets->len ? memcpy(stored, buckets->data, buckets->len * sizeof *stored) : stored;
}

typedef struct {
    Training *training;
    GArray **buckets; /* per lane */
} Fitting;

static void fit_speller(void *data, size_t index, unsigned thread G_GNUC_UNUSED)
{
    const Fitting *fitting = data;
    Training *training = fitting->training;
    Lane *lane = &training->model.lanes[index];
    fitting->buckets[index] = g_array_new(FALSE, FALSE, sizeof(SpellerBucket));
    if (!lane->is_dense)
        lane->speller = add_speller(
            fitting->buckets[index], lane_vocabulary(training, lane), lane->script,
            PRUNE_SCALE * training->model.prune / MIN(lane_attention(training, lane), 1));
}

size_t compile_spellers(Training *training)
{
    Lexicon *model = &training->model;
    g_autofree GArray **buckets = g_new(GArray *, model->lane_count);
    lk_fit_parallel(training->fit, model->lane_count, fit_speller, &(Fitting){training, buckets});
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(SpellerBucket));
    for (size_t i = 0; i < model->lane_count; i++) {
        g_autoptr(GArray) own = buckets[i];
        model->lanes[i].speller.first_bucket = all->len;
        g_array_append_vals(all, own->data, own->len);
    }
    model->spellings = store_spellers(training->fit, "spellings", all);
    return all->len * sizeof(SpellerBucket);
}
