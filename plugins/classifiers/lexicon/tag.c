/* Labels each word of a sentence. It first finds the few languages that the sentence is in, and
 * then follows them from word to word. Each script's words are a sentence of their own. */
#include "evidence.h"
#include "lattice.h"
#include "shortlist.h"

/* The lanes that a sentence's words may get: the best on the whole, the best for the words that the
 * first of those fits badly, and sparse ones. */
enum { LEADERS = 4, SECONDS = 8, NOMINEES = 4, CANDIDATES = LEADERS + SECONDS + NOMINEES };
/* A longer item is read in part. It has fewer words than a sample holds. */
enum { LONGEST_ITEM = SAMPLE_WORDS };

/* A word counts for a further language by what it gains there beyond this, in nats. */
#define SWITCH_COST 1.5F
#define RARE_LOG_FREQUENCY (-12.0F)
/* How much a further language's prior counts. */
#define SECOND_PRIOR_TRUST 1.25F
/* For the second and the third language: the log odds that there is none, and its share of the
 * words beside the first's. */
static const struct {
    float none, weight;
} further[] = {{2, 0.7F}, {5, 0.2F}};
/* Evidence is divided by 1 + caution * words, so that a sentence's relatives and names do not
 * outweigh the priors. */
#define FIRST_CAUTION 0.85F
#define SECOND_CAUTION 0.03F
/* A lane that is further behind is no candidate. */
#define GREATEST_LAG 6.0F
#define LAG_PER_WORD 0.5F
/* With a greater share of strange words, sparse lanes are nominated. */
#define STRANGE_SHARE 0.4F
#define SWITCH_CHANCE 0.05F
#define INSERT_CHANCE 0.25F
/* A word that a code-mixed lane uses no more than this many steps above the most popular lane is a
 * loan there, and loses so many steps. */
enum { LOAN_LEAD = 5, LOAN_PENALTY = 40 };

/* The words of one script in a sentence, or in a part of a long one. */
typedef struct {
    const Lexicon *lexicon;
    Workspace *space;
    Sample sample;
    uint32_t items[SAMPLE_WORDS]; /* per word */
    LaneSums scores[SAMPLE_WORDS];

    size_t count; /* of candidates */
    uint32_t lanes[CANDIDATES];
    float biases[CANDIDATES];
    float nats[SAMPLE_WORDS][CANDIDATES]; /* each word's log likelihood */
} Sentence;

KERNEL void score_words(Sentence *sentence)
{
    Workspace *space = sentence->space;
    const Script *lanes = sentence->sample.lanes;
    uint16_t unknown_places[SAMPLE_WORDS + 1], unknown_words[SAMPLE_WORDS + 1];
    size_t unknown = 0;
    const Stretch stretch = {.lanes = lanes, .biases = space->biases + lanes->offset};
    const int16_t *mixed = space->loan_penalties + lanes->offset;
    for (size_t i = 0; i < sentence->sample.count; i++) {
        size_t place = sentence->sample.places[i];
        Entry entry = space->entries[place];
        int16_t *scores = sentence->scores[i];
        if (entry.row) {
            const int8_t *row = lanes->words.rows + entry.row;
            int16_t own = (int16_t)(row[0] + LOAN_LEAD);
#pragma omp simd
            for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++)
                scores[lane] = (int16_t)(row[lane] - (mixed[lane] & -(int16_t)(row[lane] < own)));
            continue;
        }
        memset(scores, 0, whole_blocks(lanes->width) * sizeof *scores);
        for (size_t cell = 0; cell < entry.cell_count; cell++)
            scores[entry.cells[cell].lane] = entry.cells[cell].score;
        unknown_places[unknown] = place;
        unknown_words[unknown] = i;
        unknown += !is_informative(space, entry, &stretch);
    }
    for (size_t done = 0; done < unknown;) {
        size_t spelled =
            spell_words(sentence->lexicon, space, unknown_places + done, unknown - done);
        for (size_t i = 0; i < spelled; i++)
            add_spelling(space->batch.sums[i], &stretch, 0,
                         // NOLINTNEXTLINE(*.ArraySubscript): it spells no more than it is given
                         sentence->scores[unknown_words[done++]]);
    }
}

