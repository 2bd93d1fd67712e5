/* Multiplies its members' mean probabilities by a weight per label, tuned for macro F1 on
 * out-of-fold scores of the training data. It first finds the best weights of the form
 * count^-power, and then lets each label stray from those at a cost, so that a label with few items
 * is not overfitted.
 *
 * The search needs a smooth score, so an item is shared among the labels in proportion to
 * (weight x probability)^SHARPNESS. Every item counts once, whatever balancing made it weigh. */
#include <lidkit/plugin.h>

#include <math.h>

#define SHARPNESS 4
#define POWER_STEPS 10
/* The score that is lost when every log weight strays by 1. */
#define STRAYING_COST 0.01
#define REFINING_STEPS 16
#define FIRST_STEP 0.4
#define STEP_DECAY 0.8

typedef struct {
    double accuracy_weight;
    const LkLabels *labels;
    const float *weights;
} Rebalance;

static const LkOption options[] = {
    {LK_FIELD(Rebalance, accuracy_weight), .help = "tune for macro F1 plus this much of accuracy",
     .type = LK_OPTION_REAL, .default_value = "0", .max = 1000},
    {0},
};

typedef struct {
    double gold, predicted, correct;
    double log_weight, anchor; /* the anchor is the log weight by the power alone */
    double sharp_weight;       /* weight^SHARPNESS */
    double share;              /* of the item at hand */
    double gains[2];           /* see gain() */
    double slope;              /* of the score, by the log weight */
} Label;

typedef struct {
    const LkInput *input;
    const LkItems *items;
    double accuracy_weight;
    Label *labels, *end;
    double item_count, seen_labels, commonest;
} Search;

static float mean_probability(const LkInput *input, size_t item, size_t label)
{
    float sum = 0;
    for (size_t member = 0; member < input->member_count; member++)
        sum += lk_scores_row(&input->members[member], item)[label];
    return sum / (float)input->member_count;
}

static void count_gold(Search *search)
{
    for (size_t item = 0; item < search->items->batch.count; item++)
        search->labels[search->items->labels[item]].gold += search->items->weights[item] > 0;
    for (const Label *label = search->labels; label < search->end; label++) {
        search->item_count += label->gold;
        search->seen_labels += label->gold > 0;
        search->commonest = MAX(search->commonest, label->gold);
    }
}

/* Sets each label's share of the item. FALSE when the item does not count. */
static gboolean share_item(const Search *search, size_t item)
{
    double total = 0;
    for (Label *label = search->labels; label < search->end; label++) {
        G_STATIC_ASSERT(SHARPNESS == 4);
        double probability = mean_probability(search->input, item, label - search->labels);
        double square = probability * probability;
        total += label->share = square * square * label->sharp_weight;
    }
    if (search->items->weights[item] == 0 || total == 0)
        return FALSE;
    for (Label *label = search->labels; label < search->end; label++)
        label->share *= 1 / total;
    return TRUE;
}

static double f1_of(const Label *label)
{
    return label->gold ? 2 * label->correct / (label->gold + label->predicted) : 0;
}

/* Tallies the items under the present weights, and returns the score. */
static double measure(const Search *search)
{
    for (Label *label = search->labels; label < search->end; label++) {
        label->sharp_weight = exp(SHARPNESS * label->log_weight);
        label->predicted = label->correct = 0;
    }
    for (size_t item = 0; item < search->items->batch.count; item++) {
        if (!share_item(search, item))
            continue;
        for (Label *label = search->labels; label < search->end; label++)
            label->predicted += label->share;
        Label *gold = search->labels + search->items->labels[item];
        gold->correct += gold->share;
    }
    double score = 0;
    for (const Label *label = search->labels; label < search->end; label++)
        score += f1_of(label) / search->seen_labels +
                 search->accuracy_weight * label->correct / search->item_count;
    return score;
}

/* The slope of the score by a label's share of one item. */
static double gain(const Search *search, const Label *label, gboolean is_gold)
{
    if (!label->gold)
        return 0;
    return (2 * is_gold - f1_of(label)) / (label->gold + label->predicted) / search->seen_labels +
           is_gold * search->accuracy_weight / search->item_count;
}

