/* Carries the entries of one script's dense tables over from the base. */
#include "inherit.h"

#include "plugins/classifiers/lexicon/grams.h"

/* With no more lanes, cells are smaller than a row. */
enum { MOST_CELL_LANES = 9 };
/* Lanes without a cell are at least this many nats behind the first. */
#define LEAST_LEAD 3.0F
/* A word is worth a power of its frequency, times its lead up to a limit, per byte. */
#define WORTH_EXPONENT 0.6F
#define GREATEST_LEAD 8.0F
/* Of a dropped lane's words, noise takes over the common ones, and the commonest are always kept.
 */
#define COMMON_LOG_FREQUENCY (-10.0F)
#define COMMONEST_LOG_FREQUENCY (-7.5F)
/* The frequency of a word that the base lacks, where its spelling is likeliest. */
#define UNLISTED_FREQUENCY 3e-8F

static uint8_t band_near(float log_frequency)
{
    long band = lrintf(RAREST_DECADE + log_frequency / (float)G_LN10);
    return CLAMP(band, 1, TOP_BAND);
}

/* This function and the next fill in a draft from a log frequency per lane. */
static void draft_row(Compiler *compiler, const float *nats, Draft *draft)
{
    float top = nats[0];
    for (size_t lane = 1; lane < compiler->lanes->count; lane++)
        top = MAX(top, nats[lane]);
    draft->band = band_near(top);
    float zero =
        (float)(draft->band - RAREST_DECADE) * (float)G_LN10 - (float)ROW_ZERO / STEPS_PER_NAT;
    uint32_t row = add_row(compiler, compiler->lanes->width);
    for (size_t lane = 0; lane <= compiler->lanes->count; lane++)
        compiler->rows->data[row + lane] = to_steps(nats[lane] - zero);
    draft_point_to_row(draft, row);
    draft->worth = INFINITY;
}

static void draft_cells(const Compiler *compiler, const float *nats, Draft *draft)
{
    const Script *lanes = compiler->lanes;
    float claims[MOST_LANES], rest = 0, weights = 0;
    for (size_t lane = 0; lane < lanes->width; lane++)
        claims[lane] =
            lane < lanes->count
                ? nats[lane] + logf(lane_attention(compiler->roster, &lanes->varieties[lane]))
                : -1e30F;
    size_t count = MIN(lanes->count, MOST_CELL_LANES);
    uint8_t best[MOST_CELL_LANES] = {0};
    float least = INFINITY;
    for (size_t i = 0; i < count; i++) {
        best[i] = best_lane(claims, lanes->width);
        claims[best[i]] = -1e30F;
        least = MIN(least, nats[best[i]]);
    }
    for (size_t lane = 0; lane < lanes->count; lane++) {
        float weight = claims[lane] > -1e30F
                           ? compiler->roster->popularities[lanes->varieties[lane].label]
                           : 0;
        rest += weight * expf(nats[lane] - nats[best[0]]);
        weights += weight;
    }
    rest = weights > 0 ? nats[best[0]] + logf(rest / weights + 1e-6F)
                       : MIN(least, nats[best[0]] - LEAST_LEAD);
    draft->band = band_near(nats[best[0]]);
    draft->cell_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || nats[best[i]] > rest + 0.5F)
            draft->cells[draft->cell_count++] = (Cell){best[i], to_steps(nats[best[i]] - rest)};
    if (nats[lanes->count] > MAX(COMMON_LOG_FREQUENCY, rest))
        draft->cells[draft->cell_count++] =
            (Cell){lanes->count, to_steps(nats[lanes->count] - rest)};
}

static float word_worth(const Draft *draft)
{
    float lead =
        (float)(draft->cells[0].score - (draft->cell_count > 1 ? draft->cells[1].score : 0));
    return powf(10, WORTH_EXPONENT * (float)draft->band) *
           CLAMP(lead / STEPS_PER_NAT, 1, GREATEST_LEAD) / (float)(2 * draft->cell_count + 3);
}

/* Per new lane, and then for noise. Noise takes over the common words of the lanes that are gone,
 * so that their text does not pass for one that remains. */
static void read_frequencies(const Legacy *legacy, Entry entry, float *nats)
{
    const Script *old = legacy->old;
    float *noise = &nats[legacy->lanes->count];
    *noise = log_frequency(entry, entry_standing(&old->words, entry, old->count));
    for (unsigned lane = 0; lane < old->count; lane++) {
        float own = log_frequency(entry, entry_standing(&old->words, entry, lane));
        if (legacy->moves[lane] >= 0)
            nats[legacy->moves[lane]] = own;
        else if (own > COMMON_LOG_FREQUENCY)
            *noise = MAX(*noise, own);
    }
}

static void move_cells(const Legacy *legacy, Entry entry, Draft *draft)
{
    for (size_t i = 0; i < entry.cell_count; i++) {
        Cell cell = entry.cells[i];
        if (cell.lane < legacy->old->count && legacy->moves[cell.lane] >= 0)
            draft->cells[draft->cell_count++] = (Cell){legacy->moves[cell.lane], cell.score};
    }
}

static void move_word(Compiler *compiler, const Legacy *legacy, Entry entry, Draft *draft)
{
    float nats[MOST_LANES] = {0};
    if (entry.row) {
        read_frequencies(legacy, entry, nats);
        if (legacy->lanes->count > MOST_CELL_LANES || legacy->lanes->count == legacy->old->count) {
            draft_row(compiler, nats, draft);
            return;
        }
        draft_cells(compiler, nats, draft);
    } else {
        move_cells(legacy, entry, draft);
        Standing first = {.excess = draft->cells[0].score - entry.cells[0].score};
        draft->band = band_near(log_frequency(entry, first));
    }
    gboolean is_foreign = entry.row && nats[legacy->lanes->count] > COMMONEST_LOG_FREQUENCY;
    draft->worth = is_foreign ? INFINITY : word_worth(draft);
}

