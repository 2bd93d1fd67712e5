/* Fits the gate and the confidence. Made-up texts go through all the stages, under the priors that
 * users give. Some are noise, and some are in a lane that is left out of the model for that text.
 */
#include "calibrate.h"

#include <math.h>

#define DRAWING_EXPONENT 0.5F
/* The share of long texts in a language that the model lacks; more are drawn, and each counts less.
 */
#define LACKING_SHARE 0.17F
#define LACKING_DRAWN 0.2F
/* Of those, some are noise, and some are varieties that differ from a sparse lane too little to be
 * told. */
#define NOISE_SHARE 0.1F
#define VARIETY_SHARE 0.5F
#define VARIETY_EXPONENT 0.4F
/* See error_weight(). */
#define MISSED_WEIGHT 3.0F
/* An answer has changed if its probability has, by this much. */
#define NOTABLE_CHANGE 0.25F
/* Text on a topic far from a small lane's sources has few of its listed words. */
#define MOST_FORGOTTEN 0.8F
#define RATE 0.5F
enum { EPOCHS = 6, FEWEST_TO_LEAVE_OUT = 20, MOST_ASKED_FOR = 20 };

typedef struct {
    float features[FEATURES];
    const Lane *lane; /* or NULL */
    float probability;
} Outcome;

typedef struct {
    Outcome stages[STAGES];
    const Lane *lane; /* NULL if no label is right */
    Stage last;       /* at which the gates fitted so far stop */
} Trial;

typedef struct {
    const Calibration *calibration;
    float *leaving_out; /* the running sums of the lanes' chances of that; or NULL */
    float *varying;     /* the same for having a variety that the model lacks */
    Trial *trials;
} Collection;

/* Takes a sparse lane's cells out of a share of the words' entries. */
static void forget_lane(const Lexicon *model, Workspace *space, const Lane *lane, float share,
                        Cell (*room)[LANE_BLOCK])
{
    const Script *script = &model->scripts[lane->script];
    unsigned code = slot_of(model, lane) - script->offset - script->width;
    for (size_t i = 0; i < space->words.count; i++) {
        Entry *entry = &space->entries[i];
        size_t kept = 0;
        if (entry->row || space->words.list[i].script != lane->script ||
            (float)(uint8_t)space->hashes[i] >= share * 256)
            continue;
        memset(room[i], 0, sizeof *room);
        for (const Cell *cell = entry->cells; cell < entry->cells + entry->cell_count; cell++)
            if (cell->score >= 0 || sparse_code(*cell, script->code_mask) != code)
                room[i][kept++] = *cell;
        *entry = (Entry){.cells = room[i], .cell_count = kept, .band = kept ? entry->band : 0};
    }
}

static void run_stages(const Lexicon *model, Workspace *space, Trial *trial)
{
    Scores scores;
    score_first_stage(model, space, 0, space->words.count, &scores);
    for (Outcome *outcome = trial->stages;; outcome++) {
        if (scores.best_group) {
            memcpy(outcome->features, scores.features, sizeof scores.features);
            outcome->lane = best_slot(model, &scores)->lane;
            outcome->probability = 1 / scores.total_odds;
        }
        if (scores.stage == STAGE_SPELLED)
            break;
        score_next_stage(model, space, &scores);
    }
}

/* By turns: the usual prior, twice; all the dense lanes' labels alike; and a few labels alike. */
static float *draw_weights(const Lexicon *model, size_t block, Random *random)
{
    if (block % 4 < 2)
        return NULL;
    float *weights = g_new0(float, model->labels->count);
    for (size_t i = 0; block % 4 == 2 && i < model->lane_count; i++)
        if (model->lanes[i].is_dense)
            weights[model->lanes[i].label] = 1;
    g_autofree float *chances = lane_chances(model, model->popularities, DRAWING_EXPONENT);
    for (size_t left = 2 + random_below(random, MOST_ASKED_FOR); left > 0; left--)
        weights[model->lanes[random_choice(random, chances, model->lane_count)].label] = 1;
    return weights;
}

static void collect_block(void *data, size_t block, unsigned thread)
{
    const Collection *collection = data;
    const Calibration *calibration = collection->calibration;
    const Lexicon *model = &calibration->training->model;
    Workspace *space = &calibration->spaces[thread];
    Random random = block_random(calibration, block, 1);
    g_autofree float *weights = draw_weights(model, block, &random);
    g_autofree float *chances =
        lane_chances(model, weights ? weights : model->popularities, DRAWING_EXPONENT);
    set_weights(model, space, weights);
    for (Trial *trial = collection->trials + block * BLOCK_TEXTS, *end = trial + BLOCK_TEXTS;
         trial < end; trial++) {
        gboolean lacks = collection->leaving_out && random_share(&random) < LACKING_DRAWN;
        float kind = lacks ? random_share(&random) : 1;
        gboolean is_noise = kind < NOISE_SHARE,
                 is_variety = !is_noise && kind < NOISE_SHARE + VARIETY_SHARE;
        gboolean is_left_out = lacks && !is_noise && !is_variety;
        size_t index = random_choice(&random,
                                     is_left_out  ? collection->leaving_out
                                     : is_variety ? collection->varying
                                                  : chances,
                                     model->lane_count);
        (is_noise ? make_up_noise : make_up_text)(calibration->author, index, &random,
                                                  &space->words);
        mark_words(model, space, 0);
        find_entries(model, space);
        Cell room[LONGEST_MADE_UP][LANE_BLOCK];
        float *prior = &space->priors.allowed[slot_of(model, &model->lanes[index])], usual = *prior;
        float forgotten = is_left_out ? 1 : MOST_FORGOTTEN * random_share(&random);
        if (!model->lanes[index].is_dense)
            forget_lane(model, space, &model->lanes[index], forgotten, room);
        *prior = is_left_out ? EXCLUDED : usual;
        trial->lane = lacks ? NULL : &model->lanes[index];
        run_stages(model, space, trial);
        *prior = usual;
    }
}

