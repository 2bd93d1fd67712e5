/* lidkit explain: the evidence behind an answer. */
#include "render/terminal.h"

#include <string.h>

static int top = 3;
static char *hint;
static gboolean by_word;

static const GOptionEntry flags[] = {
    {"top", 0, 0, G_OPTION_ARG_INT, &top, "List this many labels (default: 3)", "K"},
    {"hint", 0, 0, G_OPTION_ARG_FILENAME, &hint, "The text's likely language", "LABEL"},
    {"words", 0, 0, G_OPTION_ARG_NONE, &by_word,
     "Explain each word, as a model trained on words always does", NULL},
    {0},
};

static void draw_item(Screen *screen, const json_t *item)
{
    draw_heading(screen, "%s (%.4f): %s", string_at(item, "label"), number_at(item, "confidence"),
                 string_at(item, "text"));
    g_autoptr(json_t) answers =
        table_of_objects("", json_object_get(item, "top"), COLUMNS("label", "confidence"));
    draw_table(screen, answers);

    const json_t *steps = json_object_get(item, "steps");
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        gboolean is_empty = !json_object_size(json_object_get(step, "metrics")) &&
                            !json_array_size(json_object_get(step, "tables"));
        draw_gap(screen);
        draw_paragraph(screen, 0, "From %s (%s)%s", string_at(step, "name"),
                       string_at(step, "plugin"), is_empty ? ": no evidence for any label" : "");
        draw_report(screen, step);
    }
    if (json_array_size(steps) == 0)
        draw_paragraph(screen, 2, "This model's plugins give no evidence.");
}

static void draw_explanation(Screen *screen, const json_t *explanation)
{
    const json_t *items = json_object_get(explanation, "items");
    for (size_t i = 0; i < json_array_size(items); i++)
        draw_item(screen, json_array_get(items, i));
    if (json_array_size(items) == 0)
        draw_paragraph(screen, 0, "The text has no words.");
}

static gboolean explain(const Invocation *call, GError **error)
{
    if (top < 1 || top > LK_MAX_LABELS)
        return usage_error(error, "--top takes a number from 1 to %d", LK_MAX_LABELS);
    check_hint(call, hint);
    g_autofree char *joined = g_strjoinv(" ", (char **)call->operands);
    LkBatch batch = {.count = 1,
                     .texts = &(LkText){joined, strlen(joined)},
                     .hints = hint ? &(LkText){hint, strlen(hint)} : NULL,
                     .starts_sentence = &(uint8_t){TRUE}};
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    if (by_word || lk_model_unit(call->model) == LK_UNIT_WORD) {
        lk_word_batch_split(words, &batch);
        batch = words->batch;
    }
    LkRequest request = call->request;
    request.top = top;
    g_autofree char *explanation = lk_model_explain(call->model, &batch, &request, error);
    return explanation && print_document(call, explanation, draw_explanation, error);
}

const Command explain_command = {
    .name = "explain",
    .summary = "show the evidence behind one answer",
    .operands = "TEXT...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .examples = "  lidkit explain 'Good evening'\n"
                "  lidkit explain -m mine.lidkit --json 'hablo un poco'\n",
    .shared_flags = FLAGS_MODEL | FLAGS_TABLES,
    .flags = flags,
    .run = explain,
};
