/* Labels texts. Short ones go in batches, so that their look-ups wait for memory together. Long
 * ones are sampled first. */
#include "detect.h"

#include "plugins/common/utf8.h"
#include "taught.h"

enum { LOOK_UP_WORDS = 128, LOOK_UP_TEXTS = 128, TEXTS_IN_STEP = 4 };
enum { WINDOWS = 24, WINDOW_BYTES = 40, LONGEST_UNSAMPLED = 2 * WINDOWS * WINDOW_BYTES };

/* The first space from `place` on if one is near, or else the next start of a character. */
static size_t next_cut(LkText text, size_t place)
{
    if (place >= text.length)
        return text.length;
    const char *space = memchr(text.data + place, ' ', MIN(WINDOW_BYTES, text.length - place));
    if (space)
        return space - text.data;
    for (size_t limit = MIN(place + 3, text.length);
         place < limit && utf8_continues(text.data[place]);)
        place++;
    return place;
}

/* Appends the window at `start` to a sample of `*length` bytes, and returns where it ends. */
static size_t add_window(LkText text, size_t start, char *sample, size_t *length)
{
    size_t end = next_cut(text, start + WINDOW_BYTES);
    memcpy(sample + *length, text.data + start, end - start);
    *length += end - start;
    sample[(*length)++] = ' ';
    return end;
}

/* A window from each equal part of the text, at places that no regular pattern can match. */
static LkText sample_bytes(LkText text, char *buffer)
{
    size_t length = 0, part = text.length / WINDOWS;
    for (size_t i = 0; i < WINDOWS; i++)
        add_window(text, next_cut(text, i * part + mix_hash(i, 0) % (part - WINDOW_BYTES)), buffer,
                   &length);
    return (LkText){buffer, length};
}

/* A window from each equal part of the text's letters, which takes two readings. */
static LkText sample_letters(const Alphabet *alphabet, Words *words, LkText text, char *buffer)
{
    size_t total = 0, seen = 0, windows = 0, length = 0, end = 0;
    for (LkText rest = text; words_next(words, alphabet, &rest);)
        for (size_t i = 0; i < words->count; i++)
            total += words->list[i].length;
    LkText rest = text;
    for (size_t piece = 0; words_next(words, alphabet, &rest); piece = text.length - rest.length)
        for (const Word *word = words->list; word < words->list + words->count; word++) {
            if (piece + word->source >= end && seen * WINDOWS >= windows * total) {
                end = add_window(text, piece + word->source, buffer, &length);
                windows++;
            }
            seen += word->length;
        }
    return (LkText){buffer, length};
}

static void look_up_piece(const Lexicon *lexicon, Workspace *space, LkText piece)
{
    words_reset(&space->words);
    read_words(lexicon, space, piece);
    find_entries(lexicon, space);
}

/* A text in two languages has a small lead, and much evidence that its leader does not own. */
static gboolean sample_settles(const Scores *scores)
{
    if (!scores->best_group)
        return TRUE;
    float second = EXCLUDED, regret = -scores->best_group->sums[scores->best_column];
    for (const Group *group = scores->groups; group < scores->groups + scores->group_count;
         group++) {
        for (unsigned column = 0; column < column_count(group); column++)
            if (group != scores->best_group || column != scores->best_column)
                second = MAX(second, group->logits[column]);
        regret += group->script->total ? group->sums[owner_slot(group->script)] : 0;
    }
    return (scores->best_logit - second) / scores->scale > MAX(SAMPLE_LEAD, 2 * regret);
}

/* Scores all of a text in the columns that its sample chose. */
static void score_whole(const Lexicon *lexicon, Workspace *space, LkText rest, Scores *scores)
{
    /* Many known words tell a script's dense lanes apart. Anything else needs spelling. */
    scores->stage = scores->group_count > 1 ? STAGE_SPELLED : STAGE_DENSE;
    Group *groups = scores->groups, *end = groups + scores->group_count;
    for (Group *group = groups; group < end; group++) {
        if (group->candidate_count || 2 * group->unknown_words > group->words)
            scores->stage = STAGE_SPELLED;
        /* The sample may have only a few words of a script of which the text has many. */
        group->context += MANY_WORDS - group->context % EXTENTS;
        clear_sums(group);
    }
    while (rest.length > 0) {
        look_up_piece(lexicon, space, take_piece(&rest));
        for (size_t first = 0, next; first < space->words.count; first = next) {
            next = script_end(&space->words, first, space->words.count);
            Group *group = groups;
            while (group < end &&
                   group->script != &lexicon->scripts[space->words.list[first].script])
                group++;
            if (group == end || group->script->total == 0)
                continue;
            group->first = first;
            group->end = next;
            if (scores->stage == STAGE_DENSE)
                add_dense(lexicon, space, group);
            else
                add_evidence(lexicon, space, group, scores->stage);
        }
    }
    update_scores(lexicon, space, scores);
}

