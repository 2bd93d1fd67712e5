/* Packs each lane's character model into a hash table of its own. */
#include "compile-sparse.h"

#include <math.h>

/* How full the buckets are. The n-grams that overflow are left out. */
#define LOAD 0.7
/* Beside the dense tables' n-grams, these must gain this much more to be kept; and more again in a
 * lane that deserves little room. */
#define PRUNE_SCALE 2.5

typedef struct {
    Roster *roster;
    SpellerBucket **buckets; /* per variety */
} Fitting;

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

static void fit_speller(void *data, size_t index, unsigned thread G_GNUC_UNUSED)
{
    const Fitting *fitting = data;
    const Roster *roster = fitting->roster;
    const Variety *variety = &g_array_index(roster->varieties, Variety, index);
    Profile *profile = &g_array_index(roster->profiles, Profile, index);
    Speller *speller = &profile->speller;
    if (speller->bucket_count)
        return;
    const Vocabulary *vocabulary = lane_vocabulary(roster, variety);
    Spelling spelling = {.order = SPELLER_ORDER,
                         .least_gain = PRUNE_SCALE * roster->options->prune /
                                       MIN(lane_attention(roster, variety), 1)};
    g_autoptr(GArray) grams = spelling_fit(vocabulary, variety->script, &spelling);
    g_array_sort(grams, compare_grams);

    *speller = (Speller){.bucket_count = (uint32_t)(grams->len / (LOAD * SPELLER_SLOTS)) + 16,
                         .letter_cost = logf(LETTER_COUNT)};
    SpellerBucket *buckets = fitting->buckets[index] = g_new0(SpellerBucket, speller->bucket_count);
    for (size_t i = 0; i < grams->len; i++) {
        const GramWeight *gram = &g_array_index(grams, GramWeight, i);
        if (gram_length(gram->gram) == 0)
            speller->letter_cost -= gram->weight;
        else
            add_gram(speller, buckets, gram);
    }
}

size_t store_spellers(Roster *roster, GArray *spellings)
{
    g_autofree SpellerBucket **buckets = g_new0(SpellerBucket *, roster->varieties->len);
    lk_fit_parallel(roster->fit, roster->varieties->len, fit_speller, &(Fitting){roster, buckets});
    for (size_t i = 0; i < roster->varieties->len; i++) {
        Speller *speller = &g_array_index(roster->profiles, Profile, i).speller;
        if (!buckets[i])
            continue;
        speller->first_bucket = spellings->len;
        g_array_append_vals(spellings, buckets[i], speller->bucket_count);
        g_free(buckets[i]);
    }
    lk_fit_store(roster->fit, "spellings", LK_U16, spellings->data,
                 (size_t)spellings->len * SPELLER_SLOTS);
    return spellings->len * sizeof(SpellerBucket);
}
