/* Chooses the sparse lanes' words, and builds the index of them. */
#include "compile-sparse.h"

#include <math.h>

/* Short words are shared by chance, and say nothing of kinship. */
enum { SHORTEST_KIN_WORD = 4 };
enum { BUCKET_POSTINGS = 8, BUCKET_BLOCK = 256 };

void draft_postings(const Roster *roster, const Script *lanes, unsigned lane, float share,
                    GArray *drafts)
{
    const Variety *variety = &lanes->varieties[lane];
    const Vocabulary *vocabulary = lane_vocabulary(roster, variety);
    float attention = lane_attention(roster, variety);
    FOR_EACH_TERM(term, vocabulary, variety->script)
    {
        float frequency = share * term->frequency / (float)vocabulary->script_shares[term->script];
        long level = lrintf((TOP_LEVEL - logf(frequency)) / LEVEL_STEP);
        IndexDraft draft = {term->hash >> 32, posting_of(term->hash, lane, MAX(level, 0)),
                            frequency * attention};
        if (level < LEVEL_COUNT)
            g_array_append_val(drafts, draft);
    }
}

static size_t count_worthy(const GArray *drafts, float least)
{
    size_t count = 0;
    for (size_t i = 0; drafts && i < drafts->len; i++)
        count += g_array_index(drafts, IndexDraft, i).worth >= least;
    return count;
}

size_t index_buckets(const GArray *drafts, float least)
{
    return (count_worthy(drafts, least) / BUCKET_POSTINGS / BUCKET_BLOCK + 1) * BUCKET_BLOCK;
}

size_t index_bytes(const GArray *drafts, float least)
{
    return drafts ? sizeof(uint32_t) *
                        (count_worthy(drafts, least) + 2 * index_buckets(drafts, least) + 1)
                  : 0;
}

float least_worth(GArray *const *drafts, double bytes)
{
    float low = -30, high = 10;
    while (high - low > 0.01F) {
        float middle = (low + high) / 2;
        double size = 0;
        for (size_t script = 0; script < SCRIPT_COUNT; script++)
            size += (double)index_bytes(drafts[script], expf(middle));
        *(size > bytes ? &low : &high) = middle;
    }
    return expf(high);
}

static int compare_postings(const void *left, const void *right)
{
    LanePosting a = *(const LanePosting *)left, b = *(const LanePosting *)right;
    return (a > b) - (a < b);
}

void store_index(LkFit *fit, unsigned script, GArray *drafts, float least, size_t bucket_count)
{
    const IndexDraft *first = (const IndexDraft *)drafts->data, *end = first + drafts->len;
    uint32_t *starts =
        lk_fit_array(fit, script_array("index", script).text, LK_U32, bucket_count + 1);
    LanePosting *postings = lk_fit_array(fit, script_array("postings", script).text, LK_U32,
                                         count_worthy(drafts, least));
    for (const IndexDraft *draft = first; draft < end; draft++)
        starts[bucket_index((uint64_t)draft->hash << 32, bucket_count)] += draft->worth >= least;
    for (size_t bucket = 0; bucket < bucket_count; bucket++)
        starts[bucket + 1] += starts[bucket];
    for (const IndexDraft *draft = first; draft < end; draft++)
        if (draft->worth >= least)
            postings[--starts[bucket_index((uint64_t)draft->hash << 32, bucket_count)]] =
                draft->posting;
    uint32_t *filters =
        lk_fit_array(fit, script_array("filters", script).text, LK_U32, bucket_count);
    for (size_t bucket = 0; bucket < bucket_count; bucket++) {
        qsort(postings + starts[bucket], starts[bucket + 1] - starts[bucket], sizeof *postings,
              compare_postings);
        for (size_t i = starts[bucket]; i < starts[bucket + 1]; i++)
            filters[bucket] |= posting_bits(postings[i]);
    }
}

void find_kin(Roster *roster, const Script *lanes, unsigned lane)
{
    const Variety *variety = &lanes->varieties[lane];
    const Vocabulary *vocabulary = lane_vocabulary(roster, variety);
    double shared[MOST_LANES] = {0}, total = 0;
    FOR_EACH_TERM(term, vocabulary, variety->script)
    {
        float frequency = term->frequency / (float)vocabulary->script_shares[term->script];
        if ((term->length < SHORTEST_KIN_WORD && term->script != SCRIPT_HAN) || frequency < 1e-5F)
            continue;
        total += frequency;
        Entry entry = table_find(&lanes->words, term->hash);
        for (unsigned i = 0; i < (entry.row ? lanes->count : entry.cell_count); i++) {
            unsigned other = entry.row ? i : entry.cells[i].lane;
            float there = lk_exp(log_frequency(entry, entry_standing(&lanes->words, entry, other)));
            shared[other] += MIN(frequency, 3 * there);
        }
    }
    Profile *profile = lane_profile(roster, lanes, lane);
    for (unsigned other = 0; other < lanes->count; other++)
        if (shared[other] > shared[profile->kin])
            profile->kin = other;
    profile->overlap = total > 0 ? (float)MIN(shared[profile->kin] / total, 1) : 0;
}
