/* Named metrics and tables: how a plugin says anything without printing it. Evaluators, training
 * curves, `inspect` and `explain` all use them. Include <lidkit/plugin.h>, not this file. */
#pragma once

#include <lidkit/types.h>

G_BEGIN_DECLS

typedef struct LkReport LkReport;
typedef struct LkTable LkTable;

/* How a page may draw a table. The first column always names the row. */
typedef enum {
    LK_TABLE_PLAIN,
    LK_TABLE_HEAT_MAP, /* every other column is a count */
    LK_TABLE_BARS,     /* a real number from 0 to 1 is a bar */
    LK_TABLE_CURVES,   /* the first column is x; each column of real numbers is a curve */
} LkTableStyle;

LK_API void lk_report_metric(LkReport *report, const char *name, double value);

/* Adds a table, owned by the report. `columns` ends in NULL. Cells fill it row by row. */
LK_API LkTable *lk_report_table(LkReport *report, const char *title, LkTableStyle style,
                                const char *const *columns);
#define LK_COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

LK_API void lk_table_string(LkTable *table, const char *value);
LK_API void lk_table_text(LkTable *table, LkText value);
LK_API void lk_table_count(LkTable *table, int64_t value);
LK_API void lk_table_real(LkTable *table, double value); /* NAN leaves the cell empty */

/* For an evaluator: makes the leaderboard's means over labels, with their intervals, count only the
 * labels whose flag is set. `counted` has a flag per label of the outcome. */
LK_API void lk_report_averaged_labels(LkReport *report, const uint8_t *counted, size_t count);

G_END_DECLS
