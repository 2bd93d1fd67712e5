/* The chance that a text is in one of the allowed languages at all. Its three rivals are noise, a
 * language that is not allowed, and one that the model lacks. The last is a logistic regression on
 * how well the winner fits, whose weights were fitted on the ready model's answers. */
#include "contest.h"

/* Noise is this many nats likelier than it takes to win outright. */
#define NOISE_DOUBT 5.0F

/* The log odds that the winner's model is the right one. */
static float fit_odds(const Profile *profile, const Fit *fit)
{
    float length = fit->words / (fit->words + 4), strange = fit->strange / (fit->words + 1);
    /* The more words a lane has learned, the more its strange ones tell. */
    float size =
        logf((float)CLAMP(profile->word_count, profile->is_dense ? 1000 : 100, 500000)) - 9;
    if (profile->is_dense)
        return 4.9F +
               length * (1.1F * (float)(profile->mixing > 0) - strange * (3.35F + 0.97F * size));
    float gain = (fit->log_probability + LETTER_COST * fit->letters) / (fit->letters + 8);
    float lead = sqrtf(fit->lead / (fit->words + 1));
    return 1.12F + length * (-1.69F + 2.78F * gain + 0.89F * lead - 4.78F * profile->overlap +
                             0.96F * size - strange * (0.22F + 1.12F * size));
}

float chance_of_any(const Contest *contest)
{
    float scale = caution(contest->lanes->varieties->script, contest->word_count);
    float noise = expf(CLAMP(scale * (contest->noise + NOISE_DOUBT - contest->top), -80, 80));
    float outsider = contest->outsider > EXCLUDED / 2
                         ? expf(MIN(scale * (contest->outsider - contest->top), 80))
                         : 0;
    const Profile *profile = &contest->lanes->profiles[contest->best];
    /* A little text fits badly, but if no other language has its script, that tells enough. */
    gboolean is_alone = contest->lanes->total == 1 && !profile->is_dense;
    float unknown = is_alone ? 0 : expf(-fit_odds(profile, &contest->fit));
    return 1 / ((1 + unknown) * (1 + contest->probability * (noise + outsider)));
}
