/* From a text's words to their shapes and entries. */
#include "v1/v1.h"

/* `capitals` has a bit for each of five words, with this one's in the middle. */
static inline unsigned shape_by_capitals(unsigned capitals)
{
    enum { P = SHAPE_PLAIN, C = SHAPE_CAPITAL, L = SHAPE_LINK, R = SHAPE_RUN };
    static const uint8_t shapes[32] = {P, P, P, P, C, R, R, R, P, L, L, L, R, R, R, R,
                                       P, P, L, L, R, R, R, R, P, L, L, L, R, R, R, R};
    return shapes[capitals & 31];
}

static void group_by_script(Workspace *space, Word *words, uint64_t *hashes, size_t count)
{
    Word *other_words = space->other_words;
    uint64_t *other_hashes = space->other_hashes;
    for (size_t first = 0; first < count;) {
        size_t others = 0;
        for (size_t i = first, script = words[first].script; i < count; i++) {
            gboolean stays = words[i].script == script;
            words[first] = other_words[others] = words[i];
            hashes[first] = other_hashes[others] = hashes[i];
            first += stays;
            others += !stays;
        }
        memcpy(words + first, other_words, others * sizeof *words);
        memcpy(hashes + first, other_hashes, others * sizeof *hashes);
    }
}

/* Marks the words after the first script's, but for a script that is a text of its own. */
static void mark_enclosed(Words *words, size_t first)
{
    for (size_t end = script_end(words, first, words->count); end < words->count;) {
        first = end;
        end = script_end(words, first, words->count);
        if (count_letters(words, first, end) < OWN_TEXT_LETTERS)
            for (size_t i = first; i < end; i++)
                words->list[i].flags = MAX(words->list[i].flags, SHAPE_ENCLOSED);
    }
}

LK_VECTORIZED static void mark_shapes(const Lexicon *lexicon, Workspace *space, size_t first)
{
    Word *words = space->words.list + first;
    uint64_t *hashes = space->hashes + first, previous[2] = {0, 0};
    size_t count = space->words.count - first;
    unsigned common_flags = WORD_CAPITAL, scripts_differ = 0;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = words_hash(&space->words, &words[i]);
        __builtin_prefetch(table_bucket(&lexicon->scripts[words[i].script].words, hashes[i]));
        common_flags &= words[i].flags;
        scripts_differ |= words[i].script ^ words[0].script;
    }
    /* A capital says nothing where every word has one, or alone at the start of a text. */
    unsigned counted = common_flags ^ WORD_CAPITAL;
    unsigned capitals = count > 1 ? words[1].flags & counted : 0;
    unsigned opens_run = capitals ? words[0].flags & counted : 0;
    capitals |= opens_run << 1;
    size_t plain = 0;
    for (size_t i = 0; i < count; i++) {
        capitals = capitals << 1 | (i + 2 < count ? words[i + 2].flags & counted : 0);
        unsigned shape = words[i].flags & WORD_IN_CODE ? SHAPE_CODE : shape_by_capitals(capitals);
        gboolean repeats = (hashes[i] == previous[0]) | (hashes[i] == previous[1]);
        words[i].flags = repeats ? REPEATED : shape;
        plain += shape == SHAPE_PLAIN;
        previous[1] = previous[0];
        previous[0] = hashes[i];
    }
    for (size_t i = 0; G_UNLIKELY(plain < LEAST_FRAME) && i < count; i++)
        words[i].flags = words[i].flags == SHAPE_LINK ? SHAPE_PLAIN : words[i].flags;
    if (opens_run && words[0].flags == SHAPE_RUN)
        words[0].flags = SHAPE_OPENING;
    if (!scripts_differ)
        return;
    gboolean encloses = words[0].script == words[count - 1].script;
    group_by_script(space, words, hashes, count);
    if (encloses)
        mark_enclosed(&space->words, first);
}

void mark_words(const Lexicon *lexicon, Workspace *space, size_t first)
{
    mark_shapes(lexicon, space, first);
}

LK_VECTORIZED static void look_up_words(const Lexicon *lexicon, Workspace *space)
{
    for (size_t i = 0, count = space->words.count; i < count; i++) {
        static const Cell none[LANE_BLOCK];
        const Table *table = &lexicon->scripts[space->words.list[i].script].words;
        Entry entry = {.cells = none};
        if (table->buckets) {
            entry = table_find(table, space->hashes[i]);
            prefetch_row(table, entry.row);
        }
        space->entries[i] = entry;
    }
}

void find_entries(const Lexicon *lexicon, Workspace *space)
{
    look_up_words(lexicon, space);
    if (lexicon->old_indexes)
        convert_old_entries(lexicon, space);
}
