#include "lessons.h"

#include "compile.h"

/* The share of a lane's estimate of unseen words that its listed words make room for. */
#define UNSEEN_TRUST 0.3F

static int compare_words(const void *left, const void *right)
{
    TaughtWord a = *(const TaughtWord *)left, b = *(const TaughtWord *)right;
    return (a > b) - (a < b);
}

static void add_lesson(Course *course, const Vocabulary *vocabulary, const Lane *lane, double prune)
{
    Speller speller = add_speller(course->buckets, vocabulary, lane->script, prune);
    Lesson lesson = {.script = lane->script,
                     .first_word = course->words->len,
                     .word_count = lane->word_count,
                     .running_words = lane->running_words,
                     .first_bucket = speller.first_bucket,
                     .bucket_count = speller.bucket_count,
                     .letter_cost = speller.letter_cost,
                     .log_unseen = logf(lane->unseen)};
    float scale =
        (1 - lane->unseen * UNSEEN_TRUST) / (float)vocabulary->script_shares[lane->script];
    size_t counts[UINT8_MAX + 1] = {0}, commonest = 0;
    FOR_EACH_TERM (term, vocabulary, lane->script) {
        long steps = lrintf(-STEPS_PER_NAT * logf(MAX(term->frequency * scale, 1e-13F)));
        TaughtWord word = term->hash >> 8 << 8 | (uint8_t)MAX(steps, 1);
        g_array_append_val(course->words, word);
        counts[(uint8_t)word]++;
    }
    /* The least frequency that many words have: variant spellings are rarer than any that was seen.
     */
    for (size_t steps = 0; steps <= UINT8_MAX; steps++)
        commonest = counts[steps] >= counts[commonest] ? steps : commonest;
    lesson.log_rarest = -(float)commonest / STEPS_PER_NAT;
    qsort(&g_array_index(course->words, TaughtWord, lesson.first_word), lesson.word_count,
          sizeof(TaughtWord), compare_words);
    g_array_append_val(course->lessons, lesson);
    g_array_append_val(course->labels, lane->label);
}

Course course_new(Training *training, const Alphabet *alphabet, const float *weights)
{
    LkFit *fit = training->fit;
    const LkExamples *train = fit->train;
    LkExamples weighed = *train;
    weighed.items.weights = weights;
    Counting counting = lexicon_counting(&training->model);
    counting.alphabet = alphabet;
    fit->train = &weighed;
    g_auto(Vocabularies) vocabularies = vocabularies_count(fit, &counting);
    fit->train = train;

    Course course = {g_array_new(FALSE, FALSE, sizeof(Lesson)),
                     g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                     g_array_new(FALSE, FALSE, sizeof(TaughtWord)),
                     g_array_new(FALSE, FALSE, sizeof(SpellerBucket))};
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (uint32_t label = 0; label < vocabularies.count; label++)
        add_lanes(lanes, &vocabularies.labels[label], label, 0);
    for (size_t i = 0; i < lanes->len; i++) {
        const Lane *lane = &g_array_index(lanes, Lane, i);
        add_lesson(&course, &vocabularies.labels[lane->label], lane, training->model.prune);
    }
    return course;
}

void course_clear(Course *course)
{
    g_array_unref(course->lessons);
    g_array_unref(course->labels);
    g_array_unref(course->words);
    g_array_unref(course->buckets);
}

void course_add(Course *course, const TaughtLane *taught, uint32_t label)
{
    Lesson lesson = taught->lesson;
    lesson.first_word = course->words->len;
    lesson.first_bucket = course->buckets->len;
    g_array_append_vals(course->words, taught->words, lesson.word_count);
    g_array_append_vals(course->buckets, taught->spellings + taught->lesson.first_bucket,
                        lesson.bucket_count);
    g_array_append_val(course->lessons, lesson);
    g_array_append_val(course->labels, label);
}

void course_store(const Course *course, LkFit *fit)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < course->labels->len; i++)
        g_string_append_c(g_string_append(names, fit->shape->labels->names[label_at(course, i)]),
                          0);
    lk_fit_store(fit, "taught version", LK_U32, &(uint32_t){TAUGHT_VERSION}, 1);
    lk_fit_store(fit, "taught labels", LK_U8, names->str, names->len);
    lk_fit_store(fit, "taught lanes", LK_U32, course->lessons->data,
                 course->lessons->len * sizeof(Lesson) / sizeof(uint32_t));
    lk_fit_store(fit, "taught words", LK_U64, course->words->data, course->words->len);
    store_spellers(fit, "taught spellings", course->buckets);
}
