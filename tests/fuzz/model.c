/* libFuzzer target for the model loader and every plugin's arrays. Each input is tried as it is,
 * and again with its length and checksum put right, so that changes reach the code behind them. */
#include <lidkit/lidkit.h>
#include <xxhash.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { HEADER_BYTES = 32, TOP = 3 };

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

static void reseal(uint8_t *file, uint64_t length)
{
    uint32_t array_count;
    memcpy(&array_count, file + 12, sizeof array_count);
    uint64_t checksum =
        XXH3_64bits_withSeed(file + HEADER_BYTES, length - HEADER_BYTES, array_count);
    memcpy(file + 16, &length, sizeof length);
    memcpy(file + 24, &checksum, sizeof checksum);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    use_model(bytes, length);
    if (length >= HEADER_BYTES) {
        g_autofree uint8_t *file = g_memdup2(bytes, length);
        reseal(file, length);
        use_model(file, length);
    }
    return 0;
}
