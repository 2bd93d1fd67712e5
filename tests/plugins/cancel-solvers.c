/* A host that cancels in the middle of a fit stops each solver before it reports progress again. */
#include <lidkit/lidkit.h>

#define LABELS 6
#define WORDS 3000

static void count_progress(void *reports, const char *step, double done,
                           G_GNUC_UNUSED const char *note)
{
    *(int *)reports += g_str_equal(step, "model") && done > 0 && done < 1;
}

static gboolean has_progressed(void *reports)
{
    return *(int *)reports > 0;
}

static LkData *random_words(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    LkData *data = lk_data_new(LK_UNIT_WORD);
    for (int i = 0; i < WORDS; i++) {
        g_autofree char *word = g_strdup_printf("%x", g_rand_int(random));
        const char label[] = {(char)('a' + i % LABELS), '\0'};
        g_assert_true(lk_data_add(data, (LkText){word, strlen(word)}, label, NULL, NULL));
    }
    return data;
}

static void test_cancelling(const void *options)
{
    g_autofree char *text = g_strconcat("[featurizer chars]\nplugin = count\n"
                                        "[classifier model]\nfeatures = chars\n",
                                        options, NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(LkConfig) config = lk_config_parse(text, &error);
    g_assert_no_error(error);
    g_autoptr(LkData) data = random_words();
    g_assert_true(lk_config_set_data(config, "data.train", data, &error));

    int reports = 0;
    LkHost host = {
        .threads = 1, .progress = count_progress, .cancelled = has_progressed, .data = &reports};
    g_assert_null(lk_train(config, &host, &error));
    g_assert_error(error, LK_ERROR, LK_ERROR_CANCELLED);
    g_assert_cmpint(reports, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/cancel/multinomial", "plugin = logistic", test_cancelling);
    g_test_add_data_func("/cancel/ovr", "plugin = logistic\nmulticlass = ovr", test_cancelling);
    g_test_add_data_func("/cancel/descent", "plugin = svm", test_cancelling);
    g_test_add_data_func("/cancel/liblinear", "plugin = svm\nsolver = liblinear", test_cancelling);
    g_test_add_data_func("/cancel/libsvm", "plugin = svm\nsolver = libsvm", test_cancelling);
    g_test_add_data_func("/cancel/tree", "plugin = tree", test_cancelling);
    return g_test_run();
}
