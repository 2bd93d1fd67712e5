#include "probes.h"

enum { BYTE_VALUES = 256 };

/* ---- Featurizers ---- */

static gboolean load_bytes(G_GNUC_UNUSED void *self, LkLoad *load, G_GNUC_UNUSED GError **error)
{
    load->columns = BYTE_VALUES;
    return TRUE;
}

static gboolean count_bytes(G_GNUC_UNUSED const void *self, const LkCall *call, LkRows *out,
                            G_GNUC_UNUSED GError **error)
{
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        float counts[BYTE_VALUES] = {0};
        for (size_t i = 0; i < text.length; i++)
            counts[(uint8_t)text.data[i]]++;
        /* Downwards, since a reader must not count on any order. */
        for (uint32_t byte = BYTE_VALUES; byte-- > 0;)
            if (counts[byte] > 0)
                lk_rows_add(out, byte, counts[byte]);
        lk_rows_end_row(out);
    }
    return TRUE;
}

static gboolean list_bytes(G_GNUC_UNUSED const void *self, const LkCall *call, LkRows *out,
                           G_GNUC_UNUSED GError **error)
{
    enum { MAX_LENGTH = 12 };
    for (size_t item = 0; item < call->input.batch.count; item++) {
        LkText text = call->input.batch.texts[item];
        for (size_t i = 0; i < MIN(text.length, MAX_LENGTH); i++)
            lk_rows_add(out, (uint8_t)text.data[i], 1);
        lk_rows_end_row(out);
    }
    return TRUE;
}

#define FEATURIZER .kind = LK_FEATURIZER, .takes = LK_FLOW_TEXT, .load = load_bytes

const LkPlugin lk_probe_rows = {FEATURIZER, .name = "probe-rows", .gives = LK_FLOW_ROWS,
                                .featurize = count_bytes};
const LkPlugin lk_probe_sequence = {FEATURIZER, .name = "probe-sequence",
                                    .gives = LK_FLOW_SEQUENCES, .featurize = list_bytes};

/* ---- Classifiers ---- */

static const LkOption guess_options[] = {
    {.name = "salt", .type = LK_OPTION_INT, .default_value = "0"},
    {0},
};

static gboolean guess(const void *self, const LkCall *call, LkScores *out,
                      G_GNUC_UNUSED GError **error)
{
    const int *salt = self;
    for (size_t item = 0; item < out->count; item++) {
        LkText text = call->input.batch.texts[item];
        uint32_t hash = *salt;
        for (size_t i = 0; i < text.length; i++)
            hash = hash * 31 + (uint8_t)text.data[i];
        gboolean abstains = text.length == 0 || hash % 11 == 0;
        for (size_t label = 0; label < out->labels->count; label++)
            lk_scores_row(out, item)[label] = abstains ? 0 : (float)((hash + 2 * label) % 7);
    }
    lk_scores_normalize(out, call->label_weights);
    return TRUE;
}

#define CLASSIFIER                                                                                 \
    .kind = LK_CLASSIFIER, .gives = LK_FLOW_SCORES, .options = guess_options,                      \
    .instance_size = sizeof(int), .predict = guess

const LkPlugin lk_probe_guess = {CLASSIFIER, .name = "probe-guess", .takes = LK_FLOW_TEXT};
const LkPlugin lk_probe_after_rows = {CLASSIFIER, .name = "probe-after-rows",
                                      .takes = LK_FLOW_ROWS};
const LkPlugin lk_probe_after_sequence = {CLASSIFIER, .name = "probe-after-sequence",
                                          .takes = LK_FLOW_SEQUENCES};
