/* Looks the workspace's words up, many at a time. */
#include "evidence.h"

LK_VECTORIZED static void look_up_words(const Lexicon *lexicon, Workspace *space)
{
    for (size_t i = 0, count = space->words.count; i < count; i++) {
        const Script *lanes = &lexicon->scripts[space->words.list[i].script];
        Entry entry = {0};
        if (has_tables(lanes)) {
            entry = table_find(&lanes->words, space->hashes[i]);
            prefetch_row(&lanes->words, entry.row);
        }
        space->entries[i] = entry;
    }
}

void find_entries(const Lexicon *lexicon, Workspace *space)
{
    look_up_words(lexicon, space);
}

LK_VECTORIZED static size_t look_up_grams(const Lexicon *lexicon, Workspace *space,
                                          const uint16_t *places, size_t count)
{
    const Words *words = &space->words;
    unsigned script = words->list[*places].script;
    const Script *lanes = &lexicon->scripts[script];
    gram_batch_reset(&space->batch);
    for (size_t i = 0; i < count; i++) {
        const Word *word = &words->list[places[i]];
        if (!gram_batch_add(&space->batch, words->letters + word->start, word->length))
            break;
        if (lanes->index.filters) /* for the second look, which an unknown word invites */
            __builtin_prefetch(index_filter(&lanes->index, space->hashes[places[i]]));
    }
    gram_batch_score(&space->batch, &lanes->grams, script, lexicon->order, lanes->width);
    return space->batch.count;
}

size_t spell_words(const Lexicon *lexicon, Workspace *space, const uint16_t *places, size_t count)
{
    return look_up_grams(lexicon, space, places, count);
}
