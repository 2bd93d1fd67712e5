#include "trials.h"

#include "plugins/classifiers/lexicon/detect.h"

enum { MOST_TRIALS = 20000, MOST_TRIALS_PER_LABEL = 500 };
/* A language is close if its mean confidence on the held-back texts was this. */
#define CLOSE_CONFIDENCE 0.15
#define LEAST_SHARE_SHOWN 0.1

void hold_back(Teaching *teaching)
{
    static const double shares[FOLDS] = {[0 ... FOLDS - 1] = 1};
    const LkItems *items = teaching->items;
    LkFit *fit = teaching->training->fit;
    g_autofree uint8_t *parts = lk_items_split(items, shares, FOLDS, fit->seed, NULL);
    g_autofree size_t *counts = g_new0(size_t, fit->shape->labels->count);
    g_autofree float *weights = g_new(float, items->batch.count);
    size_t most =
        CLAMP(MOST_TRIALS / teaching->course.lessons->len, LEAST_TRIALS, MOST_TRIALS_PER_LABEL);
    for (size_t fold = 0; parts && fold < FOLDS; fold++) {
        size_t before = teaching->trials->len;
        for (size_t item = 0; item < items->batch.count; item++) {
            gboolean is_held = parts[item] == fold && is_text(items, item);
            weights[item] = is_held ? 0 : items->weights[item];
            Trial trial = {
                .item = item, .fold = teaching->fold_count, .label = items->labels[item]};
            if (is_held && counts[trial.label]++ < most)
                g_array_append_val(teaching->trials, trial);
        }
        if (teaching->trials->len > before)
            teaching->folds[teaching->fold_count++] =
                course_new(teaching->training, &teaching->alphabet, weights);
    }
}

/* The lane of the whole course that a fold's lane stands for, or -1. */
static int find_lane(const Course *course, uint32_t label, uint32_t script)
{
    for (size_t i = 0; i < course->lessons->len; i++)
        if (label_at(course, i) == label && lesson_at(course, i)->script == script)
            return (int)i;
    return -1;
}

/* Gives the model a fold's lanes, as strong as the course's are, and notes which those are. */
static void add_fold(Teaching *teaching, const Course *fold, GArray *lanes)
{
    for (size_t i = 0; i < fold->lessons->len; i++) {
        Lesson lesson = *lesson_at(fold, i);
        int lane = find_lane(&teaching->course, label_at(fold, i), lesson.script);
        if (lane < 0)
            continue;
        lesson.strength = lesson_at(&teaching->course, lane)->strength;
        add_taught_lane(&teaching->training->model, label_at(fold, i), &lesson,
                        (const TaughtWord *)fold->words->data,
                        (const SpellerBucket *)fold->buckets->data, &teaching->alphabet);
        g_array_append_val(lanes, lane);
    }
}

/* Notes the leads of the lanes that could mend a wrong answer, or spoil a right one. */
static void note_leads(Teaching *teaching, const Trial *trial, const Scores *spelled,
                       const TaughtScore *scores, const GArray *lanes)
{
    for (size_t i = 0; i < lanes->len; i++) {
        const TaughtScore *score = &scores[i];
        gboolean is_own = (int32_t)score->taught->lane.label == trial->label;
        if (score->group < 0 || !spelled->best_group || is_own == (trial->before == trial->label))
            continue;
        float lead = score->logit - spelled->best_logit;
        Lead entry = {g_array_index(lanes, int, i), trial->label,
                      lead / spelled->scale / score->words +
                          score->taught->lesson.strength.handicap};
        g_array_append_val(teaching->leads, entry);
    }
}

