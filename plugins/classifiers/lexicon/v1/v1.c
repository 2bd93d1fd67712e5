/* An old word's row holds log frequencies, where today's holds evidence, and its sparse lanes are
 * in an index of their own. Release 0.1.0 had no sparse lanes, and one table for all scripts. */
#include "v1.h"

#include "plugins/classifiers/lexicon/arrays.h"

#include <math.h>

typedef struct {
    uint32_t label, script;
    float share;
} Variety;

typedef struct {
    uint32_t is_dense, word_count;
    float unseen, mixing;
    uint32_t kin;
    float overlap;
    Speller speller;
} Profile;

/* A posting has, from the top, 13 bits of a word's hash, a lane, and a level: the word's log
 * frequency there is TOP_LEVEL - level * LEVEL_STEP, in steps. A bucket's are in ascending order.
 */
struct OldIndex {
    const uint32_t *starts, *postings;
    size_t bucket_count, posting_count;
};

enum { LEVEL_BITS = 5, LANE_BITS = 14, KEY_SHIFT = 19, TOP_LEVEL = -12, LEVEL_STEP = 4 };

/* The evidence was divided by the temperature, whose default was this. */
#define OLD_TEMPERATURE 1.2F
/* Release 0.1.0 does not say how much data a lane had; these are a large language's. */
#define OLD_WORD_COUNT 200000
#define OLD_UNSEEN 0.08F
/* Neither release has a lane's relatives, or a sparse one's bias. These suit 0.2.0's ready model.
 */
#define OLD_RELATIVES 1.8F
#define OLD_SPARSE_BIAS 0.1F
/* In steps: what a word says for the lane that owns it, where the table cannot tell. */
enum { LONE_EVIDENCE = 4 * STEPS_PER_NAT, SPARSE_EVIDENCE = 10 * STEPS_PER_NAT };

static gboolean load_lanes(Lexicon *lexicon, LkLoad *load, gboolean has_profiles, GError **error)
{
    size_t numbers;
    const Variety *varieties = lk_load_list(load, "varieties", LK_U32, &numbers, error);
    if (!varieties)
        return FALSE;
    size_t count = lexicon->lane_count = numbers * sizeof(uint32_t) / sizeof *varieties;
    const Profile *profiles = NULL;
    if (has_profiles &&
        !(profiles = lk_load_array(load, "profiles", LK_U32,
                                   count * sizeof *profiles / sizeof(uint32_t), error)))
        return FALSE;
    lexicon->lanes = g_new(Lane, count + 1);
    for (size_t i = 0; i < count; i++) {
        Profile profile =
            profiles ? profiles[i] : (Profile){TRUE, OLD_WORD_COUNT, .unseen = OLD_UNSEEN};
        lexicon->lanes[i] = (Lane){.label = varieties[i].label,
                                   .script = varieties[i].script,
                                   .share = varieties[i].share,
                                   .is_dense = profile.is_dense,
                                   .word_count = profile.word_count,
                                   .unseen = profile.unseen,
                                   .mixing = profile.mixing,
                                   .kin = profile.kin,
                                   .overlap = profile.overlap,
                                   .speller = profile.speller,
                                   .bias = profile.is_dense ? 0 : OLD_SPARSE_BIAS,
                                   .relatives = profiles ? OLD_RELATIVES : 0};
    }
    return TRUE;
}

static gboolean load_index(OldIndex *index, unsigned script, LkLoad *load, GError **error)
{
    size_t starts;
    if (!(index->starts =
              lk_load_list(load, script_array("index", script).text, LK_U32, &starts, error)) ||
        !(index->postings = lk_load_list(load, script_array("postings", script).text, LK_U32,
                                         &index->posting_count, error)))
        return FALSE;
    index->bucket_count = starts - 1;
    return (starts >= 2 && starts <= UINT32_MAX) || lexicon_damaged("index", error);
}

