/* N-gram counts weighted as by scikit-learn's TfidfVectorizer: each is multiplied by
 * idf = ln((1 + items) / (1 + items with the n-gram)) + 1, and the row is scaled to length 1. */
#include "ngrams/ngrams.h"

#define LARGEST_IDF 1000

static gboolean fit_vocabulary(const void *self, LkFit *fit, GError **error)
{
    return ngrams_fit(self, fit, TRUE, error);
}

static gboolean load_vocabulary(void *instance, LkLoad *load, GError **error)
{
    Ngrams *self = instance;
    if (!ngrams_load(self, load, error))
        return FALSE;
    if (!(self->idf = lk_load_array(load, "idf", LK_F32, self->columns, error)))
        return FALSE;
    gboolean valid = TRUE;
    for (size_t column = 0; column < self->columns; column++)
        valid &= (self->idf[column] > 0.5F) & (self->idf[column] < LARGEST_IDF);
    return valid || lk_fail(error, LK_ERROR_MODEL, "an idf is out of range");
}

LK_PLUGIN(NGRAMS_PLUGIN, .name = "tfidf", .summary = "TF-IDF of character or word n-grams",
          .fit = fit_vocabulary, .load = load_vocabulary);