/* Windows at even places can miss the words of a text, as among tables of numbers. */
static LkText choose_sample(const Lexicon *lexicon, Workspace *space, LkText prose, char *buffer)
{
    LkText sample = prose.length > LONGEST_UNSAMPLED ? sample_bytes(prose, buffer) : prose;
    look_up_piece(lexicon, space, sample);
    if (prose.length > LONGEST_UNSAMPLED && space->words.count < WINDOWS) {
        sample = sample_letters(&lexicon->alphabet, &space->words, prose, buffer);
        look_up_piece(lexicon, space, sample);
    }
    return sample;
}

LkText score_prose(const Lexicon *lexicon, Workspace *space, LkText prose, char buffer[PIECE_BYTES],
                   Scores *scores)
{
    LkText sample = choose_sample(lexicon, space, prose, buffer);
    score_text(lexicon, space, scores);
    weigh_taught_lanes(lexicon, space, sample, scores);
    if (prose.length <= LONGEST_UNSAMPLED || sample_settles(scores))
        return sample;
    const Scores sampled = *scores;
    score_whole(lexicon, space, prose, scores);
    for (size_t i = 0; i < scores->group_count; i++) {
        scores->groups[i].first = sampled.groups[i].first;
        scores->groups[i].end = sampled.groups[i].end;
    }
    /* The chance of a known language was fitted on texts that went through the gate. */
    scores->stage = sampled.stage;
    memcpy(scores->features, sampled.features, sizeof scores->features);
    look_up_piece(lexicon, space, sample);
    return sample;
}

static void write_answer(const Lexicon *lexicon, const LkCall *call, const Scores *scores,
                         size_t item, LkScores *out)
{
    Answer answer = {.label = LK_NO_LABEL};
    if (!call->best_only)
        answer.row = memset(lk_scores_row(out, item), 0, out->labels->count * sizeof *answer.row);
    give_answer(lexicon, call->scratch, scores, &answer);
    if (lexicon->taught_count)
        add_taught_lanes(lexicon, call->scratch, scores, &answer);
    out->decisions[item] = answer.label;
    out->confidences[item] = answer.confidence;
}

/* A text's scores are one long chain of arithmetic, on which the gate then waits. Several texts go
 * through each step together, so that their chains overlap. A hint holds for one. */
static void answer_texts(const Lexicon *lexicon, const LkCall *call, size_t item,
                         const uint16_t *starts, size_t count, LkScores *out)
{
    Workspace *space = call->scratch;
    const LkBatch *batch = &call->input.batch;
    Scores scores[TEXTS_IN_STEP];
    for (size_t step; count > 0; count -= step, item += step, starts += step) {
        step = batch->hints ? 1 : MIN(count, TEXTS_IN_STEP);
        set_hint(lexicon, space, batch, item);
        for (size_t i = 0; i < step; i++)
            score_first_stage(lexicon, space, starts[i], starts[i + 1], &scores[i]);
        for (size_t i = 0; i < step; i++)
            score_later_stages(lexicon, space, &scores[i]);
        for (size_t i = 0; i < step; i++)
            write_answer(lexicon, call, &scores[i], item + i, out);
        for (size_t i = 0; out->familiarities && i < step; i++)
            out->familiarities[item + i] = familiarity(space->entries, starts[i], starts[i + 1]);
    }
}

/* Labels a long text, or short ones from `item` on, and returns how many. */
static size_t detect_some(const Lexicon *lexicon, const LkCall *call, size_t item, LkScores *out)
{
    Workspace *space = call->scratch;
    const LkBatch *batch = &call->input.batch;
    /* Taught lanes read a text's own bytes, which last only until the next is filtered. */
    size_t most = lexicon->taught_count ? 1 : MIN(LOOK_UP_TEXTS, batch->count - item);
    size_t count = 0, bytes = 0;
    uint16_t starts[LOOK_UP_TEXTS + 1];
    words_reset(&space->words);
    for (starts[0] = 0;
         count < most && space->words.count < LOOK_UP_WORDS &&
         (count == 0 || bytes + batch->texts[item + count].length <= LONGEST_UNSAMPLED);) {
        LkText prose = find_prose(lexicon, space, batch->texts[item + count]);
        if ((bytes += prose.length) > LONGEST_UNSAMPLED || lexicon->taught_count) {
            if (count > 0)
                break;
            char buffer[PIECE_BYTES];
            Scores scores;
            set_hint(lexicon, space, batch, item);
            score_prose(lexicon, space, prose, buffer, &scores);
            write_answer(lexicon, call, &scores, item, out);
            if (out->familiarities)
                out->familiarities[item] = familiarity(space->entries, 0, space->words.count);
            return 1;
        }
        read_words(lexicon, space, prose);
        starts[++count] = space->words.count;
    }
    find_entries(lexicon, space);
    spell_short_texts(lexicon, space, starts, count);
    answer_texts(lexicon, call, item, starts, count, out);
    return count;
}

void detect_items(const Lexicon *lexicon, const LkCall *call, LkScores *out)
{
    for (size_t item = 0; item < call->input.batch.count;)
        item += detect_some(lexicon, call, item, out);
}
