/* How often each n-gram occurs in a text, as scikit-learn's CountVectorizer counts it. */
#include "ngrams/ngrams.h"

static gboolean fit_vocabulary(const void *self, LkFit *fit, GError **error)
{
    return ngrams_fit(self, fit, FALSE, error);
}

LK_PLUGIN(NGRAMS_PLUGIN, .name = "count", .summary = "counts of character or word n-grams",
          .fit = fit_vocabulary, .load = ngrams_load);
