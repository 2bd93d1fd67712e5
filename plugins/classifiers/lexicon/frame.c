/* Finds the words that frame a text. Names, titles and repetitions may be quoted from any language,
 * so they count for less, and scattered letters do not count. The opening words are seldom quoted.
 */
#include "contest.h"

/* In nats: the lead on the opening words that makes a language the frame, the most that it may be
 * behind on the whole text, and its lead from then on. */
#define LEAST_OPENING_LEAD 3.5F
#define GREATEST_QUOTATION 18.0F
#define FRAME_LEAD 2.0F

enum {
    LEAST_FRAME = 2, /* the words that it takes to discount the others */
    FEW_NAMES = 2,   /* more are discounted twice */
    MOST_DISCOUNT = 2,
    LONGEST_LINK = 2, /* in words, between the capitals of one title: "Back to the Future" */
    LONGEST_LINKING_WORD = 4,
    MOST_REPEATS = 1,    /* a word that comes again more often, */
    REPEAT_DISTANCE = 3, /* each time within this many words, counts once */
    SHORTEST_RUN_TOGETHER = 17,
    FRAMING_LANES = 10, /* the most popular ones, which are no close relatives */
    QUOTED_LANES = 32,
    OPENING_WORDS = 2,
    LEAST_SCATTERED = 6, /* single letters, as in spaced-out words and mojibake */
};

static inline gboolean is_capital(const Lexicon *lexicon, LkText piece, const Word *word)
{
    const uint8_t *at = (const uint8_t *)piece.data + word->source;
    if (at[0] < 0x80)
        return (uint8_t)(at[0] - 'A') < 26;
    unsigned next = at[word->source + 1U < piece.length];
    unsigned character = (at[0] & 0x1F) << 6 | (next & 0x3F);
    return (lexicon->capitals[character] != 0) & (at[0] < 0xE0);
}

/* On entry, `discounts` marks the capitals after the first word. */
static inline void discount_names(const Word *words, uint8_t *discounts, size_t count,
                                  size_t capitals)
{
    if (count - capitals < LEAST_FRAME) {
        memset(discounts, 0, count);
        return;
    }
    uint8_t discount = capitals > FEW_NAMES ? MOST_DISCOUNT : 1;
    for (size_t i = 1, link = LONGEST_LINK + 1; capitals > 1 && i < count; i++) {
        if (!discounts[i]) {
            link += words[i].length > LONGEST_LINKING_WORD ? LONGEST_LINK + 1 : 1;
            continue;
        }
        for (size_t j = link <= LONGEST_LINK ? i - link : i; j <= i; j++)
            discounts[j] = link > 0 && link <= LONGEST_LINK ? MOST_DISCOUNT : discount;
        link = 0;
    }
}

static inline gboolean is_repeat(const uint64_t *hashes, size_t i)
{
    return (hashes[i] == hashes[i - 1]) | (hashes[i] == hashes[i - 2]) |
           (hashes[i] == hashes[i - REPEAT_DISTANCE]);
}

/* A quick test: a word that is often repeated has two repeats close together. */
static inline gboolean may_repeat(const uint64_t *hashes, size_t count)
{
    size_t repeats = 0;
    for (size_t i = REPEAT_DISTANCE; i < count; i++)
        repeats += is_repeat(hashes, i);
    for (size_t i = REPEAT_DISTANCE, last = 0; repeats > MOST_REPEATS && i < count; i++) {
        if (!is_repeat(hashes, i))
            continue;
        if (last && i - last <= REPEAT_DISTANCE)
            return TRUE;
        last = i;
    }
    return FALSE;
}

/* This function and the next give the words to be dropped a length of 0. */
static void mark_repeats(Word *words, const uint64_t *hashes, uint8_t *discounts, size_t count)
{
    for (size_t first = 0; first < count; first++) {
        size_t repeats = 0, last = first;
        for (size_t i = first + 1; words[first].length && i < count && i - last <= REPEAT_DISTANCE;
             i++)
            if (hashes[i] == hashes[first]) {
                repeats++;
                last = i;
            }
        if (repeats <= MOST_REPEATS)
            continue;
        discounts[first] = MAX(discounts[first], 1);
        for (size_t i = first + 1; i <= last; i++)
            words[i].length *= hashes[i] != hashes[first];
    }
}

static size_t count_letters(const uint8_t *letters, const Word *word)
{
    size_t count = 0;
    for (size_t i = 0; i < word->length; i++)
        count += letters[word->start + i] > LAST_MARK;
    return word->script == SCRIPT_HAN ? LONGEST_WORD : count;
}

static void mark_scattered_letters(Word *words, const uint8_t *letters, size_t count)
{
    size_t single = 0;
    for (size_t i = 0; i < count; i++)
        single += count_letters(letters, &words[i]) == 1;
    for (size_t i = 0; single >= LEAST_SCATTERED && 5 * single >= 3 * count && i < count; i++)
        words[i].length *= count_letters(letters, &words[i]) > 3;
}

