/* The character models are fitted one by one, and then pruned. One pass of stochastic gradient
 * descent on the softmax loss makes up for that: it moves the scores that they left in the table
 * towards telling the languages' rare words apart. */
#include "word-list.h"

/* About this many words of each lane are used, the more frequent by preference. */
#define SAMPLE_SIZE 400000.0F
#define SAMPLE_EXPONENT 0.3F
/* In nats; it falls to 0 over the pass. */
#define LEARNING_RATE 0.15F
/* N-grams with cells are met less often than those with rows, and learn faster. */
#define CELL_BOOST 3.0F

typedef struct {
    float rates[MOST_LANES];   /* a word's chance to be used, over frequency^SAMPLE_EXPONENT */
    float offsets[MOST_LANES]; /* allow for how many of each lane's words are used */
} Sampling;

typedef struct {
    const WordList *list;
    const Table *table;
    float *row_changes;  /* in nats, per byte of the rows */
    float *cell_changes; /* per Cell-sized place in the buckets */
    Sampling sampling;
} Refiner;

/* The entries that one word's spelling adds up. */
typedef struct {
    size_t count;
    Entry entries[(LONGEST_WORD + 1) * LONGEST_GRAM];
} Path;

static float sample_chance(const Refiner *refiner, const Use *use)
{
    float rate = refiner->sampling.rates[use->lane];
    return rate * powf(use->frequency, SAMPLE_EXPONENT);
}

static void plan_sampling(Refiner *refiner)
{
    const Compiler *compiler = refiner->list->compiler;
    const Use *uses = refiner->list->uses, *end = uses + refiner->list->bin_starts[BIN_COUNT];
    Sampling *sampling = &refiner->sampling;
    double sums[MOST_LANES] = {0}, chances[MOST_LANES] = {0};
    for (const Use *use = uses; use < end; use++)
        if (use->lane < compiler->script->dense)
            sums[use->lane] += powf(use->frequency, SAMPLE_EXPONENT);
    for (size_t lane = 0; lane < MOST_LANES; lane++) {
        sampling->rates[lane] = sums[lane] > 0 ? (float)(SAMPLE_SIZE / sums[lane]) : 0;
        sampling->offsets[lane] = -1000;
    }
    for (const Use *use = uses; use < end; use++)
        if (use->lane < compiler->script->dense)
            chances[use->lane] += fminf(sample_chance(refiner, use), 1);
    for (size_t lane = 0; lane < compiler->script->dense; lane++)
        sampling->offsets[lane] = logf((float)chances[lane] + 1) -
                                  SPELLING_TRUST * logf(compiler->script->lanes[lane].unseen);
}

KERNEL float *cell_changes(const Refiner *refiner, const Entry *entry)
{
    return refiner->cell_changes + (entry->cells - (const Cell *)refiner->table->buckets);
}

KERNEL void trace(const Refiner *refiner, const Use *word, Path *path)
{
    const uint8_t *letters = letters_of(refiner->list, word);
    unsigned order = refiner->list->compiler->training->model.order;
    uint64_t history = 0;
    path->count = 0;
    for (size_t place = 0; place <= word->length; place++) {
        history = gram_advance(history, letters, word->length, place);
        Entry entry = {0};
        for (unsigned reach = gram_reach(place, order); reach > 0 && !entry.row; reach--) {
            entry =
                table_find(refiner->table,
                           gram_hash(gram_of(history, reach, refiner->list->compiler->script_id)));
            path->entries[path->count] = entry;
            path->count += entry.row || entry.cell_count;
            __builtin_prefetch(cell_changes(refiner, &entry));
        }
    }
}

KERNEL void score_path(const Refiner *refiner, const Path *path, size_t width, float *restrict nats)
{
    memset(nats, 0, width * sizeof *nats);
    for (const Entry *entry = path->entries; entry < path->entries + path->count; entry++) {
        const int8_t *row = refiner->table->rows + entry->row;
        const float *changes = refiner->row_changes + entry->row;
        if (entry->row)
            for (size_t lane = 0; lane < whole_blocks(width); lane++)
                nats[lane] += (float)row[lane] / GRAM_STEPS_PER_NAT + changes[lane];
    }
    for (const Entry *entry = path->entries; entry < path->entries + path->count; entry++)
        for (size_t i = 0; i < entry->cell_count; i++)
            nats[entry->cells[i].lane] +=
                (float)entry->cells[i].score / GRAM_STEPS_PER_NAT + cell_changes(refiner, entry)[i];
}

