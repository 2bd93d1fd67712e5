/* Opens some bytes as a model and, if they are one, puts it through its paces. */
#pragma once

#include <lidkit/lidkit.h>

enum { TOP = 3 };

static const char *const strings[] = {
    "the cat sat on the mat",
    "El niño come 12 manzanas.",
    "",
    "где мои ключи",
    "駅前",
    "\xFF\xC3",
    "@user https://example.org",
};
#define TEXT_COUNT G_N_ELEMENTS(strings)

static void use_batch(LkModel *model, const LkBatch *batch, const float *weights)
{
    LkAnswer answers[TEXT_COUNT * TOP];
    for (unsigned top = 1; top <= TOP; top += TOP - 1) {
        LkRequest request = {.label_weights = weights, .top = top, .threads = 1};
        if (!lk_model_label(model, batch, &request, answers, NULL))
            return;
        for (size_t i = 0; i < batch->count * top; i += top)
            g_assert(answers[i].label && answers[i].confidence >= 0 && answers[i].confidence <= 1);
    }
    g_free(lk_model_explain(model, batch, NULL, NULL));
}

static void use_model(const void *contents, size_t length)
{
    g_autoptr(GBytes) bytes = g_bytes_new(contents, length);
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_model_from_bytes(bytes, NULL, &error);
    g_assert(!model != !error);
    if (!model)
        return;
    g_free(lk_model_describe(model));

    LkText texts[TEXT_COUNT];
    LkText hints[TEXT_COUNT];
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        texts[i] = (LkText){strings[i], strlen(strings[i])};
        hints[i] = (LkText){"es", i % 2 * 2};
    }
    const uint8_t starts[TEXT_COUNT] = {1, 0, 0, 0, 1, 1};
    g_autofree float *weights =
        lk_model_weigh_labels(model, lk_model_labels(model)->names[0], NULL);
    use_batch(model, &(LkBatch){LK_UNIT_TEXT, TEXT_COUNT, texts, hints, NULL}, NULL);
    use_batch(model, &(LkBatch){LK_UNIT_WORD, TEXT_COUNT, texts, NULL, starts}, weights);
}
