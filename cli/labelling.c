#include "labelling.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A block this large is one long line, on which the other threads can help. */
#define SHARED_BLOCK_BYTES (1 << 20)

#define TOP_NOT_GIVEN G_MININT

static int top_flag = TOP_NOT_GIVEN;
static char *hint_flag, *codes_flag;
static gboolean verbatim_flag;

const GOptionEntry labelling_flags[] = {
    {"top", 0, 0, G_OPTION_ARG_INT, &top_flag, "Give the K likeliest labels", "K"},
    {"hint", 0, 0, G_OPTION_ARG_FILENAME, &hint_flag, "Lean towards this language", "TAG"},
    {"codes", 0, 0, G_OPTION_ARG_FILENAME, &codes_flag,
     "Print languages as script, iso639-3, fineweb or name", "KIND"},
    {"verbatim", 0, 0, G_OPTION_ARG_NONE, &verbatim_flag,
     "In CSV, leave cells that look like formulas untouched", NULL},
    {0},
};

static gboolean choose_codes(LkCodes *codes, GError **error)
{
    for (*codes = LK_CODES_LABEL; lk_codes_names()[*codes]; ++*codes)
        if (!codes_flag || g_str_equal(codes_flag, lk_codes_names()[*codes]))
            return TRUE;
    return usage_error(error, "--codes takes script, iso639-3, fineweb or name, not '%s'",
                       codes_flag);
}

/* Reading a file while appending to it would never end. */
static gboolean check_not_output(const char *path, GError **error)
{
    struct stat input, output;
    int status = strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(path, &input);
    if (status != 0 || fstat(results_descriptor(), &output) != 0 || !S_ISREG(output.st_mode) ||
        input.st_dev != output.st_dev || input.st_ino != output.st_ino)
        return TRUE;
    return lk_fail(error, LK_ERROR_IO, "%s is both an input and the output", path);
}

/* `explain` takes a text as its operand, so people try that here too. */
static gboolean check_not_text(const char *path, GError **error)
{
    return !strchr(path, ' ') || strchr(path, '/') || g_file_test(path, G_FILE_TEST_EXISTS) ||
           lk_fail(error, LK_ERROR_IO,
                   "cannot open %s: there is no such file; to label a text, give it on stdin",
                   path);
}

gboolean labeller_init(Labeller *labeller, const Invocation *call, GError **error)
{
    static const char *const standard_input[] = {"-", NULL};
    if (top_flag < 1 && top_flag != TOP_NOT_GIVEN)
        return usage_error(error, "--top takes a number from 1 up");
    unsigned top = MIN((size_t)MAX(top_flag, 0), lk_model_labels(call->model)->count);
    *labeller = (Labeller){
        .call = call,
        .inputs = call->operand_count ? call->operands : standard_input,
        .top = top,
        .answers_per_item = MAX(top, 1),
        .hint = {hint_flag, hint_flag ? strlen(hint_flag) : 0},
        .verbatim = verbatim_flag,
    };
    check_hint(call, hint_flag);
    for (const char *const *path = labeller->inputs; *path; path++)
        if (!check_not_text(*path, error) || !check_not_output(*path, error))
            return FALSE;
    return choose_codes(&labeller->codes, error);
}

LkText hint_of(const Labeller *labeller, const LkBatch *batch, size_t item)
{
    return batch->hints && batch->hints[item].length ? batch->hints[item] : labeller->hint;
}

static const LkText *fill_hints(const Labeller *labeller, Buffers *buffers, const LkBatch *batch)
{
    LkText *hints = (LkText *)g_array_set_size(buffers->hints, batch->count)->data;
    for (size_t item = 0; item < batch->count; item++)
        hints[item] = hint_of(labeller, batch, item);
    return hints;
}

LkRequest request_for_block(const Labeller *labeller, const LkBlock *block)
{
    LkRequest request = labeller->call->request;
    request.top = labeller->top;
    if (block->bytes < SHARED_BLOCK_BYTES)
        request.threads = 1;
    return request;
}

gboolean label_batch(const Labeller *labeller, Buffers *buffers, LkBatch batch, GError **error)
{
    if (!batch.count)
        return TRUE;
    if (labeller->hint.length)
        batch.hints = fill_hints(labeller, buffers, &batch);
    LkRequest request = request_for_block(labeller, buffers->block);
    request.top = labeller->answers_per_item;
    g_array_set_size(buffers->answers, batch.count * request.top);
    return lk_model_label(labeller->call->model, &batch, &request,
                          (LkAnswer *)buffers->answers->data, error);
}

size_t label_until_failure(const Labeller *labeller, Buffers *buffers, GError **error)
{
    LkBatch batch = buffers->block->batch;
    if (label_batch(labeller, buffers, batch, error))
        return batch.count;
    size_t good = 0;
    while (good + 1 < batch.count && label_batch(labeller, buffers, one_text(&batch, good), NULL))
        good++;
    batch.count = good;
    return label_batch(labeller, buffers, batch, NULL) ? good : 0;
}