static void find_slopes(const Search *search)
{
    measure(search);
    for (Label *label = search->labels; label < search->end; label++) {
        label->slope =
            -2 * STRAYING_COST * (label->log_weight - label->anchor) / search->seen_labels;
        label->gains[FALSE] = gain(search, label, FALSE);
        label->gains[TRUE] = gain(search, label, TRUE);
    }
    for (size_t item = 0; item < search->items->batch.count; item++) {
        if (!share_item(search, item))
            continue;
        const Label *gold = search->labels + search->items->labels[item];
        double mean_gain = 0;
        for (const Label *label = search->labels; label < search->end; label++)
            mean_gain += label->share * label->gains[label == gold];
        for (Label *label = search->labels; label < search->end; label++)
            label->slope += SHARPNESS * label->share * (label->gains[label == gold] - mean_gain);
    }
}

static void set_power(const Search *search, double power)
{
    for (Label *label = search->labels; label < search->end; label++)
        label->log_weight = label->anchor =
            label->gold ? power * log(search->commonest / label->gold) : 0;
}

static double find_power(const Search *search)
{
    double best_power = 0, best_score = -1;
    for (int step = 0; step <= POWER_STEPS; step++) {
        set_power(search, (double)step / POWER_STEPS);
        double score = measure(search);
        if (score > best_score) {
            best_score = score;
            best_power = (double)step / POWER_STEPS;
        }
    }
    return best_power;
}

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    size_t label_count = fitting->shape->labels->count;
    g_autofree Label *labels = g_new0(Label, label_count);
    Search search = {.input = &fitting->train->input,
                     .items = &fitting->train->items,
                     .accuracy_weight = ((const Rebalance *)self)->accuracy_weight,
                     .labels = labels,
                     .end = labels + label_count};
    count_gold(&search);
    set_power(&search, find_power(&search));
    for (int step = 0; step < REFINING_STEPS; step++) {
        if (!lk_fit_continues(fitting, error))
            return FALSE;
        find_slopes(&search);
        for (Label *label = labels; label < search.end; label++)
            label->log_weight += copysign(FIRST_STEP * pow(STEP_DECAY, step), label->slope);
    }
    float *weights = lk_fit_array(fitting, "weights", LK_F32, label_count);
    for (size_t label = 0; label < label_count; label++)
        weights[label] = expf((float)labels[label].log_weight);
    return TRUE;
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Rebalance *rebalance = self;
    rebalance->labels = loading->shape->labels;
    rebalance->weights = lk_load_array(loading, "weights", LK_F32, rebalance->labels->count, error);
    if (!rebalance->weights)
        return FALSE;
    for (size_t label = 0; label < rebalance->labels->count; label++)
        if (!(rebalance->weights[label] > 1e-20F && rebalance->weights[label] < 1e20F))
            return lk_fail(error, LK_ERROR_MODEL, "a label's weight is out of range");
    return TRUE;
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Rebalance *rebalance = self;
    for (size_t item = 0; item < out->count; item++)
        for (size_t label = 0; label < out->labels->count; label++)
            lk_scores_row(out, item)[label] =
                rebalance->weights[label] * mean_probability(&call->input, item, label);
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    const Rebalance *rebalance = self;
    LkTable *table = lk_report_table(out, "Weights", LK_TABLE_PLAIN, LK_COLUMNS("label", "weight"));
    for (size_t label = 0; label < rebalance->labels->count; label++) {
        lk_table_string(table, rebalance->labels->names[label]);
        lk_table_real(table, rebalance->weights[label]);
    }
}

/* Shows the decision and, where it differs, the first member's. */
static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    const Rebalance *rebalance = self;
    LkTable *table = lk_report_table(out, "Rebalancing", LK_TABLE_PLAIN,
                                     LK_COLUMNS("label", "before", "weight", "after"));
    for (int32_t label = 0; label < (int32_t)rebalance->labels->count; label++) {
        if (label != scores->decisions[item] && label != call->input.members[0].decisions[item])
            continue;
        lk_table_string(table, rebalance->labels->names[label]);
        lk_table_real(table, mean_probability(&call->input, item, label));
        lk_table_real(table, rebalance->weights[label]);
        lk_table_real(table, lk_scores_row(scores, item)[label]);
    }
}

LK_PLUGIN(.kind = LK_COMBINER, .name = "rebalance",
          .summary = "averages its members, and favours rare labels as far as that raises macro F1 "
                     "on folds of "
                     "the training data",
          .options = options, .instance_size = sizeof(Rebalance), .fit = fit, .load = load,
          .predict = predict, .describe = describe, .explain = explain);