/* Adds the best allowed lanes that are not yet candidates. */
KERNEL void add_candidates(Sentence *sentence, const int16_t *sums, float prior_trust, size_t most)
{
    const Script *lanes = sentence->sample.lanes;
    const float *biases = sentence->space->biases + lanes->offset;
    float logits[MOST_LANES];
    for (size_t lane = 0; lane < whole_blocks(lanes->width); lane++)
        logits[lane] = (float)sums[lane] / STEPS_PER_NAT + prior_trust * biases[lane];
    logits[lanes->count] = EXCLUDED;
    for (size_t i = 0; i < sentence->count; i++)
        logits[sentence->lanes[i]] = EXCLUDED;
    for (float least = EXCLUDED / 4; most > 0; most--) {
        unsigned lane = best_lane(logits, lanes->width);
        if (logits[lane] < least)
            break;
        least =
            MAX(least, logits[lane] - GREATEST_LAG - LAG_PER_WORD * (float)sentence->sample.count);
        logits[lane] = EXCLUDED;
        sentence->biases[sentence->count] = biases[lane];
        sentence->lanes[sentence->count++] = lane;
    }
}

KERNEL void choose_dense(Sentence *sentence)
{
    size_t width = whole_blocks(sentence->sample.lanes->width), words = sentence->sample.count;
    int16_t sums[MOST_LANES] = {0}, gains[MOST_LANES] = {0};
    for (size_t i = 0; i < words; i++)
        for (size_t lane = 0; lane < width; lane++)
            sums[lane] = (int16_t)(sums[lane] + sentence->scores[i][lane]);
    add_candidates(sentence, sums, 1, LEADERS);
    if (sentence->count == 0)
        return;
    for (size_t i = 0; i < words; i++) {
        const int16_t *scores = sentence->scores[i];
        int16_t least = (int16_t)(scores[sentence->lanes[0]] + (int)(SWITCH_COST * STEPS_PER_NAT));
        for (size_t lane = 0; lane < width; lane++)
            gains[lane] = (int16_t)(gains[lane] + MAX((int16_t)(scores[lane] - least), 0));
    }
    add_candidates(sentence, gains, SECOND_PRIOR_TRUST, SECONDS);
    for (size_t i = 0; i < words; i++)
        for (size_t k = 0; k < sentence->count; k++)
            sentence->nats[i][k] = (float)sentence->scores[i][sentence->lanes[k]] / STEPS_PER_NAT;
}

/* Sparse lanes are asked if some words are strange to every dense candidate that matters. */
KERNEL gboolean needs_nominees(Sentence *sentence)
{
    const Workspace *space = sentence->space;
    Sample *sample = &sentence->sample;
    size_t strange = 0;
    for (size_t i = 0; i < sample->count; i++) {
        size_t place = sample->places[i], best = 0;
        for (size_t k = 1; k < sentence->count; k++)
            best = sentence->nats[i][k] + sentence->biases[k] >
                           sentence->nats[i][best] + sentence->biases[best] + SWITCH_COST * 2
                       ? k
                       : best;
        sample->strangeness[i] = sentence->count == 0
                                     ? STRANGE
                                     : strangeness(sample->lanes, &space->words.list[place],
                                                   space->entries[place], sentence->lanes[best]);
        strange += sample->strangeness[i] == STRANGE;
    }
    sample->leader = sentence->count ? sentence->lanes[0] : NO_LANE;
    sample->weight = (float)sample->count;
    sample->strange_weight = (float)strange;
    return sample->strange_weight > STRANGE_SHARE * sample->weight ||
           expects_sparse(space, sample->lanes);
}

