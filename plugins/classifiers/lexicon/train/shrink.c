/* Keeps the entries that are worth most for their bytes, in every table alike. */
#include "shrink.h"

#include "inherit.h"

/* The bytes of a model file that are not its plugin's arrays: in all, for a label beside its name,
 * and for a script, with the padding of its arrays. */
enum { FILE_OVERHEAD = 6000, LABEL_OVERHEAD = 16, SCRIPT_OVERHEAD = 1200 };
/* How full the chosen entries make the buckets. Lesser ones fill the gaps. */
#define LOAD 0.7
/* So that a small table loses none, it gets up to this many more buckets. */
enum { SPARE_BUCKETS = 64 };

typedef struct {
    Compiler *compiler;
    Heirs words, grams;
} Estate;

static void estate_clear(Estate *estate)
{
    compiler_free(estate->compiler);
    g_array_unref(estate->words.heirs);
    g_array_unref(estate->grams.heirs);
}

static gboolean exceeds(const Lexicon *lexicon, double megabytes)
{
    size_t bytes = 0;
    for (const Script *script = lexicon->scripts; script < lexicon->scripts + SCRIPT_COUNT;
         script++)
        bytes += (script->words.bucket_count + script->grams.bucket_count) * sizeof(Bucket) +
                 script->words.last_row + script->list_cells * sizeof(Cell);
    for (const Lane *lane = lexicon->lanes; lane < lexicon->lanes + lexicon->lane_count; lane++)
        bytes += lane->is_dense ? 0 : lane->speller.bucket_count * sizeof(SpellerBucket);
    return megabytes > 0 && (double)bytes > megabytes * 1e6;
}

static int32_t new_label(const Training *training, const Lexicon *base, uint32_t label)
{
    return lk_labels_find(training->fit->shape->labels, base->labels->names[label]);
}

gboolean needs_own_tables(const Training *training, const Lexicon *base)
{
    const Lexicon *model = &training->model;
    for (uint32_t label = 0; label < base->labels->count; label++)
        if (new_label(training, base, label) == LK_NO_LABEL)
            return TRUE;
    return model->popularity.count > 0 || model->popularity_files.count > 0 ||
           exceeds(base, model->megabytes);
}

/* Without the language that it borrows from, a romanised lane would take that language's text. */
static gboolean lacks_lender(const Training *training, const Lexicon *base, const Lane *lane)
{
    return lane->mixing > 0 &&
           base->label_starts[lane->label + 1] > base->label_starts[lane->label] + 1 &&
           new_label(training, base, base->scripts[lane->script].lanes->label) == LK_NO_LABEL;
}

/* Returns, for each of the base's lanes, its new index in its script or NO_LANE. */
static uint16_t *keep_lanes(Training *training, const Lexicon *base)
{
    Lexicon *model = &training->model;
    uint16_t *moves = g_new(uint16_t, base->lane_count + 1), counts[SCRIPT_COUNT] = {0};
    model->lanes = g_new(Lane, base->lane_count + 1);
    for (size_t i = 0; i < base->lane_count; i++) {
        Lane lane = base->lanes[i];
        int32_t label = new_label(training, base, lane.label);
        moves[i] = NO_LANE;
        if (label == LK_NO_LABEL || lacks_lender(training, base, &lane))
            continue;
        moves[i] = counts[lane.script]++;
        model->popularities[label] = base->popularities[lane.label];
        lane.label = label;
        model->lanes[model->lane_count++] = lane;
    }
    lay_out_scripts(model);
    for (Lane *lane = model->lanes; lane < model->lanes + model->lane_count; lane++) {
        const Script *old = &base->scripts[lane->script];
        unsigned kin =
            lane->kin < old->dense ? moves[old->lanes - base->lanes + lane->kin] : NO_LANE;
        lane->kin = kin == NO_LANE ? 0 : kin;
        lane->overlap = kin == NO_LANE ? 0 : lane->overlap;
    }
    return moves;
}

