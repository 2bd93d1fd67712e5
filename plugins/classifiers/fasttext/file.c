#include "file.h"

enum { SIGNATURE = 793712314, FIRST_VERSION = 11, LAST_VERSION = 12, SUPERVISED = 3 };
enum { MAX_PREFIX_BYTES = 200 };

/* fastText's tree of labels goes wrong from this count up. */
#define MAX_LABEL_COUNT INT64_C(1000000000000000)

typedef struct __attribute__((packed, may_alias)) {
    int32_t signature, version;
    uint32_t dimensions, window, epochs, min_count, negatives, max_words, loss, model, buckets;
    uint32_t min_characters, max_characters, update_rate;
    double sampling_threshold;
    uint32_t entry_count, word_count, label_count;
    int64_t token_count;
    int64_t kept_count; /* negative unless the model is pruned */
} Header;

/* What follows an entry's name and its NUL. */
typedef struct __attribute__((packed, may_alias)) {
    int64_t count;
    uint8_t is_label;
} EntryTail;

typedef struct __attribute__((packed, may_alias)) {
    uint64_t rows, columns;
} Size;

typedef struct __attribute__((packed, may_alias)) {
    uint32_t columns, part_count, part_columns, last_part_columns;
} CodebookHeader;

typedef struct {
    LkText rest;
    const char *place; /* the part of the file that is being read */
    GError **error;
} Reader;

/* The next `count` items of `size` bytes. */
static const void *take(Reader *reader, uint64_t count, size_t size)
{
    if (count > reader->rest.length / size) {
        lk_fail(reader->error, LK_ERROR_MODEL, "it is truncated: it ends inside its %s",
                reader->place);
        return NULL;
    }
    const char *start = reader->rest.data;
    reader->rest = (LkText){start + count * size, reader->rest.length - count * size};
    return start;
}

static gboolean expect(const Reader *reader, gboolean is_sound, const char *fault)
{
    return is_sound ||
           lk_fail(reader->error, LK_ERROR_MODEL, "it is damaged: its %s %s", reader->place, fault);
}

static gboolean check_limit(uint32_t value, uint32_t limit, const char *name, GError **error)
{
    return value <= limit ||
           lk_fail(error, LK_ERROR_LIMIT, "its %s is %u; the limit is %u", name, value, limit);
}

/* ---- The header ---- */

gboolean model_file_is_fasttext(LkText bytes)
{
    return bytes.length >= sizeof(int32_t) && ((const Header *)bytes.data)->signature == SIGNATURE;
}

static gboolean read_header(Reader *reader, ModelFile *file)
{
    GError **error = reader->error;
    const Header *header = take(reader, 1, sizeof *header);
    if (!header || !expect(reader, header->signature == SIGNATURE, "is not fastText's"))
        return FALSE;
    if (header->version < FIRST_VERSION || header->version > LAST_VERSION)
        return lk_fail(error, LK_ERROR_MODEL, "it has fastText's format %d, not %d or %d",
                       header->version, FIRST_VERSION, LAST_VERSION);
    if (header->model != SUPERVISED)
        return lk_fail(error, LK_ERROR_MODEL,
                       "it holds word vectors and no classifier, as `fasttext supervised` makes");

    /* Classifiers of the first version ignore their character n-grams. */
    *file = (ModelFile){
        .loss = header->loss,
        .dimensions = header->dimensions,
        .min_characters = header->min_characters,
        .max_characters = header->version == FIRST_VERSION ? 0 : header->max_characters,
        .max_words = MAX(header->max_words, 1),
        .buckets = header->buckets,
        .word_count = header->word_count,
        .label_count = header->label_count,
        .is_pruned = header->kept_count >= 0,
        .kept_count = MAX(header->kept_count, 0),
    };
    gboolean has_ngrams = file->max_characters > 0 || file->max_words > 1;
    return expect(reader, header->loss >= LOSS_HIERARCHICAL && header->loss <= LOSS_ONE_VS_ALL,
                  "names an unknown loss") &&
           expect(reader, file->dimensions > 0, "gives no dimensions") &&
           expect(reader, file->label_count > 0, "gives no labels") &&
           expect(reader, file->buckets > 0 || !has_ngrams, "gives n-grams no buckets") &&
           expect(reader, header->entry_count == (uint64_t)file->word_count + file->label_count,
                  "miscounts the dictionary") &&
           expect(reader, (uint64_t)file->word_count + file->buckets <= INT32_MAX,
                  "gives too many rows") &&
           check_limit(file->dimensions, MAX_DIMENSIONS, "-dim", error) &&
           check_limit(file->max_characters, MAX_NGRAM_LENGTH, "-maxn", error) &&
           check_limit(file->max_words, MAX_NGRAM_LENGTH, "-wordNgrams", error) &&
           check_limit(file->label_count, LK_MAX_LABELS, "number of labels", error) &&
           (!file->is_pruned || check_limit(file->buckets, MAX_PRUNED_BUCKETS, "-bucket", error));
}

/* ---- The dictionary ---- */

static gboolean read_entries(Reader *reader, uint32_t count, gboolean are_labels,
                             const char **first)
{
    *first = reader->rest.data;
    for (uint32_t i = 0; i < count; i++) {
        const char *name = take(reader, strnlen(reader->rest.data, reader->rest.length) + 1, 1);
        const EntryTail *tail = name ? take(reader, 1, sizeof *tail) : NULL;
        if (!tail || !expect(reader, tail->is_label == are_labels, "mixes words and labels") ||
            !expect(reader, !are_labels || (tail->count >= 0 && tail->count < MAX_LABEL_COUNT),
                    "miscounts a label"))
            return FALSE;
    }
    return TRUE;
}