KERNEL void add_nominees(Sentence *sentence)
{
    Sample *sample = &sentence->sample;
    Shortlist shortlist;
    nominate(sentence->space, sample, NOMINEES, &shortlist);
    for (size_t i = 0; i < sample->count && shortlist.count; i++) {
        Reading readings[SHORTLIST + 1];
        read_word(sentence->lexicon, sentence->space, sample, i, &shortlist, FALSE, readings);
        float anchor =
            sentence->count ? sentence->nats[i][0] - readings[shortlist.count].log_probability : 0;
        for (size_t k = 0; k < shortlist.count; k++)
            sentence->nats[i][sentence->count + k] = anchor + readings[k].log_probability;
    }
    for (size_t k = 0; k < shortlist.count; k++) {
        sentence->biases[sentence->count] = shortlist.nominees[k].bias;
        sentence->lanes[sentence->count++] = shortlist.nominees[k].lane;
    }
}

/* Adds `weight` times the softmax of the logits and `none` to the prior; returns the best. */
KERNEL size_t share_out(const float *logits, float none, float weight, float *prior)
{
    size_t best = best_lane(logits, CANDIDATES);
    float top = MAX(logits[best], none), odds[CANDIDATES];
    for (size_t k = 0; k < CANDIDATES; k++)
        odds[k] = lk_exp(logits[k] - top);
    float scale = weight / (sum_lanes(odds, CANDIDATES) + lk_exp(none - top));
    for (size_t k = 0; k < CANDIDATES; k++)
        prior[k] += scale * odds[k];
    return best;
}

/* A word that a language uses often is no sign of another, however often that one uses it. */
KERNEL float switch_cost(const Sentence *sentence, size_t word, size_t candidate)
{
    Entry entry = sentence->space->entries[sentence->sample.places[word]];
    float frequency =
        dense_log_frequency(sentence->sample.lanes, entry, sentence->lanes[candidate]);
    return SWITCH_COST + MAX(frequency - RARE_LOG_FREQUENCY, 0);
}

KERNEL void add_gains(const float *nats, float explained, float trust, float *restrict logits)
{
    float gains[CANDIDATES];
#pragma omp simd
    for (size_t k = 0; k < CANDIDATES; k++)
        gains[k] = MAX(nats[k] - explained, 0);
#pragma omp simd
    for (size_t k = 0; k < CANDIDATES; k++)
        logits[k] += MIN(gains[k], WORD_CAP) * trust;
}

/* How much of the sentence to expect in each candidate: its chance of being the first language, or
 * the second or third. */
KERNEL void weigh_candidates(const Sentence *sentence, float *prior)
{
    size_t words = sentence->sample.count;
    float logits[CANDIDATES], explained[SAMPLE_WORDS];
    for (size_t k = 0; k < CANDIDATES; k++) {
        logits[k] = sentence->biases[k];
        prior[k] = 0;
    }
    for (size_t i = 0; i < words; i++) {
        explained[i] = EXCLUDED;
        for (size_t k = 0; k < CANDIDATES; k++)
            logits[k] += sentence->nats[i][k];
    }
    float top = logits[best_lane(logits, CANDIDATES)],
          caution = 1 / (1 + FIRST_CAUTION * (float)words);
    for (size_t k = 0; k < CANDIDATES; k++)
        logits[k] = (logits[k] - sentence->biases[k] - top) * caution + sentence->biases[k];
    size_t chosen = share_out(logits, EXCLUDED, 1, prior);
    float trust = 1 / (1 + SECOND_CAUTION * (float)words);
    for (size_t rank = 0; rank < G_N_ELEMENTS(further); rank++) {
        for (size_t k = 0; k < CANDIDATES; k++)
            logits[k] = SECOND_PRIOR_TRUST * sentence->biases[k];
        for (size_t i = 0; i < words; i++) {
            explained[i] =
                MAX(explained[i], sentence->nats[i][chosen] + switch_cost(sentence, i, chosen));
            add_gains(sentence->nats[i], explained[i], trust, logits);
        }
        chosen = share_out(logits, further[rank].none, further[rank].weight, prior);
    }
    normalize(prior, CANDIDATES);
}

