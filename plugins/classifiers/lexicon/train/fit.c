/* Builds a lexicon, and shares out its megabytes: character models take what they need, the sparse
 * lanes' words up to a fixed share, and the dense lanes' words the rest. */
#include "compile-sparse.h"
#include "inherit.h"
#include "word-list.h"

#define INDEX_SHARE 0.2
/* The most that rows for words may take of the dense tables. */
#define WORD_ROW_SHARE 0.08

/* Returns the bytes that it took. */
static double compile_sparse(Roster *roster, double budget)
{
    g_autoptr(GArray) spellings = g_array_new(FALSE, FALSE, sizeof(SpellerBucket));
    double bytes = (double)store_spellers(roster, spellings);

    GArray *drafts[SCRIPT_COUNT] = {0};
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        const Script *lanes = &roster->scripts[script];
        if (lanes->total > lanes->count)
            drafts[script] = g_array_new(FALSE, FALSE, sizeof(IndexDraft));
        for (unsigned lane = lanes->count; lane < lanes->total; lane++)
            draft_postings(roster, lanes, lane, 1, drafts[script]);
    }
    float least = least_worth(drafts, INDEX_SHARE * budget);
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        g_autoptr(GArray) own = drafts[script];
        if (own)
            store_index(roster->fit, script, own, least, index_buckets(own, least));
        bytes += (double)index_bytes(own, least);
    }
    return bytes;
}

/* A script's claim on the room for words. A lone lane needs only enough to show that a text fits.
 */
static double claim_of(const Roster *roster, const Script *lanes)
{
    double claim = 0;
    for (unsigned lane = 0; lane < lanes->count; lane++)
        claim += lane_attention(roster, &lanes->varieties[lane]) *
                 sqrt(lanes->profiles[lane].word_count);
    return claim * (lanes->count == 1 ? 0.1 : 1 - 1 / sqrt(lanes->count));
}

static gboolean compile_dense(Roster *roster, double budget, GError **error)
{
    g_autoptr(GPtrArray) compilers = g_ptr_array_new_with_free_func((GDestroyNotify)compiler_free);
    double claims = 0;
    for (unsigned script = 0; script < SCRIPT_COUNT; script++) {
        if (roster->scripts[script].count == 0)
            continue;
        Compiler *compiler = compiler_new(roster, script);
        g_ptr_array_add(compilers, compiler);
        budget -= (double)compile_grams(compiler);
        claims += claim_of(roster, compiler->lanes);
    }
    /* Each script is sure of its least table. */
    budget -= (double)compilers->len * (LEAST_BUCKETS + 1) * sizeof(Bucket);
    if (budget < 0)
        return lk_fail(error, LK_ERROR_TRAINING,
                       "the character models do not fit in %g MB: raise megabytes or prune",
                       roster->options->megabytes);
    for (size_t i = 0; i < compilers->len; i++) {
        Compiler *compiler = compilers->pdata[i];
        double claim = claim_of(roster, compiler->lanes), room = budget * MIN(claim / claims, 1);
        lk_fit_progress(roster->fit, 0.4 + 0.6 * (double)i / compilers->len, "choosing words");
        size_t before = compiler->rows->len;
        g_autoptr(WordList) words = word_list_new(compiler, (size_t)(WORD_ROW_SHARE * room));
        room -= (double)(compiler->rows->len - before);
        budget -= (double)(compiler->rows->len - before);
        compiler_close_rows(compiler);
        if (!refine_grams(words, error))
            return FALSE;
        /* With a bucket for two words, nearly all fit. */
        size_t extra = MIN(words->word_count / 2, (size_t)room / sizeof(Bucket));
        extra -= extra % LEAST_BUCKETS;
        pack_words(words, LEAST_BUCKETS + extra);
        budget -= (double)(extra * sizeof(Bucket));
        claims -= claim;
    }
    return TRUE;
}

static void find_lane_kin(void *data, size_t index, unsigned thread G_GNUC_UNUSED)
{
    Roster *roster = data;
    const Script *lanes = &roster->scripts[g_array_index(roster->varieties, Variety, index).script];
    if (index - lanes->first >= lanes->count && roster->is_new[index])
        find_kin(roster, lanes, index - lanes->first);
}

gboolean lexicon_fit(const void *self, LkFit *fit, GError **error)
{
    const Lexicon *options = self;
    const Lexicon *base = fit->base;
    if (base && !base->profiles)
        return lk_fail(error, LK_ERROR_CONFIG,
                       "cannot start from a lexicon of lidkit 0.1.0: train that one again");
    if (base && base->order != options->order)
        return lk_fail(error, LK_ERROR_CONFIG, "order: must be %d, as in the base", base->order);
    Alphabet alphabet = base ? base->alphabet : alphabet_fit(fit);
    g_auto(Roster) roster;
    if (!roster_init(&roster, options, fit, &alphabet, error))
        return FALSE;
    double budget = options->megabytes * 1e6;
    lk_fit_progress(fit, 0.2, "fitting character models");
    if (base ? !derive_lexicon(&roster, error)
             : !compile_dense(&roster, budget - compile_sparse(&roster, budget), error))
        return FALSE;
    lk_fit_parallel(fit, roster.varieties->len, find_lane_kin, &roster);
    roster_store(&roster);
    return TRUE;
}
