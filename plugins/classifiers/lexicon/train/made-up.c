#include "made-up.h"

#include <math.h>

/* Words are drawn by their frequency, or by this power of it for names, terms and queries. */
#define RARE_EXPONENT 0.55F
/* A text has about this many times the unseen words that its lane expects. */
#define MEAN_NOVELTY 0.8F
#define NOVELTY_SPREAD 0.6F
#define FEW_KNOWN_WORDS 500.0F
/* How often a text quotes, and whom; see draw_lender(). */
#define QUOTATIONS 0.55F
#define QUOTATIONS_PER_WORD 0.02F
#define FIRST_LENDER_SHARE 0.6F
#define OTHER_SCRIPT_ODDS 0.5F
/* Some texts are about people and places, whose names may outnumber their own words. */
#define NAMING_TEXTS 0.12F
#define NAMES_PER_TEXT 2.0F
enum { LARGEST_URN = 8192 };

/* A sample of a lane's terms, by their indexes. */
typedef struct {
    size_t count;
    uint32_t *common, *rare;
} Urn;

struct Author {
    const Training *training;
    Urn *urns;      /* per lane */
    float *lending; /* per lane: the running sum of the chances of being quoted */
};

size_t random_choice(Random *random, const float *cumulative, size_t count)
{
    float drawn = random_share(random) * cumulative[count - 1];
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += cumulative[low + count / 2 - 1] <= drawn ? count / 2 : 0;
    return low;
}

static gboolean happens(Random *random, float chance)
{
    return random_share(random) < chance;
}

static size_t random_between(Random *random, size_t least, size_t most)
{
    return least + random_below(random, most - least + 1);
}

/* Systematic sampling. */
static uint32_t *sample_terms(const Vocabulary *vocabulary, unsigned script, float exponent,
                              size_t count)
{
    uint32_t *sample = g_new(uint32_t, count);
    double total = 0, sum = 0;
    size_t taken = 0;
    FOR_EACH_TERM (term, vocabulary, script)
        total += exponent == 1 ? term->frequency : powf(term->frequency, exponent);
    FOR_EACH_TERM (term, vocabulary, script) {
        sum += exponent == 1 ? term->frequency : powf(term->frequency, exponent);
        while (taken < count && ((double)taken + 0.5) * total <= sum * (double)count)
            sample[taken++] = term - vocabulary->terms;
    }
    return sample;
}

static void fill_urn(void *data, size_t index, unsigned thread G_GNUC_UNUSED)
{
    const Author *author = data;
    const Lane *lane = &author->training->model.lanes[index];
    const Vocabulary *vocabulary = lane_vocabulary(author->training, lane);
    size_t count = MIN(2 * lane->word_count, LARGEST_URN);
    author->urns[index] = (Urn){count, sample_terms(vocabulary, lane->script, 1, count),
                                sample_terms(vocabulary, lane->script, RARE_EXPONENT, count)};
}

Author *author_new(const Training *training)
{
    const Lexicon *model = &training->model;
    Author *author = g_new(Author, 1);
    *author = (Author){training, g_new(Urn, model->lane_count), g_new(float, model->lane_count)};
    lk_fit_parallel(training->fit, model->lane_count, fill_urn, author);
    float sum = 0;
    for (size_t i = 0; i < model->lane_count; i++)
        author->lending[i] = sum +=
            model->popularities[model->lanes[i].label] * model->lanes[i].share;
    return author;
}

void author_free(Author *author)
{
    for (size_t i = 0; i < author->training->model.lane_count; i++) {
        g_free(author->urns[i].common);
        g_free(author->urns[i].rare);
    }
    g_free(author->urns);
    g_free(author->lending);
    g_free(author);
}

/* ---- Words ---- */

typedef struct {
    const Author *author;
    const Lexicon *model;
    Random *random;
    Words *words;
    gboolean has_capitals;
    float novelty; /* how far its topic is from those of the lists */
} Writing;

typedef struct {
    const uint8_t *letters;
    size_t length;
} Letters;

static Letters draw_word(const Writing *writing, size_t lane, gboolean is_rare)
{
    const Urn *urn = &writing->author->urns[lane];
    const Vocabulary *vocabulary =
        lane_vocabulary(writing->author->training, &writing->model->lanes[lane]);
    const Term *term = &vocabulary->terms[(
        is_rare ? urn->rare : urn->common)[random_below(writing->random, urn->count)]];
    return (Letters){vocabulary->letters + term->start, term->length};
}

static void append_letters(Words *words, Letters word, unsigned script, unsigned flags)
{
    if (words->count >= LONGEST_MADE_UP)
        return;
    memmove(words->letters + words->letter_count, word.letters, word.length);
    words->list[words->count++] = (Word){
        .start = words->letter_count, .length = word.length, .script = script, .flags = flags};
    words->letter_count += word.length;
}

