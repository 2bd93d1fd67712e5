/* The leaderboard as Markdown, CSV and LaTeX. */
#pragma once

#include "table.h"

typedef struct {
    const char *name; /* as --export takes it */
    const char *file; /* in a run folder */
    void (*append)(GString *out, const json_t *results);
} Exporter;

/* Ends with {0}. */
extern const Exporter exporters[];

const Exporter *find_exporter(const char *name);

void append_markdown_table(GString *out, const json_t *table);
