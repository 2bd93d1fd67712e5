/* A document's languages, for any model: its sentences are labelled, neighbours of one label form
 * runs, and the runs are smoothed. */
#include "core/base/sized.h"
#include "core/base/span.h"
#include "core/pipeline/answers.h"
#include "segments.h"
#include "smoothing.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_LANGUAGES = 64,  /* in one document; the smallest are dropped */
    EVIDENCE_BYTES = 400, /* of a run, which is enough to say how well another language fits it */
    PIECE_BYTES = 30,
};

/* In nats. A model may be sure of a few words, so a character counts for no more than the first. */
#define MOST_COST_PER_CHARACTER 0.4F
#define SWITCH_COST 2.0F
#define LANGUAGE_COST 9.0F
/* A short document could not pay that for its second language. */
#define SHORT_COST_PER_CHARACTER 0.04F
/* A longer document has more chances of a stray sentence. */
#define LANGUAGE_COST_PER_CHARACTER 0.004F
/* Text that the model cannot label is more often a list or a formula than a language. */
#define UNDETERMINED_COST_PER_CHARACTER 0.1F
#define SENTENCE_END_BONUS 3.0F
/* A run of several sentences with this mean confidence is not asked about again. */
#define SURE 0.93F

typedef struct {
    LkText text;
    LkText first, last; /* its segments at either end */
    int32_t label;
    size_t size;
    double sureness; /* the confidences of its segments, times their sizes */
} Run;

typedef struct {
    LkModel *model;
    LkRequest request;
    LkText hint;
    GArray *runs;
} Document;

static Run *run_at(const Document *document, size_t index)
{
    return &g_array_index(document->runs, Run, index);
}

/* ---- Asking the model ---- */

static gboolean score_texts(const Document *document, const GArray *texts, gboolean best_only,
                            LkTakeScores take, void *data, GError **error)
{
    g_autofree LkText *hints = document->hint.length ? g_new(LkText, texts->len) : NULL;
    for (guint i = 0; hints && i < texts->len; i++)
        hints[i] = document->hint;
    LkBatch batch = {.count = texts->len, .texts = (const LkText *)texts->data, .hints = hints};
    LkQuery query = {.label_weights = document->request.label_weights,
                     .keeps_prior = document->request.keeps_prior,
                     .best_only = best_only};
    return lk_model_score(document->model, &batch, &query, document->request.threads, take, data,
                          error);
}

static void take_answers(void *answers, size_t first, const LkScores *scores)
{
    for (size_t i = 0; i < scores->count; i++)
        ((LkAnswer *)answers)[first + i] =
            (LkAnswer){.index = scores->decisions[i], .confidence = scores->confidences[i]};
}

typedef struct {
    const LkText *texts;
    const int32_t *labels;
    size_t label_count;
    float *costs; /* for each text, then each of `labels` */
} Costs;

static void take_costs(void *data, size_t first, const LkScores *scores)
{
    const Costs *wanted = data;
    for (size_t item = 0; item < scores->count; item++) {
        gboolean abstains = scores->decisions[item] == LK_NO_LABEL;
        float most = (float)lk_measure_text(wanted->texts[first + item]) *
                     (abstains ? UNDETERMINED_COST_PER_CHARACTER : MOST_COST_PER_CHARACTER);
        for (size_t i = 0; i < wanted->label_count; i++) {
            int32_t label = wanted->labels[i];
            float probability =
                label == LK_NO_LABEL ? (float)abstains : lk_scores_row(scores, item)[label];
            wanted->costs[(first + item) * wanted->label_count + i] =
                fminf(-logf(probability), most);
        }
    }
}

static float *find_costs(const Document *document, const GArray *texts, const int32_t *labels,
                         size_t label_count, GError **error)
{
    g_autofree float *costs = g_new(float, (label_count * texts->len) + 1);
    Costs wanted = {(const LkText *)texts->data, labels, label_count, costs};
    return score_texts(document, texts, FALSE, take_costs, &wanted, error) ? g_steal_pointer(&costs)
                                                                           : NULL;
}

