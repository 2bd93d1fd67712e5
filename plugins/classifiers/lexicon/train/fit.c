/* Builds a lexicon, and shares out its megabytes: character models take what they need, the sparse
 * lanes' words up to a fixed share, and the dense lanes' words the rest. */
#include "fit.h"

#include "calibrate.h"
#include "shrink.h"
#include "teach.h"
#include "word-list.h"

#define DEFAULT_MEGABYTES 30
/* The most that the sparse lanes' words may take, at about so many bytes each. */
#define SPARSE_SHARE 0.14
#define SPARSE_USE_BYTES 4
/* The most that rows for words may take of a script's tables. */
#define WORD_ROW_SHARE 0.09

static float least_sparse_worth(const Training *training, double bytes)
{
    float low = -30, high = 10;
    while (high - low > 0.02F) {
        float middle = (low + high) / 2;
        size_t count = 0;
        for (size_t script = 0; script < SCRIPT_COUNT; script++)
            count += count_sparse_uses(training, &training->model.scripts[script], expf(middle));
        *((double)count * SPARSE_USE_BYTES > bytes ? &low : &high) = middle;
    }
    return expf(high);
}

static double sparse_bytes(const Compiler *compiler)
{
    return SPARSE_USE_BYTES *
           (double)count_sparse_uses(compiler->training, compiler->script, compiler->least_sparse);
}

/* A script's claim on the room for dense words. A lone lane needs only enough to show that a text
 * fits. */
static double claim_of(const Compiler *compiler)
{
    const Script *script = compiler->script;
    double claim = 0;
    for (const Lane *lane = script->lanes; lane < script->lanes + script->dense; lane++)
        claim += lane_attention(compiler->training, lane) * sqrt(lane->word_count);
    return claim * (script->dense == 1 ? 0.1 : 1 - 1 / sqrt(script->dense));
}

/* Returns the bytes that it took beyond the least table, or -1. */
static double compile_words(Compiler *compiler, double room, GError **error)
{
    size_t before = compiler->rows->len;
    g_autoptr(WordList) words = word_list_new(compiler, (size_t)(WORD_ROW_SHARE * room));
    double taken = (double)(compiler->rows->len - before + list_bytes(words));
    compiler_close_rows(compiler);
    if (!refine_grams(words, error))
        return -1;
    /* With a bucket for two words, nearly all fit. */
    size_t extra = MIN(words->word_count / 2, (size_t)MAX(room - taken, 0) / sizeof(Bucket));
    extra -= extra % LEAST_BUCKETS;
    pack_words(words, LEAST_BUCKETS + extra);
    return taken + (double)(extra * sizeof(Bucket));
}

static gboolean compile_tables(Training *training, double megabytes, GError **error)
{
    g_autoptr(GPtrArray) compilers = g_ptr_array_new_with_free_func((GDestroyNotify)compiler_free);
    float least_sparse = least_sparse_worth(training, SPARSE_SHARE * megabytes * 1e6);
    double budget = megabytes * 1e6 - (double)compile_spellers(training), claims = 0;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        if (training->model.scripts[script].total == 0)
            continue;
        Compiler *compiler = compiler_new(training, script);
        g_ptr_array_add(compilers, compiler);
        compiler->least_sparse = least_sparse;
        budget -= (double)compile_grams(compiler) + sparse_bytes(compiler) +
                  (LEAST_BUCKETS + 1) * sizeof(Bucket);
        claims += claim_of(compiler);
    }
    if (budget < 0)
        return lk_fail(error, LK_ERROR_TRAINING,
                       "the character models do not fit in %g MB: raise megabytes or prune",
                       megabytes);
    for (size_t i = 0; i < compilers->len; i++) {
        Compiler *compiler = compilers->pdata[i];
        lk_fit_progress(training->fit, 0.4 + 0.4 * (double)i / compilers->len, "choosing words");
        double claim = claim_of(compiler), sparse = sparse_bytes(compiler);
        double taken = compile_words(compiler, sparse + budget * MIN(claim / claims, 1), error);
        if (taken < 0)
            return FALSE;
        budget += sparse - taken;
        claims -= claim;
    }
    return TRUE;
}

gboolean lexicon_fit(const void *self, LkFit *fit, GError **error)
{
    g_auto(Training) training;
    training_init(&training, self, fit);
    if (fit->base)
        return (!needs_own_tables(&training, fit->base) ||
                shrink_base(&training, fit->base, error)) &&
               teach(&training, fit->base, error);
    Lexicon *model = &training.model;
    for (size_t label = 0; label < fit->shape->labels->count; label++)
        model->popularities[label] = 1;
    if (!weigh_labels(&training, error))
        return FALSE;
    model->alphabet = alphabet_fit(fit);
    lk_fit_progress(fit, 0, "counting words");
    find_lanes(&training);
    lk_fit_progress(fit, 0.2, "fitting character models");
    if (!lk_fit_continues(fit, error) ||
        !compile_tables(&training, model->megabytes > 0 ? model->megabytes : DEFAULT_MEGABYTES,
                        error))
        return FALSE;
    lk_fit_progress(fit, 0.8, "fitting weights on made-up texts");
    if (!calibrate(&training, error))
        return FALSE;
    store_lanes(&training);
    return TRUE;
}
