/* Each bucket takes the worthiest of the words that hash to it. */
#include "word-list.h"

typedef struct {
    const WordList *list;
    Bucket *buckets;
    size_t bucket_count;
} Packer;

/* Of two words that a bucket cannot tell apart, only a commoner one may answer for both. */
static gboolean is_shadowed(const GArray *drafts, const Draft *draft)
{
    const Draft *first = (const Draft *)drafts->data;
    for (const Draft *other = first; other < first + drafts->len; other++)
        if (other != draft && (uint16_t)other->hash == (uint16_t)draft->hash &&
            other->band >= draft->band)
            return TRUE;
    return FALSE;
}

static void pack_bin(void *data, size_t bin, unsigned thread G_GNUC_UNUSED)
{
    const Packer *packer = data;
    const WordList *list = packer->list;
    const Use *word = list->uses + list->bin_starts[bin];
    const Use *end = list->uses + list->bin_starts[bin + 1];
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    while (word < end) {
        size_t bucket = bucket_index(word->hash, packer->bucket_count);
        for (const Use *next;
             word < end && bucket_index(word->hash, packer->bucket_count) == bucket; word = next) {
            next = word_end(word, end);
            prefetch_use(list, next, end);
            Draft draft = draft_word(list, word, next);
            g_array_append_val(drafts, draft);
        }
        sort_drafts(drafts);
        for (size_t i = 0; i < drafts->len; i++)
            if (!is_shadowed(drafts, &g_array_index(drafts, Draft, i)))
                bucket_add(&packer->buckets[bucket], &g_array_index(drafts, Draft, i));
        g_array_set_size(drafts, 0);
    }
}

void pack_words(const WordList *list, size_t bucket_count)
{
    Compiler *compiler = list->compiler;
    Bucket *buckets = add_buckets(compiler, "words", bucket_count, &compiler->script->words);
    lk_fit_parallel(compiler->training->fit, BIN_COUNT, pack_bin,
                    &(Packer){list, buckets, bucket_count});
    store_lists(compiler, list->lists);
}