/* ---- Runs ---- */

static void join_equal_neighbours(Document *document)
{
    guint count = 0;
    for (guint i = 0; i < document->runs->len; i++) {
        Run next = *run_at(document, i), *run = run_at(document, count ? count - 1 : 0);
        if (count == 0 || run->label != next.label) {
            *run_at(document, count++) = next;
            continue;
        }
        run->text = lk_span_between(run->text.data, lk_span_end(next.text));
        run->last = next.last;
        run->size += next.size;
        run->sureness += next.sureness;
    }
    g_array_set_size(document->runs, count);
}

static gboolean find_runs(Document *document, LkText text, GError **error)
{
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_cut_segments(text, segments);
    g_autofree LkAnswer *answers = g_new(LkAnswer, segments->len);
    if (!score_texts(document, segments, TRUE, take_answers, answers, error))
        return FALSE;
    g_array_set_size(document->runs, segments->len);
    for (guint i = 0; i < segments->len; i++) {
        LkText segment = g_array_index(segments, LkText, i);
        size_t size = lk_measure_text(segment);
        *run_at(document, i) =
            (Run){segment,          segment, segment,
                  answers[i].index, size,    (double)answers[i].confidence * (double)size};
    }
    join_equal_neighbours(document);
    return TRUE;
}

static int larger_first(const void *left, const void *right)
{
    const LkShare *first = left, *second = right;
    return first->share != second->share ? (first->share < second->share ? 1 : -1)
                                         : first->index - second->index;
}

/* The runs' labels with their shares, largest first. */
static GArray *sum_shares(const Document *document, size_t *total)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(LkShare));
    *total = 0;
    for (guint i = 0; i < document->runs->len; i++) {
        const Run *run = run_at(document, i);
        guint place = 0;
        while (place < shares->len && g_array_index(shares, LkShare, place).index != run->label)
            place++;
        if (place == shares->len)
            g_array_append_vals(shares, &(LkShare){.index = run->label}, 1);
        g_array_index(shares, LkShare, place).share += (double)run->size;
        *total += run->size;
    }
    for (guint place = 0; place < shares->len; place++)
        g_array_index(shares, LkShare, place).share /= (double)MAX(*total, 1);
    g_array_sort(shares, larger_first);
    return shares;
}

static float confidence_of(const Run *run)
{
    return (float)MIN(run->sureness / (double)MAX(run->size, 1), 1);
}

static gboolean is_settled(const Run *run)
{
    return run->label == LK_NO_LABEL ||
           (run->first.data != run->last.data && confidence_of(run) >= SURE);
}

/* Appends the start of a run to `pieces`. Most models average their features, and so are no surer
 * of a page than of a phrase: they are asked about each few words, and the costs add up. */
static void cut_evidence(const Document *document, const Run *run, GArray *pieces)
{
    LkText evidence = {run->text.data, MIN(run->text.length, EVIDENCE_BYTES)};
    if (document->model->graph->output->plugin->flags & LK_SUMS_EVIDENCE) {
        g_array_append_val(pieces, evidence);
        return;
    }
    guint first = pieces->len, count = first;
    lk_cut_phrases(evidence, pieces);
    LkText *list = (LkText *)pieces->data;
    for (guint i = first; i < pieces->len; i++) {
        gboolean is_tail = lk_span_end(evidence) - list[i].data < PIECE_BYTES / 2;
        if (count > first && (list[count - 1].length < PIECE_BYTES || is_tail))
            list[count - 1] = lk_span_between(list[count - 1].data, lk_span_end(list[i]));
        else
            list[count++] = list[i];
    }
    g_array_set_size(pieces, count);
}

/* A document's own languages are as likely as each other, however rare they are elsewhere. */
static float *weigh_only(const Document *document, const int32_t *labels, size_t count)
{
    const float *given = document->request.label_weights;
    float *weights = g_new0(float, document->model->labels.count);
    for (size_t i = 0; i < count; i++)
        if (labels[i] != LK_NO_LABEL)
            weights[labels[i]] = given ? given[labels[i]] : 1;
    return weights;
}

