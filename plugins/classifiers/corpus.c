/* Term frequencies per label. A label's confidence is the sum of the relative frequencies that the
 * text's words have in it, over that sum for all labels. It abstains if it knows no word. */
#include "plugins/common/lexical/postings.h"
#include "plugins/common/lexical/vocabulary.h"

typedef struct {
    LkList source_weights;
    Alphabet alphabet;
    Postings frequencies;
} Corpus;

static const LkOption options[] = {
    SOURCE_WEIGHTS_OPTION(Corpus, source_weights),
    {0},
};

static gboolean fit(const void *self, LkFit *fit, GError **error)
{
    const Corpus *corpus = self;
    Alphabet alphabet = alphabet_fit(fit);
    Counting counting = {.alphabet = &alphabet, .source_weights = corpus->source_weights};
    g_auto(Vocabularies) vocabularies = vocabularies_count(fit, &counting);
    g_autoptr(GArray) postings = g_array_new(FALSE, FALSE, sizeof(Posting));
    for (size_t label = 0; label < vocabularies.count; label++) {
        const Vocabulary *vocabulary = &vocabularies.labels[label];
        for (size_t i = 0; i < vocabulary->count; i++) {
            Posting posting = {vocabulary->terms[i].hash, label, vocabulary->terms[i].frequency};
            g_array_append_val(postings, posting);
        }
    }
    postings_store(fit, postings);
    return lk_fit_continues(fit, error);
}

static gboolean load(void *self, LkLoad *load, GError **error)
{
    Corpus *corpus = self;
    return alphabet_load(&corpus->alphabet, load, error) &&
           postings_load(&corpus->frequencies, load, 0, 1, error);
}

static void clear(void *self)
{
    postings_clear(&((Corpus *)self)->frequencies);
}

static gboolean predict(const void *self, const LkCall *call, LkScores *out,
                        G_GNUC_UNUSED GError **error)
{
    const Corpus *corpus = self;
    Words *words = call->scratch;
    g_autofree double *sums = g_new0(double, out->labels->count);
    for (size_t item = 0; item < out->count; item++) {
        for (LkText rest = call->input.batch.texts[item];
             words_next(words, &corpus->alphabet, &rest);)
            for (size_t i = 0; i < words->count; i++)
                postings_add(&corpus->frequencies, words_hash(words, &words->list[i]), sums);
        for (size_t label = 0; label < out->labels->count; label++) {
            lk_scores_row(out, item)[label] = (float)sums[label];
            sums[label] = 0;
        }
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

static void describe(const void *self, LkReport *out)
{
    lk_report_metric(out, "words", (double)((const Corpus *)self)->frequencies.hash_count);
}

LK_PLUGIN(.kind = LK_CLASSIFIER, .name = "corpus",
          .summary = "the normalised sum of the words' frequencies in each language",
          .takes = LK_FLOW_TEXT, .flags = LK_READS_RAW_BYTES | LK_IGNORES_CONTEXT,
          .options = options, .instance_size = sizeof(Corpus), .scratch_size = sizeof(Words),
          .fit = fit, .load = load, .clear = clear, .predict = predict, .describe = describe);
