/* A character language model per label. Confidences are the posterior under equal priors, after
 * the log likelihoods are divided by `temperature`. It abstains on scripts that it has not seen. */
#include "plugins/common/lexical/postings.h"
#include "plugins/common/lexical/spelling.h"

#include <math.h>

/* A label is taken to write at least this share of its words in any script. */
#define LEAST_SCRIPT_SHARE 1e-5

typedef struct {
    int order;
    double prune;
    double temperature;
    LkList source_weights;
    Alphabet alphabet;
    Postings weights;
} CharModel;

static const LkOption options[] = {
    SPELLING_OPTIONS(CharModel, "0"),
    {LK_FIELD(CharModel, temperature),
     .help = "divides the log likelihoods; 1 gives the plain posterior, which is too sure",
     .type = LK_OPTION_REAL, .default_value = "2", .min = 0.01, .max = 1000},
    SOURCE_WEIGHTS_OPTION(CharModel, source_weights),
    {0},
};

typedef struct {
    const CharModel *model;
    const Vocabularies *vocabularies;
    GArray **postings; /* per label */
} ModelFitting;

static void fit_label(void *data, size_t label, G_GNUC_UNUSED unsigned thread)
{
    const ModelFitting *fitting = data;
    const Vocabulary *vocabulary = &fitting->vocabularies->labels[label];
    fitting->postings[label] = g_array_new(FALSE, FALSE, sizeof(Posting));
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        double share = vocabulary->script_shares[script];
        if (share <= LEAST_SCRIPT_SHARE)
            continue;
        Spelling spelling = {fitting->model->order, fitting->model->prune,
                             log(share / LEAST_SCRIPT_SHARE)};
        g_autoptr(GArray) weights = spelling_fit(vocabulary, script, &spelling);
        for (size_t i = 0; i < weights->len; i++) {
            const GramWeight *weight = &g_array_index(weights, GramWeight, i);
            Posting posting = {gram_hash(weight->gram), label, weight->weight};
            g_array_append_val(fitting->postings[label], posting);
        }
    }
}

static gboolean fit(const void *self, LkFit *fit, GError **error)
{
    const CharModel *model = self;
    Alphabet alphabet = alphabet_fit(fit);
    Counting counting = {.alphabet = &alphabet, .source_weights = model->source_weights};
    g_auto(Vocabularies) vocabularies = vocabularies_count(fit, &counting);
    g_autofree GArray **postings = g_new(GArray *, vocabularies.count);
    lk_fit_parallel(fit, vocabularies.count, fit_label,
                    &(ModelFitting){model, &vocabularies, postings});

    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Posting));
    for (size_t label = 0; label < vocabularies.count; label++) {
        g_array_append_vals(all, postings[label]->data, postings[label]->len);
        g_array_unref(postings[label]);
    }
    postings_store(fit, all);
    return lk_fit_continues(fit, error);
}

static gboolean load(void *self, LkLoad *load, GError **error)
{
    CharModel *model = self;
    return alphabet_load(&model->alphabet, load, error) &&
           postings_load(&model->weights, load, -1000, 1000, error);
}

static void clear(void *self)
{
    postings_clear(&((CharModel *)self)->weights);
}

/* Adds the word's log likelihoods. FALSE if no label knows its script. */
static gboolean add_word(const CharModel *model, const Words *words, const Word *word, double *sums)
{
    gboolean known = FALSE;
    uint64_t history = 0;
    for (size_t place = 0; place <= word->length; place++) {
        history = gram_advance(history, words->letters + word->start, word->length, place);
        for (unsigned reach = 0; reach <= gram_reach(place, model->order); reach++)
            known |= postings_add(&model->weights, gram_hash(gram_of(history, reach, word->script)),
                                  sums);
    }
    return known;
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const CharModel *model = self;
    Words *words = call->scratch;
    g_autofree double *sums = g_new0(double, out->labels->count);
    for (size_t item = 0; item < out->count; item++) {
        gboolean known = FALSE;
        for (LkText rest = call->input.batch.texts[item];
             words_next(words, &model->alphabet, &rest);)
            for (size_t i = 0; i < words->count; i++)
                known |= add_word(model, words, &words->list[i], sums);
        for (size_t label = 0; label < out->labels->count; label++) {
            lk_scores_row(out, item)[label] =
                known ? (float)(sums[label] / model->temperature) : -INFINITY;
            sums[label] = 0;
        }
    }
    lk_scores_softmax(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    lk_report_metric(out, "ngrams", (double)((const CharModel *)self)->weights.hash_count);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "char-model",
          .summary = "a character language model per language, with Witten-Bell smoothing",
          .takes = LK_FLOW_TEXT, .flags = LK_READS_RAW_BYTES | LK_IGNORES_CONTEXT,
          .options = options, .instance_size = sizeof(CharModel), .scratch_size = sizeof(Words),
          .fit = fit, .load = load, .clear = clear, .predict = predict, .describe = describe);
