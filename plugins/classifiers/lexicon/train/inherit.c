/* A lane keeps its evidence as it is. Noise takes over the common words of the dense lanes that are
 * dropped, so that their text does not pass for what remains. */
#include "inherit.h"

#include "plugins/classifiers/lexicon/v1/v1.h"

/* In each lane, a word is worth a power of its frequency, times its evidence up to a limit, and an
 * n-gram the square of its score, times a constant. A sparse lane's speller would lose more. */
#define WORTH_EXPONENT 0.8F
#define GREATEST_NATS 4.0F
#define GRAM_WORTH 4e-6F
#define SPARSE_WORTH 2.0F
/* The base put first in each bucket the words that their spelling tells least about. */
#define SLOT_DECAY 0.3F
/* What a slot costs beside its cells, in bytes. */
#define SLOT_COST 4.0F
/* What noise's words are worth beside the first lane's, and how frequent they must be. */
#define FOREIGN_WORTH 0.02F
#define FOREIGN_LOG_FREQUENCY (-10.0F)
/* Noise has the best of many lanes for each word, so it loses some steps: else it would take long
 * texts from a language whose close relatives are dropped. It lacks their rarer words, so what lead
 * it has left counts again, up to a limit. */
enum { NOISE_HANDICAP = 14, NOISE_BONUS = 24 };
/* Japanese lists most characters of Chinese, so each says little against it. If the most popular
 * Han lane is dropped, noise gains these steps on each word, though none becomes worth more room.
 * That would take the texts of a lane that has more than this overlap with its kin. */
enum { HAN_LIFT = 26 };
#define CLOSE_OVERLAP 0.4F
/* Noise gets a cell if it lags the best by no more than this. Where room is short, a dense lane
 * gets one if it does not lag by the second and has the third. All are in steps. */
enum { NOISE_LAG = 2 * STEPS_PER_NAT, CELL_LAG = 3 * STEPS_PER_NAT, LEAST_STEPS = STEPS_PER_NAT };
/* So few cells are smaller than a row. */
enum { FEW_CELLS = 6 };

typedef struct {
    const Script *old, *script;
    const uint16_t *moves;
    const float *attention; /* per new slot */
    gboolean is_tight;
    int lift;      /* of the words that noise takes over, in steps */
    GArray *cells; /* of the word in hand, in the lanes that remain */
} Mover;

/* The new column of an old one, or NO_LANE. */
static unsigned move_column(const Mover *mover, unsigned column)
{
    return column < mover->old->dense         ? mover->moves[column]
           : column == noise_slot(mover->old) ? noise_slot(mover->script)
                                              : NO_LANE;
}

/* FALSE if its lane is dropped. */
static gboolean move_sparse_cell(const Mover *mover, Cell *cell)
{
    const Script *old = mover->old, *script = mover->script;
    unsigned code = sparse_code(*cell, old->code_mask), lane = old->dense + code - (code >> 8);
    if (lane >= old->total || mover->moves[lane] == NO_LANE)
        return FALSE;
    *cell = sparse_cell(code_of_sparse_lane(mover->moves[lane] - script->dense),
                        cell_steps(*cell, old->code_mask), script->code_mask);
    return TRUE;
}

static void move_gram(const Mover *mover, Entry entry, Heir *heir)
{
    Draft *draft = &heir->draft;
    for (const Cell *cell = entry.cells; cell < entry.cells + entry.cell_count; cell++) {
        unsigned column = move_column(mover, cell->lane);
        if (column != NO_LANE) {
            draft->cells[draft->cell_count++] = (Cell){column, cell->score};
            draft->worth +=
                GRAM_WORTH * mover->attention[column] * (float)(cell->score * cell->score);
        }
    }
    if (!entry.row)
        return;
    heir->row = g_malloc0(mover->script->width);
    for (unsigned column = 0; column <= noise_slot(mover->old); column++)
        if (move_column(mover, column) != NO_LANE)
            heir->row[move_column(mover, column)] = mover->old->grams.rows[entry.row + column];
    /* The shortest n-grams have the first rows. */
    draft->worth = ESSENTIAL / (float)entry.row;
}

