/* Trains on sentences that are in memory, and saves the model.
 *
 *     train MODEL */
#include <lidkit/lidkit.h>

#include <stdio.h>

static const char pipeline[] = "[featurizer chars]\n"
                               "plugin = count\n"
                               "ngrams = 1-3\n"
                               "[classifier nb]\n"
                               "plugin = naive-bayes\n"
                               "features = chars\n";

/* Model-written and model-labelled. */
static const struct {
    const char *label, *text;
} sentences[] = {
    {"en", "Where did you leave the keys this morning?"},
    {"en", "The weather should be better by the weekend."},
    {"en", "She is reading a thick book about whales."},
    {"es", "¿Dónde dejaste las llaves esta mañana?"},
    {"es", "El tiempo mejorará para el fin de semana."},
    {"es", "Ella está leyendo un libro sobre ballenas."},
};

static LkModel *train(GError **error)
{
    g_autoptr(LkData) data = lk_data_new(LK_UNIT_TEXT);
    for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
        LkText text = {sentences[i].text, strlen(sentences[i].text)};
        if (!lk_data_add(data, text, sentences[i].label, NULL, error))
            return NULL;
    }
    g_autoptr(LkConfig) config = lk_config_parse(pipeline, error);
    if (!config || !lk_config_set_data(config, "data.train", data, error))
        return NULL;
    return lk_train(config, NULL, error);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: train MODEL\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = train(&error);
    if (model && lk_model_save(model, argv[1], &error))
        return 0;
    fprintf(stderr, "train: %s\n", error->message);
    return 1;
}
