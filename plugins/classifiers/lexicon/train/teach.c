/* Teaches a base, and finds each lane's strength by cross-validation on the user's own texts. */
#include "teach.h"

#include "trials.h"

#include <math.h>

/* Handicaps and leads are in nats for each word. A lane's handicap is the greatest of these: */
/* this, over the root of its number of words, as the error of its frequencies is; */
#define ERROR_HANDICAP 7.0F
/* a share of the lead that all but the weakest of its trials have; */
#define WEAKEST 0.1F
#define SPARE_SHARE 0.8F
/* this, less their median lead, since a lane that hardly leads on its own texts leads as
 * much on its neighbour's; */
#define CLOSE_HANDICAP 1.0F
/* this, times a power of the base's confidence that a small text is in one other language; */
#define TWIN_HANDICAP 2.0F
#define TWIN_POWER 3
enum { SMALL_TEXT_WORDS = 2000 };
/* and enough to leave another taught label all but this share of its right answers. */
#define MOST_TAKEN 0.02F
/* Where the base needs no help, and where nothing could be held back. */
#define NEEDLESS_HANDICAP 1.5F
#define UNTRIED_HANDICAP 0.5F
/* A language with this median lead, and no more confidence than this in a neighbour, is far from
 * all others, and its rare words may count for more. */
#define FAR_LEAD 0.5F
#define FAR_CONFIDENCE 0.35F
#define FAR_NOVELTY 6.0F
#define CLOSE_NOVELTY 2.5F
/* With less confidence still it has no neighbour to take texts from, and any word may. */
#define LONE_CONFIDENCE 0.2F
#define LONE_SLACK 3.0F
enum { LONGEST_QUERY = 40 }; /* in bytes */
/* A domain's share of the prior, and how many nats that may lift a label against one it lacks. */
#define DOMAIN_ADAPTATION 0.85
#define DOMAIN_LIFT 2.5F

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

static float quantile(GArray *values, float share)
{
    g_array_sort(values, compare_floats);
    return g_array_index(values, float, lrintf(share * (float)(values->len - 1)));
}

/* Short, and no sentence. */
static gboolean is_query(LkText text)
{
    const char *last = g_utf8_find_prev_char(text.data, text.data + text.length);
    return text.length <= LONGEST_QUERY && last && !g_unichar_ispunct(g_utf8_get_char(last));
}

/* Queries in several languages are a sample of a domain's traffic. */
static gboolean shows_domain(const Teaching *teaching)
{
    const LkItems *items = teaching->items;
    const Course *course = &teaching->course;
    double balance = 0;
    for (size_t item = 0; item < items->batch.count; item++)
        if (is_text(items, item))
            balance +=
                is_query(items->batch.texts[item]) ? items->weights[item] : -items->weights[item];
    return balance > 0 && label_at(course, 0) != label_at(course, course->labels->len - 1);
}

/* The prior follows the data's labels, in texts of the lengths that they have there. */
static void find_leaning(const Teaching *teaching, size_t lane, gboolean is_domain)
{
    const LkItems *items = teaching->items;
    const Lexicon *model = &teaching->training->model;
    uint32_t label = label_at(&teaching->course, lane);
    g_autofree Words *words = g_new0(Words, 1);
    g_autoptr(GArray) lengths = g_array_new(FALSE, FALSE, sizeof(float));
    double own = 0, total = 0;
    for (size_t item = 0; item < items->batch.count; item++) {
        total += is_text(items, item) ? items->weights[item] : 0;
        if (!is_text(items, item) || items->labels[item] != (int32_t)label)
            continue;
        LkText text = items->batch.texts[item];
        own += items->weights[item];
        words_next(words, &teaching->alphabet, &text);
        g_array_append_val(lengths, (float){(float)words->count});
    }
    double adaptation =
        model->adaptation == 0 && is_domain && own > 0 ? DOMAIN_ADAPTATION : model->adaptation;
    /* A word list says nothing of how often its language is met, or in what texts. */
    double share = own > 0 ? own / total : 1.0 / teaching->course.lessons->len;
    lesson_at(&teaching->course, lane)->strength =
        (Strength){.novelty = CLOSE_NOVELTY,
                   .leaning = (float)(adaptation / (1 - adaptation) * share),
                   .shortest = own > 0 && !is_domain ? (uint32_t)quantile(lengths, 0.1F) : 0,
                   .longest = own > 0 ? 2 * (uint32_t)quantile(lengths, 0.95F) + 2 : UINT32_MAX,
                   .most_lift = model->adaptation > 0 ? MOST_NATS : DOMAIN_LIFT,
                   .is_domain = is_domain && own > 0 && model->popularities[label] > 0};
}

static int compare_leads(const void *left, const void *right)
{
    const Lead *a = left, *b = right;
    return a->lane != b->lane     ? (a->lane < b->lane ? -1 : 1)
           : a->label != b->label ? a->label - b->label
                                  : compare_floats(&a->nats, &b->nats);
}

/* The greatest mean confidence that a label's trials gave to one label. */
typedef struct {
    float any, untaught;
    size_t trial_count;
} Closeness;

static Closeness find_closeness(const Teaching *teaching, uint32_t label)
{
    g_autofree float *sums = g_new0(float, teaching->training->fit->shape->labels->count);
    Closeness most = {0};
    for (size_t i = 0; i < teaching->trials->len; i++) {
        const Trial *trial = &g_array_index(teaching->trials, Trial, i);
        most.trial_count += trial->label == (int32_t)label;
        if (trial->label != (int32_t)label || trial->before == LK_NO_LABEL)
            continue;
        float sum = sums[trial->before] += trial->confidence;
        most.any = MAX(most.any, sum);
        most.untaught =
            is_taught(&teaching->course, trial->before) ? most.untaught : MAX(most.untaught, sum);
    }
    float count = (float)MAX(most.trial_count, 1);
    return (Closeness){most.any / count, most.untaught / count, most.trial_count};
}

