/* Asks with a threshold that no answer reaches, as programs built against each release do, and
 * prints the labels. */
#include <lidkit/lidkit.h>
#include <stdio.h>

typedef gboolean Label(LkModel *model, const LkBatch *batch, const LkRequest *request,
                       LkAnswer *answers, GError **error);

static void ask(Label *label, LkModel *model, const void *request)
{
    LkBatch batch = {.count = 1, .texts = &(LkText){"Guten Tag", 9}};
    LkAnswer answer;
    if (label(model, &batch, request, &answer, NULL))
        puts(answer.label);
}

int main(void)
{
    g_autoptr(LkModel) model = lk_model_open(NULL, NULL, NULL);
    g_autofree float *thresholds = g_new(float, lk_model_labels(model)->count);
    for (size_t label = 0; label < lk_model_labels(model)->count; label++)
        thresholds[label] = 2;
    struct {
        LkRequest request;
        size_t later;
    } longer = {.request.thresholds = thresholds, .later = 1};

    ask(lk_model_label, model, &longer.request);
    ask(lk_model_label, model, LK_SIZED(&longer.request));

#undef lk_model_label
    /* In a program of 0.1.0, what follows `threads` is not part of the request. */
    ask(lk_model_label, model, &longer.request);
    uint64_t mark_of_0_2_0 = UINT64_C(0xA55A4C4BA55A4C4B);
    ask(lk_model_label, model,
        &(LkSized){mark_of_0_2_0, offsetof(LkRequest, thresholds) + sizeof thresholds, &longer});
    ask(lk_model_label, model, &(LkSized){mark_of_0_2_0, sizeof longer, &longer});
}
