#include "output.h"

#include "core/base/memory.h"

/* ---- Text ---- */

void lk_output_reset_texts(LkOutput *output, size_t count)
{
    LkTexts *texts = &output->texts;
    if (!texts->bytes)
        texts->bytes = g_string_new(NULL);
    if (count > texts->capacity) {
        texts->capacity = count;
        texts->spans = g_renew(LkText, texts->spans, count);
    }
    g_string_truncate(texts->bytes, 0);
    texts->count = 0;
}

void lk_texts_add(LkTexts *texts, LkText text)
{
    if (texts->count < texts->capacity) {
        g_string_append_len(texts->bytes, text.data, (gssize)text.length);
        texts->spans[texts->count] = (LkText){.length = text.length};
    }
    texts->count++;
}

void lk_texts_settle(LkTexts *texts)
{
    const char *at = texts->bytes->str;
    for (size_t i = 0; i < texts->count; i++) {
        if (!texts->spans[i].data) {
            texts->spans[i].data = at;
            at += texts->spans[i].length;
        }
    }
}

/* ---- Rows ---- */

void lk_output_reset_rows(LkOutput *output, size_t count, size_t columns)
{
    LkRows *rows = &output->rows;
    if (count >= output->capacity) {
        output->capacity = count + 1;
        rows->starts = g_renew(size_t, rows->starts, count + 1);
    }
    rows->columns = columns;
    rows->count = rows->size = rows->starts[0] = 0;
    lk_rows_reserve(rows, 1);
}

void lk_rows_reserve(LkRows *rows, size_t extra)
{
    if (extra <= rows->capacity - rows->size)
        return;
    rows->capacity = MAX(rows->size + extra, rows->capacity + rows->capacity / 2 + 256);
    rows->indices = g_renew(uint32_t, rows->indices, rows->capacity);
    rows->values = g_renew(float, rows->values, rows->capacity);
    lk_prefer_huge_pages(rows->indices, rows->capacity * sizeof *rows->indices);
    lk_prefer_huge_pages(rows->values, rows->capacity * sizeof *rows->values);
}

void lk_rows_append(LkRows *rows, const LkRows *from, size_t first, size_t count, uint32_t offset)
{
    size_t start = from->starts[first];
    size_t size = from->starts[first + count] - start;
    lk_rows_reserve(rows, size);
    uint32_t *indices = rows->indices + rows->size;
    for (size_t i = 0; i < size; i++)
        indices[i] = from->indices[start + i] + offset;
    memcpy(rows->values + rows->size, from->values + start, size * sizeof *rows->values);
    rows->size += size;
}

/* ---- Scores ---- */

void lk_output_reset_scores(LkOutput *output, size_t count, const LkLabels *labels)
{
    LkScores *scores = &output->scores;
    if (count > output->capacity) {
        output->capacity = count;
        scores->probabilities = g_renew(float, scores->probabilities, count * labels->count);
        scores->decisions = g_renew(int32_t, scores->decisions, count);
        scores->confidences = g_renew(float, scores->confidences, count);
    }
    scores->count = count;
    scores->labels = labels;
}

LkScores lk_scores_slice(const LkScores *scores, size_t first, size_t count)
{
    return (LkScores){.count = count,
                      .labels = scores->labels,
                      .probabilities = lk_scores_row(scores, first),
                      .decisions = scores->decisions + first,
                      .confidences = scores->confidences + first};
}

void lk_scores_copy(LkScores *to, size_t to_item, const LkScores *from, size_t item, size_t count)
{
    memcpy(lk_scores_row(to, to_item), lk_scores_row(from, item),
           count * from->labels->count * sizeof(float));
    memcpy(to->decisions + to_item, from->decisions + item, count * sizeof(int32_t));
    memcpy(to->confidences + to_item, from->confidences + item, count * sizeof(float));
}

void lk_scores_map(LkScores *to, size_t to_item, const LkScores *from, const int32_t *map)
{
    for (size_t item = 0; item < from->count; item++, to_item++) {
        const float *parts = lk_scores_row(from, item);
        float *row = memset(lk_scores_row(to, to_item), 0, to->labels->count * sizeof *row);
        int32_t decided = from->decisions[item];
        int32_t best = decided == LK_NO_LABEL ? LK_NO_LABEL : map[decided];
        for (size_t label = 0; label < from->labels->count; label++)
            if (map[label] != LK_NO_LABEL)
                row[map[label]] += parts[label];
        /* A decision need not be the maximum, so only a sum of several overturns it. */
        for (size_t label = 0; best != LK_NO_LABEL && label < from->labels->count; label++)
            if (map[label] != LK_NO_LABEL && row[map[label]] > row[best] && parts[label] > 0 &&
                parts[label] < row[map[label]])
                best = map[label];
        float gain = best != LK_NO_LABEL && parts[decided] > 0 ? row[best] / parts[decided] : 1;
        to->decisions[to_item] = best;
        to->confidences[to_item] = MIN(from->confidences[item] * gain, 1);
    }
}

void lk_scores_scatter(LkScores *to, const uint8_t *parts, size_t part, const LkScores *from)
{
    for (size_t item = 0, taken = 0; item < to->count; item++)
        if (!parts || parts[item] == part)
            lk_scores_copy(to, item, from, taken++, 1);
}

void lk_output_clear(LkOutput *output)
{
    if (output->texts.bytes)
        g_string_free(output->texts.bytes, TRUE);
    g_free(output->texts.spans);
    g_free(output->rows.starts);
    g_free(output->rows.indices);
    g_free(output->rows.values);
    g_free(output->scores.probabilities);
    g_free(output->scores.decisions);
    g_free(output->scores.confidences);
    *output = (LkOutput){0};
}
