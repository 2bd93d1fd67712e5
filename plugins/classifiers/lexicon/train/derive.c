/* Fits what a lexicon inherits, and what the training data adds, into its megabytes. */
#include "compile-sparse.h"
#include "inherit.h"

/* The bytes of a model file that are not its plugin's arrays, and more for each label. */
enum { FILE_OVERHEAD = 6000, LABEL_OVERHEAD = 80, SCRIPT_OVERHEAD = 2000 };
enum { ALPHABET_BYTES = 300000 }; /* at most */
/* A table of n-grams keeps room for its single letters, without which noise would win. */
enum { LEAST_GRAM_BUCKETS = 96 };
/* How full buckets are when they are to hold all their entries. */
#define LOAD 0.7
/* Where room is short, n-grams keep up to this share of it. */
#define GRAM_SHARE 0.5
/* With less of its n-grams than this, a model is of no use. */
#define LEAST_GRAM_SCALE 0.05
/* An index may keep up to twice the buckets that it needs. */
#define INDEX_SLACK 1.25

typedef struct {
    Roster *roster;
    GArray *inheritances;
    GArray *postings[SCRIPT_COUNT]; /* of IndexDraft */
} Derivation;

static void derivation_clear(Derivation *derivation)
{
    g_array_unref(derivation->inheritances);
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        g_clear_pointer(&derivation->postings[script], g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Derivation, derivation_clear)

static size_t store_spellings(Roster *roster)
{
    g_autoptr(GArray) spellings = g_array_new(FALSE, FALSE, sizeof(SpellerBucket));
    for (size_t i = 0; i < roster->profiles->len; i++) {
        Speller *speller = &g_array_index(roster->profiles, Profile, i).speller;
        const SpellerBucket *old = roster->base->spellings + speller->first_bucket;
        speller->first_bucket = spellings->len;
        g_array_append_vals(spellings, old, speller->bucket_count);
    }
    return store_spellers(roster, spellings);
}

static GArray *gather_postings(const Roster *roster, unsigned script)
{
    Legacy legacy = legacy_of(roster, script);
    const Script *lanes = legacy.lanes;
    const Index *old = &legacy.old->index;
    GArray *drafts = g_array_new(FALSE, FALSE, sizeof(IndexDraft));
    g_autofree float *attention = g_new(float, lanes->total);
    for (unsigned lane = 0; lane < lanes->total; lane++)
        attention[lane] = lane_attention(roster, &lanes->varieties[lane]);
    for (size_t bucket = 0; bucket < old->bucket_count; bucket++) {
        Span span = index_bucket(old, bucket);
        for (const LanePosting *posting = span.first; posting < span.end; posting++) {
            unsigned from = posting_lane(*posting);
            int32_t to = from < legacy.old->total ? legacy.moves[from] : -1;
            if (to < 0 || (unsigned)to < lanes->count)
                continue;
            IndexDraft draft = {first_hash(bucket, old->bucket_count),
                                posting_of(*posting >> KEY_SHIFT, to, posting_level(*posting)),
                                lk_exp(posting_log_frequency(*posting)) * attention[to]};
            g_array_append_val(drafts, draft);
        }
    }
    for (unsigned lane = lanes->count; lane < lanes->total; lane++) {
        float share =
            is_new_lane(roster, lanes, lane) ? 1 : OWN_SHARE * (float)roster->options->adaptation;
        if (share > 0)
            draft_postings(roster, lanes, lane, share, drafts);
    }
    return drafts;
}

/* Old buckets can be merged, but not split: their words' hashes are gone. */
static size_t merged_buckets(size_t old, size_t wanted)
{
    while (old % 2 == 0 && old / 2 >= wanted)
        old /= 2;
    return old ? old : wanted;
}

/* The buckets that would hold all the drafts, or as many as they came from. */
static size_t buckets_needed(const GArray *drafts, const Table *old)
{
    size_t cells = 0;
    for (size_t i = 0; i < drafts->len; i++)
        cells += MAX(g_array_index(drafts, Draft, i).cell_count, ROW_CELLS);
    return MAX(MIN((size_t)((double)cells / (LOAD * BUCKET_CELLS)), old->bucket_count), 1);
}

static void fill_buckets(Bucket *buckets, size_t count, GArray *drafts, size_t old_count)
{
    sort_drafts(drafts);
    for (size_t i = 0; i < drafts->len; i++) {
        const Draft *draft = &g_array_index(drafts, Draft, i);
        size_t first = bucket_index(draft->hash, count), last = first;
        /* An old bucket may straddle two new ones. */
        if (old_count) {
            uint64_t end = first_hash(bucket_index(draft->hash, old_count) + 1, old_count);
            last = bucket_index((end - 1) << 32, count);
        }
        for (size_t bucket = first; bucket <= last; bucket++)
            bucket_add(&buckets[bucket], draft);
    }
}

/* The greatest count up to `most` whose buckets are whole numbers of old ones, if it is near. */
static size_t round_buckets(size_t old, double most)
{
    size_t count = MAX((size_t)most, 1), whole = count;
    while (old % whole != 0)
        whole--;
    return 10 * whole >= 9 * count ? whole : count;
}

static void store_tables(Inheritance *inheritance, double gram_scale, double word_scale)
{
    Compiler *compiler = inheritance->compiler;
    const Script *old = &compiler->roster->base->scripts[compiler->script];
    Script *lanes = compiler->lanes;
    size_t needed = buckets_needed(inheritance->grams, &old->grams),
           least = MIN(needed, LEAST_GRAM_BUCKETS);
    size_t grams = round_buckets(old->grams.bucket_count,
                                 (double)least + gram_scale * (double)(needed - least));
    size_t words =
        round_buckets(old->words.bucket_count,
                      word_scale * (double)buckets_needed(inheritance->words, &old->words));
    fill_buckets(add_buckets(compiler, "n-grams", grams, &lanes->grams), grams, inheritance->grams,
                 old->grams.bucket_count);
    Bucket *buckets = add_buckets(compiler, "words", words, &lanes->words);
    fill_buckets(buckets, words, inheritance->own_words, 0);
    fill_buckets(buckets, words, inheritance->words, old->words.bucket_count);
    compiler_close_rows(compiler);
}

gboolean derive_lexicon(Roster *roster, GError **error)
{
    g_auto(Derivation) derivation = {roster, g_array_new(FALSE, FALSE, sizeof(Inheritance)), {0}};
    g_array_set_clear_func(derivation.inheritances, (GDestroyNotify)inheritance_clear);
    double room = roster->options->megabytes * 1e6 - FILE_OVERHEAD - CASED_CHARACTERS -
                  (double)(LABEL_OVERHEAD * roster->varieties->len + store_spellings(roster));
    double grams = 0, words = 0, postings = 0;
    uint8_t kept[SCRIPT_COUNT];
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        const Script *lanes = &roster->scripts[script], *old = &roster->base->scripts[script];
        kept[script] = lanes->total > 0;
        if (lanes->total == 0)
            continue;
        Inheritance inheritance = inherit_entries(roster, script);
        g_array_append_val(derivation.inheritances, inheritance);
        size_t needed = buckets_needed(inheritance.grams, &old->grams),
               least = MIN(needed, LEAST_GRAM_BUCKETS);
        room -=
            (double)(inheritance.compiler->rows->len + SCRIPT_OVERHEAD + least * sizeof(Bucket));
        grams += (double)((needed - least) * sizeof(Bucket));
        words += (double)(buckets_needed(inheritance.words, &old->words) * sizeof(Bucket));
        if (lanes->total > lanes->count)
            derivation.postings[script] = gather_postings(roster, script);
        postings += INDEX_SLACK * (double)index_bytes(derivation.postings[script], 0);
    }
    gboolean is_short = room < grams + words + postings + ALPHABET_BYTES;
    room -= (double)alphabet_copy(roster->fit, &roster->base->alphabet, is_short ? kept : NULL);
    if (room < LEAST_GRAM_SCALE * grams)
        return lk_fail(error, LK_ERROR_TRAINING,
                       "these languages do not fit in %g MB: raise megabytes or keep fewer labels",
                       roster->options->megabytes);

    double gram_scale =
        CLAMP(MAX(GRAM_SHARE * room, room - words - postings) / MAX(grams, 1), 0, 1);
    double word_scale = CLAMP((room - gram_scale * grams) / (words + postings), 0, 1);
    for (size_t i = 0; i < derivation.inheritances->len; i++)
        store_tables(&g_array_index(derivation.inheritances, Inheritance, i), gram_scale,
                     word_scale);
    float least =
        word_scale < 1 ? least_worth(derivation.postings, word_scale * postings / INDEX_SLACK) : 0;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        GArray *drafts = derivation.postings[script];
        if (drafts)
            store_index(roster->fit, script, drafts, least,
                        merged_buckets(roster->base->scripts[script].index.bucket_count,
                                       index_buckets(drafts, least)));
    }
    return TRUE;
}
