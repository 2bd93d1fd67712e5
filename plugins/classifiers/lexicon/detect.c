/* Labels texts. The amount written in each script decides between scripts; within one, the scores
 * of the known words are added up, and unknown words are spelled out only if doubt remains. */
#include "detect.h"

#include "sums.h"

#include <math.h>

#define EXCLUDED (-1e30F)

enum {
    GROUP_WORDS = 128,  /* look-ups that are prefetched together */
    GROUP_TEXTS = 32,   /* and the most texts they may come from */
    STRETCH_WORDS = 200 /* the most whose scores fit in 16 bits */
};

/* ---- Priors ---- */

static void set_biases(const Lexicon *lexicon, Workspace *space, const Script *lanes)
{
    float *biases = space->biases + lanes->offset;
    for (unsigned lane = 0; lane < lanes->width; lane++)
        biases[lane] = EXCLUDED;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        const Variety *variety = &lanes->varieties[lane];
        float weight = space->weights[variety->label] / space->weight_sum;
        if (weight > 0)
            biases[lane] = logf(weight * variety->share);
        if (weight > 0 && lanes->count > 1 && lexicon->noise > 0)
            biases[lanes->count] = logf((float)lexicon->noise);
    }
}

static void set_weights(const Lexicon *lexicon, Workspace *space, const float *weights)
{
    size_t bytes = lexicon->labels->count * sizeof *weights;
    if (!space->weights) {
        space->weights = g_malloc(bytes);
        space->biases = g_new(float, lexicon->lane_count);
        space->totals = g_new0(double, lexicon->lane_count);
    } else if (memcmp(space->weights, weights, bytes) == 0) {
        return;
    }
    memcpy(space->weights, weights, bytes);
    space->weight_sum = 0;
    space->restricted = FALSE;
    space->hinted = LK_NO_LABEL;
    for (size_t label = 0; label < lexicon->labels->count; label++) {
        space->weight_sum += weights[label];
        space->restricted |= weights[label] == 0;
    }
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        set_biases(lexicon, space, &lexicon->scripts[script]);
}

static void set_hint(const Lexicon *lexicon, Workspace *space, int32_t label)
{
    if (label != LK_NO_LABEL && space->weights[label] == 0)
        label = LK_NO_LABEL;
    if (label == space->hinted)
        return;
    float odds = hint_odds(lexicon);
    for (size_t i = 0; i < lexicon->variety_count; i++) {
        const Variety *variety = &lexicon->varieties[i];
        if ((int32_t)variety->label != label && (int32_t)variety->label != space->hinted)
            continue;
        const Script *lanes = &lexicon->scripts[variety->script];
        float weight = space->weights[variety->label] / space->weight_sum +
                       ((int32_t)variety->label == label ? odds : 0);
        space->biases[lanes->offset + (variety - lanes->varieties)] = logf(weight * variety->share);
    }
    space->hinted = label;
}

/* ---- Evidence within a script ---- */

/* Words of one script, at most STRETCH_WORDS of them, by their places in the workspace. */
typedef struct {
    size_t first, end;
    const Script *lanes;
    const float *biases;
} Stretch;

KERNEL float nats_per_step(const Lexicon *lexicon)
{
    return 1 / (STEPS_PER_NAT * (float)lexicon->temperature);
}

/* The words of a text are not independent, so the log odds that many give are scaled down. That
 * changes the confidence, and not the answer. */
KERNEL float caution(unsigned script, size_t words)
{
    float growth = script == SCRIPT_HAN ? TUNE(HAN_GROWTH, 1.0F) : TUNE(GROWTH, 0.3F);
    return 1 / sqrtf(1 + growth * (float)(words - 1));
}

KERNEL unsigned weigh_sums(const int16_t *sums, const Stretch *stretch, float scale,
                           float *restrict logits)
{
    for (size_t lane = 0; lane < whole_blocks(stretch->lanes->width); lane++)
        logits[lane] = (float)sums[lane] * scale + stretch->biases[lane];
    return best_lane(logits, stretch->lanes->width);
}

