/* Labels the lines of a document in the light of each other, for any model.
 *
 * The whole text's label is the hint for each of its lines, which puts a rare language on a par
 * with the common ones that may intrude on it. The cheapest path through the lines' answers sorts
 * them into parts, and each part is labelled as one text. */
#include "core/base/sized.h"
#include "core/base/span.h"
#include "segments.h"
#include "smoothing.h"

#include <math.h>

enum {
    MOST_CANDIDATES = 32,
    MOST_LINES = 10000, /* that are weighed together */
    RANKS = 3,          /* answers for a line; any other candidate fits as badly as it can */
};

/* In nats. A short line's evidence is capped below the cost of changing language and back. */
#define MOST_COST_PER_CHARACTER 0.25F
#define SWITCH_COST 1.5F
#define LANGUAGE_COST 1.0F
/* Text that the model cannot label is more often a list or a formula than a language. */
#define UNDETERMINED_COST_PER_CHARACTER 0.1F

typedef struct {
    int32_t label;
    float support; /* what its lines would pay to have the whole text's label */
} Candidate;

typedef struct {
    LkModel *model;
    LkBatch lines;
    LkRequest request;
    uint8_t *parts;   /* per line: one of the candidates */
    LkAnswer *ranked; /* RANKS per line */
    Candidate candidates[MOST_CANDIDATES];
    size_t candidate_count;
} Document;

static float most_cost(const Document *document, size_t line)
{
    gboolean is_known = document->ranked[line * RANKS].index != LK_NO_LABEL;
    return (float)lk_measure_text(document->lines.texts[line]) *
           (is_known ? MOST_COST_PER_CHARACTER : UNDETERMINED_COST_PER_CHARACTER);
}

/* Minus the log of a label's odds against the line's best, up to the line's most. */
static float cost_of(const Document *document, size_t line, int32_t label, float most)
{
    const LkAnswer *ranked = document->ranked + line * RANKS;
    for (size_t rank = 0; rank < RANKS && ranked[rank].label; rank++)
        if (ranked[rank].index == label)
            return rank ? fminf(logf(ranked->confidence / ranked[rank].confidence), most) : 0;
    return most;
}

static gboolean label_part(const Document *document, size_t part, const LkRequest *request,
                           LkAnswer *answer, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t line = 0; line < document->lines.count; line++) {
        LkText own = document->lines.texts[line];
        if (document->parts[line] == part)
            g_string_append_c(g_string_append_len(text, own.data, (gssize)own.length), '\n');
    }
    LkBatch batch = {.count = 1,
                     .texts = (LkText[]){lk_text_trim((LkText){text->str, text->len})},
                     .hints = document->lines.hints};
    return lk_model_label(document->model, &batch, request, answer, error);
}

/* Thresholds are for the parts, so here there are none. */
static gboolean rank_lines(const Document *document, LkAnswer *whole, GError **error)
{
    LkRequest request = {.label_weights = document->request.label_weights,
                         .keeps_prior = document->request.keeps_prior,
                         .threads = document->request.threads};
    if (!label_part(document, 0, &request, whole, error))
        return FALSE;
    g_autofree LkText *hints = g_new(LkText, document->lines.count);
    for (size_t line = 0; line < document->lines.count; line++)
        hints[line] = lk_span_of(whole->index == LK_NO_LABEL ? "" : whole->label);
    LkBatch batch = {
        .count = document->lines.count, .texts = document->lines.texts, .hints = hints};
    request.top = RANKS;
    return lk_model_label(document->model, &batch, &request, document->ranked, error);
}

static int most_support_first(const void *left, const void *right)
{
    const Candidate *first = left, *second = right;
    return first->support != second->support ? (first->support < second->support ? 1 : -1)
                                             : first->label - second->label;
}

/* The whole text's label, and those that would save more than they cost. */
static void find_candidates(Document *document, int32_t usual)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(Candidate));
    g_array_append_vals(found, &(Candidate){usual, INFINITY}, 1);
    for (size_t line = 0; line < document->lines.count; line++) {
        int32_t label = document->ranked[line * RANKS].index;
        guint place = 0;
        while (place < found->len && g_array_index(found, Candidate, place).label != label)
            place++;
        if (place == found->len)
            g_array_append_vals(found, &(Candidate){.label = label}, 1);
        g_array_index(found, Candidate, place).support +=
            cost_of(document, line, usual, most_cost(document, line));
    }
    g_array_sort(found, most_support_first);
    for (guint i = 0; i < MIN(found->len, MOST_CANDIDATES); i++)
        if (g_array_index(found, Candidate, i).support > SWITCH_COST + LANGUAGE_COST)
            document->candidates[document->candidate_count++] = g_array_index(found, Candidate, i);
}

static void sort_into_parts(const Document *document)
{
    size_t count = document->candidate_count, lines = document->lines.count;
    g_autofree float *costs = g_new(float, (lines * count));
    for (size_t line = 0; line < lines; line++) {
        float most = most_cost(document, line);
        for (size_t i = 0; i < count; i++)
            costs[line * count + i] = cost_of(document, line, document->candidates[i].label, most);
    }
    lk_smooth_languages(&(LkLattice){lines, count, costs, SWITCH_COST, LANGUAGE_COST},
                        document->parts);
}

static gboolean label_document(Document *document, LkAnswer *answers, GError **error)
{
    LkAnswer by_part[MOST_CANDIDATES];
    if (!rank_lines(document, by_part, error))
        return FALSE;
    find_candidates(document, by_part->index);
    sort_into_parts(document);
    for (size_t part = 0; part < document->candidate_count; part++) {
        if (!label_part(document, part, &document->request, &by_part[part], error))
            return FALSE;
        for (size_t other = 0; other < part; other++)
            if (by_part[other].index == by_part[part].index)
                by_part[part] = by_part[other];
    }
    for (size_t line = 0; line < document->lines.count; line++)
        answers[line] = by_part[document->parts[line]];
    return TRUE;
}

#undef lk_model_label_lines
gboolean lk_model_label_lines(LkModel *model, const LkBatch *lines, const LkRequest *request,
                              LkAnswer *answers, GError **error)
{
    for (size_t first = 0; first < lines->count; first += MOST_LINES) {
        size_t count = MIN(lines->count - first, MOST_LINES);
        g_autofree uint8_t *parts = g_new0(uint8_t, count);
        g_autofree LkAnswer *ranked = g_new(LkAnswer, (count * RANKS));
        Document document = {.model = model,
                             .lines = {.count = count,
                                       .texts = lines->texts + first,
                                       .hints = lines->hints ? lines->hints + first : NULL},
                             .request = lk_request_given(request),
                             .parts = parts,
                             .ranked = ranked};
        document.request.top = 1;
        if (!label_document(&document, answers + first, error))
            return FALSE;
    }
    return TRUE;
}