KERNEL void move_path(const Refiner *refiner, const Path *path, size_t width,
                      const float *restrict steps)
{
    for (const Entry *entry = path->entries; entry < path->entries + path->count; entry++) {
        float *changes = refiner->row_changes + entry->row;
        if (entry->row)
            for (size_t lane = 0; lane < whole_blocks(width); lane++)
                changes[lane] += steps[lane];
        for (size_t i = 0; i < entry->cell_count; i++)
            cell_changes(refiner, entry)[i] += CELL_BOOST * steps[entry->cells[i].lane];
    }
}

/* `lanes` are those of the lanes that gave the word to the sample. */
LK_VECTORIZED static void learn(const Refiner *refiner, const Use *word, const uint8_t *lanes,
                                size_t lane_count, float rate)
{
    size_t width = whole_blocks(refiner->list->compiler->script->width);
    const float *offsets = refiner->sampling.offsets;
    Path path;
    float values[MOST_LANES] = {0};
    trace(refiner, word, &path);
    score_path(refiner, &path, width, values);
    for (size_t lane = 0; lane < width; lane++)
        values[lane] = SPELLING_TRUST * values[lane] + offsets[lane];
    float top = values[best_lane(values, width)];
    for (size_t lane = 0; lane < width; lane++)
        values[lane] = lk_exp(values[lane] - top);
    /* After a false match a cell may name a lane past `width`, where the step is 0. */
    float steps[MOST_LANES] = {0}, scale = -rate / sum_lanes(values, width);
    for (size_t lane = 0; lane < width; lane++)
        steps[lane] = scale * values[lane];
    for (size_t i = 0; i < lane_count; i++)
        steps[lanes[i]] += rate / (float)lane_count;
    move_path(refiner, &path, width, steps);
}

/* The hashes shuffle the words, and their low bits draw the sample. */
static void learn_bin(const Refiner *refiner, size_t bin)
{
    const WordList *list = refiner->list;
    const Use *end = list->uses + list->bin_starts[bin + 1];
    float rate = LEARNING_RATE * (float)(BIN_COUNT - bin) / BIN_COUNT;
    for (const Use *word = list->uses + list->bin_starts[bin], *next; word < end; word = next) {
        next = word_end(word, end);
        uint8_t lanes[MOST_LANES];
        size_t count = 0;
        for (const Use *use = word; use < next && use->lane < list->compiler->script->dense; use++)
            if (sample_chance(refiner, use) * UINT16_MAX > (uint16_t)word->hash)
                lanes[count++] = use->lane;
        if (count > 0) {
            prefetch_use(list, word, end);
            learn(refiner, word, lanes, count, rate);
        }
    }
}

static void apply(int8_t *score, float change)
{
    if (change != 0)
        *score = to_gram_steps((float)*score / GRAM_STEPS_PER_NAT + change);
}

gboolean refine_grams(const WordList *list, GError **error)
{
    const Table *grams = &list->compiler->script->grams;
    if (list->compiler->script->dense == 1)
        return TRUE;
    size_t places = grams->bucket_count * sizeof(Bucket) / sizeof(Cell);
    g_autofree float *row_changes = g_new0(float, grams->last_row);
    g_autofree float *changes = g_new0(float, places);
    g_autofree Refiner *refiner = g_new(Refiner, 1);
    refiner->list = list;
    refiner->table = grams;
    refiner->row_changes = row_changes;
    refiner->cell_changes = changes;
    plan_sampling(refiner);
    for (size_t bin = 0; bin < BIN_COUNT; bin++) {
        if (!lk_fit_continues(list->compiler->training->fit, error))
            return FALSE;
        learn_bin(refiner, bin);
    }

    for (size_t i = 0; i < grams->last_row; i++)
        apply(&list->compiler->closed_rows[i], row_changes[i]);
    for (size_t i = 0; i < places; i++)
        apply(&((Cell *)list->compiler->gram_buckets)[i].score, changes[i]);
    return TRUE;
}
