/* Linked with core/ and nothing from lib/, a program can open a saved model and label text. */
#include <lidkit/lidkit.h>

static void test_labelling(void)
{
    g_autofree char *path = g_test_build_filename(G_TEST_DIST, "models/ready.lidkit", NULL);
    g_autofree char *plugins = g_build_filename(g_getenv("LIDKIT_BUILD"), "plugins/.libs", NULL);
    LkHost host = {.plugin_path = (const char *[]){plugins, NULL}};
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_model_open(path, &host, &error);
    g_assert_no_error(error);

    LkBatch batch = {.count = 1, .texts = &(LkText){"Guten Tag", 9}};
    LkAnswer answers[2] = {0};
    g_assert_true(lk_model_label(model, &batch, &(LkRequest){.top = 2}, answers, &error));
    g_assert_cmpstr(answers[0].label, ==, "de");
    g_assert_nonnull(answers[1].label);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/core/alone", test_labelling);
    return g_test_run();
}