static gboolean weigh_kept_labels(Training *training, GError **error)
{
    size_t count = training->fit->shape->labels->count;
    float *popularities = training->model.popularities;
    g_autofree float *inherited = g_memdup2(popularities, count * sizeof *popularities);
    if (!weigh_labels(training, error))
        return FALSE;
    for (size_t label = 0; label < count; label++)
        if (inherited[label] == 0 && popularities[label] > 0) {
            lk_fit_warn(training->fit, "popularity: no effect on %s, whose prior teaching finds",
                        training->fit->shape->labels->names[label]);
            popularities[label] = 0;
        }
    return TRUE;
}

/* Stores the spellers and the alphabet, and returns the bytes of all the file but its tables. */
static size_t keep_the_rest(Training *training, const Lexicon *base)
{
    Lexicon *model = &training->model;
    LkFit *fit = training->fit;
    g_autoptr(GArray) buckets = g_array_new(FALSE, FALSE, sizeof(SpellerBucket));
    uint8_t scripts[SCRIPT_COUNT] = {0};
    for (Lane *lane = model->lanes; lane < model->lanes + model->lane_count; lane++) {
        scripts[lane->script] = TRUE;
        if (lane->is_dense)
            continue;
        g_array_append_vals(buckets, base->spellings + lane->speller.first_bucket,
                            lane->speller.bucket_count);
        lane->speller.first_bucket = buckets->len - lane->speller.bucket_count;
    }
    model->spellings = store_spellers(fit, "spellings", buckets);
    /* Taught lanes may need the letters of any script. */
    gboolean keeps_letters =
        !exceeds(base, model->megabytes) || base->taught_count || fit->train->items.batch.count;
    model->alphabet = alphabet_copy(fit, &base->alphabet, keeps_letters ? NULL : scripts);
    size_t bytes = FILE_OVERHEAD + sizeof(Weights) + model->lane_count * sizeof(Lane) +
                   buckets->len * sizeof(SpellerBucket) + PAGE_COUNT * sizeof(uint16_t) +
                   model->alphabet.glyph_count * sizeof(Glyph);
    for (size_t label = 0; label < fit->shape->labels->count; label++)
        bytes += LABEL_OVERHEAD + strlen(fit->shape->labels->names[label]);
    for (size_t i = 0; i < model->popularity.count; i++) /* the file has the config too */
        bytes += LABEL_OVERHEAD + strlen(model->popularity.names[i]);
    return bytes;
}

/* The buckets for the entries of at least this worth. It adds what they take to `bytes`. */
static size_t count_buckets(const Script *script, const Heirs *table, float least, size_t *bytes)
{
    size_t cells = 0, old = table->old->bucket_count;
    const Heir *heirs = (const Heir *)table->heirs->data;
    for (size_t i = 0; i < table->heirs->len && heirs[i].draft.worth >= least; i++) {
        cells += MAX(heirs[i].draft.cell_count, ROW_CELLS);
        *bytes += row_bytes(script, &heirs[i]);
    }
    size_t wanted = (size_t)((double)cells / (LOAD * BUCKET_CELLS)) + 1;
    wanted = MIN(wanted + MIN(wanted, SPARE_BUCKETS), old);
    /* Old buckets are best merged whole, since one that straddles two new ones goes into both. */
    size_t merged = old / wanted;
    while (old % merged != 0)
        merged--;
    size_t count = MIN(old / merged, wanted * old / MAX(old - wanted, 1));
    *bytes += count * sizeof(Bucket);
    return count;
}

static double estate_bytes(const GArray *estates, float least)
{
    size_t bytes = estates->len * SCRIPT_OVERHEAD;
    for (size_t i = 0; i < estates->len; i++) {
        const Estate *estate = &g_array_index(estates, Estate, i);
        count_buckets(estate->compiler->script, &estate->words, least, &bytes);
        count_buckets(estate->compiler->script, &estate->grams, least, &bytes);
    }
    return (double)bytes;
}

static float least_worth(const GArray *estates, double room)
{
    float low = -LOG_WORTH_RANGE, high = LOG_WORTH_RANGE;
    while (high - low > 0.002F) {
        float middle = (low + high) / 2;
        *(estate_bytes(estates, expf(middle)) > room ? &low : &high) = middle;
    }
    return expf(high);
}

