/* A word's probability in a lane is the greatest of: its frequency, if the lane lists it; else that
 * of its spelling; and what the lane may have borrowed or may share with a relative. */
#include "shortlist.h"

#include <math.h>

/* A character model is drawn towards one in which every letter costs the same. */
#define SPELLER_TRUST 0.7F
/* The logs of the shares of its words that a lane takes from the leader, from the most popular lane
 * if it mixes, and from a rival where its own list is too short to tell. */
#define LEADER_LOANS (-6.0F)
#define POPULAR_LOANS (-2.0F)
#define RIVAL_LOANS (-3.5F)
/* The share of a dense lane's text that it has learned, but has no room for. */
#define UNTABLED_SHARE 0.02F
/* No word counts for more nats against a lane. */
#define READING_CAP 9

/* Spells the word out if `spelled` is still empty. */
static inline Reading spell(const Lexicon *lexicon, const uint8_t *letters, const Profile *profile,
                            float unlisted, Spelled *spelled)
{
    if (spelled->count == 0)
        spell_out(letters, spelled->length, spelled);
    const Speller *speller = &profile->speller;
    float spelling = speller_score(speller, lexicon->spellings + speller->first_bucket, spelled);
    float typical = -LETTER_COST * (float)(spelled->length + 1);
    return (Reading){.log_probability = unlisted + typical + SPELLER_TRUST * (spelling - typical)};
}

LK_VECTORIZED static void read_in_lanes(const Lexicon *lexicon, const Workspace *space,
                                        const Sample *sample, size_t place,
                                        const Shortlist *shortlist, gboolean mixes,
                                        Reading *readings)
{
    const Script *lanes = sample->lanes;
    const Word *word = &space->words.list[sample->places[place]];
    const uint8_t *letters = space->words.letters + word->start;
    Entry entry = space->entries[sample->places[place]];
    Spelled spelled;
    spelled.count = 0;
    spelled.length = word->length;

    Reading *led = &readings[shortlist->count];
    float listed = dense_log_frequency(lanes, entry, sample->leader);
    *led = (Reading){.log_probability = listed};
    if (sample->leader != NO_LANE &&
        entry_standing(&lanes->words, entry, sample->leader).score <= 0) {
        const Profile *profile = &lanes->profiles[sample->leader];
        *led = spell(lexicon, letters, profile, logf(profile->unseen + UNTABLED_SHARE), &spelled);
        led->log_probability = MAX(led->log_probability, listed);
    }
    float best = led->log_probability, borrowed = best + LEADER_LOANS;
    if (mixes)
        borrowed =
            MAX(borrowed, (sample->leader == 0 ? best : dense_log_frequency(lanes, entry, 0)) +
                              POPULAR_LOANS);

    for (size_t i = 0; i < shortlist->count; i++) {
        const Nominee *nominee = &shortlist->nominees[i];
        const Profile *profile = &lanes->profiles[nominee->lane];
        const LanePosting *posting = span_find_lane(sample->postings[place], nominee->lane);
        Reading *own = &readings[i];
        if (posting) {
            *own = (Reading){nominee->listed + posting_log_frequency(*posting), .listed = TRUE};
        } else {
            float kin = dense_log_frequency(lanes, entry, profile->kin);
            /* The leader's common words are short and many, and their spelling would say little. */
            if (sample->strangeness[place] == COMMON)
                *own = (Reading){.log_probability =
                                     nominee->unlisted - LETTER_COST * (float)(word->length + 1)};
            else
                *own = spell(lexicon, letters, profile, nominee->unlisted, &spelled);
            own->log_probability =
                MAX(own->log_probability, MIN(kin, nominee->depth) + nominee->overlap);
        }
        own->log_probability = MAX(own->log_probability, borrowed);
        best = MAX(best, own->log_probability);
    }
    for (size_t i = 0; i < shortlist->count; i++) {
        float shared =
            readings[i].listed ? EXCLUDED : MIN(best, shortlist->nominees[i].gap) + RIVAL_LOANS;
        readings[i].log_probability =
            MAX(readings[i].log_probability, MAX(shared, best - READING_CAP));
    }
    led->log_probability = MAX(led->log_probability, best - READING_CAP);
}

void read_word(const Lexicon *lexicon, const Workspace *space, const Sample *sample, size_t word,
               const Shortlist *shortlist, gboolean mixes, Reading *readings)
{
    read_in_lanes(lexicon, space, sample, word, shortlist, mixes, readings);
}
