/* Labels texts. Short ones go in groups, so that their look-ups wait for memory together. */
#include "contest.h"

enum { GROUP_WORDS = 128, GROUP_TEXTS = 128 };

/* For a text that is one stretch, as most are. */
KERNEL void answer_stretch(const Lexicon *lexicon, Workspace *space, const Stretch *stretch,
                           Answer *answer)
{
    const Script *lanes = stretch->lanes;
    if (!has_tables(lanes)) {
        if (lanes->count == 0 || stretch->biases[0] == EXCLUDED)
            return;
        *answer = (Answer){(int32_t)lanes->varieties->label, 1, answer->row};
        if (answer->row)
            answer->row[answer->label] = 1;
        return;
    }
    int16_t sums[MOST_LANES];
    Contest contest;
    contest.lanes = lanes;
    contest.word_count = stretch->end - stretch->first;
    contest.best = score_stretch(lexicon, space, stretch, sums, contest.logits);
    contest.outsider = EXCLUDED;
    if (space->restricted && lexicon->open_set) {
        float evidence[MOST_LANES], scale = nats_per_step(lexicon);
        for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++)
            evidence[lane] = (float)sums[lane] * scale;
        contest.outsider = best_outsider(space, lanes, evidence);
    }
    float chance = settle(lexicon, space, stretch->first, stretch->end, &contest);
    if (contest.best == NO_LANE)
        return;
    answer->label = winning_label(&contest);
    answer->confidence = chance * contest.probability;
    if (answer->row)
        add_to_row(&contest, 1, answer->row);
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
                 item_hint_label(detection->lexicon, detection->batch, item));
    return answer;
}

KERNEL void end_answer(const Detection *detection, size_t item, const Answer *answer)
{
    detection->out->decisions[item] = answer->label;
    detection->out->confidences[item] = answer->confidence;
}

/* Into a list that has LONGEST_WORD letters for each word. */
static inline void copy_word(Words *to, size_t place, const Words *from, size_t word)
{
    memcpy(to->letters + place * LONGEST_WORD, from->letters + from->list[word].start,
           LONGEST_WORD);
    to->list[place] = from->list[word];
    to->list[place].start = place * LONGEST_WORD;
}

/* Copies every `stride`th word to the sample, which thins itself out when it is full. */
static void extend_sample(Workspace *space, size_t *stride, size_t *next)
{
    enum { MOST = 2 * SAMPLE_WORDS + SAMPLE_WORDS / 2, THINNING = 3 };
    Words *sample = &space->sample;
    for (; *next < space->words.count; *next += *stride) {
        if (sample->count == MOST) {
            sample->count = MOST / THINNING;
            for (size_t i = 1; i < sample->count; i++)
                copy_word(sample, i, sample, THINNING * i);
            for (size_t i = 1; i < sample->count; i++)
                space->sample_discounts[i] = space->sample_discounts[THINNING * i];
            *stride *= THINNING;
        }
        space->sample_discounts[sample->count] = space->discounts[*next];
        copy_word(sample, sample->count++, &space->words, *next);
    }
    *next -= space->words.count;
}

LK_VECTORIZED static void detect_long_text(const Detection *detection, size_t item, LkText rest)
{
    const Lexicon *lexicon = detection->lexicon;
    Workspace *space = detection->space;
    Answer answer = begin_answer(detection, item);
    size_t stride = rest.length / (SAMPLE_WORDS * 16) | 1, next = 0;
    words_reset(&space->sample);
    while (rest.length > 0) {
        words_reset(&space->words);
        read_words(lexicon, space, take_piece(&rest));
        find_entries(lexicon, space);
        tally_words(lexicon, space, 0, space->words.count);
        extend_sample(space, &stride, &next);
    }
    space->words.count = space->sample.count;
    for (size_t i = 0; i < space->sample.count; i++) {
        copy_word(&space->words, i, &space->sample, i);
        space->discounts[i] = space->sample_discounts[i];
        hash_word(lexicon, space, i);
    }
    find_entries(lexicon, space);
    answer_tallies(lexicon, space, 0, space->words.count, &answer);
    end_answer(detection, item, &answer);
}

/* Short texts whose words are in the workspace. */
typedef struct {
    size_t first_item, count;
    uint16_t starts[GROUP_TEXTS + 1]; /* of each one's words */
} Group;