/* Appends to `lists` that of each row that it adds. */
static void store_table(Compiler *compiler, const char *kind, const Heirs *heirs, float least,
                        Table *table, GPtrArray *lists)
{
    size_t old = heirs->old->bucket_count,
           count = count_buckets(compiler->script, heirs, least, &(size_t){0});
    Bucket *buckets = add_buckets(compiler, kind, count, table);
    for (size_t i = 0; i < heirs->heirs->len; i++) {
        Heir heir = g_array_index(heirs->heirs, Heir, i);
        if (heir.row && heir.draft.worth < least)
            continue;
        if (heir.row) {
            uint32_t row = add_row(compiler);
            memcpy(compiler->rows->data + row, heir.row, compiler->script->width);
            g_ptr_array_add(lists, heir.list);
            draft_point_to_row(&heir.draft, row);
        }
        size_t last =
            bucket_index(first_hash(bucket_index(heir.draft.hash, old) + 1, old) - 1, count);
        for (size_t bucket = bucket_index(heir.draft.hash, count); bucket <= last; bucket++)
            bucket_add(&buckets[bucket], &heir.draft);
    }
}

static void store_estate(const Estate *estate, float least)
{
    Compiler *compiler = estate->compiler;
    g_autoptr(GPtrArray) lists = g_ptr_array_new();
    g_ptr_array_add(lists, NULL);
    store_table(compiler, "n-grams", &estate->grams, least, &compiler->script->grams, lists);
    store_table(compiler, "words", &estate->words, least, &compiler->script->words, lists);
    compiler_close_rows(compiler);
    store_lists(compiler, (GArray **)lists->pdata);
}

static gboolean check_base(const Training *training, const Lexicon *base, GError **error)
{
    const Lexicon *model = &training->model;
    if (!base->spellings)
        return lk_fail(error, LK_ERROR_CONFIG,
                       "cannot cut down a lexicon of lidkit 0.1.0: train that one again");
    for (const Lane *lane = model->lanes;
         base->old_indexes && lane < model->lanes + model->lane_count; lane++)
        if (!lane->is_dense)
            return lk_fail(error, LK_ERROR_CONFIG,
                           "cannot keep the sparse label '%s' of a lexicon of lidkit 0.2.0: train "
                           "that one again",
                           training->fit->shape->labels->names[lane->label]);
    return TRUE;
}

gboolean shrink_base(Training *training, const Lexicon *base, GError **error)
{
    Lexicon *model = &training->model;
    g_autofree uint16_t *moves = keep_lanes(training, base);
    if (!check_base(training, base, error) || !weigh_kept_labels(training, error))
        return FALSE;
    g_autoptr(GArray) estates = g_array_new(FALSE, FALSE, sizeof(Estate));
    g_array_set_clear_func(estates, (GDestroyNotify)estate_clear);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        if (model->scripts[script].total == 0)
            continue;
        Estate estate = {.compiler = compiler_new(training, script)};
        inherit_entries(estate.compiler, base, moves + (base->scripts[script].lanes - base->lanes),
                        exceeds(base, model->megabytes), &estate.words, &estate.grams);
        g_array_append_val(estates, estate);
    }
    double rest = (double)keep_the_rest(training, base), room = model->megabytes * 1e6 - rest;
    float least = model->megabytes > 0 ? least_worth(estates, room) : 0;
    if (model->megabytes > 0 && estate_bytes(estates, least) > room)
        return lk_fail(
            error, LK_ERROR_TRAINING,
            "these languages do not fit in %g MB: raise megabytes above %.2f or keep fewer labels",
            model->megabytes, (rest + estate_bytes(estates, least)) / 1e6 + 0.005);
    for (size_t i = 0; i < estates->len; i++)
        store_estate(&g_array_index(estates, Estate, i), least);
    model->weights = base->weights;
    store_lanes(training);
    lexicon_prepare(model, training->fit->shape->labels);
    return TRUE;
}
