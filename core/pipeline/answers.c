/* From scores to the answers that programs ask for. */
#include "answers.h"

#include "core/base/sized.h"
#include "core/base/stray-bytes.h"
#include "repeats.h"

/* Words are searched for repeats in blocks of this many, from batches of at least this many. */
enum { REPEAT_BLOCK = 1 << 18, FEWEST_FOR_REPEATS = 64 };

static const LkAnswer undetermined = {.label = LK_UNDETERMINED, .index = LK_NO_LABEL};

static int by_confidence(const void *left, const void *right)
{
    const LkAnswer *first = left;
    const LkAnswer *second = right;
    if (first->confidence != second->confidence)
        return first->confidence > second->confidence ? -1 : 1;
    return first->index - second->index;
}

/* Keeps the best `room` of the labels that lost, by insertion. */
static void add_runners_up(const LkScores *scores, size_t item, LkAnswer *answers, size_t room)
{
    const float *row = lk_scores_row(scores, item);
    /* What the confidence lacks of the decision's probability is the chance of no label at all. */
    float decided = row[scores->decisions[item]], confidence = scores->confidences[item];
    float scale = confidence < decided ? confidence / decided : 1;
    size_t count = 0;
    for (int32_t label = 0; label < (int32_t)scores->labels->count; label++) {
        LkAnswer answer = {scores->labels->names[label], label, row[label] * scale};
        if (label == scores->decisions[item] || !(row[label] > 0) ||
            (count == room && by_confidence(&answer, &answers[room - 1]) > 0))
            continue;
        size_t place = count < room ? count++ : room - 1;
        for (; place > 0 && by_confidence(&answer, &answers[place - 1]) < 0; place--)
            answers[place] = answers[place - 1];
        answers[place] = answer;
    }
}

void lk_scores_answer(const LkScores *scores, const LkText *texts, const LkRequest *request,
                      LkAnswer *answers)
{
    size_t top = MAX(request->top, 1);
    for (size_t item = 0; item < scores->count; item++, answers += top) {
        int32_t label = scores->decisions[item];
        float confidence = scores->confidences[item];
        for (size_t rank = 1; rank < top; rank++)
            answers[rank] = (LkAnswer){.index = LK_NO_LABEL};
        if (label == LK_NO_LABEL || !lk_request_accepts(request, label, confidence, texts[item]) ||
            lk_text_trim(texts[item]).length == 0 || lk_is_mostly_stray_bytes(texts[item])) {
            answers[0] = undetermined;
            continue;
        }
        answers[0] = (LkAnswer){scores->labels->names[label], label, MIN(confidence, 1)};
        if (top > 1)
            add_runners_up(scores, item, answers + 1, top - 1);
    }
}

typedef struct {
    const LkBatch *batch;
    const LkRequest *request;
    LkAnswer *answers;
} Labelling;

static void answer_piece(void *data, size_t first, const LkScores *scores)
{
    const Labelling *labelling = data;
    lk_scores_answer(scores, labelling->batch->texts + first, labelling->request,
                     labelling->answers + first * labelling->request->top);
}

static gboolean label_each(LkModel *model, const LkBatch *batch, const LkRequest *request,
                           LkAnswer *answers, GError **error)
{
    Labelling labelling = {.batch = batch, .request = request, .answers = answers};
    LkQuery query = {.label_weights = request->label_weights,
                     .keeps_prior = request->keeps_prior,
                     .best_only = request->top == 1};
    return lk_model_score(model, batch, &query, request->threads, answer_piece, &labelling, error);
}

static gboolean label_distinct(LkModel *model, const LkBatch *batch, const LkRequest *request,
                               LkAnswer *answers, GError **error)
{
    size_t top = request->top;
    g_autofree LkText *texts = g_new(LkText, batch->count);
    g_autofree uint32_t *places = g_new(uint32_t, batch->count);
    LkBatch distinct = {
        .unit = batch->unit, .count = lk_find_repeats(batch, texts, places), .texts = texts};
    if (!label_each(model, &distinct, request, answers, error))
        return FALSE;
    /* No item's place comes after it, so going backwards overwrites nothing still needed. */
    for (size_t item = batch->count; item-- > 0;)
        for (size_t rank = 0; rank < top; rank++)
            answers[item * top + rank] = answers[places[item] * top + rank];
    return TRUE;
}

static gboolean gains_from_repeats(const LkModel *model, const LkBatch *batch)
{
    if (batch->count < FEWEST_FOR_REPEATS ||
        (batch->unit != LK_UNIT_WORD && model->unit != LK_UNIT_WORD))
        return FALSE;
    for (guint i = 0; i < model->steps->len; i++)
        if (!(((const LkStep *)model->steps->pdata[i])->plugin->flags & LK_IGNORES_CONTEXT))
            return FALSE;
    return TRUE;
}

#undef lk_model_label
gboolean lk_model_label(LkModel *model, const LkBatch *batch, const LkRequest *request,
                        LkAnswer *answers, GError **error)
{
    LkRequest asked = lk_request_given(request);
    asked.top = MAX(asked.top, 1);
    if (!gains_from_repeats(model, batch))
        return label_each(model, batch, &asked, answers, error);
    for (size_t first = 0; first < batch->count; first += REPEAT_BLOCK) {
        LkBatch block = {.unit = batch->unit,
                         .count = MIN(batch->count - first, REPEAT_BLOCK),
                         .texts = batch->texts + first};
        if (!label_distinct(model, &block, &asked, answers + first * asked.top, error))
            return FALSE;
    }
    return TRUE;
}

gboolean lk_model_detect(LkModel *model, const char *text, LkAnswer *answer, GError **error)
{
    LkBatch batch = {.count = 1, .texts = &(LkText){text, strlen(text)}};
    return lk_model_label(model, &batch, NULL, answer, error);
}
