/* Each word that is not common to the leader votes for the sparse lanes that list it, by its
 * frequency there. */
#include "shortlist.h"

#include <math.h>

enum { VOTE_BLOCK = 16 }; /* lanes that are checked at once */

/* A word's votes are its log frequency above a floor, or above nearly that in the leader. */
#define LEADER_DOUBT 1.5F
#define VOTING_FLOOR (-13.5F)
/* To be a rival, a lane must make up for its prior, and this much for each word of the text; less
 * if it has most of its words in common with the leader. */
#define WORD_COST 2.0F
#define KIN_WORD_COST 0.3F
/* It may yet gain this much by spelling, and more where unusually many words are strange. */
#define SLACK_PER_STRANGE_WORD 3.0F
#define USUALLY_STRANGE 0.3F
#define SLACK 3.0F
/* A lane that is further behind the first is not worth reading. */
#define GREATEST_LAG 8.0F
#define LAG_PER_WORD 1.0F
/* A word that more lanes list says little, unless much of the text is strange. */
enum { LONGEST_LIST = 48 };
#define MUCH 0.33F

/* A list of n words is complete down to a frequency of about DEPTH / n. */
#define DEPTH 0.3F
/* The frequency of a word that a rival lists, in a lane whose list of n words lacks it, is at most
 * GAP / n^2. */
#define GAP 5000.0F
/* Sparse lanes are many, and each is less likely than its popularity says. */
#define SPARSE_BIAS (-3.0F)

static void find_postings(const Workspace *space, Sample *sample, gboolean uncommon)
{
    const Index *index = &sample->lanes->index;
    uint8_t wanted[SAMPLE_WORDS + 1];
    size_t count = 0;
    for (size_t i = 0; i < sample->count; i++) {
        wanted[count] = i;
        if ((sample->strangeness[i] != COMMON) != uncommon)
            continue;
        sample->postings[i] = (Span){0};
        count += may_be_listed(index, space->hashes[sample->places[i]]);
    }
    for (size_t i = 0; i < count; i++)
        // NOLINTNEXTLINE(*.ArraySubscript): a word is written before it is counted
        index_prefetch(index, space->hashes[sample->places[wanted[i]]]);
    for (size_t i = 0; i < count; i++) {
        uint64_t hash = space->hashes[sample->places[wanted[i]]];
        sample->postings[wanted[i]] = index_bucket(index, bucket_index(hash, index->bucket_count));
        __builtin_prefetch(sample->postings[wanted[i]].first);
    }
    for (size_t i = 0; i < count; i++)
        sample->postings[wanted[i]] =
            span_of_word(sample->postings[wanted[i]], space->hashes[sample->places[wanted[i]]]);
}

KERNEL void count_votes(const Workspace *space, const Sample *sample)
{
    int16_t *votes = space->votes;
    ptrdiff_t longest = sample->strange_weight > MUCH * sample->weight ? PTRDIFF_MAX : LONGEST_LIST;
    int32_t step = (int32_t)(LEVEL_STEP * VOTES_PER_NAT);
    for (size_t i = 0; i < sample->count; i++) {
        Span list = sample->postings[i];
        if (sample->strangeness[i] == COMMON || list.first == list.end ||
            list.end - list.first > longest)
            continue;
        float own =
            dense_log_frequency(sample->lanes, space->entries[sample->places[i]], sample->leader);
        int32_t top =
            (int32_t)((TOP_LEVEL - MAX(own - LEADER_DOUBT, VOTING_FLOOR)) * VOTES_PER_NAT);
        int16_t gains[LEVEL_COUNT];
        for (int32_t level = 0; level < LEVEL_COUNT; level++)
            gains[level] =
                (int16_t)(MAX(top - step * level, 0) >> space->discounts[sample->places[i]]);
        for (const LanePosting *posting = list.first; posting < list.end; posting++) {
            int16_t *own_votes = &votes[posting_lane(*posting)];
            *own_votes = (int16_t)(*own_votes + gains[posting_level(*posting)]);
        }
    }
}

KERNEL int16_t most_votes(const int16_t *votes, size_t count)
{
    int16_t best = EXCLUDED_VOTES;
    for (size_t lane = 0; lane < count; lane++)
        best = MAX(best, votes[lane]);
    return best;
}

/* A bit for each of VOTE_BLOCK lanes that has more than `bar`. */
KERNEL unsigned lanes_above(const int16_t *votes, int16_t bar)
{
    typedef int16_t Votes __attribute__((vector_size(sizeof(Bytes))));
    return pairs_mask((Bytes)((Votes)bytes_load(votes) > bar),
                      (Bytes)((Votes)bytes_load(votes + VOTE_BLOCK / 2) > bar));
}

