/* Minimises the softmax loss of each made-up text's own lane against its nearest rivals. Lanes are
 * drawn by a power of their priors, and that rate is in their logits, so the weights hold none. */
#include "calibrate.h"

#include <math.h>

#define DRAWING_EXPONENT 0.7F
/* A real text's topic and style suit each lane's sources more or less, by about this many nats a
 * word. That is why many words are worth less than their sum. */
#define DOMAIN_SPREAD 0.3F
#define RATE 0.1F
#define BIAS_RATE 0.04F
#define BIAS_PENALTY 0.1F
enum { RIVALS = 8, EPOCHS = 4 }; /* the first rival is the text's own lane */

typedef struct {
    uint16_t form;
    uint8_t rivals; /* a bit for each that is in its script */
    int8_t steps[RIVALS];
} ExampleWord;

typedef struct {
    size_t word_count;
    Lane *lanes[RIVALS]; /* or NULL */
    float priors[RIVALS], domains[RIVALS];
} Example;

typedef struct {
    GArray *examples, *words;
} Examples;

typedef struct {
    const Calibration *calibration;
    float *chances;
    Examples *blocks;
} Collection;

typedef struct {
    Group *group;
    unsigned column;
} Place;

/* The place of the text's own lane, which it makes a candidate if need be. */
static Place place_of(const Lexicon *model, Scores *scores, const Lane *lane)
{
    for (Group *group = scores->groups; group < scores->groups + scores->group_count; group++) {
        const Script *script = group->script;
        if (script != &model->scripts[lane->script])
            continue;
        unsigned slot = slot_of_lane(script, lane - script->lanes), i = 0;
        if (lane->is_dense)
            return (Place){group, slot};
        while (i < group->candidate_count && group->candidates[i] != slot)
            i++;
        group->candidates[i] = slot;
        group->candidate_count = MAX(group->candidate_count, i + 1);
        return (Place){group, script->width + i};
    }
    return (Place){0};
}

/* Takes the best of each script in turn, and then the best of any. */
static Place take_rival(Scores *scores, size_t turn)
{
    Place best = {0};
    for (size_t i = 0; i < scores->group_count; i++) {
        Group *group = &scores->groups[i];
        unsigned column = best_lane(group->logits, column_count(group));
        if ((turn >= scores->group_count || turn == i) &&
            group->logits[column] > (best.group ? best.group->logits[best.column] : LEAST_LOGIT))
            best = (Place){group, column};
    }
    return best;
}

static void note_words(const Lexicon *model, Workspace *space, const Group *group,
                       const Place *places, GArray *out)
{
    Evidence words[BATCH_WORDS];
    for (size_t i = 0, count = group->end - group->first; i < count; i++) {
        if (i % BATCH_WORDS == 0)
            read_evidence(model, space, group, group->first + i, MIN(BATCH_WORDS, count - i),
                          STAGE_SPELLED, words);
        ExampleWord word = {.form = word_form(space, group, group->first + i)};
        for (size_t rival = 0; rival < RIVALS; rival++)
            if (places[rival].group == group) {
                word.rivals |= 1 << rival;
                word.steps[rival] =
                    (int8_t)MIN(words[i % BATCH_WORDS].steps[places[rival].column], INT8_MAX);
            }
        if (word.form < FORMS)
            g_array_append_val(out, word);
    }
}

static float random_normal(Random *random)
{
    return 2 * (random_share(random) + random_share(random) + random_share(random) - 1.5F);
}

