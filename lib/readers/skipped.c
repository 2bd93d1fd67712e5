#include "skipped.h"

void lk_skipped_rows_add(LkSkippedRows *skipped, size_t line, const GError *cause)
{
    pthread_mutex_lock(&skipped->lock);
    if (skipped->count++ == 0 || line < skipped->first_line) {
        skipped->first_line = line;
        g_free(skipped->first_cause);
        skipped->first_cause = g_strdup(cause->message);
    }
    pthread_mutex_unlock(&skipped->lock);
}

void lk_skipped_rows_finish(LkSkippedRows *skipped, const char *name, const LkReadOptions *options)
{
    if (skipped->count && options->warn) {
        g_autofree char *message = g_strdup_printf(
            "%s: skipped %zu bad row%s on line %zu: %s", name, skipped->count,
            skipped->count == 1 ? "," : "s, the first", skipped->first_line, skipped->first_cause);
        options->warn(options->warn_data, message);
    }
    g_free(skipped->first_cause);
    pthread_mutex_destroy(&skipped->lock);
}