KERNEL gboolean has_rival(const float *logits, size_t width, float least)
{
    int32_t count = 0;
    for (size_t lane = 0; lane < whole_blocks(width); lane++)
        count += logits[lane] > least;
    return count > 1;
}

/* An entry that lists none of the allowed languages says nothing about them. */
KERNEL gboolean is_informative(const Workspace *space, Entry entry, const Stretch *stretch)
{
    if (!space->restricted || entry.row)
        return entry.band != 0;
    gboolean allowed = FALSE;
    for (size_t i = 0; i < entry.cell_count; i++)
        allowed |= entry.cells[i].lane < stretch->lanes->count &&
                   stretch->biases[entry.cells[i].lane] > EXCLUDED;
    return allowed;
}

KERNEL void add_spelling(const Lexicon *lexicon, const Workspace *space, const Word *word,
                         const Stretch *stretch, int16_t *restrict sums)
{
    size_t width = whole_blocks(stretch->lanes->width);
    int16_t spelled[MOST_LANES];
    sum_spelling(&lexicon->table, space->words.letters + word->start, word->length, word->script,
                 lexicon->order, width, spelled);
    int32_t best = INT16_MIN;
    for (size_t lane = 0; lane < width; lane++) {
        int32_t score = spelled[lane] - (stretch->biases[lane] > EXCLUDED ? 0 : UINT16_MAX);
        best = MAX(best, score);
    }
    int32_t cap = (int32_t)(SPELLING_CAP * STEPS_PER_NAT), trust = (int32_t)(SPELLING_TRUST * 256 * STEPS_PER_NAT / GRAM_STEPS_PER_NAT);
    for (size_t lane = 0; lane < width; lane++) {
        int32_t gain = cap + ((spelled[lane] - best) * trust >> 8);
        sums[lane] = (int16_t)(sums[lane] + MAX(gain, 0));
    }
}

KERNEL void prefetch_word_spelling(const Lexicon *lexicon, const Workspace *space, const Word *word)
{
    prefetch_spelling(&lexicon->table, space->words.letters + word->start, word->length,
                      word->script, lexicon->order);
}

/* Fills in each lane's evidence and its log odds, and returns the best lane. */
KERNEL unsigned score_stretch(const Lexicon *lexicon, const Workspace *space,
                              const Stretch *stretch, int16_t *sums, float *logits)
{
    AddendStore store;
    Addends addends = {.store = &store};
    const Word *words = space->words.list;
    size_t count = stretch->end - stretch->first, unknown = 0;
    for (size_t i = stretch->first; i < stretch->end; i++) {
        addends_take(&addends, space->entries[i]);
        unknown += !is_informative(space, space->entries[i], stretch);
    }
    addends_sum(&addends, &lexicon->table, stretch->lanes->width, sums);
    float scale = nats_per_step(lexicon);
    if (unknown < count) {
        unsigned best = weigh_sums(sums, stretch, scale, logits);
        float margin =
            TUNE(MARGIN, 6) + TUNE(MARGIN_WORD, 3) * (float)unknown;
        if (unknown == 0 || !has_rival(logits, stretch->lanes->width, logits[best] - margin))
            return best;
    }

    for (size_t i = stretch->first; count > 1 && i < stretch->end; i++)
        if (!is_informative(space, space->entries[i], stretch))
            prefetch_word_spelling(lexicon, space, &words[i]);
    for (size_t i = stretch->first; i < stretch->end; i++)
        if (!is_informative(space, space->entries[i], stretch))
            add_spelling(lexicon, space, &words[i], stretch, sums);
    return weigh_sums(sums, stretch, scale, logits);
}

