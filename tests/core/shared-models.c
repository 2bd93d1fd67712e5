/* One model, many threads, any batch size: every stored model must answer the same. CI also runs
 * this under ThreadSanitizer. */
#include <lidkit/lidkit.h>
#include <pthread.h>

enum { TEXT_COUNT = 1500, THREAD_COUNT = 4 };

typedef struct {
    LkModel *model;
    const LkText *texts;
    const LkAnswer *expected;
    guint32 seed;
} Reader;

static GPtrArray *random_strings(void)
{
    static const char *const words[] = {"the", "cat",  "is", "el",   "gato", "niña", "nin\u0303a",
                                        "кот", "дома", "2",  "@you", "駅前", "\xFF", "!"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    GPtrArray *strings = g_ptr_array_new_with_free_func(g_free);
    while (strings->len < TEXT_COUNT) {
        GString *text = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 0, 6); count > 0; count--)
            g_string_append_printf(text, "%s%s", text->len ? " " : "",
                                   words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))]);
        g_ptr_array_add(strings, g_string_free(text, FALSE));
    }
    return strings;
}

static void *label_in_random_batches(void *data)
{
    const Reader *reader = data;
    g_autoptr(LkModel) model = lk_model_ref(reader->model);
    g_autoptr(GRand) random = g_rand_new_with_seed(reader->seed);
    g_autofree LkAnswer *answers = g_new(LkAnswer, TEXT_COUNT);
    for (size_t first = 0, count; first < TEXT_COUNT; first += count) {
        size_t wanted = (size_t)1 << g_rand_int_range(random, 0, 11);
        count = MIN(wanted, TEXT_COUNT - first);
        LkBatch batch = {.count = count, .texts = reader->texts + first};
        LkRequest request = {.threads = 1 + reader->seed % 2};
        g_assert_true(lk_model_label(model, &batch, &request, answers + first, NULL));
    }
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        g_assert_cmpfloat_with_epsilon(answers[i].confidence, reader->expected[i].confidence, 1e-5);
        g_assert_cmpstr(answers[i].label, ==, reader->expected[i].label);
    }
    return NULL;
}

static void test_model(const void *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_model_open(path, NULL, &error);
    if (error && g_regex_match_simple("unknown plugin '(bilstm|feedforward|numbers)'",
                                      error->message, 0, 0)) {
        g_test_skip("built without oneDNN or ICU");
        return;
    }
    g_assert_no_error(error);
    g_autoptr(GPtrArray) strings = random_strings();
    g_autofree LkText *texts = g_new(LkText, TEXT_COUNT);
    g_autofree LkAnswer *expected = g_new(LkAnswer, TEXT_COUNT);
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        texts[i] = (LkText){strings->pdata[i], strlen(strings->pdata[i])};
        g_assert_true(lk_model_detect(model, strings->pdata[i], &expected[i], NULL));
    }

    /* A copy that no thread has used, so that whatever it sets up lazily is contended too. */
    g_autoptr(LkModel) copy = lk_model_from_bytes(lk_model_bytes(model), NULL, &error);
    g_assert_no_error(error);
    pthread_t threads[THREAD_COUNT];
    Reader readers[THREAD_COUNT];
    for (guint32 i = 0; i < THREAD_COUNT; i++) {
        readers[i] = (Reader){.model = copy, .texts = texts, .expected = expected, .seed = i};
        g_assert_cmpint(pthread_create(&threads[i], NULL, label_in_random_batches, &readers[i]), ==,
                        0);
    }
    for (size_t i = 0; i < THREAD_COUNT; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "tests/fixtures/v1", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(files);
    for (const char *name; (name = g_dir_read_name(files));) {
        g_autofree char *test = g_strconcat("/shared-models/", name, NULL);
        if (g_str_has_suffix(name, ".lidkit"))
            g_test_add_data_func_full(test, g_build_filename(folder, name, NULL), test_model,
                                      g_free);
    }
    g_test_add_data_func("/shared-models/ready", NULL, test_model);
    return g_test_run();
}