/* A new word: the start of one and the end of another, joined at a letter that both have. */
static Letters splice_words(const Writing *writing, size_t lane, uint8_t *room)
{
    Letters start = draw_word(writing, lane, TRUE);
    /* The fewer words a lane has, the less they show of how its others are spelled. */
    const Lane *own = &writing->model->lanes[lane];
    const Script *script = &writing->model->scripts[own->script];
    size_t donor = lane;
    if (happens(writing->random, FEW_KNOWN_WORDS / (FEW_KNOWN_WORDS + (float)own->word_count)))
        donor =
            script->lanes - writing->model->lanes + random_below(writing->random, script->total);
    size_t cut = random_between(writing->random, start.length / 2, start.length - 1);
    for (int tries = 0; tries < 8; tries++) {
        Letters end = draw_word(writing, donor, TRUE);
        const uint8_t *joint = memchr(end.letters, start.letters[cut], end.length - end.length / 4);
        size_t rest = joint ? end.letters + end.length - joint : 0;
        if (rest > 1 && cut + rest <= LONGEST_WORD) {
            memcpy(room, start.letters, cut);
            memcpy(room + cut, joint, rest);
            return (Letters){room, cut + rest};
        }
    }
    return start;
}

/* Han text is read as characters and as pairs, and most pairs straddle two words. */
static void write_han(const Writing *writing, Letters word)
{
    Words *words = writing->words;
    for (size_t place = 0; place + HAN_LETTERS <= word.length; place += HAN_LETTERS) {
        const Word *last = &words->list[words->count ? words->count - 1 : 0];
        uint8_t pair[2 * HAN_LETTERS];
        memcpy(pair + HAN_LETTERS, word.letters + place, HAN_LETTERS);
        if (words->count && last->script == SCRIPT_HAN) {
            memcpy(pair, words->letters + last->start, HAN_LETTERS);
            append_letters(words, (Letters){pair, sizeof pair}, SCRIPT_HAN, 0);
        }
        append_letters(words, (Letters){pair + HAN_LETTERS, HAN_LETTERS}, SCRIPT_HAN, 0);
    }
}

static gboolean has_case(const Lane *lane)
{
    return lane->script == SCRIPT_LATIN || lane->script == G_UNICODE_SCRIPT_CYRILLIC ||
           lane->script == G_UNICODE_SCRIPT_GREEK;
}

static void write_word(const Writing *writing, size_t index, gboolean is_rare, unsigned flags)
{
    const Lane *lane = &writing->model->lanes[index];
    uint8_t room[LONGEST_WORD];
    if (lane->script == SCRIPT_HAN) {
        for (size_t left = random_between(writing->random, 1, 3); left > 0; left--)
            write_han(writing, draw_word(writing, index, is_rare));
        return;
    }
    Letters word = happens(writing->random, lane->unseen * writing->novelty)
                       ? splice_words(writing, index, room)
                       : draw_word(writing, index, is_rare);
    append_letters(writing->words, word, lane->script,
                   writing->has_capitals && has_case(lane) ? flags : flags & ~WORD_CAPITAL);
}

/* ---- What a text quotes ---- */

static size_t first_lane(const Lexicon *model, unsigned script)
{
    return model->scripts[script].lanes - model->lanes;
}

/* The most popular language in Latin letters, with `first_share`; else one in those or the text's
 * own script, or less often in any. */
static size_t draw_lender(const Writing *writing, unsigned script, float first_share)
{
    const Lexicon *model = writing->model;
    if (model->scripts[SCRIPT_LATIN].total && happens(writing->random, first_share))
        return first_lane(model, SCRIPT_LATIN);
    for (;;) {
        size_t lane = random_choice(writing->random, writing->author->lending, model->lane_count);
        unsigned own = model->lanes[lane].script;
        if (own == script || own == SCRIPT_LATIN || happens(writing->random, OTHER_SCRIPT_ODDS))
            return lane;
    }
}

/* A person or a place, from anywhere that writes the text's script. */
static void write_name(const Writing *writing, size_t lane)
{
    const Lane *lanes = writing->model->lanes;
    size_t lender = draw_lender(writing, lanes[lane].script, 0);
    if (lanes[lender].script != lanes[lane].script)
        lender = lane;
    for (size_t left = random_between(writing->random, 1, 2); left > 0; left--)
        write_word(writing, lender, TRUE, WORD_CAPITAL);
}