/* `leads` are ascending. */
static void set_strength(Lesson *lesson, Closeness closeness, const Lead *leads, size_t count)
{
    Strength *strength = &lesson->strength;
    gboolean is_untried = closeness.trial_count < LEAST_TRIALS;
    if (is_untried || count == 0) {
        strength->handicap =
            MAX(strength->handicap, is_untried ? UNTRIED_HANDICAP : NEEDLESS_HANDICAP);
        return;
    }
    float median = leads[count / 2].nats, weakest = leads[(size_t)(WEAKEST * (float)count)].nats;
    float smallness = MIN(SMALL_TEXT_WORDS / ((float)lesson->running_words + 1), 1);
    const float bounds[] = {ERROR_HANDICAP /
                                sqrtf((float)MAX(lesson->running_words, lesson->word_count)),
                            SPARE_SHARE * weakest, MIN(CLOSE_HANDICAP - median, NEEDLESS_HANDICAP),
                            TWIN_HANDICAP * powf(closeness.untaught, TWIN_POWER) * smallness};
    for (size_t i = 0; i < G_N_ELEMENTS(bounds); i++)
        strength->handicap = MAX(strength->handicap, bounds[i]);
    if (median > FAR_LEAD && closeness.any < FAR_CONFIDENCE)
        strength->novelty = CLOSE_NOVELTY + FAR_NOVELTY * smallness;
    strength->slack = LONE_SLACK * smallness * MAX(1 - closeness.any / LONE_CONFIDENCE, 0);
}

static void set_strengths(Teaching *teaching)
{
    const Course *course = &teaching->course;
    g_array_sort(teaching->leads, compare_leads);
    const Lead *leads = (const Lead *)teaching->leads->data;
    for (size_t lane = 0, end = 0; lane < course->lessons->len; lane++) {
        Lesson *lesson = lesson_at(course, lane);
        lesson->strength.handicap = 0;
        const Lead *own = NULL;
        size_t own_count = 0;
        for (size_t first = end; first < teaching->leads->len && leads[first].lane == lane;
             first = end) {
            while (end < teaching->leads->len && leads[end].lane == lane &&
                   leads[end].label == leads[first].label)
                end++;
            float taking = leads[end - 1 - (size_t)(MOST_TAKEN * (float)(end - first))].nats;
            if (leads[first].label == (int32_t)label_at(course, lane)) {
                own = leads + first;
                own_count = end - first;
            } else {
                lesson->strength.handicap = CLAMP(taking, lesson->strength.handicap, TWIN_HANDICAP);
            }
        }
        set_strength(lesson, find_closeness(teaching, label_at(course, lane)), own, own_count);
        if (lesson->strength.is_domain)
            lesson->strength.handicap = 0;
    }
}

static void find_strengths(Teaching *teaching)
{
    LkFit *fit = teaching->training->fit;
    teaching->trials = g_array_new(FALSE, FALSE, sizeof(Trial));
    teaching->leads = g_array_new(FALSE, FALSE, sizeof(Lead));
    gboolean is_domain = shows_domain(teaching);
    for (size_t lane = 0; lane < teaching->course.lessons->len; lane++)
        find_leaning(teaching, lane, is_domain);
    lk_fit_progress(fit, 0.3, "trying held-back texts");
    hold_back(teaching);
    lexicon_prepare(&teaching->training->model, fit->shape->labels);
    /* The first round finds what words may gain, and the second the handicaps to go with that. */
    run_trials(teaching);
    for (int round = 0; round < 2; round++) {
        set_strengths(teaching);
        run_trials(teaching);
    }
    if (teaching->trials->len)
        report_trials(teaching);
    else
        lk_fit_warn(fit, "recall was not measured: that needs at least %d different texts", FOLDS);
    for (size_t fold = 0; fold < teaching->fold_count; fold++)
        course_clear(&teaching->folds[fold]);
    g_array_unref(teaching->trials);
    g_array_unref(teaching->leads);
}

/* A model with tables of its own keeps no base, and so stores the lanes that its base was taught.
 */
static gboolean carry_lanes(Course *course, const Lexicon *base, const LkLabels *labels,
                            GError **error)
{
    for (const TaughtLane *taught = base->taught; taught < base->taught + base->taught_count;
         taught++) {
        const char *name = base->labels->names[taught->lane.label];
        int32_t label = lk_labels_find(labels, name);
        if (label != LK_NO_LABEL && taught->folds_again)
            return lk_fail(
                error, LK_ERROR_TRAINING,
                "'%s' was taught with another alphabet than its base's: teach it again first",
                name);
        if (label != LK_NO_LABEL)
            course_add(course, taught, label);
    }
    return TRUE;
}

gboolean teach(Training *training, const Lexicon *base, GError **error)
{
    LkFit *fit = training->fit;
    Lexicon *model = &training->model;
    gboolean keeps_base = !model->alphabet.pages;
    if (keeps_base && !borrow_tables(model, base, fit->shape->labels, error))
        return FALSE;
    if (keeps_base)
        lk_fit_keep_base(fit);
    Teaching teaching = {.training = training,
                         .items = &fit->train->items,
                         .alphabet = keeps_base ? alphabet_fit(fit) : model->alphabet};
    g_auto(Course) course = teaching.course =
        course_new(training, &teaching.alphabet, teaching.items->weights);
    if (course.lessons->len)
        find_strengths(&teaching);
    if (!keeps_base && !carry_lanes(&course, base, fit->shape->labels, error))
        return FALSE;
    if (course.lessons->len)
        course_store(&course, fit);
    return lk_fit_continues(fit, error);
}
