/* libFuzzer target for configs: syntax, options, the graph, sweeps and the sets that they make. */
#include <lidkit/lidkit.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static LkData *make_data(void)
{
    static const char *const words[] = {"the", "el", "cat", "gato", "sat", "come", "Año", "7"};
    LkData *data = lk_data_new(LK_UNIT_WORD);
    for (size_t i = 0; i < 5 * G_N_ELEMENTS(words); i++) {
        const char *word = words[i % G_N_ELEMENTS(words)];
        lk_data_add(data, (LkText){word, strlen(word)}, i % 2 ? "es" : "en", NULL, NULL);
        if (i % 3 == 0)
            lk_data_end_sentence(data);
    }
    return data;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    /* No path may lead out of the empty folder that the fuzzer runs in. */
    g_autofree char *text = g_strndup(length ? (const char *)bytes : "", length);
    if (strchr(text, '/') || strstr(text, ".."))
        return 0;

    g_autoptr(GError) error = NULL;
    g_autoptr(LkConfig) config = lk_config_parse(text, &error);
    g_assert(!config != !error);
    if (!config)
        return 0;
    g_autoptr(LkData) data = make_data();
    lk_config_set_data(config, "data.train", data, NULL);
    lk_config_set_data(config, "data.test", data, NULL);
    g_autofree char *description = lk_check(config, &(LkHost){.threads = 1}, &error);
    g_assert(!description != !error);
    return 0;
}