/* What it costs to give each run each of `labels`. */
static float *find_run_costs(const Document *document, const int32_t *labels, size_t count,
                             GError **error)
{
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(LkText));
    g_autofree guint *ends = g_new0(guint, document->runs->len);
    for (guint i = 0; i < document->runs->len; i++) {
        if (!is_settled(run_at(document, i)))
            cut_evidence(document, run_at(document, i), pieces);
        ends[i] = pieces->len;
    }
    g_autofree float *weights = weigh_only(document, labels, count);
    Document among_own = *document;
    among_own.request.label_weights = weights;
    among_own.request.keeps_prior = FALSE;
    g_autofree float *asked = find_costs(&among_own, pieces, labels, count, error);
    float *costs = asked ? g_new0(float, (count * document->runs->len)) : NULL;
    for (size_t i = 0, piece = 0; costs && i < document->runs->len; i++) {
        const Run *run = run_at(document, i);
        float *own = costs + i * count;
        size_t seen = 0;
        for (; piece < ends[i]; piece++) {
            seen += lk_measure_text(g_array_index(pieces, LkText, piece));
            for (size_t j = 0; j < count; j++)
                own[j] += asked[piece * count + j];
        }
        float scale = (float)run->size / (float)MAX(seen, 1);
        float most = (float)run->size * (run->label == LK_NO_LABEL ? UNDETERMINED_COST_PER_CHARACTER
                                                                   : MOST_COST_PER_CHARACTER);
        for (size_t j = 0; j < count; j++)
            own[j] = !is_settled(run) ? scale * own[j] : labels[j] == run->label ? 0 : most;
    }
    return costs;
}

static gboolean smooth_runs(Document *document, GError **error)
{
    size_t total, run_count = document->runs->len;
    g_autoptr(GArray) shares = sum_shares(document, &total);
    int32_t labels[MOST_LANGUAGES];
    size_t count = MIN(shares->len, MOST_LANGUAGES);
    for (size_t i = 0; i < count; i++)
        labels[i] = g_array_index(shares, LkShare, i).index;

    g_autofree float *costs = find_run_costs(document, labels, count, error);
    if (!costs)
        return FALSE;
    g_autofree uint8_t *chosen = g_new(uint8_t, run_count);
    float language_cost = MIN(LANGUAGE_COST, SHORT_COST_PER_CHARACTER * (float)total) +
                          LANGUAGE_COST_PER_CHARACTER * (float)total;
    lk_smooth_languages(&(LkLattice){run_count, count, costs, SWITCH_COST, language_cost}, chosen);
    for (size_t i = 0; i < run_count; i++) {
        Run *run = run_at(document, i);
        if (run->label != labels[chosen[i]])
            run->sureness = (double)run->size * expf(-costs[i * count + chosen[i]]);
        run->label = labels[chosen[i]];
    }
    join_equal_neighbours(document);
    return TRUE;
}

static void resize(Run *run, const char *start, const char *end)
{
    run->text = lk_text_trim(lk_span_between(start, end));
    size_t size = lk_measure_text(run->text);
    run->sureness *= (double)size / (double)MAX(run->size, 1);
    run->size = size;
}

/* Moves the border between two runs to the likeliest place in the segments beside it. */
static gboolean move_border(const Document *document, Run *before, Run *after, GError **error)
{
    g_autoptr(GArray) phrases = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_cut_phrases(
        lk_span_between(MAX(before->last.data, before->text.data), lk_span_end(before->text)),
        phrases);
    size_t border = phrases->len;
    lk_cut_phrases(after->first, phrases);
    g_autofree float *costs =
        find_costs(document, phrases, (int32_t[]){before->label, after->label}, 2, error);
    if (!costs)
        return FALSE;
    const LkText *list = (const LkText *)phrases->data;
    float cost = 0, least = INFINITY;
    for (size_t i = 1; i < phrases->len; i++) {
        cost += costs[2 * (i - 1)] - costs[2 * (i - 1) + 1];
        float own = cost - (lk_ends_sentence(list[i - 1]) ? SENTENCE_END_BONUS : 0);
        if (own < least) {
            least = own;
            border = i;
        }
    }
    resize(before, before->text.data, list[border].data);
    resize(after, list[border].data, lk_span_end(after->text));
    return TRUE;
}