/* Keeps the nominees in order of their votes, which `promise` holds for now. */
static void enlist(Shortlist *shortlist, unsigned most, uint32_t lane, float votes)
{
    Nominee *nominees = shortlist->nominees;
    if (shortlist->count == most && nominees[most - 1].promise >= votes)
        return;
    size_t place = shortlist->count < most ? shortlist->count++ : most - 1;
    for (; place > 0 && nominees[place - 1].promise < votes; place--)
        nominees[place] = nominees[place - 1];
    nominees[place] = (Nominee){.lane = lane, .promise = votes};
}

static float sparse_bias(const Workspace *space)
{
    return space->restricted ? 0 : SPARSE_BIAS;
}

LK_VECTORIZED static void choose_by_votes(Workspace *space, const Sample *sample, unsigned most,
                                          Shortlist *shortlist)
{
    const Script *lanes = sample->lanes;
    const int16_t *priors = space->prior_votes + lanes->first;
    const int16_t *votes = memcpy(space->votes, priors, lanes->total * sizeof *priors);
    count_votes(space, sample);
    int32_t best = most_votes(votes, lanes->total);
    float par = sample->leader == NO_LANE
                    ? -1000
                    : space->biases[lanes->offset + sample->leader] - sparse_bias(space) - SLACK -
                          SLACK_PER_STRANGE_WORD *
                              MAX(sample->strange_weight - USUALLY_STRANGE * sample->weight - 1, 0);
    float behind = (float)best / VOTES_PER_NAT - GREATEST_LAG - LAG_PER_WORD * sample->weight;
    int32_t least = (int32_t)(VOTES_PER_NAT * MAX(par + KIN_WORD_COST * sample->weight, behind));
    int32_t least_for_strangers =
        (int32_t)(VOTES_PER_NAT * (par + WORD_COST * (sample->weight - sample->strange_weight)));
    int16_t bar = (int16_t)CLAMP(least - 1, INT16_MIN, INT16_MAX);
    for (size_t block = 0; best >= least && block < lanes->total; block += VOTE_BLOCK)
        for (unsigned above = lanes_above(votes + block, bar); above; above &= above - 1) {
            size_t lane = block + __builtin_ctz(above);
            if (lane < lanes->total && votes[lane] > priors[lane] &&
                (votes[lane] >= least_for_strangers || lanes->profiles[lane].kin == sample->leader))
                enlist(shortlist, most, lane, (float)votes[lane] / VOTES_PER_NAT - par);
        }
}

static void add_expected(Shortlist *shortlist, unsigned most, uint32_t lane)
{
    for (size_t i = 0; i < shortlist->count; i++)
        if (shortlist->nominees[i].lane == lane)
            return;
    enlist(shortlist, most, lane, INT16_MAX);
}

void nominate(Workspace *space, Sample *sample, unsigned most, Shortlist *shortlist)
{
    const Script *lanes = sample->lanes;
    const Allowed *allowed = &space->allowed[lanes->varieties->script];
    shortlist->count = 0;
    if (allowed->sparse_count == 0)
        return;
    find_postings(space, sample, TRUE);
    choose_by_votes(space, sample, most, shortlist);
    for (size_t i = 0; allowed->expects_sparse && i < MIN(allowed->sparse_count, FEW_SPARSE_LANES);
         i++)
        add_expected(shortlist, most, allowed->sparse_lanes[i]);
    if (allowed->hinted_lane)
        add_expected(shortlist, most, allowed->hinted_lane - 1);
    if (shortlist->count)
        find_postings(space, sample, FALSE);
    for (Nominee *nominee = shortlist->nominees; nominee < shortlist->nominees + shortlist->count;
         nominee++) {
        const Profile *profile = &lanes->profiles[nominee->lane];
        float size = logf((float)profile->word_count + 1);
        *nominee = (Nominee){.lane = nominee->lane,
                             .promise = nominee->promise,
                             .bias = (float)space->prior_votes[lanes->first + nominee->lane] /
                                         VOTES_PER_NAT +
                                     sparse_bias(space),
                             .listed = logf(1 - 0.999F * profile->unseen),
                             .unlisted = logf(profile->unseen + 1e-6F),
                             .depth = logf(DEPTH) - size,
                             .gap = logf(GAP) - 2 * size,
                             .overlap = logf(profile->overlap + 1e-4F)};
    }
}
