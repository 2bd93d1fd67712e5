/* What only a program can ask of an experiment: data in memory, and cancelling. */
#include <lidkit/lidkit.h>

#include <string.h>

static LkData *two_texts(const char *english, const char *spanish)
{
    LkData *data = lk_data_new(LK_UNIT_TEXT);
    g_assert_true(lk_data_add(data, (LkText){english, strlen(english)}, "en", NULL, NULL));
    g_assert_true(lk_data_add(data, (LkText){spanish, strlen(spanish)}, "es", NULL, NULL));
    return data;
}

static LkConfig *config_on(LkData *train)
{
    LkConfig *config = lk_config_parse("[featurizer chars]\nplugin = count\n"
                                       "[classifier nb]\nplugin = naive-bayes\nfeatures = chars\n",
                                       NULL);
    g_assert_true(lk_config_set_data(config, "data.train", train, NULL));
    return config;
}

static gboolean always(G_GNUC_UNUSED void *data)
{
    return TRUE;
}

static void test_cancelling_evaluation(void)
{
    g_autoptr(LkData) data = two_texts("the cat", "el gato");
    g_autoptr(LkConfig) config = config_on(data);
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_train(config, NULL, &error);
    g_assert_no_error(error);
    g_autofree char *results =
        lk_evaluate(model, data, config, NULL, &(LkHost){.cancelled = always}, &error);
    g_assert_null(results);
    g_assert_error(error, LK_ERROR, LK_ERROR_CANCELLED);
}

static void test_pooling_own_data(void)
{
    g_autoptr(LkData) train = two_texts("the cat", "el gato");
    g_autoptr(LkData) test = two_texts("a dog barks", "un perro ladra");
    g_autoptr(LkConfig) config = config_on(train);
    g_assert_true(lk_config_set_data(config, "data.pool", test, NULL));
    g_autofree char *pooled = lk_check(config, NULL, NULL);
    g_assert_null(strstr(pooled, "left out"));

    g_assert_true(lk_config_set_data(config, "data.test", test, NULL));
    g_autofree char *left_out = lk_check(config, NULL, NULL);
    g_assert_nonnull(strstr(left_out, "2 of its 2 items are left out"));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/experiments/cancel-evaluation", test_cancelling_evaluation);
    g_test_add_func("/experiments/pool-own-data", test_pooling_own_data);
    return g_test_run();
}
