/* Labels its arguments, one by one and then as a batch.
 *
 *     label MODEL TEXT...      "-" for MODEL is the ready model */
#include <lidkit/lidkit.h>

#include <stdio.h>

enum { TOP = 2 };

static gboolean label_one(LkModel *model, const char *text, GError **error)
{
    LkAnswer answer;
    if (!lk_model_detect(model, text, &answer, error))
        return FALSE;
    printf("The first text is %s.\n", answer.label);
    return TRUE;
}

/* The library shares a large batch out over the cores. */
static gboolean label_batch(LkModel *model, char **strings, size_t count, GError **error)
{
    g_autofree LkText *texts = g_new(LkText, count);
    for (size_t i = 0; i < count; i++)
        texts[i] = (LkText){strings[i], strlen(strings[i])};
    LkBatch batch = {.count = count, .texts = texts};
    g_autofree LkAnswer *answers = g_new(LkAnswer, count * TOP);
    if (!lk_model_label(model, &batch, &(LkRequest){.top = TOP}, answers, error))
        return FALSE;

    for (size_t i = 0; i < count; i++) {
        for (const LkAnswer *answer = answers + i * TOP;
             answer < answers + (i + 1) * TOP && answer->label; answer++)
            printf("%s\t%.4f\t", answer->label, answer->confidence);
        puts(strings[i]);
    }
    return TRUE;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: label MODEL TEXT...\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(LkModel) model = lk_model_open(strcmp(argv[1], "-") ? argv[1] : NULL, NULL, &error);
    if (model && label_one(model, argv[2], &error) &&
        label_batch(model, argv + 2, argc - 2, &error))
        return 0;
    fprintf(stderr, "label: %s\n", error->message);
    return 1;
}
