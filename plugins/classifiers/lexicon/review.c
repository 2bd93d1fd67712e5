/* The second look. The dense leader and the nominees are read word by word, and each nominee's lead
 * over the leader there is added to the leader's own log odds. */
#include "contest.h"

/* A nominee is dropped once it is this many nats behind, and as many more for each word to come. */
#define BEAM 10.0F
#define BEAM_PER_WORD 1.0F
/* Beside the evidence of the dense tables. */
#define READING_TRUST 1.2F
/* A lead counts for the fit up to this many nats a word. */
#define GREATEST_LEAD 5

static void add_reading(Fit *fit, const Word *word, const Reading *reading, float weight)
{
    float letters = (float)(word->length + 1);
    fit->strange += reading->listed ? 0 : weight;
    fit->letters += weight * letters;
    fit->log_probability += weight * reading->log_probability;
}

/* Reads every `stride`th word from `first` on that is common to the leader, or else that is not,
 * and returns how many. `fits` has one for each nominee, and then the leader's. */
static size_t read_some(const Lexicon *lexicon, const Workspace *space, const Sample *sample,
                        gboolean common, size_t first, size_t stride, const Shortlist *shortlist,
                        Fit *fits)
{
    /* Or text in the popular language would pass for any allowed sparse lane. */
    gboolean mixes = space->biases[sample->lanes->offset] > EXCLUDED;
    size_t count = 0;
    for (size_t word = first; word < sample->count; word += stride) {
        if ((sample->strangeness[word] == COMMON) != common)
            continue;
        Reading readings[SHORTLIST + 1];
        read_word(lexicon, space, sample, word, shortlist, mixes, readings);
        size_t place = sample->places[word];
        for (size_t i = 0; i <= shortlist->count; i++) {
            add_reading(&fits[i], &space->words.list[place], &readings[i],
                        word_weight(space, place));
        }
        count++;
    }
    return count;
}

/* Keeps the nominees whose log probability, with `trust` times their promise, is above `least`.
 * FALSE if none is left. */
static gboolean drop_laggards(Shortlist *shortlist, Fit *fits, float trust, float least)
{
    size_t kept = 0, count = shortlist->count;
    for (size_t i = 0; i < count; i++)
        if (fits[i].log_probability + trust * shortlist->nominees[i].promise > least ||
            shortlist->nominees[i].promise >= INT16_MAX) {
            shortlist->nominees[kept] = shortlist->nominees[i];
            fits[kept++] = fits[i];
        }
    fits[kept] = fits[count];
    return (shortlist->count = kept) > 0;
}

/* The leader's common words come first, since they are cheap and rule most nominees out. The rest
 * are taken out of order, since a text may begin in another language. */
static gboolean read_sample(const Lexicon *lexicon, const Workspace *space, const Sample *sample,
                            Shortlist *shortlist, Fit *fits)
{
    enum { PASSES = 4 };
    size_t left = sample->count - read_some(lexicon, space, sample, TRUE, 0, 1, shortlist, fits);
    if (!drop_laggards(shortlist, fits, 1, fits[shortlist->count].log_probability))
        return FALSE;
    for (size_t pass = 0; left > 0; pass++) {
        left -= read_some(lexicon, space, sample, FALSE, pass, PASSES, shortlist, fits);
        float best = EXCLUDED;
        for (size_t i = 0; i <= shortlist->count; i++)
            best = MAX(best, fits[i].log_probability);
        if (left > 0 &&
            !drop_laggards(shortlist, fits, 0, best - BEAM - BEAM_PER_WORD * (float)left))
            return FALSE;
    }
    return TRUE;
}

void review(const Lexicon *lexicon, Workspace *space, Sample *sample, Contest *contest)
{
    Shortlist *shortlist = &contest->shortlist;
    nominate(space, sample, SHORTLIST, shortlist);
    if (shortlist->count == 0)
        return;
    Fit fits[SHORTLIST + 1] = {0};
    if (!read_sample(lexicon, space, sample, shortlist, fits))
        return;

    const Fit *led = &fits[shortlist->count], *winner = NULL;
    float scale = (float)contest->word_count / (float)sample->count / (float)lexicon->temperature *
                  READING_TRUST;
    float anchor = 0, top = contest->logits[contest->best];
    if (sample->leader != NO_LANE)
        anchor = contest->logits[sample->leader] -
                 space->biases[contest->lanes->offset + sample->leader];
    for (size_t i = 0; i < shortlist->count; i++) {
        contest->sparse_logits[i] = anchor + shortlist->nominees[i].bias +
                                    scale * (fits[i].log_probability - led->log_probability);
        if (contest->sparse_logits[i] > top) {
            top = contest->sparse_logits[i];
            winner = &fits[i];
        }
    }
    if (!winner)
        return;
    contest->fit = *winner;
    contest->fit.words = sample->weight;
    contest->fit.lead = GREATEST_LEAD * sample->weight;
    for (const Fit *fit = fits; fit <= led; fit++)
        if (fit != winner)
            contest->fit.lead =
                CLAMP(winner->log_probability - fit->log_probability, 0, contest->fit.lead);
}