static void write_quotation(const Writing *writing, size_t lane, size_t length)
{
    Random *random = writing->random;
    const Lane *lanes = writing->model->lanes;
    size_t lender = draw_lender(writing, lanes[lane].script, FIRST_LENDER_SHARE);
    gboolean is_foreign_script = lanes[lender].script != lanes[lane].script;
    /* Only names and terms in Latin letters outweigh a text in its own script. */
    size_t most = !is_foreign_script                     ? length - 1
                  : lanes[lender].script == SCRIPT_LATIN ? length + 5
                                                         : length / 2;
    float kind = random_share(random);
    if (kind < 0.35F) { /* a name */
        for (size_t left = random_between(random, 1, 3); left > 0 && most-- > 0; left--)
            write_word(writing, lender, TRUE, WORD_CAPITAL);
    } else if (kind < 0.55F) { /* a title */
        if (length > 1 && lanes[lender].script == SCRIPT_LATIN)
            most += writing->has_capitals ? 3 : 1;
        for (size_t i = 0, count = MIN(random_between(random, 2, 5), most); i < count; i++) {
            gboolean is_capital = i == 0 || i + 1 == count || happens(random, 0.4F);
            write_word(writing, lender, is_capital && happens(random, 0.5F),
                       is_capital ? WORD_CAPITAL : 0);
        }
    } else if (kind < 0.85F) { /* a phrase, a passage or terms */
        float rare_share = is_foreign_script ? 0.7F : 0.1F;
        for (size_t left = random_between(random, 1, MAX(5, 3 * length / 4));
             left > 0 && most-- > 0; left--)
            write_word(writing, lender, happens(random, rare_share), 0);
    } else if (kind < 0.95F && lanes[lender].script == SCRIPT_LATIN) { /* code */
        for (size_t left = random_between(random, 2, 10); left > 0; left--)
            write_word(writing, lender, happens(random, 0.7F),
                       happens(random, 0.85F) ? WORD_IN_CODE : 0);
    }
}

static size_t draw_length(Random *random)
{
    static const uint8_t lengths[][2] = {{1, 1}, {1, 2}, {2, 2},   {3, 4},
                                         {5, 9}, {5, 9}, {10, 20}, {15, 40}};
    const uint8_t *range = lengths[random_below(random, G_N_ELEMENTS(lengths))];
    return random_between(random, range[0], range[1]);
}

void make_up_text(const Author *author, size_t index, Random *random, Words *words)
{
    const Lexicon *model = &author->training->model;
    const Lane *lane = &model->lanes[index];
    Writing writing = {author,
                       model,
                       random,
                       words,
                       happens(random, 0.7F),
                       MEAN_NOVELTY + NOVELTY_SPREAD * (2 * random_share(random) - 1)};
    size_t length = draw_length(random), first = first_lane(model, lane->script);
    /* Short texts are mostly of content words. A short list lacks many words of its kin. */
    float rare_share = 0.1F + 0.3F / (float)length;
    float kin_share = random_share(random) * 2 * lane->overlap * lane->unseen;
    float quotations = (length == 1 && lane->script == SCRIPT_LATIN)
                           ? 0
                           : QUOTATIONS + QUOTATIONS_PER_WORD * (float)length;
    gboolean shows_names = writing.has_capitals && has_case(lane) && length > 1;
    float names = shows_names && happens(random, NAMING_TEXTS) ? NAMES_PER_TEXT : 0;
    words_reset(words);
    for (size_t i = 0; i <= length; i++) {
        if (happens(random, names / (float)(length + 1)))
            write_name(&writing, index);
        if (happens(random, quotations / (float)(length + 1))) {
            write_quotation(&writing, index, length);
            quotations *= length > 4;
        }
        if (i == length)
            break;
        gboolean is_rare = happens(random, rare_share);
        size_t source = length > 2 && happens(random, lane->mixing) ? first
                        : happens(random, kin_share)                ? first + lane->kin
                                                                    : index;
        float capital_chance = words->count == 0 ? 0.9F : is_rare ? 0.3F : 0.05F;
        unsigned flags = happens(random, capital_chance) ? WORD_CAPITAL
                         : happens(random, 0.01F)        ? WORD_IN_CODE
                                                         : 0;
        write_word(&writing, source, is_rare, flags);
    }
}

void make_up_noise(const Author *author, size_t index, Random *random, Words *words)
{
    Writing writing = {author, &author->training->model, random, words, FALSE, 0};
    words_reset(words);
    for (size_t left = random_between(random, 2, 8); left > 0; left--) {
        uint8_t letters[10];
        size_t length = 2 * random_between(random, 2, sizeof letters / 2);
        for (size_t place = 0; place < length; place++) {
            Letters word = draw_word(&writing, index, TRUE);
            letters[place] = word.letters[random_below(random, word.length)];
        }
        append_letters(words, (Letters){letters, length}, writing.model->lanes[index].script, 0);
    }
}