/* Joins the words of each item, and puts their likelihoods in the lattice. */
KERNEL void fill_lattice(Sentence *sentence, Lattice *lattice, uint32_t *items, LkScores *out)
{
    const Sample *sample = &sentence->sample;
    for (size_t first = 0, end; first < sample->count; first = end) {
        float *row = sentence->nats[first];
        uint32_t item = items[lattice->count] = sentence->items[first];
        for (end = first + 1; end < sample->count && sentence->items[end] == item; end++)
            for (size_t k = 0; k < CANDIDATES; k++)
                row[k] += sentence->nats[end][k];
        float top = row[best_lane(row, CANDIDATES)],
              scale = 1 / (float)sentence->lexicon->temperature;
        for (size_t k = 0; k < CANDIDATES; k++)
            row[k] = lk_exp(MAX((row[k] - top) * scale, -20));
        float known = familiarity(sentence->space->entries, sample->places[first],
                                  sample->places[end - 1] + 1U);
        if (out->familiarities)
            out->familiarities[item] = known;
        lattice_add(lattice, row, known);
    }
}

LK_VECTORIZED static void tag_script(Sentence *sentence, gboolean best_only, LkScores *out)
{
    const Script *lanes = sentence->sample.lanes;
    sentence->count = 0;
    for (size_t k = 0; k < CANDIDATES; k++)
        sentence->biases[k] = EXCLUDED;
    for (size_t i = 0; i < sentence->sample.count; i++)
        for (size_t k = 0; k < CANDIDATES; k++)
            sentence->nats[i][k] = -1e4F;
    score_words(sentence);
    choose_dense(sentence);
    if (needs_nominees(sentence))
        add_nominees(sentence);
    if (sentence->count == 0)
        return;

    float prior[CANDIDATES], forward[SAMPLE_WORDS * CANDIDATES], backward[CANDIDATES],
        spare[CANDIDATES];
    uint32_t items[SAMPLE_WORDS];
    Lattice lattice;
    lattice.count = 0;
    lattice.switch_chance = SWITCH_CHANCE, lattice.insert_chance = INSERT_CHANCE;
    lattice.prior = prior, lattice.forward = forward, lattice.backward = backward,
    lattice.spare = spare;
    weigh_candidates(sentence, prior);
    fill_lattice(sentence, &lattice, items, out);
    lattice_solve(&lattice, CANDIDATES);
    for (size_t i = 0; i < lattice.count; i++) {
        float *row = lattice.rows[i];
        normalize(row, CANDIDATES);
        size_t best = best_lane(row, CANDIDATES);
        if (!(row[best] > 0))
            continue;
        out->decisions[items[i]] = (int32_t)lanes->varieties[sentence->lanes[best]].label;
        out->confidences[items[i]] = row[best];
        for (size_t k = 0; !best_only && k < sentence->count; k++)
            lk_scores_row(out, items[i])[lanes->varieties[sentence->lanes[k]].label] += row[k];
    }
}

/* Items between spaces, to be read in one go. */
typedef struct {
    char text[PIECE_BYTES + LONGEST_ITEM];
    size_t count;
    uint16_t starts[SAMPLE_WORDS + 1];
} Joined;

static LkText join_items(const Lexicon *lexicon, Workspace *space, const LkText *texts,
                         size_t count, gboolean finds_prose, Joined *joined)
{
    size_t length = joined->starts[0] = 0;
    for (joined->count = 0; joined->count < MIN(count, SAMPLE_WORDS);) {
        LkText text = texts[joined->count];
        text = finds_prose ? find_prose(lexicon, space, text) : text;
        text.length = MIN(text.length, LONGEST_ITEM);
        if (length + text.length >= PIECE_BYTES)
            break;
        if (text.length)
            memcpy(joined->text + length, text.data, text.length);
        length += text.length;
        joined->text[length++] = ' ';
        joined->starts[++joined->count] = length;
    }
    return (LkText){joined->text, length};
}