static void note_example(const Training *training, Workspace *space, const Lane *lane,
                         Random *random, Examples *out)
{
    const Lexicon *model = &training->model;
    Scores scores;
    mark_words(model, space, 0);
    find_entries(model, space);
    score_first_stage(model, space, 0, space->words.count, &scores);
    score_next_stage(model, space, &scores);
    Place places[RIVALS] = {place_of(model, &scores, lane)};
    if (!places->group)
        return;
    score_next_stage(model, space, &scores);
    Example example = {0};
    for (size_t rival = 0; rival < RIVALS; rival++) {
        Place place = places[rival] = rival ? take_rival(&scores, rival - 1) : *places;
        example.priors[rival] = EXCLUDED;
        if (!place.group)
            continue;
        size_t slot = slot_of_column(place.group, place.column);
        place.group->logits[place.column] = EXCLUDED;
        example.lanes[rival] =
            model->slots[slot].lane ? writable_lane(training, model->slots[slot].lane) : NULL;
        example.priors[rival] = space->priors.allowed[slot];
        example.domains[rival] = DOMAIN_SPREAD * random_normal(random);
    }
    size_t before = out->words->len;
    for (size_t i = 0; i < scores.group_count; i++)
        note_words(model, space, &scores.groups[i], places, out->words);
    example.word_count = out->words->len - before;
    g_array_append_val(out->examples, example);
}

static void collect_block(void *data, size_t block, unsigned thread)
{
    const Collection *collection = data;
    const Calibration *calibration = collection->calibration;
    const Lexicon *model = &calibration->training->model;
    Workspace *space = &calibration->spaces[thread];
    set_weights(model, space, NULL);
    for (size_t i = 0; i < model->lane_count; i++) {
        size_t slot = slot_of(model, &model->lanes[i]);
        space->priors.allowed[slot] = DRAWING_EXPONENT * model->slots[slot].log_prior;
    }
    Random random = block_random(calibration, block, 0);
    Examples *out = &collection->blocks[block];
    *out = (Examples){g_array_new(FALSE, FALSE, sizeof(Example)),
                      g_array_new(FALSE, FALSE, sizeof(ExampleWord))};
    for (size_t i = 0; i < BLOCK_TEXTS; i++) {
        size_t lane = random_choice(&random, collection->chances, model->lane_count);
        make_up_text(calibration->author, lane, &random, &space->words);
        note_example(calibration->training, space, &model->lanes[lane], &random, out);
    }
}

/* ---- Descent ---- */

typedef struct {
    Lexicon *model;
    Quoting forms[FORMS]; /* with the weight in the place of its log */
    Weights gradient, squares;
    float *bias_squares; /* per lane */
    float pace;
} Descent;

/* What a word adds to a rival before its weight. */
static float shifted(const Example *example, const ExampleWord *word, size_t rival, float shift)
{
    float nats = (float)word->steps[rival] / STEPS_PER_NAT;
    return nats > 0 ? MAX(nats + example->domains[rival] - shift, 0) : 0;
}

static float bias_of(const Example *example, size_t rival)
{
    return example->lanes[rival] ? example->lanes[rival]->bias : 0;
}

static void add_to_form(Weights *gradient, unsigned form, Quoting change)
{
    unsigned familiarity = form % FAMILIARITIES, rest = form / FAMILIARITIES;
    Quoting *rows[] = {&gradient->by_context[rest % CONTEXTS][familiarity],
                       &gradient->by_shape[rest / CONTEXTS][familiarity]};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        rows[i]->shift += change.shift;
        rows[i]->log_weight += change.log_weight;
        rows[i]->offset += change.offset;
    }
}

