/* Parts words that were written without spaces, as in a hashtag or an address: the likeliest cut in
 * any one popular language, by Viterbi's algorithm. */
#include "evidence.h"

enum { POPULAR_LANES = 32, LONGEST_PART = 12, LEAST_PARTS = 3, LEAST_PART_BAND = 3 };

/* In nats. A cut that costs more is of a long word of its own. */
#define GREATEST_LETTER_COST 2.1F
/* The table has letters and abbreviations too, which would cut anything. */
#define RAREST_TINY_PART (-8.0F)

typedef struct {
    /* By where the last part ends, and then by lane. */
    float scores[LONGEST_WORD + 1][POPULAR_LANES];
    uint8_t starts[LONGEST_WORD + 1][POPULAR_LANES];
    uint32_t lanes[LONGEST_WORD + 1]; /* a bit for each that has a cut there */
} Cuts;

/* In each lane whose cost so far may still be made good. */
static void add_part(Cuts *cuts, const Script *lanes, Entry entry, size_t start, size_t end)
{
    enum { TINY = 2, SLACK = 6 };
    for (uint32_t left = cuts->lanes[start]; left; left &= left - 1) {
        unsigned lane = __builtin_ctz(left);
        Standing standing = entry_standing(&lanes->words, entry, lane);
        float own = log_frequency(entry, standing), score = cuts->scores[start][lane] + own;
        if (standing.score <= 0 || (end - start <= TINY && own < RAREST_TINY_PART) ||
            score < -GREATEST_LETTER_COST * (float)end - SLACK || score <= cuts->scores[end][lane])
            continue;
        cuts->scores[end][lane] = score;
        cuts->starts[end][lane] = start;
        cuts->lanes[end] |= 1U << lane;
    }
}

/* FALSE if no cut reaches the end. */
static gboolean find_cuts(Cuts *cuts, const Script *lanes, const uint8_t *letters, size_t length)
{
    for (size_t end = 0; end <= length; end++)
        for (size_t lane = 0; lane < POPULAR_LANES; lane++)
            cuts->scores[end][lane] = end ? EXCLUDED : 0;
    memset(cuts->lanes, 0, sizeof cuts->lanes);
    cuts->lanes[0] = (1ULL << MIN(lanes->count, POPULAR_LANES)) - 1;
    for (size_t start = 0; start < length; start++)
        for (size_t end = start + 1; cuts->lanes[start] && end <= MIN(length, start + LONGEST_PART);
             end++) {
            Entry entry =
                table_find(&lanes->words, word_hash(letters + start, end - start, SCRIPT_LATIN));
            if (entry.band >= LEAST_PART_BAND)
                add_part(cuts, lanes, entry, start, end);
        }
    return cuts->lanes[length] != 0;
}

void part_last_word(const Lexicon *lexicon, Words *words)
{
    const Script *lanes = &lexicon->scripts[SCRIPT_LATIN];
    Word *list = &words->list[words->count - 1], whole = *list;
    Cuts cuts;
    if (whole.script != SCRIPT_LATIN || !has_tables(lanes) ||
        table_find(&lanes->words, words_hash(words, list)).band ||
        !find_cuts(&cuts, lanes, words->letters + whole.start, whole.length))
        return;
    unsigned lane = best_lane(cuts.scores[whole.length], POPULAR_LANES);
    size_t count = 0;
    for (size_t end = whole.length; end > 0; end = cuts.starts[end][lane])
        count++;
    if (count < LEAST_PARTS ||
        cuts.scores[whole.length][lane] < -GREATEST_LETTER_COST * (float)whole.length)
        return;
    words->count += count - 1;
    for (size_t end = whole.length; end > 0; end = cuts.starts[end][lane]) {
        list[--count] = whole;
        list[count].start += cuts.starts[end][lane];
        list[count].length = end - cuts.starts[end][lane];
    }
}