/* Reads items for as long as their words fit in a sample, and returns where it stopped. An item
 * is in the script of its first word. */
static size_t read_items(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                         size_t item, size_t end, uint32_t *owners)
{
    Joined joined;
    LkText text = join_items(lexicon, space, batch->texts + item, end - item, FALSE, &joined);
    if (!is_plain_prose(text))
        text = join_items(lexicon, space, batch->texts + item, end - item, TRUE, &joined);
    Words *words = &space->words;
    words_reset(words);
    words_add(words, &lexicon->alphabet, text);
    size_t owner = 0, first = 0;
    for (size_t place = 0; place < words->count; place++) {
        for (; words->list[place].source >= joined.starts[owner + 1]; owner++)
            first = place;
        if (place == SAMPLE_WORDS) {
            words->count = first;
            return item + owner;
        }
        owners[place] =
            words->list[place].script == words->list[first].script ? item + owner : UINT32_MAX;
        space->discounts[place] = 0;
        hash_word(lexicon, space, place);
    }
    return item + joined.count;
}

LK_VECTORIZED static void tag_items(Sentence *sentence, uint32_t *owners, gboolean best_only,
                                    LkScores *out)
{
    Workspace *space = sentence->space;
    Sample *sample = &sentence->sample;
    find_entries(sentence->lexicon, space);
    for (size_t first = 0; first < space->words.count; first++) {
        // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): read_items() wrote every owner
        if (owners[first] == UINT32_MAX)
            continue;
        unsigned script = space->words.list[first].script;
        sample->lanes = &sentence->lexicon->scripts[script];
        sample->count = 0;
        for (size_t place = first; place < space->words.count; place++)
            // NOLINTNEXTLINE(*.UndefinedBinaryOperatorResult): likewise
            if (owners[place] != UINT32_MAX && space->words.list[place].script == script) {
                sentence->items[sample->count] = owners[place];
                sample->places[sample->count++] = place;
                owners[place] = UINT32_MAX;
            }
        if (sample->lanes->total)
            tag_script(sentence, best_only, out);
    }
}

static int16_t *list_loan_penalties(const Lexicon *lexicon)
{
    int16_t *penalties = g_new0(int16_t, lexicon->lane_count + 1);
    for (const Script *lanes = lexicon->scripts; lanes < lexicon->scripts + SCRIPT_COUNT; lanes++)
        for (size_t lane = 1; lane < lanes->count; lane++)
            penalties[lanes->offset + lane] = lanes->profiles[lane].mixing > 0 ? LOAN_PENALTY : 0;
    return penalties;
}

void tag_sentences(const Lexicon *lexicon, Workspace *space, const LkBatch *batch,
                   const float *weights, gboolean best_only, LkScores *out)
{
    g_autofree Sentence *sentence = g_new(Sentence, 1);
    sentence->lexicon = lexicon;
    sentence->space = space;
    if (!space->loan_penalties)
        space->loan_penalties = list_loan_penalties(lexicon);
    set_weights(lexicon, space, weights);
    for (size_t item = 0; item < batch->count; item++) {
        out->decisions[item] = LK_NO_LABEL;
        out->confidences[item] = 0;
    }
    if (!best_only)
        memset(out->probabilities, 0, batch->count * out->labels->count * sizeof(float));
    for (size_t item = 0; item < batch->count;) {
        set_hint(lexicon, space, item_hint_label(lexicon, batch, item));
        for (size_t end = lk_sentence_end(batch, item); item < end;) {
            uint32_t owners[SAMPLE_WORDS];
            item = read_items(lexicon, space, batch, item, end, owners);
            tag_items(sentence, owners, best_only, out);
        }
    }
}