static void move_gram(Compiler *compiler, const Legacy *legacy, Entry entry, Draft *draft)
{
    if (!entry.row) {
        move_cells(legacy, entry, draft);
        draft->worth = (float)abs(draft->cells[0].score);
        return;
    }
    uint32_t row = add_row(compiler, legacy->lanes->width);
    const int8_t *old = legacy->old->grams.rows + entry.row;
    for (size_t lane = 0; lane < legacy->old->count; lane++)
        if (legacy->moves[lane] >= 0)
            compiler->rows->data[row + legacy->moves[lane]] = old[lane];
    compiler->rows->data[row + legacy->lanes->count] = old[legacy->old->count];
    draft_point_to_row(draft, row);
    draft->worth = INFINITY;
}

static GArray *move_table(Compiler *compiler, const Legacy *legacy, const Table *table,
                          void (*move)(Compiler *, const Legacy *, Entry, Draft *))
{
    GArray *drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    for (size_t i = 0; legacy->lanes->count > 0 && i < table->bucket_count; i++) {
        const Bucket *bucket = &table->buckets[i];
        for (unsigned slot = 0; slot < BUCKET_SLOTS && bucket->ends[slot]; slot++) {
            Draft draft = {.hash = first_hash(i, table->bucket_count) << 32 |
                                   bucket->fingerprints[slot]};
            move(compiler, legacy, bucket_entry(table, bucket, 1U << slot), &draft);
            if (draft.cell_count)
                g_array_append_val(drafts, draft);
        }
    }
    return drafts;
}

/* ---- The training data's words ---- */

/* A word of the training data in one dense lane. */
typedef struct {
    const Term *term;
    const uint8_t *letters;
    float frequency;
    unsigned lane;
} Sighting;

static int compare_sightings(const void *left, const void *right)
{
    uint64_t a = ((const Sighting *)left)->term->hash, b = ((const Sighting *)right)->term->hash;
    return (a > b) - (a < b);
}

static void guess_frequencies(const Roster *roster, const Legacy *legacy, const Sighting *word,
                              float *nats)
{
    const Script *old = legacy->old;
    GramBatch batch;
    int16_t best = INT16_MIN;
    const int16_t *sums = sum_spelling(&batch, &old->grams, word->letters, word->term->length,
                                       word->term->script, roster->base->order, old->width);
    for (size_t lane = 0; lane < old->count; lane++)
        // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): the width is at least the count
        best = MAX(best, sums[lane]);
    for (size_t lane = 0; lane < old->count; lane++)
        if (legacy->moves[lane] >= 0)
            nats[legacy->moves[lane]] =
                logf(UNLISTED_FREQUENCY) +
                MAX(SPELLING_TRUST * (float)(sums[lane] - best) / GRAM_STEPS_PER_NAT,
                    -SPELLING_CAP);
}

static GArray *gather_sightings(const Compiler *compiler)
{
    const Script *lanes = compiler->lanes;
    GArray *sightings = g_array_new(FALSE, FALSE, sizeof(Sighting));
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const Vocabulary *vocabulary = lane_vocabulary(compiler->roster, &lanes->varieties[lane]);
        double own = vocabulary->script_shares[compiler->script];
        if (own < 0.5)
            continue;
        FOR_EACH_TERM(term, vocabulary, compiler->script)
        {
            Sighting sighting = {term, vocabulary->letters + term->start,
                                 term->frequency / (float)own, lane};
            g_array_append_val(sightings, sighting);
        }
    }
    g_array_sort(sightings, compare_sightings);
    return sightings;
}

static void draft_own_words(Compiler *compiler, const Legacy *legacy, GArray *drafts)
{
    float share = OWN_SHARE * (float)compiler->roster->options->adaptation;
    g_autoptr(GArray) sightings = gather_sightings(compiler);
    const Sighting *word = (const Sighting *)sightings->data, *end = word + sightings->len;
    while (word < end) {
        Draft draft = {.hash = word->term->hash};
        float nats[MOST_LANES] = {0};
        Entry entry = table_find(&legacy->old->words, draft.hash);
        if (entry.band)
            read_frequencies(legacy, entry, nats);
        else
            guess_frequencies(compiler->roster, legacy, word, nats);
        for (; word < end && word->term->hash == draft.hash; word++)
            nats[word->lane] = logf(expf(nats[word->lane]) + share * word->frequency);
        if (entry.row)
            draft_row(compiler, nats, &draft);
        else
            draft_cells(compiler, nats, &draft);
        draft.worth = INFINITY;
        g_array_append_val(drafts, draft);
    }
}

Inheritance inherit_entries(Roster *roster, unsigned script)
{
    Legacy legacy = legacy_of(roster, script);
    Compiler *compiler = compiler_new(roster, script);
    Inheritance inheritance = {
        .compiler = compiler,
        .grams = move_table(compiler, &legacy, &legacy.old->grams, move_gram),
        .words = move_table(compiler, &legacy, &legacy.old->words, move_word),
        .own_words = g_array_new(FALSE, FALSE, sizeof(Draft))};
    if (roster->options->adaptation > 0)
        draft_own_words(compiler, &legacy, inheritance.own_words);
    return inheritance;
}

void inheritance_clear(Inheritance *inheritance)
{
    compiler_free(inheritance->compiler);
    g_array_unref(inheritance->words);
    g_array_unref(inheritance->grams);
    g_array_unref(inheritance->own_words);
}