/* The longest stretch that starts at `first`. */
KERNEL Stretch find_stretch(const Lexicon *lexicon, const Workspace *space, size_t first,
                            size_t end)
{
    const Word *words = space->words.list;
    const Script *lanes = &lexicon->scripts[words[first].script];
    Stretch stretch = {first, first + 1, lanes, space->biases + lanes->offset};
    end = MIN(end, first + STRETCH_WORDS);
    while (stretch.end < end && words[stretch.end].script == words[first].script)
        stretch.end++;
    return stretch;
}

/* ---- Answers ---- */

typedef struct {
    int32_t label;
    float confidence;
    float *row; /* zeroed, or NULL if it is not wanted */
} Answer;

/* Gives the script's languages `share` of the probability. Noise takes none of it, and either wins
 * or is left out. */
KERNEL void share_out(const Script *lanes, float *logits, unsigned best, float caution, float share,
                      Answer *answer)
{
    enum { ONE = 1 << 22 }; /* an integer sum is the same in any order, so it can be vector code */
    float top = logits[best];
    int32_t sum = 0;
    logits[lanes->count] = EXCLUDED;
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++) {
        logits[lane] = lk_exp(MIN(logits[lane] - top, 0) * caution);
        sum += (int32_t)(logits[lane] * ONE + 0.5F);
    }
    float confidence = share * ONE / (float)MAX(sum, ONE);
    for (size_t lane = 0; answer->row && lane < lanes->count; lane++)
        answer->row[lanes->varieties[lane].label] += logits[lane] * confidence;
    if (confidence > answer->confidence) {
        answer->label = (int32_t)lanes->varieties[best].label;
        answer->confidence = confidence;
    }
}

KERNEL gboolean names_language(const Script *lanes, const float *biases, unsigned lane)
{
    return lane < lanes->count && biases[lane] > EXCLUDED;
}

KERNEL void answer_stretch(const Lexicon *lexicon, const Workspace *space, const Stretch *stretch,
                           Answer *answer)
{
    int16_t sums[MOST_LANES];
    float logits[MOST_LANES];
    const Script *lanes = stretch->lanes;
    if (lanes->count > 1) {
        unsigned best = score_stretch(lexicon, space, stretch, sums, logits);
        if (names_language(lanes, stretch->biases, best))
            share_out(lanes, logits, best, caution(lanes->varieties->script, stretch->end - stretch->first), 1, answer);
    } else if (names_language(lanes, stretch->biases, 0)) {
        answer->label = (int32_t)lanes->varieties[0].label;
        answer->confidence = 1;
        if (answer->row)
            answer->row[answer->label] = 1;
    }
}

/* ---- Texts that are long or have several scripts ---- */

/* Text in every script quotes names and terms in Latin letters, so those count for little, unless
 * they are the common words of a sentence. */
static inline float bulk_of(const Word *word, Entry entry)
{
    float bulk = (float)(word->length + 5) / 10;
    if (word->script == SCRIPT_LATIN)
        return entry.band >= TUNE(COMMON_BAND, 11) && word->length > 1
                   ? TUNE(COMMON_BULK, 0.6F)
                   : bulk * TUNE(LATIN_BULK, 0.12F);
    return word->script == SCRIPT_HAN ? TUNE(HAN_BULK, 0.3F) : bulk;
}

LK_VECTORIZED static void tally_words(const Lexicon *lexicon, Workspace *space, size_t first,
                                      size_t end)
{
    while (first < end) {
        Stretch stretch = find_stretch(lexicon, space, first, end);
        uint8_t script = space->words.list[first].script;
        Tally *tally = &space->tallies[script];
        if (tally->words == 0)
            space->scripts[space->script_count++] = script;
        tally->words += stretch.end - first;
        float bulk = 0;
        for (; first < stretch.end; first++)
            bulk += bulk_of(&space->words.list[first], space->entries[first]);
        tally->bulk += bulk;
        if (stretch.lanes->count <= 1)
            continue;
        int16_t sums[MOST_LANES];
        float logits[MOST_LANES];
        score_stretch(lexicon, space, &stretch, sums, logits);
        for (size_t lane = 0; lane < whole_blocks(stretch.lanes->width); lane++)
            space->totals[stretch.lanes->offset + lane] += sums[lane];
    }
}

