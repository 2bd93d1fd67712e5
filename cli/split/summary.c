#include "summary.h"

#include "cli/render/table.h"
#include "cli/stream.h"

#include <unistd.h>

static const struct {
    const char *name;
    size_t percent;
} quantiles[] = {{"p10", 10}, {"p50", 50}, {"p90", 90}};

/* The least confidence of a bin, in steps of 0.0001. They fall as the bins rise. */
static int least_of(int bin)
{
    return 10000 - (bin <= 100 ? bin : bin <= 190 ? 10 * (bin - 90) : 100 * (bin - 180));
}

void tally_row(Tally *tally, size_t bytes, float confidence)
{
    int doubt = 10000 - (confidence > 0 ? (int)(MIN(confidence, 1) * 10000.0 + 0.5) : 0);
    tally->histogram[doubt <= 100    ? doubt
                     : doubt <= 1000 ? 90 + (doubt + 9) / 10
                                     : 180 + (doubt + 99) / 100]++;
    tally->rows++;
    tally->bytes += bytes;
}

static double quantile(const Tally *tally, size_t percent)
{
    int bin = CONFIDENCE_BINS - 1;
    for (size_t below = tally->histogram[bin]; bin && 100 * below < percent * tally->rows;)
        below += tally->histogram[--bin];
    return least_of(bin) / 10000.0;
}

json_t *tally_to_json(const Tally *tally, const char *label, const char *file)
{
    json_t *confidence = json_object(), *histogram = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(quantiles); i++)
        json_object_set_new(confidence, quantiles[i].name,
                            json_real(quantile(tally, quantiles[i].percent)));
    for (int bin = 0; bin < CONFIDENCE_BINS; bin++)
        if (tally->histogram[bin]) {
            json_array_append_new(histogram, json_integer(bin));
            json_array_append_new(histogram, json_integer((json_int_t)tally->histogram[bin]));
        }
    return json_pack("{ss sI ss sI sI so so}", "label", label, "rows", (json_int_t)tally->rows,
                     "file", file, "bytes", (json_int_t)tally->bytes, "file_bytes",
                     (json_int_t)tally->file_bytes, "confidence", confidence, "histogram",
                     histogram);
}

Tally tally_from_json(const json_t *entry)
{
    Tally tally = {.rows = (size_t)number_at(entry, "rows"),
                   .bytes = (size_t)number_at(entry, "bytes"),
                   .file_bytes = (size_t)number_at(entry, "file_bytes")};
    const json_t *pairs = json_object_get(entry, "histogram");
    for (size_t i = 0; i + 1 < json_array_size(pairs); i += 2)
        tally.histogram[(size_t)json_integer_value(json_array_get(pairs, i)) % CONFIDENCE_BINS] =
            json_integer_value(json_array_get(pairs, i + 1));
    return tally;
}

json_t *counts_to_json(const RowCounts *counts)
{
    return json_pack("{sI sI sI sI}", "rows_read", (json_int_t)counts->rows_read, "rejected",
                     (json_int_t)counts->rejected, "bad_rows", (json_int_t)counts->bad_rows,
                     "other_records", (json_int_t)counts->other_records);
}

void counts_from_json(RowCounts *counts, const json_t *totals)
{
    counts->rows_read = (size_t)number_at(totals, "rows_read");
    counts->rejected = (size_t)number_at(totals, "rejected");
    counts->bad_rows = (size_t)number_at(totals, "bad_rows");
    counts->other_records = (size_t)number_at(totals, "other_records");
}

/* ---- Printing ---- */

static double most_rows_first(const json_t *file, G_GNUC_UNUSED const void *data)
{
    return -number_at(file, "rows");
}

static void put_json_line(GString *out, const json_t *object)
{
    g_autofree char *line = json_dumps(object, JSON_REAL_PRECISION(6));
    g_string_append_printf(out, "%s\n", line);
}

static void put_file_object(GString *out, json_t *file, const char *folder)
{
    g_autoptr(json_t) shown = json_copy(file);
    g_autofree char *path = g_strconcat(folder, "/", string_at(file, "file"), NULL);
    g_autofree char *valid = g_utf8_make_valid(path, -1);
    json_object_set_new(shown, "file", json_string(valid));
    json_object_del(shown, "histogram");
    put_json_line(out, shown);
}

static void put_table(GString *out, const json_t *files, const json_t *totals)
{
    int width = strlen("label");
    for (size_t i = 0; i < json_array_size(files); i++)
        width = MAX(width, (int)strlen(string_at(json_array_get(files, i), "label")));
    g_string_append_printf(out, "%-*s %12s %15s  confidence: p10, p50, p90\n", width, "label",
                           "rows", "bytes");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i),
                     *levels = json_object_get(file, "confidence");
        g_string_append_printf(out, "%-*s %12.0f %15.0f", width, string_at(file, "label"),
                               number_at(file, "rows"), number_at(file, "bytes"));
        for (size_t level = 0; level < G_N_ELEMENTS(quantiles); level++)
            g_string_append_printf(out, "  %.4f", number_at(levels, quantiles[level].name));
        g_string_append_c(out, '\n');
    }
    g_string_append_printf(out,
                           "Rows read: %.0f. Rejected: %.0f. Skipped: %.0f bad, %.0f of no text.",
                           number_at(totals, "rows_read"), number_at(totals, "rejected"),
                           number_at(totals, "bad_rows"), number_at(totals, "other_records"));
}

/* A pipe gets each language's count, and the table then goes with the messages. */
gboolean print_summary(const Invocation *call, const json_t *summary, const char *folder,
                       GError **error)
{
    g_autoptr(json_t) files = sorted_by(json_object_get(summary, "files"), most_rows_first, NULL);
    const json_t *totals = json_object_get(summary, "totals");
    g_autoptr(GString) out = g_string_new(NULL), table = g_string_new(NULL);
    put_table(table, files, totals);
    clear_progress();
    if (!call->json && isatty(results_descriptor()))
        return print_rows(g_string_append_c(table, '\n'), error);
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i);
        if (call->json)
            put_file_object(out, file, folder);
        else
            g_string_append_printf(out, "%s\t%.0f\n", string_at(file, "label"),
                                   number_at(file, "rows"));
    }
    if (call->json)
        put_json_line(out, totals);
    g_auto(GStrv) lines = g_strsplit(call->json || call->quiet ? "" : table->str, "\n", -1);
    for (char **line = lines; *line; line++)
        print_message("%s", *line);
    return print_rows(out, error);
}
