/* Close relatives share most of their words, whose frequencies then differ more by the sources that
 * they were counted in than by language. What tells them apart is a common word that only one of
 * them uses much. So among lanes that are nearly level, those words count for more, and rare ones
 * for less. */
#include "contest.h"

#define COMMON_GAIN 0.7F
#define RARE_LOSS 0.3F
/* A lane with a short list lacks many of its own words. It gets back this many nats a word, times
 * the log of how much longer the leader's list is, up to a length that is ample. */
#define SHALLOW_GAIN 0.15F
#define AMPLE_WORDS 60000

enum {
    MOST_RELATIVES = 3,
    SLIGHT = 10, /* steps; a common word counts for more by its difference beyond these */
    COMMON_BAND = 4,
    RARE_BAND = 2,
};

/* In steps, for `lane` against the leader. */
static float telling_evidence(const Workspace *space, const Sample *sample, unsigned lane)
{
    const Table *table = &sample->lanes->words;
    float sum = 0;
    for (size_t i = 0; i < sample->count; i++) {
        Entry entry = space->entries[sample->places[i]];
        int32_t lead = entry_standing(table, entry, lane).score -
                       entry_standing(table, entry, sample->leader).score;
        float change = entry.band >= COMMON_BAND
                           ? COMMON_GAIN * (float)(lead - CLAMP(lead, -SLIGHT, SLIGHT))
                       : entry.band <= RARE_BAND ? -RARE_LOSS * (float)lead
                                                 : 0;
        sum += word_weight(space, sample->places[i]) * change;
    }
    return sum;
}

static float depth_of(const Script *lanes, unsigned lane)
{
    return (float)CLAMP(lanes->profiles[lane].word_count, 1, AMPLE_WORDS);
}

void compare_relatives(const Lexicon *lexicon, const Workspace *space, Sample *sample,
                       Contest *contest)
{
    const Script *lanes = contest->lanes;
    float *logits = contest->logits, least = logits[sample->leader] - NEARLY_LEVEL;
    float scale = nats_per_step(lexicon) * (float)contest->word_count / (float)sample->count;
    /* A code-mixed lane is near the language that it borrows from, but is no relative of it. */
    gboolean is_mixed = lanes->profiles[sample->leader].mixing > 0;
    for (unsigned lane = 0, count = 0; lane < lanes->count && count < MOST_RELATIVES; lane++) {
        if (lane == sample->leader || logits[lane] <= least ||
            (lanes->profiles[lane].mixing > 0) != is_mixed)
            continue;
        count++;
        logits[lane] += scale * telling_evidence(space, sample, lane) +
                        SHALLOW_GAIN * (float)contest->word_count *
                            logf(depth_of(lanes, sample->leader) / depth_of(lanes, lane));
        if (logits[lane] > logits[contest->best])
            contest->best = lane;
    }
    sample->leader = contest->best;
}
