/* Labels each word of a sentence. It first finds the few languages that the sentence is in, and
 * then follows them from word to word. Each script's words are a sentence of their own. */
#include "detect.h"
#include "lattice.h"
#include "taught.h"

#include <math.h>

/* The lattice's states: the best lanes on the whole, and the best for the words that the first of
 * those fits badly. */
enum { LEADERS = 5, SECONDS = 9 };
/* A longer item is read in part. It has fewer words than a lattice holds. */
enum { LONGEST_ITEM = LATTICE_WORDS };

typedef struct {
    float none, share, prior_trust, growth;
} Rank;

static const Rank ranks[] = SENTENCE_LANGUAGES;

/* Items between spaces, to be read in one go. */
typedef struct {
    char text[PIECE_BYTES + LONGEST_ITEM];
    size_t first, count;
    uint16_t starts[LATTICE_WORDS + 1];
    uint8_t scripts[LATTICE_WORDS]; /* an item is in the script of its first word */
} Items;

/* The words of one script in a sentence, or in a part of a long one. */
typedef struct {
    const Lexicon *lexicon;
    Workspace *space;
    Items items;
    Scores scores;
    size_t word_count;
    Evidence words[LATTICE_WORDS];
    float column_priors[MOST_COLUMNS];

    size_t count; /* of states */
    int32_t labels[STATES];
    float priors[STATES];
    float nats[LATTICE_WORDS][STATES];
    Lattice lattice;
} Sentence;

/* In a code-mixed lane, the words that it takes from the first lane are still the first lane's. */
KERNEL void return_loans(Sentence *sentence, const Group *group)
{
    const Script *script = group->script;
    const int16_t *restrict penalties = sentence->lexicon->loan_penalties + script->offset;
    for (size_t i = 0; i < sentence->word_count; i++) {
        int16_t *steps = sentence->words[i].steps,
                least = (int16_t)(steps[0] + (int)(LOAN_LEAD * STEPS_PER_NAT));
        if (sentence->space->entries[group->first + i].row)
            for (size_t lane = 0; lane < whole_blocks(script->width); lane++)
                steps[lane] = (int16_t)(steps[lane] - (steps[lane] < least ? penalties[lane] : 0));
    }
}

KERNEL void read_sentence(Sentence *sentence)
{
    const Lexicon *lexicon = sentence->lexicon;
    Workspace *space = sentence->space;
    const Group *group = sentence->scores.groups;
    if (gate_opens(lexicon, &sentence->scores, STAGE_SPARSE))
        score_next_stage(lexicon, space, &sentence->scores);
    for (size_t i = 0; i < sentence->word_count; i += BATCH_WORDS)
        read_evidence(lexicon, space, group, group->first + i,
                      MIN(BATCH_WORDS, sentence->word_count - i), STAGE_SPELLED,
                      sentence->words + i);
    return_loans(sentence, group);

    const Script *script = group->script;
    memcpy(sentence->column_priors, space->priors.allowed + script->offset,
           script->width * sizeof(float));
    sentence->column_priors[noise_slot(script)] = EXCLUDED;
    for (unsigned column = script->width; column < column_count(group); column++)
        sentence->column_priors[column] =
            column < script->width + group->candidate_count
                ? SPARSE_PRIOR_TRUST * space->priors.allowed[slot_of_column(group, column)]
                : EXCLUDED;
}