static gboolean load_script(Lexicon *lexicon, unsigned index, gboolean has_profiles, LkLoad *load,
                            GError **error)
{
    Script *script = &lexicon->scripts[index];
    script->old_index = &lexicon->old_indexes[index];
    if (!has_profiles)
        return script->total == 1 || (load_table(&script->words, "words", "rows", load, error) &&
                                      load_table(&script->grams, "n-grams", "rows", load, error));
    ArrayName rows = script_array("rows", index);
    return load_table(&script->words, script_array("words", index).text, rows.text, load, error) &&
           load_table(&script->grams, script_array("n-grams", index).text, rows.text, load,
                      error) &&
           (script->total == script->dense ||
            load_index(&lexicon->old_indexes[index], index, load, error));
}

/* Saved taggers were fitted to the old scores of single words and of words in a sentence. */
static void keep_old_scales(Lexicon *lexicon, gboolean has_profiles)
{
    static const Moves moves[] = {{1 / OLD_TEMPERATURE, 0.03F, 0.15F}, {1.04F, 0.05F, 0.25F}};
    Weights *weights = &lexicon->weights;
    float log_weight = -logf(OLD_TEMPERATURE * weights->scale);
    for (size_t kind = 0; kind < SCRIPT_KINDS; kind++)
        for (size_t i = 0; i < FAMILIARITIES; i++) {
            Quoting plain = weights->by_shape[SHAPE_PLAIN][i];
            weights->by_context[kind * EXTENTS + ONE_WORD][i] =
                (Quoting){-plain.shift, log_weight - plain.log_weight, 0};
        }
    lexicon->old_moves = &moves[has_profiles];
    lexicon->temperature /= OLD_TEMPERATURE;
}

gboolean load_old_lexicon(Lexicon *lexicon, LkLoad *load, GError **error)
{
    const LkLabels *labels = load->shape->labels;
    gboolean has_profiles = lk_load_list(load, "capitals", LK_U8, &(size_t){0}, NULL) != NULL;
    if (!load_lanes(lexicon, load, has_profiles, error) ||
        !load_common_arrays(lexicon, load, has_profiles, error))
        return FALSE;
    if (!has_profiles)
        apply_named_weights(&lexicon->popularity, labels, lexicon->popularities);
    lexicon->weights = default_weights;
    keep_old_scales(lexicon, has_profiles);
    lexicon->old_indexes = g_new0(OldIndex, SCRIPT_COUNT);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++)
        if (lexicon->scripts[script].total &&
            !load_script(lexicon, script, has_profiles, load, error))
            return FALSE;
    return TRUE;
}

/* ---- Entries ---- */

typedef struct {
    const uint32_t *first, *end;
} OldPostings;

static OldPostings find_postings(const OldIndex *index, uint64_t hash)
{
    if (index->bucket_count == 0)
        return (OldPostings){0};
    const uint32_t *starts = index->starts + bucket_index(hash, index->bucket_count);
    size_t end = MIN(starts[1], index->posting_count), first = MIN(starts[0], end);
    uint32_t key = (uint32_t)hash << KEY_SHIFT >> KEY_SHIFT;
    while (first < end && index->postings[first] >> KEY_SHIFT < key)
        first++;
    while (first < end && index->postings[end - 1] >> KEY_SHIFT > key)
        end--;
    return (OldPostings){index->postings + first, index->postings + end};
}

static int posting_steps(uint32_t posting)
{
    return TOP_LEVEL - LEVEL_STEP * (int)(posting & ((1 << LEVEL_BITS) - 1));
}

/* Returns how many cells it wrote. */
static size_t convert_postings(const Script *script, OldPostings postings, int floor, Cell *cells,
                               size_t room)
{
    size_t count = 0;
    for (const uint32_t *posting = postings.first; posting < postings.end && count < room;
         posting++) {
        unsigned lane = *posting >> LEVEL_BITS & ((1 << LANE_BITS) - 1);
        if (lane >= script->dense && lane < script->total && posting_steps(*posting) > floor)
            cells[count++] = sparse_cell(code_of_sparse_lane(lane - script->dense),
                                         posting_steps(*posting) - floor, script->code_mask);
    }
    return count;
}

