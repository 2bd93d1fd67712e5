/* Runs a fuzz target on the kept cases, such as inputs that once broke it, without libFuzzer. The
 * program's name picks their folder in tests/fuzz/cases. */
#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void replay(const void *path)
{
    g_autofree char *contents = NULL;
    size_t length;
    g_assert_true(g_file_get_contents(path, &contents, &length, NULL));
    LLVMFuzzerTestOneInput((const uint8_t *)contents, length);
}

int main(int argc, char **argv)
{
    g_autofree char *target = g_path_get_basename(argv[0]);
    g_test_init(&argc, &argv, NULL);
    g_autofree char *folder = g_test_build_filename(G_TEST_DIST, "tests/fuzz/cases", target, NULL);
    g_autoptr(GDir) cases = g_dir_open(folder, 0, NULL);
    g_assert_nonnull(cases);
    for (const char *name; (name = g_dir_read_name(cases));) {
        g_autofree char *test = g_strconcat("/", target, "/", name, NULL);
        g_test_add_data_func_full(test, g_build_filename(folder, name, NULL), replay, g_free);
    }
    return g_test_run();
}
