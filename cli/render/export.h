/* The leaderboard, and F1 by model and label, as Markdown, CSV and LaTeX. */
#pragma once

#include "leaderboard.h"

typedef struct {
    const char *name;      /* as --export takes it */
    const char *extension; /* of its files in a run folder */
    LeaderboardForm form;
    void (*append)(GString *out, const json_t *table, const char *caption);
} Exporter;

/* Ends with {0}. */
extern const Exporter exporters[];

const Exporter *find_exporter(const char *name);

void export_leaderboard(GString *out, const json_t *results, const Exporter *exporter);
/* FALSE if no evaluator gives F1 per label. */
gboolean export_label_scores(GString *out, const json_t *results, const Exporter *exporter);

void append_markdown_table(GString *out, const json_t *table);
