/* predict MODEL DATA THREADS: labels a labelled file over and over for a second, with the model
 * loaded, and prints the seconds that one pass takes and the accuracy. With THREADS = 0, each
 * sentence is a call of its own. */
#include <lidkit/lidkit.h>
#include <stdio.h>
#include <stdlib.h>

static double accuracy(const LkData *data, const LkAnswer *answers)
{
    LkItems items = lk_data_items(data);
    LkLabels labels = lk_data_labels(data);
    size_t correct = 0;
    for (size_t i = 0; i < items.batch.count; i++)
        correct += lk_labels_find(&labels, answers[i].label) == items.labels[i];
    return (double)correct / (double)items.batch.count;
}

static gboolean label_each_sentence(LkModel *model, const LkBatch *batch, const LkRequest *request,
                                    LkAnswer *answers, GError **error)
{
    for (size_t first = 0, end; first < batch->count; first = end) {
        end = lk_sentence_end(batch, first);
        LkBatch sentence = {.unit = batch->unit,
                            .count = end - first,
                            .texts = batch->texts + first,
                            .starts_sentence =
                                batch->starts_sentence ? batch->starts_sentence + first : NULL};
        if (!lk_model_label(model, &sentence, request, answers + first, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean time_model(const char *model_path, const char *data_path, unsigned threads,
                           GError **error)
{
    g_autoptr(LkModel) model = lk_model_open(model_path, NULL, error);
    g_autoptr(LkData) data =
        model ? lk_data_read((const char *[]){data_path, NULL}, NULL, error) : NULL;
    if (!data)
        return FALSE;

    LkBatch batch = lk_data_items(data).batch;
    LkRequest request = {.threads = MAX(threads, 1)};
    g_autofree LkAnswer *answers = g_new0(LkAnswer, batch.count);
    g_autoptr(GTimer) timer = g_timer_new();
    size_t passes = 0;
    for (; g_timer_elapsed(timer, NULL) < 1; passes++)
        if (!(threads ? lk_model_label : label_each_sentence)(model, &batch, &request, answers,
                                                              error))
            return FALSE;
    double seconds = g_timer_elapsed(timer, NULL) / (double)passes;
    printf("{\"seconds\": %.9f, \"items\": %zu, \"accuracy\": %.6f}\n", seconds, batch.count,
           accuracy(data, answers));
    return TRUE;
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: predict MODEL DATA THREADS\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    if (time_model(argv[1], argv[2], strtoul(argv[3], NULL, 10), &error))
        return 0;
    fprintf(stderr, "%s\n", error->message);
    return 1;
}
