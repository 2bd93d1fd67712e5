/* The time goes in waiting for memory, so common words' sums are cached, and each stage of the work
 * runs over many words and fetches what the next will need. A word's rows are always summed apart
 * and then added to its text's, which gives the same bits whether or not the cache had the word.
 * Words are told apart by 64-bit keys. */
#include "embedding.h"

#include "plugins/common/utf8.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define END_OF_LINE "</s>"

enum {
    MAX_EXPANDED_BYTES = 32 << 20,
    CACHE_BYTES = 32 << 20,
    MAX_CACHED_WORDS = 1 << 16,
    MAX_CREDIT = 3,
    WORDS_AT_ONCE = 24,
    LISTED_NGRAMS = 4 * MAX_NGRAM_LENGTH,
};

static uint64_t word_key(const Embedding *embedding, LkText word)
{
    return XXH3_64bits_withSeed(word.data, word.length, embedding->seed);
}

/* ---- Setting up ---- */

static gboolean index_dictionary(Embedding *embedding, GError **error)
{
    const ModelFile *file = embedding->file;
    const char *cursor = file->words;
    for (uint32_t i = 0; i < file->word_count + file->label_count; i++) {
        uint64_t key = word_key(embedding, take_entry(&cursor).name);
        if (key_index_add(&embedding->dictionary, key) != i)
            return lk_fail(error, LK_ERROR_MODEL, "it is damaged: its dictionary repeats a word");
    }
    uint64_t end = word_key(embedding, (LkText){END_OF_LINE, strlen(END_OF_LINE)});
    embedding->end_rows = key_index_find(&embedding->dictionary, end) > 0;
    return TRUE;
}

typedef struct BucketGroup {
    uint32_t kept;        /* a bit for each of its buckets */
    uint32_t kept_before; /* in the groups before it */
} BucketGroup;

enum { GROUP_BUCKETS = 32 };

/* How many kept buckets come before this one. */
static inline uint32_t kept_rank(const BucketGroup *groups, uint32_t bucket)
{
    BucketGroup group = groups[bucket / GROUP_BUCKETS];
    return group.kept_before +
           __builtin_popcount(group.kept & ((1U << bucket % GROUP_BUCKETS) - 1));
}

static void index_kept_buckets(Embedding *embedding)
{
    const ModelFile *file = embedding->file;
    size_t group_count = file->buckets / GROUP_BUCKETS + 1;
    BucketGroup *groups = embedding->groups = g_new0(BucketGroup, group_count);
    for (const KeptBucket *kept = file->kept; kept < file->kept + file->kept_count; kept++)
        groups[kept->bucket / GROUP_BUCKETS].kept |= 1U << kept->bucket % GROUP_BUCKETS;
    for (size_t i = 1; i < group_count; i++)
        groups[i].kept_before = groups[i - 1].kept_before + __builtin_popcount(groups[i - 1].kept);
    embedding->kept_rows = g_new(uint32_t, file->kept_count);
    for (const KeptBucket *kept = file->kept; kept < file->kept + file->kept_count; kept++)
        embedding->kept_rows[kept_rank(groups, kept->bucket)] = kept->row;
}

gboolean embedding_init(Embedding *embedding, const ModelFile *file, GError **error)
{
    *embedding = (Embedding){.file = file,
                             .matrix = file->input,
                             .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
                             .bucket_reciprocal = UINT64_MAX / MAX(file->buckets, 1) + 1};
    if (!file->input.values &&
        file->input.rows * file->input.columns * sizeof(float) <= MAX_EXPANDED_BYTES)
        embedding->matrix.values = embedding->expanded = matrix_expand(&file->input);
    if (file->is_pruned)
        index_kept_buckets(embedding);
    return index_dictionary(embedding, error);
}

void embedding_clear(Embedding *embedding)
{
    g_aligned_free(embedding->expanded);
    g_free(embedding->dictionary.slots);
    g_free(embedding->groups);
    g_free(embedding->kept_rows);
}

/* ---- N-grams ---- */

/* FNV-1a, except that fastText's bytes are signed. */
#define EMPTY_HASH 2166136261U

static inline uint32_t hash_byte(uint32_t hash, char byte)
{
    return (hash ^ (uint32_t)(int8_t)byte) * 16777619U;
}

/* Hashes the n-grams of "<word>", but for the brackets alone, that start from its byte `*start` on,
 * until the list is nearly full. A character is any byte with the continuation bytes after it. */
static size_t hash_character_ngrams(const ModelFile *file, LkText word, size_t *start,
                                    uint32_t *hashes)
{
    size_t shortest = file->min_characters, longest = file->max_characters;
    size_t count = 0, first = *start;
    for (; first <= word.length && count + longest <= LISTED_NGRAMS; first++) {
        if (first > 0 && utf8_continues(word.data[first - 1]))
            continue;
        uint32_t hash = hash_byte(EMPTY_HASH, first > 0 ? word.data[first - 1] : '<');
        for (size_t length = 1, next = first;; length++, next++) {
            while (next < word.length && utf8_continues(word.data[next]))
                hash = hash_byte(hash, word.data[next++]);
            hashes[count] = hash;
            count += length >= shortest && (first > 0 || length > 1);
            if (length == longest || next > word.length)
                break;
            hash = hash_byte(hash, next < word.length ? word.data[next] : '>');
        }
    }
    *start = first;
    return count;
}