static float sigmoid(float logit)
{
    return 1 / (1 + lk_exp(-logit));
}

static void descend_all(float *weights, float *squares, const Outcome *outcome, float gradient,
                        float pace)
{
    for (size_t i = 0; i < FEATURES; i++)
        descend(&weights[i], &squares[i], gradient * outcome->features[i], pace * RATE);
}

/* Counts the texts of left-out lanes that each lane took, and fills in that feature. */
static void count_relatives(Training *training, Trial *trials, size_t count)
{
    Lexicon *model = &training->model;
    float per_text = (float)model->lane_count / (LACKING_DRAWN * (float)count);
    for (const Trial *trial = trials; trial < trials + count; trial++)
        if (!trial->lane && trial->stages[STAGE_SPELLED].lane)
            writable_lane(training, trial->stages[STAGE_SPELLED].lane)->relatives +=
                per_text * trial->stages[STAGE_SPELLED].features[FEATURE_LENGTH];
    for (Lane *lane = model->lanes; lane < model->lanes + model->lane_count; lane++)
        lane->relatives = log1pf(lane->relatives);
    for (Trial *trial = trials; trial < trials + count; trial++)
        for (Outcome *outcome = trial->stages; outcome < trial->stages + STAGES; outcome++)
            if (outcome->lane)
                outcome->features[FEATURE_RELATIVES] =
                    outcome->features[FEATURE_LENGTH] * outcome->lane->relatives;
}

/* A stage helps where the last one is right, and the answer so far is wrong or far less sure. */
static void fit_gate(Weights *weights, Trial *trials, size_t count, Stage stage)
{
    float *gate = weights->gate[stage - 1], squares[FEATURES] = {0};
    for (size_t step = 0; step < EPOCHS * count; step++) {
        const Trial *trial = &trials[step % count];
        const Outcome *now = &trial->stages[trial->last], *last = &trial->stages[STAGE_SPELLED];
        if (!now->lane || !trial->lane)
            continue;
        gboolean helps =
            last->lane == trial->lane && (stage == STAGE_SPELLED || !last->lane->is_dense) &&
            (now->lane != last->lane || last->probability - now->probability > NOTABLE_CHANGE);
        descend_all(gate, squares, now, sigmoid(dot(gate, now->features, FEATURES)) - (float)helps,
                    pace_at(step, EPOCHS * count));
    }
    for (Trial *trial = trials; trial < trials + count; trial++) {
        const Outcome *now = &trial->stages[trial->last];
        if (!now->lane || is_worth_trying(weights, now->features, stage))
            trial->last = stage;
    }
}

/* What a wrong answer counts for. Languages that a model lacks come as documents far more than as
 * queries. So do small ones that are taken for a relative; a large one's text that goes wrong has
 * mostly been drowned by what it quotes, which the probability allows for already. */
static float error_weight(const Trial *trial, const Outcome *outcome)
{
    float weight = 0.01F + powf(outcome->features[FEATURE_LENGTH], 4);
    if (trial->lane)
        weight *= trial->lane->is_dense ? 0 : MISSED_WEIGHT * outcome->probability;
    return LACKING_SHARE / LACKING_DRAWN * weight;
}

/* The answer is right with probability p * sigmoid(weights . features). */
static void fit_known(float *weights, const Trial *trials, size_t count, Stage stage)
{
    float squares[FEATURES] = {0};
    for (size_t step = 0; step < EPOCHS * count; step++) {
        const Trial *trial = &trials[step % count];
        const Outcome *outcome = &trial->stages[stage];
        if (trial->last != stage || !outcome->lane)
            continue;
        float known = sigmoid(dot(weights, outcome->features, FEATURES));
        gboolean is_right = trial->lane && trial->lane->label == outcome->lane->label;
        descend_all(weights, squares, outcome,
                    is_right ? known - 1 : known * error_weight(trial, outcome),
                    pace_at(step, EPOCHS * count));
    }
}

/* The languages that a model lacks are like its sparse ones. NULL if it has too few of those. */
static float *sparse_chances(const Lexicon *model, float exponent)
{
    g_autofree float *sums = g_new(float, model->lane_count);
    float sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < model->lane_count; i++) {
        const Lane *lane = &model->lanes[i];
        sums[i] = sum += lane->is_dense ? 0 : powf(model->popularities[lane->label], exponent);
        count += !lane->is_dense;
    }
    return count >= FEWEST_TO_LEAVE_OUT ? g_steal_pointer(&sums) : NULL;
}

void fit_regressions(const Calibration *calibration)
{
    Training *training = calibration->training;
    size_t count = calibration->block_count * BLOCK_TEXTS;
    g_autofree float *leaving_out = sparse_chances(&training->model, 0);
    g_autofree float *varying = sparse_chances(&training->model, VARIETY_EXPONENT);
    g_autofree Trial *trials = g_new0(Trial, count);
    lk_fit_parallel(training->fit, calibration->block_count, collect_block,
                    &(Collection){calibration, leaving_out, varying, trials});
    count_relatives(training, trials, count);
    for (Stage stage = STAGE_SPARSE; stage < STAGES; stage++)
        fit_gate(&training->model.weights, trials, count, stage);
    for (Stage stage = 0; leaving_out && stage < STAGES; stage++)
        fit_known(training->model.weights.known[stage], trials, count, stage);
}
