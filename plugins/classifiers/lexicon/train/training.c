#include "training.h"

#include <math.h>

/* A script with less of a file's letters, or of a language's, is quotation or dirt. */
#define LEAST_SCRIPT_SHARE 0.12
/* A less popular lane is sparse, even if there is room among the dense ones. */
#define LEAST_DENSE_POPULARITY 0.5F
/* The rarest words of a file are rarer than they seem. */
#define DISCOUNT 0.7
/* So are those that only one file has. */
#define CONSENSUS 0.2
/* A language's words get room in proportion to its popularity to this power. */
#define ATTENTION_EXPONENT 0.35F
/* The share of a code-mixed text's words that are loans. */
#define MIXING 0.38F

void training_init(Training *training, const Lexicon *options, LkFit *fit)
{
    *training = (Training){.fit = fit};
    memcpy(&training->model, options, offsetof(Lexicon, alphabet));
    training->model.popularities = g_new0(float, fit->shape->labels->count);
}

void training_clear(Training *training)
{
    vocabularies_clear(&training->vocabularies);
    lexicon_clear(&training->model);
}

float lane_attention(const Training *training, const Lane *lane)
{
    return powf(training->model.popularities[lane->label] * MIN(5 * lane->share, 1),
                ATTENTION_EXPONENT);
}

static gboolean read_popularity(LkFit *fit, const char *path, float *weights, GError **error)
{
    g_autoptr(GArray) rows = lk_read_list(path, error);
    size_t strangers = 0;
    for (guint i = 0; rows && i < rows->len; i++) {
        LkListEntry row = g_array_index(rows, LkListEntry, i);
        if (!(row.number >= 1e-6 && row.number <= 1e9))
            return lk_fail(error, LK_ERROR_DATA,
                           "%s:%zu: expected a label, a tab and a weight from 1e-6 to 1e9", path,
                           row.line);
        int32_t label = lk_labels_find(fit->shape->labels, row.text);
        if (label != LK_NO_LABEL)
            weights[label] = (float)row.number;
        else if (strangers++ == 0)
            lk_fit_warn(fit, "%s:%zu: the data has no label %s", path, row.line, row.text);
    }
    return rows != NULL;
}

static void warn_of_strangers(LkFit *fit, const char *option, const LkList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (lk_labels_find(fit->shape->labels, list->names[i]) == LK_NO_LABEL)
            lk_fit_warn(fit, "%s: the data has no label %s", option, list->names[i]);
}

gboolean weigh_labels(Training *training, GError **error)
{
    Lexicon *model = &training->model;
    warn_of_strangers(training->fit, "popularity", &model->popularity);
    if (!training->fit->base)
        warn_of_strangers(training->fit, "code_mixed", &model->code_mixed);
    for (size_t i = 0; i < model->popularity_files.count; i++)
        if (!read_popularity(training->fit, model->popularity_files.names[i], model->popularities,
                             error))
            return FALSE;
    apply_named_weights(&model->popularity, training->fit->shape->labels, model->popularities);
    return TRUE;
}

Counting lexicon_counting(const Lexicon *model)
{
    return (Counting){.alphabet = &model->alphabet,
                      .source_weights = model->source_weights,
                      .discount = DISCOUNT,
                      .consensus = CONSENSUS,
                      .bare_share = model->bare_share,
                      .least_script_share = LEAST_SCRIPT_SHARE};
}

void add_lanes(GArray *lanes, const Vocabulary *vocabulary, uint32_t label, float mixed)
{
    double letters[SCRIPT_COUNT] = {0}, total = 0;
    uint32_t words[SCRIPT_COUNT] = {0};
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
         term++) {
        words[term->script]++;
        if (mixed == 0 || term->script != SCRIPT_LATIN) {
            letters[term->script] += term->frequency * (double)term->length;
            total += term->frequency * (double)term->length;
        }
    }
    unsigned count = 0;
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        count += letters[script] > LEAST_SCRIPT_SHARE * total;
    for (uint32_t script = 0; script < SCRIPT_COUNT; script++) {
        gboolean is_mixed = mixed > 0 && script == SCRIPT_LATIN && words[script] > 0;
        if (!is_mixed && !(letters[script] > LEAST_SCRIPT_SHARE * total))
            continue;
        /* By Heaps' law, a list of n words misses a share of running text that falls as the root
         * of n. */
        Lane lane = {.label = label,
                     .script = script,
                     .share = is_mixed ? mixed : 1.0F / (float)count,
                     .word_count = words[script],
                     .running_words = (uint32_t)((double)vocabulary->running_words *
                                                 vocabulary->script_shares[script]),
                     .unseen = MIN(0.6F, 35.0F / sqrtf((float)words[script])),
                     .mixing = is_mixed ? MIXING : 0};
        g_array_append_val(lanes, lane);
    }
}

/* Its claim to be dense. Code-mixed text is hard to tell apart, and so claims more. */
static float prominence(const Lane *lane, const float *popularities)
{
    return popularities[lane->label] * (lane->mixing > 0 ? MIN(10 * lane->share, 1) : lane->share);
}

static int compare_lanes(const void *left, const void *right, void *popularities)
{
    const Lane *a = left, *b = right;
    if (a->script != b->script)
        return a->script < b->script ? -1 : 1;
    if (prominence(a, popularities) != prominence(b, popularities))
        return prominence(a, popularities) > prominence(b, popularities) ? -1 : 1;
    return (a->word_count < b->word_count) - (a->word_count > b->word_count);
}

void find_lanes(Training *training)
{
    Lexicon *model = &training->model;
    const LkLabels *labels = training->fit->shape->labels;
    Counting counting = lexicon_counting(model);
    training->vocabularies = vocabularies_count(training->fit, &counting);

    g_autofree float *mixed = g_new0(float, labels->count);
    apply_named_weights(&model->code_mixed, labels, mixed);
    GArray *lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (uint32_t label = 0; label < labels->count; label++)
        add_lanes(lanes, &training->vocabularies.labels[label], label, mixed[label]);
    g_array_sort_with_data(lanes, compare_lanes, model->popularities);
    model->lane_count = lanes->len;
    model->lanes = (Lane *)g_array_free(lanes, FALSE);

    int counts[SCRIPT_COUNT] = {0};
    for (Lane *lane = model->lanes; lane < model->lanes + model->lane_count; lane++) {
        int rank = counts[lane->script]++;
        lane->is_dense =
            rank == 0 || (rank < model->dense_labels &&
                          prominence(lane, model->popularities) >= LEAST_DENSE_POPULARITY);
    }
    lay_out_scripts(model);
}

void store_lanes(const Training *training)
{
    const Lexicon *model = &training->model;
    LkFit *fit = training->fit;
    lk_fit_store(fit, "lanes", LK_U32, model->lanes,
                 model->lane_count * sizeof(Lane) / sizeof(uint32_t));
    lk_fit_store(fit, "popularity", LK_F32, model->popularities, fit->shape->labels->count);
    lk_fit_store(fit, "weights", LK_F32, &model->weights, sizeof(Weights) / sizeof(float));
}
