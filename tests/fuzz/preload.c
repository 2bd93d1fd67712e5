/* libFuzzer counts coverage only in code that is loaded before it starts. */
#include <lidkit/lidkit.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    g_free(lk_plugins_describe(NULL, NULL, NULL));
    return 0;
}