void run_trials(Teaching *teaching)
{
    g_array_set_size(teaching->leads, 0);
    Lexicon *model = &teaching->training->model;
    size_t inherited = model->taught_count;
    for (size_t fold = 0; fold < teaching->fold_count; fold++) {
        g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(int));
        g_autofree Workspace *space = g_new0(Workspace, 1);
        add_fold(teaching, &teaching->folds[fold], lanes);
        size_t all = model->taught_count;
        space->taught_scores = g_new0(TaughtScore, all + 1);
        set_weights(model, space, NULL);
        for (size_t i = 0; i < teaching->trials->len; i++) {
            Trial *trial = &g_array_index(teaching->trials, Trial, i);
            if (trial->fold != fold)
                continue;
            char buffer[PIECE_BYTES];
            Scores scores, spelled;
            Answer before = {.label = LK_NO_LABEL};
            model->taught_count = inherited;
            LkText text = find_prose(model, space, teaching->items->batch.texts[trial->item]);
            text = score_prose(model, space, take_piece(&text), buffer, &scores);
            give_answer(model, space, &scores, &before);
            Answer after = before;
            add_taught_lanes(model, space, &scores, &before);
            model->taught_count = all;
            score_text(model, space, &spelled);
            score_taught_lanes(model, space, text, &spelled);
            add_taught_lanes(model, space, &scores, &after);
            trial->before = before.label;
            trial->confidence = before.confidence;
            trial->after = after.label;
            note_leads(teaching, trial, &spelled, space->taught_scores + inherited, lanes);
        }
        model->taught_count = inherited;
        workspace_clear(space);
    }
}

static int compare_trials(const void *left, const void *right)
{
    const Trial *a = left, *b = right;
    return a->label != b->label ? a->label - b->label : a->before - b->before;
}

/* Lists the wrong answers that many of a label's trials got. */
static void report_mistakes(const Teaching *teaching, const Trial *trials, size_t count,
                            LkTable **table)
{
    LkFit *fit = teaching->training->fit;
    const char *const *names = fit->shape->labels->names;
    for (size_t first = 0, end = 0; first < count; first = end) {
        int32_t label = trials->label, before = trials[first].before;
        double confidence = 0;
        for (; end < count && trials[end].before == before; end++)
            confidence += trials[end].confidence / (double)count;
        double share = (double)(end - first) / (double)count;
        if (before == label || share < LEAST_SHARE_SHOWN)
            continue;
        if (!*table)
            *table =
                lk_report_table(fit->report, "What that text was taken for before", LK_TABLE_PLAIN,
                                LK_COLUMNS("label", "taken for", "share", "advice"));
        gboolean is_close = confidence >= CLOSE_CONFIDENCE && !is_taught(&teaching->course, before);
        g_autofree char *advice =
            is_close ? g_strdup_printf("close: add text in %s too", names[before]) : g_strdup("");
        lk_table_string(*table, names[label]);
        lk_table_string(*table, before == LK_NO_LABEL ? LK_UNDETERMINED : names[before]);
        lk_table_real(*table, share);
        lk_table_string(*table, advice);
    }
}

void report_trials(const Teaching *teaching)
{
    LkFit *fit = teaching->training->fit;
    g_array_sort(teaching->trials, compare_trials);
    const Trial *trials = (const Trial *)teaching->trials->data;
    LkTable *mistakes = NULL,
            *recalls = lk_report_table(fit->report, "Recall on held-back text", LK_TABLE_PLAIN,
                                       LK_COLUMNS("label", "texts", "before", "after"));
    for (size_t first = 0, end = 0; first < teaching->trials->len; first = end) {
        double before = 0, after = 0;
        for (; end < teaching->trials->len && trials[end].label == trials[first].label; end++) {
            before += trials[end].before == trials[end].label;
            after += trials[end].after == trials[end].label;
        }
        lk_table_string(recalls, fit->shape->labels->names[trials[first].label]);
        lk_table_count(recalls, (int64_t)(end - first));
        lk_table_real(recalls, before / (double)(end - first));
        lk_table_real(recalls, after / (double)(end - first));
        report_mistakes(teaching, trials + first, end - first, &mistakes);
    }
}
