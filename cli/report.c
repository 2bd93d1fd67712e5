/* lidkit report: saved runs, merged into one leaderboard and one page. */
#include "render/results.h"

#include <errno.h>

static char *output;

static const GOptionEntry flags[] = {
    {"out", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Write the page to FILE.html, or the page and the exports to a folder", "PATH"},
    {0},
};

/* Merging has no host to warn through. */
static void repeat_warnings(const Invocation *call, const json_t *results)
{
    const json_t *warnings = json_object_get(results, "warnings");
    for (size_t i = 0; call->host.warn && i < json_array_size(warnings); i++)
        call->host.warn(call->host.data, string_of(json_array_get(warnings, i)));
}

static gboolean save(const Invocation *call, const json_t *results, GError **error)
{
    if (!output)
        return call->json || call->export_format || save_page(call, results, PAGE_NAME, error);
    if (g_str_has_suffix(output, ".html"))
        return save_page(call, results, output, error);
    if (g_mkdir_with_parents(output, 0777) != 0)
        return lk_fail(error, LK_ERROR_IO, "cannot make %s: %s", output, g_strerror(errno));
    return save_reports(call, results, output, error);
}

static gboolean report(const Invocation *call, GError **error)
{
    g_autofree char *json = lk_merge_runs(call->operands, error);
    g_autoptr(json_t) results = json ? parse_document(json, error) : NULL;
    if (!results)
        return FALSE;
    repeat_warnings(call, results);
    return save(call, results, error) && print_results(call, json, error);
}

const Command report_command = {
    .name = "report",
    .summary = "merge saved runs into one leaderboard and one HTML page",
    .operands = "DIR...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .examples = "  lidkit report runs/part-*             # also writes ./report.html\n"
                "  lidkit report runs/part-* --out runs/all\n"
                "  lidkit report runs/first runs/second --export latex > table.tex\n",
    .shared_flags = FLAGS_TABLES | FLAGS_EXPORT,
    .flags = flags,
    .run = report,
};