static size_t drop_marked(Word *words, uint64_t *hashes, uint8_t *discounts, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        words[kept] = words[i];
        hashes[kept] = hashes[i];
        discounts[kept] = discounts[i];
        kept += words[i].length > 0;
    }
    return kept;
}

/* Returns how many of the words from `first` on are left. */
KERNEL size_t frame_words(const Lexicon *lexicon, Workspace *space, size_t first, LkText piece)
{
    Word *words = space->words.list + first;
    uint8_t *discounts = space->discounts + first;
    uint64_t *hashes = space->hashes + first;
    size_t count = space->words.count - first, capitals = 0, tiny = words[0].length <= 2;
    for (size_t i = 1; i < count; i++) {
        capitals += discounts[i] = is_capital(lexicon, piece, &words[i]);
        tiny += words[i].length <= 2;
    }
    discount_names(words, discounts, count, capitals);
    gboolean repeats = may_repeat(hashes, count);
    gboolean may_scatter = tiny >= LEAST_SCATTERED && 5 * tiny >= 3 * count;
    if (may_scatter)
        mark_scattered_letters(words, space->words.letters, count);
    if (repeats)
        mark_repeats(words, hashes, discounts, count);
    return may_scatter || repeats ? drop_marked(words, hashes, discounts, count) : count;
}

LK_VECTORIZED static void read_piece(const Lexicon *lexicon, Workspace *space, LkText piece)
{
    Words *words = &space->words;
    size_t first = words->count;
    words_add(words, &lexicon->alphabet, piece);
    if (words->count == first + 1 && words->list[first].length >= SHORTEST_RUN_TOGETHER &&
        lexicon->capitals)
        part_last_word(lexicon, words);
    for (size_t i = first, end = words->count; i < end; i++) {
        hash_word(lexicon, space, i);
        space->discounts[i] = 0;
    }
    gboolean has_frame = lexicon->capitals && words->count - first > LEAST_FRAME;
    space->is_capital[first] = has_frame && is_capital(lexicon, piece, &words->list[first]);
    if (has_frame)
        words->count = first + frame_words(lexicon, space, first, piece);
}

void read_words(const Lexicon *lexicon, Workspace *space, LkText piece)
{
    read_piece(lexicon, space, piece);
}

/* By how many nats the opening words are likelier in `lane` than in the leader; 0 unless each is
 * an ordinary word of it. */
static float opening_lead(const Workspace *space, const Sample *sample, unsigned lane)
{
    float lead = 0;
    for (size_t i = 0; i < OPENING_WORDS; i++) {
        size_t place = sample->places[i];
        Entry entry = space->entries[place];
        if (space->discounts[place] ||
            strangeness(sample->lanes, &space->words.list[place], entry, lane) == STRANGE)
            return 0;
        lead += dense_log_frequency(sample->lanes, entry, lane) -
                dense_log_frequency(sample->lanes, entry, sample->leader);
    }
    return lead;
}

gboolean favour_opening(Workspace *space, const Sample *sample, Contest *contest)
{
    const Script *lanes = sample->lanes;
    unsigned leader = sample->leader, best = leader;
    if (lanes->varieties->script != SCRIPT_LATIN || leader >= QUOTED_LANES ||
        lanes->profiles[leader].mixing > 0)
        return FALSE;
    float *logits = contest->logits, least = logits[leader] - GREATEST_QUOTATION;
    for (unsigned lane = 0; lane < MIN(leader, FRAMING_LANES); lane++)
        if (logits[lane] > least && opening_lead(space, sample, lane) > LEAST_OPENING_LEAD) {
            least = logits[lane];
            best = lane;
        }
    if (best == leader)
        return FALSE;
    logits[best] = logits[leader] + FRAME_LEAD;
    contest->best = best;
    for (size_t i = 0; i < sample->count; i++) {
        size_t place = sample->places[i];
        if (strangeness(sample->lanes, &space->words.list[place], space->entries[place], best) ==
            STRANGE)
            space->discounts[place] = MOST_DISCOUNT;
    }
    return TRUE;
}

gboolean is_drumming(const Workspace *space, const Sample *sample)
{
    enum { LONGEST_BEAT = 4, SHORTEST_DRUMMED = 5 };
    for (size_t i = 0; i < sample->count; i++) {
        const Word *word = &space->words.list[sample->places[i]];
        const uint8_t *letters = space->words.letters + word->start;
        size_t beat = word->length < SHORTEST_DRUMMED ? 0 : MIN(word->length / 2, LONGEST_BEAT);
        while (beat > 0 && memcmp(letters, letters + beat, word->length - beat) != 0)
            beat--;
        if (beat == 0)
            return FALSE;
    }
    return TRUE;
}