static void learn_example(Descent *descent, const Example *example, const ExampleWord *words)
{
    const Weights *weights = &descent->model->weights;
    const ExampleWord *end = words + example->word_count;
    float sums[RIVALS] = {0}, counts[RIVALS] = {0}, errors[LANE_BLOCK], count = 0;
    for (const ExampleWord *word = words; word < end; word++) {
        Quoting form = descent->forms[word->form];
        count += form.log_weight;
        for (size_t rival = 0; rival < RIVALS; rival++)
            if (word->rivals >> rival & 1) {
                sums[rival] +=
                    form.offset + form.log_weight * (shifted(example, word, rival, form.shift) +
                                                     bias_of(example, rival));
                counts[rival] += form.log_weight;
            }
    }
    float spread = 1 + weights->growth * MAX(count - 1, 0), scale = weights->scale / sqrtf(spread);
    for (size_t rival = 0; rival < LANE_BLOCK; rival++)
        errors[rival] = rival < RIVALS ? scale * sums[rival] + example->priors[rival] : EXCLUDED;
    float top = errors[best_lane(errors, LANE_BLOCK)], total = sum_odds(errors, top, LANE_BLOCK);
    float by_log_scale = 0;
    for (size_t rival = 0; rival < RIVALS; rival++) {
        errors[rival] = scale * (lk_exp(errors[rival] - top) / total - (float)(rival == 0));
        by_log_scale += errors[rival] * sums[rival];
    }
    descent->gradient.scale += by_log_scale / weights->scale;
    descent->gradient.growth -= by_log_scale * MAX(count - 1, 0) / spread / 2;
    float by_count = count > 1 ? -by_log_scale * weights->growth / spread / 2 : 0;
    for (const ExampleWord *word = words; word < end; word++) {
        Quoting form = descent->forms[word->form],
                change = {.log_weight = by_count * form.log_weight};
        for (size_t rival = 0; rival < RIVALS; rival++)
            if (word->rivals >> rival & 1) {
                float nats = shifted(example, word, rival, form.shift);
                change.shift -= nats > 0 ? errors[rival] * form.log_weight : 0;
                change.log_weight +=
                    errors[rival] * form.log_weight * (nats + bias_of(example, rival));
                change.offset += errors[rival];
            }
        add_to_form(&descent->gradient, word->form, change);
    }
    for (size_t rival = 0; rival < RIVALS; rival++) {
        Lane *lane = example->lanes[rival];
        if (lane)
            descend(&lane->bias, &descent->bias_squares[lane - descent->model->lanes],
                    errors[rival] * counts[rival] + (rival == 0 ? BIAS_PENALTY * lane->bias : 0),
                    descent->pace * BIAS_RATE);
    }
}

/* A form can only make a word count for less. */
static void keep_in_range(Quoting *rows, size_t count)
{
    for (Quoting *row = rows; row < rows + count; row++) {
        row->shift = MAX(row->shift, 0);
        row->log_weight = CLAMP(row->log_weight, -logf(FULL_WEIGHT), 0);
    }
}

static void learn_block(Descent *descent, const Examples *block)
{
    Weights *weights = &descent->model->weights;
    for (unsigned form = 0; form < FORMS; form++) {
        descent->forms[form] = quoting_of(weights, form);
        descent->forms[form].log_weight = expf(descent->forms[form].log_weight);
    }
    descent->gradient = (Weights){0};
    const ExampleWord *words = (const ExampleWord *)block->words->data;
    for (size_t i = 0; i < block->examples->len; i++) {
        const Example *example = &g_array_index(block->examples, Example, i);
        learn_example(descent, example, words);
        words += example->word_count;
    }
    float *values = (float *)weights, *squares = (float *)&descent->squares;
    for (size_t i = 0; i < offsetof(Weights, gate) / sizeof(float); i++)
        descend(&values[i], &squares[i], ((const float *)&descent->gradient)[i],
                descent->pace * RATE);
    weights->scale = CLAMP(weights->scale, 0.1F, 3);
    weights->growth = CLAMP(weights->growth, 0.01F, 3);
    keep_in_range(weights->by_context[0], (size_t)CONTEXTS * FAMILIARITIES);
    keep_in_range(weights->by_shape[0], (size_t)SHAPES * FAMILIARITIES);
}

void fit_sum(const Calibration *calibration)
{
    Lexicon *model = &calibration->training->model;
    g_autofree float *chances = lane_chances(model, model->popularities, DRAWING_EXPONENT);
    g_autofree Examples *blocks = g_new(Examples, calibration->block_count);
    lk_fit_parallel(calibration->training->fit, calibration->block_count, collect_block,
                    &(Collection){calibration, chances, blocks});

    g_autofree float *bias_squares = g_new0(float, model->lane_count);
    Descent descent = {.model = model, .bias_squares = bias_squares};
    for (size_t step = 0, steps = EPOCHS * calibration->block_count; step < steps; step++) {
        descent.pace = pace_at(step, steps);
        learn_block(&descent, &blocks[step % calibration->block_count]);
    }
    for (size_t block = 0; block < calibration->block_count; block++) {
        g_array_unref(blocks[block].examples);
        g_array_unref(blocks[block].words);
    }
}