static gboolean read_dictionary(Reader *reader, ModelFile *file)
{
    reader->place = "dictionary";
    if (!read_entries(reader, file->word_count, FALSE, &file->words) ||
        !read_entries(reader, file->label_count, TRUE, &file->labels))
        return FALSE;
    reader->place = "list of n-grams";
    if (!(file->kept = take(reader, file->kept_count, sizeof *file->kept)))
        return FALSE;
    gboolean is_sound = file->kept_count <= file->buckets;
    for (size_t i = 0; i < file->kept_count; i++)
        is_sound &= file->kept[i].bucket < file->buckets && file->kept[i].row < file->kept_count;
    return expect(reader, is_sound, "points outside the model");
}

Entry take_entry(const char **cursor)
{
    LkText name = {*cursor, strlen(*cursor)};
    const EntryTail *tail = (const EntryTail *)(name.data + name.length + 1);
    *cursor = (const char *)(tail + 1);
    return (Entry){name, tail->count};
}

/* The file does not hold `-label`. It is what all labels start with, as far as that looks like
 * "__lang__", "lang:" or "#". */
static size_t measure_prefix(char *const *names)
{
    size_t shared = SIZE_MAX;
    for (char *const *name = names; *name; name++) {
        size_t length = 0;
        while (length < shared && (*name)[length] && (*name)[length + 1] &&
               (*name)[length] == (*names)[length])
            length++;
        shared = length;
    }
    if (shared >= strlen(LABEL_PREFIX) && g_str_has_prefix(*names, LABEL_PREFIX))
        return strlen(LABEL_PREFIX);
    g_autofree char *start = g_strndup(*names, MIN(shared, MAX_PREFIX_BYTES));
    g_autoptr(GRegex) shape =
        g_regex_new("^([[:punct:]]++).+?\\1|^[[:alnum:]]*[[:punct:]]+", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    if (g_regex_match(shape, start, 0, &match))
        g_match_info_fetch_pos(match, 0, NULL, &end);
    return end;
}

GStrv model_file_labels(const ModelFile *file)
{
    GStrv names = g_new0(char *, file->label_count + 1);
    const char *cursor = file->labels;
    for (uint32_t i = 0; i < file->label_count; i++)
        names[i] = (char *)take_entry(&cursor).name.data;
    size_t prefix = measure_prefix(names);
    for (char **name = names; *name; name++)
        *name = g_utf8_validate(*name + prefix, -1, NULL)
                    ? g_strdup(*name + prefix)
                    : g_convert(*name + prefix, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);
    return names;
}

/* ---- The matrices ---- */

static gboolean read_codebook(Reader *reader, uint32_t columns, Codebook *codebook)
{
    const CodebookHeader *header = take(reader, 1, sizeof *header);
    if (!header)
        return FALSE;
    uint64_t part = header->part_columns;
    gboolean is_sound = header->columns == columns && part > 0 &&
                        header->part_count == (columns + part - 1) / part &&
                        header->last_part_columns == (columns - 1) % part + 1;
    *codebook = (Codebook){.part_count = header->part_count, .part_columns = part};
    return expect(reader, is_sound, "has a codebook of the wrong shape") &&
           (codebook->centroids = take(reader, columns * CENTROIDS, sizeof(float)));
}

static gboolean read_size(Reader *reader, const Matrix *matrix)
{
    const Size *size = take(reader, 1, sizeof *size);
    return size && expect(reader, size->rows == matrix->rows && size->columns == matrix->columns,
                          "does not have the size that the header implies");
}

static gboolean read_quantized(Reader *reader, Matrix *matrix)
{
    const uint8_t *has_norms = take(reader, 1, 1);
    const struct __attribute__((packed, may_alias)) {
        uint32_t count;
    } *codes = has_norms && read_size(reader, matrix) ? take(reader, 1, sizeof *codes) : NULL;
    if (!codes || !(matrix->codes = take(reader, codes->count, 1)) ||
        !read_codebook(reader, matrix->columns, &matrix->codebook) ||
        !expect(reader, codes->count == matrix->rows * matrix->codebook.part_count,
                "has the wrong number of codes"))
        return FALSE;
    return !*has_norms || ((matrix->norm_codes = take(reader, matrix->rows, 1)) &&
                           read_codebook(reader, 1, &matrix->norms));
}

static gboolean read_matrix(Reader *reader, gboolean may_be_quantized, Matrix *matrix)
{
    const uint8_t *is_quantized = take(reader, 1, 1);
    if (!is_quantized)
        return FALSE;
    if (*is_quantized && may_be_quantized)
        return read_quantized(reader, matrix);
    return read_size(reader, matrix) &&
           (matrix->values = take(reader, matrix->rows * matrix->columns, sizeof(float)));
}

gboolean model_file_read(ModelFile *file, LkText bytes, GError **error)
{
    Reader reader = {.rest = bytes, .place = "header", .error = error};
    if (!read_header(&reader, file) || !read_dictionary(&reader, file))
        return FALSE;
    size_t ngram_rows = file->is_pruned ? file->kept_count : file->buckets;
    file->input = (Matrix){.rows = file->word_count + ngram_rows, .columns = file->dimensions};
    file->output = (Matrix){.rows = file->label_count, .columns = file->dimensions};
    reader.place = "input matrix";
    if (!read_matrix(&reader, TRUE, &file->input))
        return FALSE;
    /* A model that was trained with -qout has the flag set before it is quantized. */
    reader.place = "output matrix";
    return read_matrix(&reader, !file->input.values, &file->output);
}
