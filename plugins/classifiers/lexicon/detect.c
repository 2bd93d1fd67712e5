/* Labels texts. Short ones go in groups, so that their look-ups wait for memory together. */
#include "evidence.h"

enum { GROUP_WORDS = 128, GROUP_TEXTS = 32 };

/* Asks for every word's bucket before it reads the first. */
KERNEL void look_up_words(const Lexicon *lexicon, Workspace *space)
{
    const Table table = lexicon->words;
    size_t count = space->words.count;
    for (size_t i = 0; i < count; i++) {
        const Word *word = &space->words.list[i];
        if (lexicon->scripts[word->script].count > 1) {
            space->hashes[i] = words_hash(&space->words, word);
            table_prefetch(&table, space->hashes[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        Entry entry = {0};
        if (lexicon->scripts[space->words.list[i].script].count > 1) {
            entry = table_find(&table, space->hashes[i]);
            prefetch_row(&table, entry.row);
        }
        space->entries[i] = entry;
    }
}

/* For a text that is one stretch, as most are. */
KERNEL void answer_stretch(const Lexicon *lexicon, const Workspace *space, const Stretch *stretch,
                           Answer *answer)
{
    int16_t sums[MOST_LANES];
    float logits[MOST_LANES];
    const Script *lanes = stretch->lanes;
    unsigned best = lanes->count > 1 ? score_stretch(lexicon, space, stretch, sums, logits) : 0;
    if (!names_language(lanes, stretch->biases, best))
        return;
    answer->label = (int32_t)lanes->varieties[best].label;
    if (lanes->count > 1)
        answer->confidence = soften(
            lanes, logits, best, caution(lanes->varieties->script, stretch->end - stretch->first));
    else
        answer->confidence = logits[0] = 1;
    if (answer->row)
        add_to_row(lanes, logits, answer->confidence, answer->row);
}

typedef struct {
    const Lexicon *lexicon;
    Workspace *space;
    const LkBatch *batch;
    gboolean best_only;
    LkScores *out;
} Detection;

KERNEL Answer begin_answer(const Detection *detection, size_t item)
{
    Answer answer = {.label = LK_NO_LABEL};
    if (!detection->best_only)
        answer.row = memset(lk_scores_row(detection->out, item), 0,
                            detection->out->labels->count * sizeof *answer.row);
    if (detection->batch->hints || detection->space->hinted != LK_NO_LABEL)
        set_hint(detection->lexicon, detection->space,
                 item_hint_label(detection->out->labels, detection->batch, item));
    return answer;
}

/* The words' mean frequency band from 0 to 1, or 0 unless all are known. */
static float familiarity(const Entry *entries, size_t first, size_t end)
{
    unsigned sum = 0;
    for (size_t i = first; i < end; i++) {
        if (!entries[i].band)
            return 0;
        sum += entries[i].band;
    }
    return sum ? (float)sum / (float)(RAREST_DECADE * (end - first)) : 0;
}

KERNEL void end_answer(const Detection *detection, size_t item, const Answer *answer)
{
    detection->out->decisions[item] = answer->label;
    detection->out->confidences[item] = answer->confidence;
}

LK_VECTORIZED static void detect_long_text(const Detection *detection, size_t item)
{
    Workspace *space = detection->space;
    Answer answer = begin_answer(detection, item);
    LkText rest = detection->batch->texts[item];
    while (words_next(&space->words, &detection->lexicon->alphabet, &rest)) {
        look_up_words(detection->lexicon, space);
        tally_words(detection->lexicon, space, 0, space->words.count);
    }
    answer_tallies(detection->lexicon, space, &answer);
    end_answer(detection, item, &answer);
}

/* Labels short texts from `item` on, and returns how many. */
LK_VECTORIZED static size_t detect_group(const Detection *detection, size_t item)
{
    const Lexicon *lexicon = detection->lexicon;
    Workspace *space = detection->space;
    const LkText *texts = detection->batch->texts + item;
    size_t starts[GROUP_TEXTS + 1] = {0}, count = 0, bytes = 0;
    size_t most = MIN(GROUP_TEXTS, detection->batch->count - item);
    words_reset(&space->words);
    while (count < most && space->words.count < GROUP_WORDS &&
           (bytes += texts[count].length) <= PIECE_BYTES) {
        words_add(&space->words, &lexicon->alphabet, texts[count]);
        starts[++count] = space->words.count;
    }
    look_up_words(lexicon, space);

    for (size_t i = 0; i < count; i++) {
        /* A lone unknown word is sure to be spelled out. */
        const Word *word = &space->words.list[starts[i]];
        if (starts[i + 1] == starts[i] + 1 && !space->entries[starts[i]].band &&
            lexicon->scripts[word->script].count > 1)
            prefetch_word_spelling(lexicon, space, word);
    }
    for (size_t i = 0; i < count; i++) {
        Answer answer = begin_answer(detection, item + i);
        if (starts[i] < starts[i + 1]) {
            Stretch stretch = find_stretch(lexicon, space, starts[i], starts[i + 1]);
            if (stretch.end == starts[i + 1]) {
                answer_stretch(lexicon, space, &stretch, &answer);
            } else {
                tally_words(lexicon, space, starts[i], starts[i + 1]);
                answer_tallies(lexicon, space, &answer);
            }
        }
        end_answer(detection, item + i, &answer);
        if (detection->out->familiarities)
            detection->out->familiarities[item + i] =
                familiarity(space->entries, starts[i], starts[i + 1]);
    }
    return count;
}

void detect_items(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                  const float *weights, gboolean best_only, LkScores *out)
{
    set_weights(lexicon, space, weights);
    Detection detection = {lexicon, space, batch, best_only, out};
    for (size_t item = 0; item < batch->count;) {
        if (batch->texts[item].length > PIECE_BYTES)
            detect_long_text(&detection, item++);
        else
            item += detect_group(&detection, item);
    }
}

void weigh_texts(const Lexicon *lexicon, Workspace *space, const LkText *texts,
                 const float *weights, LkScores *out)
{
    g_autofree float *even = g_new(float, lexicon->labels->count);
    for (size_t label = 0; label < lexicon->labels->count; label++)
        even[label] = weights[label] > 0;
    detect_items(lexicon, space, &(LkBatch){.count = out->count, .texts = texts}, even, FALSE, out);
}
