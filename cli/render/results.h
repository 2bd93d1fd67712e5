/* Shows the results of `run`, `eval` and `report`. */
#pragma once

#include "table.h"

#define PAGE_NAME "report.html"

/* Prints them as tables, or as --json or --export asks. */
gboolean print_results(const Invocation *call, const char *json, GError **error);
/* Writes the HTML page to `path`. */
gboolean save_page(const Invocation *call, const json_t *results, const char *path, GError **error);
/* Writes report.html and each export into `folder`, which exists. */
gboolean save_reports(const Invocation *call, const json_t *results, const char *folder,
                      GError **error);