/* Makes states of the best columns that are none yet, and returns the first. */
KERNEL unsigned add_states(Sentence *sentence, const int16_t *sums, float prior_trust, size_t most)
{
    const Group *group = sentence->scores.groups;
    size_t columns = whole_blocks(column_count(group));
    float logits[MOST_COLUMNS];
    for (size_t column = 0; column < columns; column++)
        logits[column] =
            (float)sums[column] / STEPS_PER_NAT + prior_trust * sentence->column_priors[column];
    unsigned first = best_lane(logits, columns);
    float least =
        MAX(logits[first] - TAGGING_BEAM - TAGGING_BEAM_PER_WORD * (float)sentence->word_count,
            LEAST_LOGIT);
    for (unsigned column = first; most-- > 0 && logits[column] >= least;
         column = best_lane(logits, columns)) {
        size_t state = sentence->count++;
        sentence->labels[state] =
            (int32_t)sentence->lexicon->slots[slot_of_column(group, column)].lane->label;
        sentence->priors[state] = sentence->column_priors[column];
        logits[column] = sentence->column_priors[column] = EXCLUDED;
        for (size_t i = 0; i < sentence->word_count; i++)
            sentence->nats[i][state] = (float)sentence->words[i].steps[column] / STEPS_PER_NAT;
    }
    return first;
}

KERNEL void choose_states(Sentence *sentence)
{
    size_t columns = whole_blocks(column_count(sentence->scores.groups));
    int16_t sums[MOST_COLUMNS] = {0}, gains[MOST_COLUMNS] = {0};
    for (size_t i = 0; i < sentence->word_count; i++)
        for (size_t column = 0; column < columns; column++)
            sums[column] = (int16_t)(sums[column] + sentence->words[i].steps[column]);
    unsigned leader = add_states(sentence, sums, 1, LEADERS);
    for (size_t i = 0; i < sentence->word_count; i++) {
        const int16_t *steps = sentence->words[i].steps;
        int16_t least = (int16_t)(steps[leader] + (int)(SWITCH_COST * STEPS_PER_NAT));
        for (size_t column = 0; column < columns; column++)
            gains[column] = (int16_t)(gains[column] + MAX((int16_t)(steps[column] - least), 0));
    }
    add_states(sentence, gains, ranks[1].prior_trust, SECONDS);
}

/* A label that has a state keeps it, with the better evidence for each word. */
static void add_taught_state(Sentence *sentence, const TaughtScore *score, const float *nats)
{
    size_t state = 0;
    while (state < sentence->count && sentence->labels[state] != (int32_t)score->taught->lane.label)
        state++;
    if (state == STATES)
        return;
    sentence->count = MAX(sentence->count, state + 1);
    sentence->labels[state] = (int32_t)score->taught->lane.label;
    sentence->priors[state] = MAX(sentence->priors[state], score->log_prior);
    for (size_t i = 0; i < sentence->word_count; i++)
        sentence->nats[i][state] = MAX(sentence->nats[i][state], nats[i]);
}

/* Follows the two taught lanes that gain most on the base's first state. A domain's lanes are for
 * whole texts. */
static void add_taught_states(Sentence *sentence)
{
    const Lexicon *lexicon = sentence->lexicon;
    const Group *group = sentence->scores.groups;
    LkText text = {sentence->items.text, sentence->items.starts[sentence->items.count]};
    struct {
        TaughtScore score;
        float gain, nats[LATTICE_WORDS];
    } next, best[2] = {0};
    for (size_t i = 0; !group->script->total && i < sentence->word_count; i++)
        read_evidence(lexicon, sentence->space, group, group->first + i, 1, STAGE_SPELLED,
                      sentence->words + i);
    for (const TaughtLane *taught = lexicon->taught;
         taught < lexicon->taught + lexicon->taught_count; taught++) {
        next.score = start_taught_score(lexicon, sentence->space, text, &sentence->scores, taught);
        if (next.score.group < 0 || taught->lesson.strength.is_domain)
            continue;
        next.gain = 0;
        for (size_t i = 0; i < sentence->word_count; i++) {
            int steps = taught_steps(lexicon, sentence->space, text, &next.score, group->first + i,
                                     sentence->words + i);
            next.nats[i] = (float)steps / STEPS_PER_NAT - taught->lesson.strength.handicap;
            next.gain += MAX(next.nats[i] - sentence->nats[i][0], 0);
        }
        if (next.gain > best[1].gain)
            best[1] = next.gain > best[0].gain ? best[0] : next;
        if (next.gain > best[0].gain)
            best[0] = next;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(best) && best[i].score.taught; i++)
        add_taught_state(sentence, &best[i].score, best[i].nats);
}

