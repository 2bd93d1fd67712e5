/* Sets a lexicon on its base, and loads the lanes that it adds. */
#include "arrays.h"
#include "taught.h"

#include <math.h>

gboolean borrow_tables(Lexicon *lexicon, const Lexicon *base, const LkLabels *labels,
                       GError **error)
{
    if (base->old_indexes)
        return lk_fail(error, LK_ERROR_MODEL,
                       "the base was saved by lidkit 0.2.0 or earlier: train it again first");
    g_autofree uint32_t *places = g_new(uint32_t, base->labels->count);
    g_free(lexicon->popularities);
    lexicon->popularities = g_new0(float, labels->count);
    /* Both lists are sorted. */
    for (size_t label = 0, place = 0; label < base->labels->count; label++) {
        const char *name = base->labels->names[label];
        while (place < labels->count && !g_str_equal(labels->names[place], name))
            place++;
        if (place == labels->count)
            return lk_fail(error, LK_ERROR_MODEL, "the base's label '%s' is missing", name);
        places[label] = place;
        lexicon->popularities[place] = base->popularities[label];
    }
    lexicon->order = base->order;
    lexicon->alphabet = base->alphabet;
    lexicon->spellings = base->spellings;
    lexicon->weights = base->weights;
    memcpy(lexicon->scripts, base->scripts, sizeof base->scripts);
    lexicon->lane_count = base->lane_count;
    lexicon->lanes = g_memdup2(base->lanes, base->lane_count * sizeof *base->lanes);
    for (size_t i = 0; i < base->lane_count; i++)
        lexicon->lanes[i].label = places[base->lanes[i].label];
    lay_out_scripts(lexicon);
    lexicon->taught_count = base->taught_count;
    lexicon->taught = g_memdup2(base->taught, base->taught_count * sizeof *base->taught);
    for (size_t i = 0; i < base->taught_count; i++)
        lexicon->taught[i].lane.label = places[base->taught[i].lane.label];
    return TRUE;
}

static gboolean alphabets_differ(const Alphabet *a, const Alphabet *b)
{
    return a->glyph_count != b->glyph_count ||
           memcmp(a->pages, b->pages, PAGE_COUNT * sizeof *a->pages) != 0 ||
           memcmp(a->glyphs, b->glyphs, a->glyph_count * sizeof *a->glyphs) != 0;
}

void add_taught_lane(Lexicon *lexicon, uint32_t label, const Lesson *lesson,
                     const TaughtWord *words, const SpellerBucket *spellings,
                     const Alphabet *alphabet)
{
    lexicon->taught = g_renew(TaughtLane, lexicon->taught, lexicon->taught_count + 1);
    TaughtLane *taught = &lexicon->taught[lexicon->taught_count++];
    gboolean follows = taught > lexicon->taught && taught[-1].alphabet.pages == alphabet->pages;
    *taught = (TaughtLane){
        .lane = {.label = label,
                 .script = lesson->script,
                 .word_count = lesson->word_count,
                 .running_words = lesson->running_words,
                 .speller = {lesson->first_bucket, lesson->bucket_count, lesson->letter_cost}},
        .lesson = *lesson,
        .words = words + lesson->first_word,
        .spellings = spellings,
        .alphabet = *alphabet,
        .folds_again =
            follows ? taught[-1].folds_again : alphabets_differ(alphabet, &lexicon->alphabet)};
}

static gboolean lesson_is_sound(const Lesson *lesson, size_t word_count, size_t bucket_count)
{
    Speller speller = {lesson->first_bucket, lesson->bucket_count, lesson->letter_cost};
    const Strength *strength = &lesson->strength;
    const float nats[] = {lesson->log_unseen, lesson->log_rarest, strength->handicap,
                          strength->slack,    strength->novelty,  strength->most_lift};
    for (size_t i = 0; i < G_N_ELEMENTS(nats); i++)
        if (!(fabsf(nats[i]) <= MOST_NATS))
            return FALSE;
    return lesson->script < SCRIPT_COUNT && lesson->word_count > 0 &&
           (size_t)lesson->first_word + lesson->word_count <= word_count &&
           speller_fits(&speller, bucket_count) && strength->leaning >= 0 &&
           strength->leaning < 1e4F;
}

gboolean load_taught_lanes(Lexicon *lexicon, LkLoad *load, GError **error)
{
    size_t numbers, name_bytes, word_count, slots;
    const uint32_t *version;
    const char *names;
    const TaughtWord *words;
    const SpellerBucket *spellings;
    Alphabet alphabet;
    const Lesson *lessons = lk_load_list(load, "taught lanes", LK_U32, &numbers, NULL);
    if (!lessons)
        return TRUE;
    if (!(version = lk_load_array(load, "taught version", LK_U32, 1, error)))
        return FALSE;
    if (*version != TAUGHT_VERSION)
        return lk_fail(error, LK_ERROR_MODEL,
                       "its taught words have hash version %u: upgrade lidkit", *version);
    if (!(names = lk_load_list(load, "taught labels", LK_U8, &name_bytes, error)) ||
        !(words = lk_load_list(load, "taught words", LK_U64, &word_count, error)) ||
        !(spellings = lk_load_list(load, "taught spellings", LK_U16, &slots, error)) ||
        !alphabet_load(&alphabet, load, error))
        return FALSE;
    const char *end = names + name_bytes;
    for (size_t i = 0; i < numbers * sizeof(uint32_t) / sizeof *lessons; i++) {
        int32_t label = memchr(names, 0, end - names) ? lk_labels_find(load->shape->labels, names)
                                                      : LK_NO_LABEL;
        if (label == LK_NO_LABEL ||
            !lesson_is_sound(&lessons[i], word_count, slots / SPELLER_SLOTS))
            return lexicon_damaged("list of taught languages", error);
        add_taught_lane(lexicon, label, &lessons[i], words, spellings, &alphabet);
        names += strlen(names) + 1;
    }
    return TRUE;
}