/* Replaces hashes with their buckets, taking the remainder by Lemire's multiplications. */
static inline void find_buckets(const Embedding *embedding, uint32_t *list, size_t count)
{
    uint64_t buckets = embedding->file->buckets, reciprocal = embedding->bucket_reciprocal;
    for (size_t i = 0; i < count; i++) {
        uint64_t fraction = reciprocal * list[i];
        list[i] = ((fraction >> 32) * buckets + ((fraction & UINT32_MAX) * buckets >> 32)) >> 32;
        if (embedding->groups)
            __builtin_prefetch(&embedding->groups[list[i] / GROUP_BUCKETS]);
    }
}

/* Replaces buckets with the rows of those that have one, and returns how many do. */
LK_VECTORIZED static size_t find_rows(const Embedding *embedding, uint32_t *list, size_t count)
{
    uint32_t first_row = embedding->file->word_count;
    const BucketGroup *groups = embedding->groups;
    if (!groups) {
        for (size_t i = 0; i < count; i++)
            list[i] += first_row;
        return count;
    }
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bucket = list[i];
        list[kept] = kept_rank(groups, bucket);
        kept += groups[bucket / GROUP_BUCKETS].kept >> bucket % GROUP_BUCKETS & 1;
    }
    for (size_t i = 0; i < kept; i++)
        list[i] = first_row + embedding->kept_rows[list[i]];
    return kept;
}

/* The hashes of the last 1, 2, 3... words. */
typedef struct {
    uint64_t hashes[MAX_NGRAM_LENGTH];
    size_t count;
} Phrases;

static size_t add_word_ngrams(const Embedding *embedding, Phrases *phrases, LkText word, float *sum)
{
    uint32_t unsigned_hash = EMPTY_HASH;
    for (size_t i = 0; i < word.length; i++)
        unsigned_hash = hash_byte(unsigned_hash, word.data[i]);
    uint64_t hash = (uint64_t)(int64_t)(int32_t)unsigned_hash;

    uint32_t list[MAX_NGRAM_LENGTH];
    phrases->count = MIN(phrases->count + 1, embedding->file->max_words);
    for (size_t i = phrases->count - 1; i > 0; i--) {
        phrases->hashes[i] = phrases->hashes[i - 1] * 116049371 + hash;
        list[i - 1] = phrases->hashes[i] % embedding->file->buckets;
    }
    phrases->hashes[0] = hash;
    size_t count = find_rows(embedding, list, phrases->count - 1);
    matrix_add_rows(&embedding->matrix, list, count, sum);
    return count;
}

/* ---- The stages of a word that is not in the cache ---- */

typedef struct CachedWord {
    uint64_t key;
    uint64_t rows : 56;
    uint64_t credit : 7; /* its uses, less the other words that wanted its place */
    uint64_t is_label : 1;
} CachedWord;

typedef struct {
    LkText text;
    uint64_t key;
    size_t place; /* in the cache */
    gboolean is_cached;

    gboolean is_label;
    size_t start; /* of the n-grams that are still to be listed */
    size_t count;
    uint32_t own_row; /* plus 1, or 0 if it has none */
    uint32_t list[LISTED_NGRAMS + 1];
} Word;

static inline gboolean starts_with(LkText word, const char *prefix)
{
    return word.length >= strlen(prefix) && memcmp(word.data, prefix, strlen(prefix)) == 0;
}

static inline gboolean is_end_of_line(LkText word)
{
    return word.length == strlen(END_OF_LINE) && starts_with(word, END_OF_LINE);
}

static inline void list_buckets(const Embedding *embedding, Word *word)
{
    word->count = hash_character_ngrams(embedding->file, word->text, &word->start, word->list);
    find_buckets(embedding, word->list, word->count);
}

/* fastText passes over labels in a text. */
static inline void start_word(const Embedding *embedding, Word *word)
{
    uint32_t number = key_index_find(&embedding->dictionary, word->key);
    word->is_label =
        number > 0 ? number > embedding->file->word_count : starts_with(word->text, LABEL_PREFIX);
    word->own_row = word->is_label ? 0 : number;
    gboolean has_ngrams =
        embedding->file->max_characters > 0 && !word->is_label && !is_end_of_line(word->text);
    word->start = has_ngrams ? 0 : SIZE_MAX;
    list_buckets(embedding, word);
}