/* How much of the sentence to expect in each state: its chance of being the first language, or the
 * second or third. Each counts the evidence that those before it leave unexplained. */
KERNEL void weigh_states(const Sentence *sentence, float *prior)
{
    float explained[LATTICE_WORDS];
    for (size_t i = 0; i < sentence->word_count; i++)
        explained[i] = -LOAN_PENALTY;
    memset(prior, 0, STATES * sizeof *prior);
    for (const Rank *rank = ranks; rank < ranks + G_N_ELEMENTS(ranks); rank++) {
        float logits[STATES] = {0}, scale = 1 / (1 + rank->growth * (float)sentence->word_count);
        for (size_t i = 0; i < sentence->word_count; i++)
#pragma omp simd
            for (size_t state = 0; state < STATES; state++)
                logits[state] += MAX(sentence->nats[i][state] - explained[i], 0);
        for (size_t state = 0; state < STATES; state++)
            logits[state] = scale * logits[state] + rank->prior_trust * sentence->priors[state];
        size_t best = best_lane(logits, STATES);
        float top = MAX(logits[best], rank->none);
        float share = rank->share / (sum_odds(logits, top, STATES) + lk_exp(rank->none - top));
        for (size_t state = 0; state < STATES; state++)
            prior[state] += share * lk_exp(logits[state] - top);
        /* A word that a language uses often is no sign of another, however often that one does. */
        for (size_t i = 0; i < sentence->word_count; i++) {
            float nats = sentence->nats[i][best];
            float frequency = nats + (float)sentence->words[i].floor / STEPS_PER_NAT;
            float common =
                sentence->words[i].is_spelled ? 0 : MAX(frequency - RARE_LOG_FREQUENCY, 0);
            explained[i] = MAX(explained[i], nats + SWITCH_COST + common);
        }
    }
    normalize(prior);
}

/* Joins the words of each item into a row of the lattice, and lists the items. */
KERNEL void fill_lattice(Sentence *sentence, size_t *items, LkScores *out)
{
    const Workspace *space = sentence->space;
    Lattice *lattice = &sentence->lattice;
    size_t offset = sentence->scores.groups->first, item = 0;
    const Word *words = space->words.list + offset;
    Moves moves = sentence->lexicon->moves;
    float scale = moves.scale / (float)sentence->lexicon->temperature;
    lattice->switch_chance = moves.switch_chance;
    lattice->count = 0;
    for (size_t first = 0, end; first < sentence->word_count; first = end) {
        while (words[first].source >= sentence->items.starts[item + 1])
            item++;
        float nats[STATES] = {0};
        for (end = first;
             end < sentence->word_count && words[end].source < sentence->items.starts[item + 1];
             end++)
#pragma omp simd
            for (size_t state = 0; state < STATES; state++)
                nats[state] += sentence->nats[end][state];
        if (sentence->items.scripts[item] != words->script)
            continue;
        float top = nats[best_lane(nats, STATES)];
        for (size_t state = 0; state < STATES; state++)
            lattice->rows[lattice->count][state] = lk_exp(MAX((nats[state] - top) * scale, -25));
        float known = familiarity(space->entries, offset + first, offset + end);
        items[lattice->count] = sentence->items.first + item;
        if (out->familiarities)
            out->familiarities[items[lattice->count]] = known;
        lattice->insert_chances[lattice->count++] =
            known > GRAMMAR_FAMILIARITY ? GRAMMAR_INSERT_CHANCE : moves.insert_chance;
    }
}