/* A segment in which the language changes has a label for one of its two sides alone. */
static gboolean refine_borders(const Document *document, GError **error)
{
    for (guint i = 1; i < document->runs->len; i++) {
        Run *before = run_at(document, i - 1), *after = run_at(document, i);
        if (!(lk_is_plain_sentence(before->last) && lk_is_plain_sentence(after->first)) &&
            !move_border(document, before, after, error))
            return FALSE;
    }
    return TRUE;
}

/* ---- The result ---- */

static void drop_unsure_runs(Document *document)
{
    for (guint i = 0; i < document->runs->len; i++) {
        Run *run = run_at(document, i);
        if (run->label == LK_NO_LABEL ||
            !lk_request_accepts(&document->request, run->label, confidence_of(run), run->text)) {
            run->label = LK_NO_LABEL;
            run->sureness = 0;
        }
    }
    join_equal_neighbours(document);
}

static const char *name_of(const Document *document, int32_t label)
{
    return label == LK_NO_LABEL ? LK_UNDETERMINED : document->model->labels.names[label];
}

static LkShares *pack_result(const Document *document, const char *start)
{
    size_t total, span_count = document->runs->len;
    g_autoptr(GArray) found = sum_shares(document, &total);
    if (total == 0)
        g_array_append_vals(g_array_set_size(found, 0),
                            &(LkShare){.index = LK_NO_LABEL, .share = 1}, 1);
    size_t count = document->request.top ? MIN(found->len, document->request.top) : found->len;
    LkShares *result =
        g_malloc(sizeof *result + count * sizeof(LkShare) + span_count * sizeof(LkSpan));
    LkShare *shares = memcpy(result + 1, found->data, count * sizeof *shares);
    LkSpan *spans = (LkSpan *)(shares + count);
    for (size_t i = 0; i < count; i++)
        shares[i].label = name_of(document, shares[i].index);
    for (size_t i = 0; i < span_count; i++) {
        const Run *run = run_at(document, i);
        spans[i] =
            (LkSpan){.start = run->text.data - start,
                     .end = lk_span_end(run->text) - start,
                     .answer = {name_of(document, run->label), run->label, confidence_of(run)}};
    }
    *result = (LkShares){count, shares, span_count, spans};
    return result;
}

/* A copy with spaces in the place of markup and code, so that offsets hold; or NULL if it has none.
 */
static char *blank_markup(LkText text)
{
    g_autoptr(GArray) prose = g_array_new(FALSE, FALSE, sizeof(LkText));
    lk_find_prose(text, prose);
    const LkText *spans = (const LkText *)prose->data;
    if (text.length == 0 ||
        (prose->len == 1 && lk_text_trim(*spans).length == lk_text_trim(text).length))
        return NULL;
    char *copy = memset(g_malloc(text.length), ' ', text.length);
    for (guint i = 0; i < prose->len; i++)
        memcpy(copy + (spans[i].data - text.data), spans[i].data, spans[i].length);
    return copy;
}

#undef lk_model_shares
LkShares *lk_model_shares(LkModel *model, LkText text, LkText hint, const LkRequest *request,
                          GError **error)
{
    if (text.length > LK_MAX_TEXT_BYTES) {
        lk_fail(error, LK_ERROR_LIMIT, "a text has %zu bytes; the limit is %u", text.length,
                LK_MAX_TEXT_BYTES);
        return NULL;
    }
    g_autofree char *blanked = blank_markup(text);
    text.data = blanked ? blanked : text.data;
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    Document document = {model, lk_request_given(request), hint, runs};
    if (!find_runs(&document, text, error) || (runs->len > 1 && !smooth_runs(&document, error)) ||
        !refine_borders(&document, error))
        return NULL;
    drop_unsure_runs(&document);
    return pack_result(&document, text.data);
}
