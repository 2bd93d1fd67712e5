/* A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001). A word's scores
 * are its marginals given the whole sentence. */
#include "chain.h"
#include "plugins/common/linear-model.h"
#include "train.h"

/* `inspect` lists the transitions of models with up to this many labels. */
#define MAX_DESCRIBED_LABELS 50

typedef struct {
    CrfSettings settings;
    LinearModel states;
    const float *transitions; /* a row per earlier label */
    Chain chain;
} Crf;

static const LkOption options[] = {
    {.name = "l2",
     .help = "the penalty on the sum of squared weights",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Crf, settings.l2),
     .default_value = "0.1",
     .max = 1e6},
    {.name = "dropout",
     .help = "the share of a word's features that each training step leaves out",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Crf, settings.dropout),
     .default_value = "0.1",
     .max = 0.9},
    {.name = "rare_dropout",
     .help = "each training step leaves out a feature that n items have with probability "
             "r / (r + n), so that the model learns to label new words",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Crf, settings.rare_dropout),
     .default_value = "2",
     .max = 100},
    {.name = "margin",
     .help = "in training, a label must win by this times ln(the commonest label's count / its "
             "own), which helps rare labels; try 0.5",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Crf, settings.margin),
     .default_value = "0",
     .max = 2},
    {.name = "epochs",
     .help = "passes over the training data",
     .type = LK_OPTION_INT,
     .offset = offsetof(Crf, settings.epochs),
     .default_value = "16",
     .min = 1,
     .max = 100000},
    {.name = "rate",
     .help = "the first step size; it is divided by the rows' typical length",
     .type = LK_OPTION_REAL,
     .offset = offsetof(Crf, settings.rate),
     .default_value = "1.2",
     .max = 100,
     .above_min = TRUE},
    {0},
};

static gboolean fit(const void *self, LkFit *fitting, GError **error)
{
    const Crf *crf = self;
    size_t labels = fitting->shape->labels->count;
    CrfWeights weights;
    if (!lk_check_memory(crf_training_bytes(fitting->shape), "use fewer features or labels",
                         error) ||
        !linear_model_allocate(fitting, labels, &weights.states, error))
        return FALSE;
    weights.transitions = lk_fit_array(fitting, "transitions", LK_F32, labels * labels);
    return crf_train(&crf->settings, fitting, &weights, error);
}

static gboolean load(void *self, LkLoad *loading, GError **error)
{
    Crf *crf = self;
    size_t labels = loading->shape->labels->count;
    if (!linear_model_load(&crf->states, loading, labels, error))
        return FALSE;
    crf->transitions = lk_load_array(loading, "transitions", LK_F32, labels * labels, error);
    if (!crf->transitions)
        return FALSE;
    chain_init(&crf->chain, labels);
    chain_set_transitions(&crf->chain, crf->transitions, labels);
    return TRUE;
}

static void clear(void *self)
{
    chain_clear(&((Crf *)self)->chain);
}

static void clear_scratch(void *scratch)
{
    lattice_clear(scratch);
}

/* Turns one sentence's state scores into its marginals. */
static void infer_sentence(const Chain *chain, Lattice *lattice, float *scores, size_t length)
{
    size_t row_bytes = chain->labels * sizeof(float);
    lattice_resize(lattice, chain, length);
    memset(lattice->states, 0, length * chain->blocks * sizeof(Block));
    for (size_t word = 0; word < length; word++)
        memcpy(lattice->states + word * chain->blocks, scores + word * chain->labels, row_bytes);
    chain_infer(chain, lattice, NULL, NULL);
    for (size_t word = 0; word < length; word++)
        memcpy(scores + word * chain->labels, lattice->marginals + word * chain->blocks, row_bytes);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Crf *crf = self;
    linear_model_score(&crf->states, call->input.rows, 0, out->count, out->probabilities);
    for (size_t first = 0, end; first < out->count; first = end) {
        end = lk_sentence_end(&call->input.batch, first);
        infer_sentence(&crf->chain, call->scratch, lk_scores_row(out, first), end - first);
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static float transition(const Crf *crf, size_t from, size_t to)
{
    return crf->transitions[from * crf->chain.labels + to];
}

static void describe(const void *self, LkReport *out)
{
    const Crf *crf = self;
    const LkLabels *labels = crf->states.shape->labels;
    linear_model_describe(&crf->states, out);
    if (labels->count > MAX_DESCRIBED_LABELS)
        return;
    const char *columns[MAX_DESCRIBED_LABELS + 2] = {"from \\ to"};
    memcpy(columns + 1, labels->names, labels->count * sizeof(char *));
    LkTable *table = lk_report_table(out, "Transitions", LK_TABLE_PLAIN, columns);
    for (size_t from = 0; from < labels->count; from++) {
        lk_table_string(table, labels->names[from]);
        for (size_t to = 0; to < labels->count; to++)
            lk_table_real(table, transition(crf, from, to));
    }
}

static void add_neighbour(LkTable *table, const char *side, const LkCall *call,
                          const LkScores *scores, size_t neighbour)
{
    lk_table_string(table, side);
    lk_table_text(table, call->input.batch.texts[neighbour]);
    lk_table_string(table, scores->labels->names[scores->decisions[neighbour]]);
}

/* Adds to the word's own evidence how much each neighbour's label favours the decision over its
 * rival. */
static void explain(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out)
{
    const Crf *crf = self;
    const LkBatch *batch = &call->input.batch;
    linear_model_explain(&crf->states, call, scores, item, out);
    int32_t best, rival;
    if (!batch->starts_sentence || !linear_model_top_labels(scores, item, &best, &rival))
        return;
    LkTable *table = lk_report_table(out, "Neighbours", LK_TABLE_PLAIN,
                                     LK_COLUMNS("side", "word", "label", "evidence"));
    int32_t before =
        item > 0 && !batch->starts_sentence[item] ? scores->decisions[item - 1] : LK_NO_LABEL;
    int32_t after =
        lk_sentence_end(batch, item) > item + 1 ? scores->decisions[item + 1] : LK_NO_LABEL;
    if (before != LK_NO_LABEL) {
        add_neighbour(table, "before", call, scores, item - 1);
        lk_table_real(table, transition(crf, before, best) - transition(crf, before, rival));
    }
    if (after != LK_NO_LABEL) {
        add_neighbour(table, "after", call, scores, item + 1);
        lk_table_real(table, transition(crf, best, after) - transition(crf, rival, after));
    }
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "crf",
          .summary = "a linear-chain conditional random field, which labels a sentence's words "
                     "together",
          .takes = LK_FLOW_ROWS, .flags = LK_ADDS_REPEATED_COLUMNS, .options = options,
          .instance_size = sizeof(Crf), .scratch_size = sizeof(Lattice), .fit = fit, .load = load,
          .clear = clear, .clear_scratch = clear_scratch, .predict = predict, .describe = describe,
          .explain = explain);