static inline void list_rows(const Embedding *embedding, Word *word)
{
    word->count = find_rows(embedding, word->list, word->count);
    if (word->own_row > 0)
        word->list[word->count++] = word->own_row - 1;
    word->own_row = 0;
    matrix_prefetch_rows(&embedding->matrix, word->list, word->count);
}

/* A long word goes through the stages again for the rest of its n-grams. */
static inline size_t sum_word(const Embedding *embedding, Word *word, float *sum)
{
    memset(sum, 0, embedding->matrix.columns * sizeof *sum);
    for (size_t rows = 0;; list_buckets(embedding, word), list_rows(embedding, word)) {
        matrix_add_rows(&embedding->matrix, word->list, word->count, sum);
        rows += word->count;
        if (word->start > word->text.length)
            return rows;
    }
}

size_t embedding_sum_word(const Embedding *embedding, LkText text, float *sum)
{
    Word word = {.text = text, .key = word_key(embedding, text)};
    start_word(embedding, &word);
    list_rows(embedding, &word);
    return sum_word(embedding, &word, sum);
}

/* ---- The cache ---- */

/* One more place at the end serves the words that do not win their own. */
static void word_cache_init(WordCache *cache, size_t dimensions)
{
    size_t fitting = MIN(CACHE_BYTES / (dimensions * sizeof(float)), MAX_CACHED_WORDS);
    cache->capacity = (size_t)1 << (g_bit_storage(fitting) - 1);
    cache->words = g_new0(CachedWord, cache->capacity + 1);
    cache->sums = g_aligned_alloc(cache->capacity + 1, dimensions * sizeof(float), CACHE_LINE);
}

void word_cache_clear(WordCache *cache)
{
    g_free(cache->words);
    g_aligned_free(cache->sums);
}

/* A word that takes a place fills it in its turn, before any later word reads it. */
static inline void find_place(WordCache *cache, Word *word)
{
    CachedWord *cached = &cache->words[word->place];
    word->is_cached = cached->key == word->key;
    if (word->is_cached) {
        cached->credit += cached->credit < MAX_CREDIT;
    } else if (cached->credit > 0) {
        cached->credit--;
        word->place = cache->capacity;
    } else {
        cached->key = word->key;
    }
}

/* ---- Texts ---- */

static inline gboolean separates_words(char byte)
{
    return (uint8_t)byte <= ' ' && (byte == ' ' || byte == '\0' || (byte >= '\t' && byte <= '\r'));
}

LkText take_word(LkText *rest)
{
    const char *start = rest->data, *end = start + rest->length;
    while (start < end && separates_words(*start))
        start++;
    const char *after = start;
    while (after < end && !separates_words(*after))
        after++;
    *rest = (LkText){after, end - after};
    LkText word = {start, after - start};
    return is_end_of_line(word) ? (LkText){0} : word;
}

LK_VECTORIZED static size_t add_words(const Embedding *embedding, WordCache *cache, Word *words,
                                      size_t count, Phrases *phrases, float *restrict sum)
{
    size_t dimensions = embedding->matrix.columns, rows = 0, new_count = 0;
    Word *new_words[WORDS_AT_ONCE];
    for (Word *word = words; word < words + count; word++) {
        find_place(cache, word);
        __builtin_prefetch(cache->sums + word->place * dimensions);
        new_words[new_count] = word;
        new_count += !word->is_cached;
    }
    for (size_t i = 0; i < new_count; i++)
        start_word(embedding, new_words[i]);
    for (size_t i = 0; i < new_count; i++)
        list_rows(embedding, new_words[i]);

    for (Word *word = words; word < words + count; word++) {
        CachedWord *cached = &cache->words[word->place];
        float *own = cache->sums + word->place * dimensions;
        if (!word->is_cached) {
            cached->rows = sum_word(embedding, word, own);
            cached->is_label = word->is_label;
        }
        for (size_t j = 0; j < dimensions; j++)
            sum[j] += own[j];
        rows += cached->rows;
        if (embedding->file->max_words > 1 && !cached->is_label)
            rows += add_word_ngrams(embedding, phrases, word->text, sum);
    }
    return rows;
}

size_t embedding_add_text(const Embedding *embedding, WordCache *cache, LkText text, float *sum)
{
    if (!cache->words)
        word_cache_init(cache, embedding->matrix.columns);
    Word words[WORDS_AT_ONCE];
    Phrases phrases;
    phrases.count = 0;
    size_t rows = 0;
    for (gboolean has_ended = FALSE; !has_ended;) {
        size_t count = 0;
        while (count < WORDS_AT_ONCE && !has_ended) {
            Word *word = &words[count++];
            word->text = take_word(&text);
            if ((has_ended = word->text.length == 0))
                word->text = (LkText){END_OF_LINE, strlen(END_OF_LINE)};
            word->key = word_key(embedding, word->text);
            word->place = word->key & (cache->capacity - 1);
            __builtin_prefetch(&cache->words[word->place]);
        }
        rows += add_words(embedding, cache, words, count, &phrases, sum);
    }
    return rows;
}