/* Empties the script's tally into log odds per lane, and returns the best lane. */
KERNEL unsigned weigh_totals(const Lexicon *lexicon, Workspace *space, unsigned script,
                             float *logits)
{
    const Script *lanes = &lexicon->scripts[script];
    double *totals = space->totals + lanes->offset;
    double scale = nats_per_step(lexicon);
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++) {
        logits[lane] = (float)(totals[lane] * scale) + space->biases[lanes->offset + lane];
        totals[lane] = 0;
    }
    return best_lane(logits, lanes->width);
}

LK_VECTORIZED static void answer_tallies(const Lexicon *lexicon, Workspace *space, Answer *answer)
{
    enum { MOST_SCRIPTS = 4 }; /* the bulkiest share the probability */
    struct {
        const Script *lanes; /* NULL if its words are in no allowed language */
        unsigned best;
        float odds, caution;
        float logits[MOST_LANES];
    } places[MOST_SCRIPTS + 1], *ranked[MOST_SCRIPTS + 1];

    size_t count = 0;
    for (size_t i = 0; i <= MOST_SCRIPTS; i++)
        ranked[i] = &places[i];
    for (size_t i = 0; i < space->script_count; i++) {
        unsigned script = space->scripts[i];
        const Script *lanes = &lexicon->scripts[script];
        const float *biases = space->biases + lanes->offset;
        __typeof__(&places[0]) next = ranked[count];
        next->best = lanes->count ? weigh_totals(lexicon, space, script, next->logits) : 0;
        next->lanes = names_language(lanes, biases, next->best) ? lanes : NULL;
        next->odds = (float)space->tallies[script].bulk * TUNE(BULK_NATS, 6) +
                     (next->lanes ? biases[next->best] * TUNE(SCRIPT_PRIOR, 0.5F) : -5);
        next->caution = caution(script, space->tallies[script].words);
        space->tallies[script] = (Tally){0};
        size_t place = count;
        for (; place > 0 && ranked[place - 1]->odds < next->odds; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = next;
        count = MIN(count + 1, MOST_SCRIPTS);
    }
    space->script_count = 0;
    if (count == 0 || !ranked[0]->lanes)
        return;

    float shares[MOST_SCRIPTS], sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += shares[i] = ranked[i]->lanes ? lk_exp(ranked[i]->odds - ranked[0]->odds) : 0;
    for (size_t i = 0; i < count; i++)
        if (ranked[i]->lanes)
            share_out(ranked[i]->lanes, ranked[i]->logits, ranked[i]->best, ranked[i]->caution, shares[i] / sum,
                      answer);
}

/* ---- Batches ---- */

/* Asks for every word's bucket before it reads the first. */
KERNEL void look_up_words(const Lexicon *lexicon, Workspace *space)
{
    const Table table = lexicon->table;
    size_t count = space->words.count;
    for (size_t i = 0; i < count; i++) {
        const Word *word = &space->words.list[i];
        uint64_t matters = -(uint64_t)(lexicon->scripts[word->script].count > 1);
        space->hashes[i] = words_hash(&space->words, word) & matters;
        table_prefetch(&table, space->hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        space->entries[i] = table_find(&table, space->hashes[i]);
        prefetch_row(&table, space->entries[i].row);
    }
}

typedef struct {
    const Lexicon *lexicon;
    Workspace *space;
    const LkBatch *batch;
    gboolean best_only;
    LkScores *out;
} Job;

KERNEL Answer begin_answer(const Job *job, size_t item)
{
    Answer answer = {.label = LK_NO_LABEL};
    if (!job->best_only)
        answer.row =
            memset(lk_scores_row(job->out, item), 0, job->out->labels->count * sizeof *answer.row);
    if (job->batch->hints || job->space->hinted != LK_NO_LABEL)
        set_hint(job->lexicon, job->space, item_hint_label(job->out->labels, job->batch, item));
    return answer;
}

/* The words' mean frequency band from 0 to 1, or 0 unless all are known. */
static float familiarity(const Entry *entries, size_t first, size_t end)
{
    unsigned sum = 0;
    for (size_t i = first; i < end; i++) {
        if (!entries[i].band)
            return 0;
        sum += entries[i].band;
    }
    return sum ? (float)sum / (float)(TOP_BAND * (end - first)) : 0;
}

KERNEL void end_answer(const Job *job, size_t item, const Answer *answer)
{
    job->out->decisions[item] = answer->label;
    job->out->confidences[item] = answer->confidence;
}

LK_VECTORIZED static void detect_long_text(const Job *job, size_t item)
{
    Workspace *space = job->space;
    Answer answer = begin_answer(job, item);
    LkText rest = job->batch->texts[item];
    while (words_next(&space->words, &job->lexicon->alphabet, &rest)) {
        look_up_words(job->lexicon, space);
        tally_words(job->lexicon, space, 0, space->words.count);
    }
    answer_tallies(job->lexicon, space, &answer);
    end_answer(job, item, &answer);
}

/* Labels short texts from `item` on, and returns how many. */
LK_VECTORIZED static size_t detect_group(const Job *job, size_t item)
{
    const Lexicon *lexicon = job->lexicon;
    Workspace *space = job->space;
    const LkText *texts = job->batch->texts + item;
    size_t starts[GROUP_TEXTS + 1] = {0}, count = 0, bytes = 0;
    size_t most = MIN(GROUP_TEXTS, job->batch->count - item);
    words_reset(&space->words);
    while (count < most && space->words.count < GROUP_WORDS &&
           (bytes += texts[count].length) <= PIECE_BYTES) {
        words_add(&space->words, &lexicon->alphabet, texts[count]);
        starts[++count] = space->words.count;
    }
    look_up_words(lexicon, space);

    for (size_t i = 0; i < count; i++) {
        /* A lone unknown word is sure to be spelled out. */
        const Word *word = &space->words.list[starts[i]];
        if (starts[i + 1] == starts[i] + 1 && !space->entries[starts[i]].band &&
            lexicon->scripts[word->script].count > 1)
            prefetch_word_spelling(lexicon, space, word);
    }
    for (size_t i = 0; i < count; i++) {
        Answer answer = begin_answer(job, item + i);
        if (starts[i] < starts[i + 1]) {
            Stretch stretch = find_stretch(lexicon, space, starts[i], starts[i + 1]);
            if (stretch.end == starts[i + 1]) {
                answer_stretch(lexicon, space, &stretch, &answer);
            } else {
                tally_words(lexicon, space, starts[i], starts[i + 1]);
                answer_tallies(lexicon, space, &answer);
            }
        }
        end_answer(job, item + i, &answer);
        if (job->out->familiarities)
            job->out->familiarities[item + i] =
                familiarity(space->entries, starts[i], starts[i + 1]);
    }
    return count;
}

void detect_items(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                  const float *weights, gboolean best_only, LkScores *out)
{
    set_weights(lexicon, space, weights);
    Job job = {lexicon, space, batch, best_only, out};
    for (size_t item = 0; item < batch->count;) {
        if (batch->texts[item].length > PIECE_BYTES)
            detect_long_text(&job, item++);
        else
            item += detect_group(&job, item);
    }
}

void weigh_texts(const Lexicon *lexicon, Workspace *space, const LkText *texts,
                 const float *weights, LkScores *out)
{
    g_autofree float *even = g_new(float, lexicon->labels->count);
    for (size_t label = 0; label < lexicon->labels->count; label++)
        even[label] = weights[label] > 0;
    detect_items(lexicon, space, &(LkBatch){.count = out->count, .texts = texts}, even, FALSE, out);
}