LK_VECTORIZED static void tag_script(Sentence *sentence, gboolean best_only, LkScores *out)
{
    sentence->count = 0;
    for (size_t state = 0; state < STATES; state++)
        sentence->priors[state] = EXCLUDED;
    for (size_t i = 0; i < sentence->word_count; i++)
        for (size_t state = 0; state < STATES; state++)
            sentence->nats[i][state] = -1e4F;
    if (sentence->scores.groups->script->total) {
        read_sentence(sentence);
        choose_states(sentence);
    }
    if (sentence->lexicon->taught_count)
        add_taught_states(sentence);
    if (sentence->count == 0)
        return;

    size_t items[LATTICE_WORDS];
    Lattice *lattice = &sentence->lattice;
    weigh_states(sentence, lattice->prior);
    fill_lattice(sentence, items, out);
    lattice_solve(lattice);
    for (size_t i = 0; i < lattice->count; i++) {
        const float *row = lattice->rows[i];
        size_t best = best_lane(row, STATES);
        if (!(row[best] > 0))
            continue;
        out->decisions[items[i]] = sentence->labels[best];
        out->confidences[items[i]] = row[best];
        for (size_t state = 0; !best_only && state < sentence->count; state++)
            lk_scores_row(out, items[i])[sentence->labels[state]] += row[state];
    }
}

static LkText join_items(Sentence *sentence, const LkText *texts, size_t count,
                         gboolean finds_prose)
{
    Items *items = &sentence->items;
    size_t length = items->starts[0] = 0;
    for (items->count = 0; items->count < MIN(count, LATTICE_WORDS);) {
        LkText text = texts[items->count];
        text = finds_prose ? find_prose(sentence->lexicon, sentence->space, text) : text;
        text.length = MIN(text.length, LONGEST_ITEM);
        if (length + text.length >= PIECE_BYTES)
            break;
        if (text.length)
            memcpy(items->text + length, text.data, text.length);
        length += text.length;
        items->text[length++] = ' ';
        items->starts[++items->count] = length;
    }
    return (LkText){items->text, length};
}

/* Reads items from `first` on for as long as their words fit in a lattice. */
static void read_items(Sentence *sentence, const LkBatch *batch, size_t first, size_t end)
{
    Items *items = &sentence->items;
    Words *words = &sentence->space->words;
    LkText text = join_items(sentence, batch->texts + first, end - first, FALSE);
    if (!is_plain_prose(text))
        text = join_items(sentence, batch->texts + first, end - first, TRUE);
    items->first = first;
    words_reset(words);
    words_add(words, &sentence->lexicon->alphabet, text);
    for (size_t place = 0, item = 0, start = 0; place < words->count; place++) {
        for (; words->list[place].source >= items->starts[item + 1]; item++)
            start = place;
        items->scripts[item] = words->list[start].script;
        if (place == LATTICE_WORDS) {
            /* Only a damaged alphabet finds so many words in the first item. */
            words->count = item ? start : place;
            items->count = MAX(item, 1);
        }
    }
    mark_words(sentence->lexicon, sentence->space, 0);
    find_entries(sentence->lexicon, sentence->space);
}

void tag_sentences(const Lexicon *lexicon, const LkCall *call, LkScores *out)
{
    const LkBatch *batch = &call->input.batch;
    Sentence *sentence = g_aligned_alloc(1, sizeof *sentence, _Alignof(Sentence));
    sentence->lexicon = lexicon;
    Workspace *space = sentence->space = call->scratch;
    for (size_t item = 0; item < batch->count; item++) {
        out->decisions[item] = LK_NO_LABEL;
        out->confidences[item] = 0;
    }
    if (!call->best_only)
        memset(out->probabilities, 0, batch->count * out->labels->count * sizeof(float));
    for (size_t item = 0; item < batch->count;) {
        set_hint(lexicon, space, batch, item);
        for (size_t end = lk_sentence_end(batch, item); item < end; item += sentence->items.count) {
            read_items(sentence, batch, item, end);
            for (size_t first = 0; first < space->words.count; first += sentence->word_count) {
                sentence->word_count = script_end(&space->words, first, space->words.count) - first;
                score_first_stage(lexicon, space, first, first + sentence->word_count,
                                  &sentence->scores);
                tag_script(sentence, call->best_only, out);
            }
        }
    }
    g_aligned_free(sentence);
}
