/* alone MODEL PLUGIN_FOLDER TEXT: prints the text's label. test_layers.py links it with core/ only.
 */
#include <lidkit/lidkit.h>
#include <stdio.h>

int main(G_GNUC_UNUSED int argc, char **argv)
{
    LkHost host = {.plugin_path = (const char *[]){argv[2], NULL}};
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_model_open(argv[1], &host, &error);
    g_assert_no_error(error);
    LkAnswer answer;
    lk_model_detect(model, argv[3], &answer, &error);
    g_assert_no_error(error);
    puts(answer.label);
}