LK_VECTORIZED static void answer_text(const Detection *detection, const Group *group, size_t text,
                                      const int16_t *spelled)
{
    const Lexicon *lexicon = detection->lexicon;
    Workspace *space = detection->space;
    size_t item = group->first_item + text, first = group->starts[text],
           end = group->starts[text + 1];
    Answer answer = begin_answer(detection, item);
    if (first < end) {
        Stretch stretch = find_stretch(lexicon, space, first, end);
        stretch.spelled = spelled;
        if (stretch.end == end) {
            answer_stretch(lexicon, space, &stretch, &answer);
        } else {
            tally_words(lexicon, space, first, end);
            answer_tallies(lexicon, space, first, end, &answer);
        }
    }
    end_answer(detection, item, &answer);
    if (detection->out->familiarities)
        detection->out->familiarities[item] = familiarity(space->entries, first, end);
}

/* A lone unknown word is sure to be spelled out, so those of each script share their batches. */
static void answer_lone_words(const Detection *detection, const Group *group, uint8_t *texts,
                              size_t count)
{
    Workspace *space = detection->space;
    while (count > 0) {
        unsigned script = space->words.list[group->starts[*texts]].script;
        uint16_t places[GROUP_TEXTS + 1];
        uint8_t taken[GROUP_TEXTS + 1];
        size_t taken_count = 0, left = 0;
        for (size_t i = 0; i < count; i++) {
            texts[left] = taken[taken_count] = texts[i];
            places[taken_count] = group->starts[texts[i]];
            gboolean is_taken = space->words.list[places[taken_count]].script == script;
            taken_count += is_taken;
            left += !is_taken;
        }
        for (size_t done = 0; done < taken_count;) {
            size_t spelled =
                spell_words(detection->lexicon, space, places + done, taken_count - done);
            for (size_t i = 0; i < spelled; i++)
                answer_text(detection, group, taken[done++], space->batch.sums[i]);
        }
        count = left;
    }
}

static void answer_group(const Detection *detection, const Group *group)
{
    const Workspace *space = detection->space;
    uint8_t lone[GROUP_TEXTS + 1], others[GROUP_TEXTS + 1];
    size_t lone_count = 0, other_count = 0;
    for (size_t text = 0; text < group->count; text++) {
        size_t first = group->starts[text];
        gboolean is_lone =
            group->starts[text + 1] == first + 1 &&
            (space->entries[first].band == 0) &
                has_tables(&detection->lexicon->scripts[space->words.list[first].script]);
        lone[lone_count] = others[other_count] = text;
        lone_count += is_lone;
        other_count += !is_lone;
    }
    for (size_t i = 0; i < other_count; i++)
        answer_text(detection, group, others[i], NULL);
    answer_lone_words(detection, group, lone, lone_count);
}

/* Labels a long text, or short ones from `item` on, and returns how many. */
static size_t detect_group(const Detection *detection, size_t item)
{
    const Lexicon *lexicon = detection->lexicon;
    Workspace *space = detection->space;
    const LkText *texts = detection->batch->texts + item;
    size_t most = MIN(GROUP_TEXTS, detection->batch->count - item), bytes = 0;
    Group group;
    group.first_item = item;
    group.count = group.starts[0] = 0;
    words_reset(&space->words);
    while (group.count < most && space->words.count < GROUP_WORDS &&
           (group.count == 0 || bytes + texts[group.count].length <= PIECE_BYTES)) {
        LkText text = find_prose(lexicon, space, texts[group.count]);
        if ((bytes += text.length) > PIECE_BYTES) {
            if (group.count > 0)
                break;
            detect_long_text(detection, item, text);
            return 1;
        }
        read_words(lexicon, space, text);
        group.starts[++group.count] = space->words.count;
    }
    find_entries(lexicon, space);
    answer_group(detection, &group);
    return group.count;
}

void detect_items(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                  const float *weights, gboolean best_only, LkScores *out)
{
    set_weights(lexicon, space, weights);
    Detection detection = {lexicon, space, batch, best_only, out};
    for (size_t item = 0; item < batch->count;)
        item += detect_group(&detection, item);
}

void weigh_texts(const Lexicon *lexicon, Workspace *space, const LkText *texts,
                 const float *weights, LkScores *out)
{
    g_autofree float *even = g_new(float, lexicon->labels->count);
    for (size_t label = 0; label < lexicon->labels->count; label++)
        even[label] = weights[label] > 0;
    detect_items(lexicon, space, &(LkBatch){.count = out->count, .texts = texts}, even, FALSE, out);
}