LK_VECTORIZED static void convert_row(const Script *script, const int8_t *old, int8_t *row)
{
    int least = INT8_MAX, best = INT8_MIN;
    for (size_t lane = 0; lane <= noise_slot(script); lane++) {
        least = MIN(least, old[lane]);
        best = MAX(best, old[lane]);
    }
    least = MAX(least, best - INT8_MAX);
    for (size_t lane = 0; lane < whole_blocks(script->width); lane++)
        row[lane] = (int8_t)CLAMP(old[lane] - least, 0, INT8_MAX);
    row[owner_slot(script)] = (int8_t)(best - least);
}

void convert_old_row(const Script *script, const int8_t *old, int8_t *row)
{
    convert_row(script, old, row);
}

/* A word that many sparse lanes have gets a row, and so a list. */
static void spill_cells(const Script *script, Entry *entry, int8_t *row, size_t offset)
{
    memset(row, 0, script->width);
    for (const Cell *cell = entry->cells; cell < entry->cells + entry->cell_count; cell++)
        if (cell->score >= 0)
            row[MIN(cell->lane, noise_slot(script))] = cell->score;
    row[owner_slot(script)] = (int8_t)cell_steps(entry->cells[0], script->code_mask);
    entry->row = offset;
    entry->cell_count = 0;
}

static void convert_cells(const Script *script, uint64_t hash, Entry *entry, int8_t *room,
                          size_t offset)
{
    OldPostings postings = find_postings(script->old_index, hash);
    if (postings.first == postings.end)
        return;
    Cell *cells = (Cell *)room + MOST_LANES / sizeof(Cell);
    size_t count = entry->band ? entry->cell_count : 0;
    memcpy(cells, entry->cells, count * sizeof *cells);
    int floor = band_steps(entry->band) - entry->cells[0].score;
    const uint32_t *owner = postings.end;
    if (count == 0) {
        owner = postings.first;
        for (const uint32_t *posting = owner; posting < postings.end; posting++)
            owner = posting_steps(*posting) > posting_steps(*owner) ? posting : owner;
        entry->band = band_near((float)posting_steps(*owner) / STEPS_PER_NAT);
        floor = band_steps(entry->band) - SPARSE_EVIDENCE;
        count = convert_postings(script, (OldPostings){owner, owner + 1}, floor, cells, 1);
    }
    entry->cells = cells;
    entry->cell_count = count;
    if (count + (postings.end - postings.first) > MOST_CELLS) {
        spill_cells(script, entry, room, offset);
        return;
    }
    for (const uint32_t *posting = postings.first; posting < postings.end; posting++)
        entry->cell_count += convert_postings(script, (OldPostings){posting, posting + 1}, floor,
                                              cells + entry->cell_count, posting != owner);
}

enum {
    LIST_BYTES = LK_MAX_LABELS * sizeof(Cell),
    WORD_BYTES = MOST_LANES + 2 * sizeof(Block), /* a row, and then cells */
};

void convert_old_entries(const Lexicon *lexicon, Workspace *space)
{
    static const Cell lone[LANE_BLOCK] = {{0, LONE_EVIDENCE}};
    if (!space->old_entries)
        space->old_entries = g_byte_array_new();
    size_t bytes = LIST_BYTES + (space->words.count + 1) * WORD_BYTES;
    g_byte_array_set_size(space->old_entries, MAX(bytes, space->old_entries->len));
    for (size_t word = 0; word < space->words.count; word++) {
        const Script *script = &lexicon->scripts[space->words.list[word].script];
        size_t offset = LIST_BYTES + word * WORD_BYTES;
        int8_t *room = (int8_t *)space->old_entries->data + offset;
        Entry *entry = &space->entries[word];
        if (entry->row) {
            convert_row(script, script->words.rows + entry->row, room);
            entry->row = offset;
        } else if (script->words.buckets) {
            convert_cells(script, space->hashes[word], entry, room, offset);
        } else {
            *entry = (Entry){.cells = lone, .cell_count = 1};
        }
    }
}

const Cell *convert_old_list(Workspace *space, const Script *script, size_t word, size_t *count)
{
    Entry entry = space->entries[word];
    int floor = band_steps(entry.band) - entry_rows(space, script)[entry.row + owner_slot(script)];
    Cell *cells = (Cell *)space->old_entries->data;
    *count = convert_postings(script, find_postings(script->old_index, space->hashes[word]), floor,
                              cells, LK_MAX_LABELS);
    return cells;
}