/* A word's evidence apart from its cells, in steps. */
typedef struct {
    int floor, owner, noise;
    int dropped; /* in the best dropped lane where it is common */
} Standing;

static void keep_cell(const Mover *mover, Cell cell, Standing *word)
{
    if (cell.score < 0) {
        if (move_sparse_cell(mover, &cell))
            g_array_append_val(mover->cells, cell);
    } else if (cell.lane < mover->old->dense && mover->moves[cell.lane] != NO_LANE) {
        cell.lane = mover->moves[cell.lane];
        g_array_append_val(mover->cells, cell);
    } else if (cell.lane == noise_slot(mover->old)) {
        word->noise = MAX(word->noise, cell.score);
    } else if ((float)(word->floor + cell.score) > FOREIGN_LOG_FREQUENCY * STEPS_PER_NAT) {
        word->dropped = MAX(word->dropped, cell.score + mover->lift);
    }
}

static int compare_cells(const void *left, const void *right)
{
    return ((const Cell *)right)->score - ((const Cell *)left)->score;
}

static Standing read_row(const Mover *mover, Entry entry)
{
    const Script *old = mover->old;
    const int8_t *row = old->words.rows + entry.row;
    int8_t converted[MOST_LANES];
    if (old->old_index) {
        convert_old_row(old, row, converted);
        row = converted;
    }
    Standing word = {band_steps(entry.band) - row[owner_slot(old)], row[owner_slot(old)], 0, 0};
    for (unsigned column = 0; column <= noise_slot(old); column++)
        if (row[column] > 0)
            keep_cell(mover, (Cell){column, row[column]}, &word);
    g_array_sort(mover->cells, compare_cells);
    if (!old->list_starts)
        return word;
    const uint32_t *starts = old->list_starts + entry.row / old->width;
    size_t end = MIN(MIN(starts[1], old->list_cells), (size_t)starts[0] + old->codes);
    for (size_t i = starts[0]; i < end; i++)
        keep_cell(mover, old->lists[i], &word);
    return word;
}

static Standing read_cells(const Mover *mover, Entry entry)
{
    int owner = cell_steps(entry.cells[0], mover->old->code_mask);
    Standing word = {band_steps(entry.band) - owner, owner, 0, 0};
    for (size_t i = 0; i < entry.cell_count; i++)
        keep_cell(mover, entry.cells[i], &word);
    return word;
}

/* Sparse cells go in a row's list, and `tag` looks for a code-mixed lane's loans only in rows. */
static gboolean needs_row(const Mover *mover, int least)
{
    size_t count = 0;
    for (size_t i = 0; i < mover->cells->len; i++) {
        Cell cell = g_array_index(mover->cells, Cell, i);
        if (cell.score < 0 || mover->script->lanes[cell.lane].mixing > 0)
            return TRUE;
        count += cell.score >= least;
    }
    return count > FEW_CELLS || !mover->is_tight;
}

static void write_row(const Mover *mover, Standing word, Heir *heir)
{
    heir->row = g_malloc0(mover->script->width);
    heir->list = g_array_new(FALSE, FALSE, sizeof(Cell));
    heir->row[noise_slot(mover->script)] = (int8_t)word.noise;
    heir->row[owner_slot(mover->script)] = (int8_t)word.owner;
    for (size_t i = 0; i < mover->cells->len; i++) {
        Cell cell = g_array_index(mover->cells, Cell, i);
        if (cell.score < 0)
            g_array_append_val(heir->list, cell);
        else
            heir->row[cell.lane] = cell.score;
    }
}

static float cell_worth(const Mover *mover, Cell cell, Standing word)
{
    const Script *script = mover->script;
    float nats = (float)cell_steps(cell, script->code_mask) / STEPS_PER_NAT;
    float attention =
        cell.score < 0
            ? SPARSE_WORTH * mover->attention[script->width + sparse_code(cell, script->code_mask)]
            : mover->attention[cell.lane];
    return attention * MIN(nats, GREATEST_NATS) *
           expf(WORTH_EXPONENT * ((float)word.floor / STEPS_PER_NAT + nats));
}

