#include "notes.h"

#include <string.h>

void lk_note_odd_row(LkRowNotes *notes, LkOddRows *rows, size_t line, const char *cause)
{
    pthread_mutex_lock(&notes->lock);
    if (rows->count++ == 0 || line < rows->first_line) {
        rows->first_line = line;
        g_free(rows->first_cause);
        rows->first_cause = g_strdup(cause);
    }
    pthread_mutex_unlock(&notes->lock);
}

void lk_row_notes_close(LkRowNotes *notes, const char *name, const LkReadOptions *options)
{
    LkOddRows skipped = notes->skipped, joined = notes->joined;
    if (joined.count)
        lk_reader_warn(options, "%s:%zu: %s", name, joined.first_line, joined.first_cause);
    if (skipped.count)
        lk_reader_warn(options, "%s: skipped %zu bad row%s on line %zu: %s", name, skipped.count,
                       skipped.count == 1 ? "," : "s, the first", skipped.first_line,
                       skipped.first_cause);
    g_free(joined.first_cause);
    g_free(skipped.first_cause);
    pthread_mutex_destroy(&notes->lock);
}

void lk_reader_warn(const LkReadOptions *options, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (options->warn)
        options->warn(options->warn_data, message);
}

void lk_doubt_labels(const LkLabels *own, const LkLabels *all, const char *subject,
                     const LkReadOptions *options)
{
    for (size_t label = 0; label < own->count; label++) {
        const char *name = own->names[label];
        size_t last = strlen(name) - 1;
        g_autofree char *stem = strchr(".,;:", name[last]) ? g_strndup(name, last) : NULL;
        if (stem && lk_labels_find(all, stem) != LK_NO_LABEL)
            lk_reader_warn(options, "%s has both '%s' and '%s', which are two labels", subject,
                           stem, name);
    }
}