static void move_word(const Mover *mover, Entry entry, Heir *heir)
{
    unsigned mask = mover->script->code_mask;
    GArray *cells = g_array_set_size(mover->cells, 0);
    Standing word = entry.row ? read_row(mover, entry) : read_cells(mover, entry);
    int best = 0, dropped = word.dropped - NOISE_HANDICAP;
    for (size_t i = 0; i < cells->len; i++)
        best = MAX(best, cell_steps(g_array_index(cells, Cell, i), mask));
    word.noise = CLAMP(dropped + CLAMP(dropped - best, 0, NOISE_BONUS), word.noise, INT8_MAX);
    int least = mover->is_tight ? MAX(best - CELL_LAG, LEAST_STEPS) : 0;
    if (entry.row && needs_row(mover, least))
        write_row(mover, word, heir);
    if (word.noise > MAX(best - NOISE_LAG, 0)) {
        Cell noise = {noise_slot(mover->script), (int8_t)word.noise};
        g_array_insert_val(cells, word.noise <= best, noise);
    }
    Draft *draft = &heir->draft;
    for (size_t i = 0; i < cells->len; i++) {
        Cell cell = g_array_index(cells, Cell, i);
        if (cell.score >= 0 && cell.score < least)
            continue;
        draft->worth += cell_worth(mover, cell, word);
        if (draft->cell_count < MOST_CELLS)
            draft->cells[draft->cell_count++] = cell;
    }
    int owner = heir->row ? word.owner : cell_steps(draft->cells[0], mask);
    draft->band = band_near((float)(word.floor + owner) / STEPS_PER_NAT);
}

static void heir_clear(Heir *heir)
{
    g_free(heir->row);
    g_clear_pointer(&heir->list, g_array_unref);
}

static Heirs move_table(const Mover *mover, const Table *old, float decay,
                        void (*move)(const Mover *, Entry, Heir *))
{
    GArray *heirs = g_array_new(FALSE, FALSE, sizeof(Heir));
    g_array_set_clear_func(heirs, (GDestroyNotify)heir_clear);
    for (size_t i = 0; i < old->bucket_count; i++) {
        const Bucket *bucket = &old->buckets[i];
        for (unsigned slot = 0; slot < BUCKET_SLOTS && bucket->ends[slot]; slot++) {
            Heir heir = {.draft.hash =
                             first_hash(i, old->bucket_count) | bucket->fingerprints[slot]};
            move(mover, bucket_entry(old, bucket, 1U << slot), &heir);
            if (heir.row)
                draft_point_to_row(&heir.draft, 0);
            size_t bytes = heir.draft.cell_count * sizeof(Bucket) / BUCKET_CELLS +
                           row_bytes(mover->script, &heir);
            heir.draft.worth /= ((float)bytes + SLOT_COST) * (1 + decay * (float)slot);
            if (heir.draft.cell_count)
                g_array_append_val(heirs, heir);
        }
    }
    sort_drafts(heirs);
    return (Heirs){old, heirs};
}

static int find_lift(const Compiler *compiler, const Script *old, const uint16_t *moves)
{
    for (unsigned lane = 0; lane < old->total; lane++)
        if (moves[lane] != NO_LANE && (lane == 0 || old->lanes[lane].overlap > CLOSE_OVERLAP))
            return 0;
    return compiler->script_id == SCRIPT_HAN ? HAN_LIFT : 0;
}

void inherit_entries(const Compiler *compiler, const Lexicon *base, const uint16_t *moves,
                     gboolean is_tight, Heirs *words, Heirs *grams)
{
    const Script *script = compiler->script, *old = &base->scripts[compiler->script_id];
    g_autofree float *attention = g_new0(float, script->width + script->codes);
    for (unsigned lane = 0; lane < script->total; lane++)
        attention[slot_of_lane(script, lane)] =
            lane_attention(compiler->training, &script->lanes[lane]);
    int lift = find_lift(compiler, old, moves);
    attention[noise_slot(script)] = FOREIGN_WORTH * attention[slot_of_lane(script, 0)] *
                                    expf(-WORTH_EXPONENT * (float)lift / STEPS_PER_NAT);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(Cell));
    Mover mover = {old, script, moves, attention, is_tight, lift, cells};
    *words = move_table(&mover, &old->words, SLOT_DECAY, move_word);
    *grams = move_table(&mover, &old->grams, 0, move_gram);
}
