/* <lidkit/plugin.h> as it was at ABI version 1, without its comments. Never edit or format this:
 * tests/command/test_abi.py checks that what was built against it still works. */
#include <glib.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#define LK_API __attribute__((visibility("default")))
#define LK_ERROR (lk_error_quark())
LK_API GQuark lk_error_quark(void);
typedef enum {
    LK_ERROR_CONFIG,
    LK_ERROR_DATA,
    LK_ERROR_MODEL,
    LK_ERROR_PLUGIN,
    LK_ERROR_TRAINING,
    LK_ERROR_LIMIT,
    LK_ERROR_IO,
    LK_ERROR_CANCELLED,
} LkErrorCode;
LK_API gboolean lk_fail(GError **error, LkErrorCode code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
LK_API char *lk_suggest(const char *name, const char *const *candidates);
#define LK_UNDETERMINED "und"
#define LK_NO_LABEL (-1)
#define LK_MAX_LABELS 10000
#define LK_MAX_COLUMNS (1u << 30)
#define LK_MAX_TEXT_BYTES (256u << 20)
typedef struct {
    const char *data;
    size_t length;
} LkText;
typedef enum {
    LK_UNIT_TEXT,
    LK_UNIT_WORD,
} LkUnit;
typedef struct {
    LkUnit unit;
    size_t count;
    const LkText *texts;
    const LkText *hints;
    const uint8_t *starts_sentence;
} LkBatch;
static inline size_t lk_sentence_end(const LkBatch *batch, size_t item)
{
    do
        item++;
    while (batch->starts_sentence && item < batch->count && !batch->starts_sentence[item]);
    return item;
}
typedef struct {
    size_t count;
    const char *const *names;
} LkLabels;
LK_API int32_t lk_labels_find(const LkLabels *labels, const char *name);
typedef enum {
    LK_SOURCE_TEXT,
    LK_SOURCE_COUNTS,
    LK_SOURCE_RANKED,
} LkSourceKind;
typedef struct {
    const char *path;
    LkSourceKind kind;
} LkSource;
typedef struct {
    LkBatch batch;
    const int32_t *labels;
    const float *weights;
    const uint32_t *source_ids;
    size_t source_count;
    const LkSource *sources;
} LkItems;
LK_API void lk_split_words(LkText text, GArray *words);
typedef struct LkReport LkReport;
typedef struct LkTable LkTable;
typedef enum {
    LK_TABLE_PLAIN,
    LK_TABLE_HEAT_MAP,
    LK_TABLE_BARS,
    LK_TABLE_CURVES,
} LkTableStyle;
LK_API void lk_report_metric(LkReport *report, const char *name, double value);
LK_API LkTable *lk_report_table(LkReport *report, const char *title, LkTableStyle style,
                                const char *const *columns);
#define LK_COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})
LK_API void lk_table_string(LkTable *table, const char *value);
LK_API void lk_table_text(LkTable *table, LkText value);
LK_API void lk_table_count(LkTable *table, int64_t value);
LK_API void lk_table_real(LkTable *table, double value);
LK_API void lk_report_averaged_labels(LkReport *report, const uint8_t *counted, size_t count);
typedef enum {
    LK_FLOW_TEXT = 1 << 0,
    LK_FLOW_ROWS = 1 << 1,
    LK_FLOW_SEQUENCES = 1 << 2,
    LK_FLOW_SCORES = 1 << 3,
    LK_FLOW_MODELS = 1 << 4,
} LkFlow;
typedef struct LkTexts LkTexts;
LK_API void lk_texts_add(LkTexts *texts, LkText text);
typedef struct {
    size_t count;
    size_t columns;
    size_t *starts;
    uint32_t *indices;
    float *values;
    size_t size, capacity;
} LkRows;
LK_API void lk_rows_reserve(LkRows *rows, size_t extra);
static inline void lk_rows_add(LkRows *rows, uint32_t column, float value)
{
    if (G_UNLIKELY(rows->size == rows->capacity))
        lk_rows_reserve(rows, 1);
    rows->indices[rows->size] = column;
    rows->values[rows->size++] = value;
}
static inline void lk_rows_end_row(LkRows *rows)
{
    rows->starts[++rows->count] = rows->size;
}
typedef struct {
    size_t count;
    const LkLabels *labels;
    float *probabilities;
    int32_t *decisions;
    float *confidences;
    float *familiarities;
} LkScores;
static inline float *lk_scores_row(const LkScores *scores, size_t item)
{
    return scores->probabilities + item * scores->labels->count;
}
LK_API void lk_scores_normalize(LkScores *scores, const float *label_weights);
LK_API void lk_scores_softmax(LkScores *scores, const float *label_weights);
typedef struct LkStep LkStep;
typedef struct {
    LkBatch batch;
    const LkRows *rows;
    size_t member_count;
    const LkScores *members;
} LkInput;
typedef struct {
    LkUnit unit;
    const LkLabels *labels;
    size_t columns;
    size_t member_count;
    const char *const *member_names;
    const LkLabels *const *member_labels;
    const LkStep *step;
} LkShape;
LK_API void lk_shape_name_column(const LkShape *shape, uint32_t column, GString *name);
LK_API gboolean lk_shape_ask(const LkShape *shape, size_t member, const LkBatch *batch,
                             LkScores *out, GError **error);
typedef enum { LK_U8, LK_U16, LK_U32, LK_U64, LK_I32, LK_F32, LK_F64 } LkType;
typedef struct {
    LkInput input;
    LkItems items;
} LkExamples;
typedef struct {
    const LkShape *shape;
    const LkExamples *train;
    const LkExamples *dev;
    uint32_t seed;
    unsigned threads;
    LkReport *report;
} LkFit;
LK_API void *lk_fit_array(LkFit *fit, const char *name, LkType type, size_t count);
LK_API void lk_fit_store(LkFit *fit, const char *name, LkType type, const void *values,
                         size_t count);
typedef void (*LkTask)(void *data, size_t index, unsigned thread);
LK_API void lk_fit_parallel(LkFit *fit, size_t count, LkTask task, void *data);
LK_API void lk_fit_progress(LkFit *fit, double done, const char *note);
LK_API void lk_fit_warn(LkFit *fit, const char *format, ...) G_GNUC_PRINTF(2, 3);
LK_API gboolean lk_fit_continues(LkFit *fit, GError **error);
LK_API gboolean lk_check_memory(double bytes, const char *advice, GError **error);
LK_API void lk_rand_lock(uint32_t seed);
LK_API void lk_rand_unlock(void);
LK_API uint8_t *lk_items_split(const LkItems *items, const double *shares, size_t part_count,
                               uint32_t seed, GError **error);
typedef struct {
    const LkShape *shape;
    size_t columns;
} LkLoad;
LK_API const void *lk_load_array(LkLoad *load, const char *name, LkType type, size_t count,
                                 GError **error);
LK_API const void *lk_load_list(LkLoad *load, const char *name, LkType type, size_t *count,
                                GError **error);
typedef struct {
    int min, max;
} LkRange;
typedef struct {
    size_t count;
    const char *const *names;
    const double *numbers;
} LkList;
typedef enum {
    LK_OPTION_BOOL,
    LK_OPTION_INT,
    LK_OPTION_REAL,
    LK_OPTION_STRING,
    LK_OPTION_CHOICE,
    LK_OPTION_RANGE,
    LK_OPTION_NAMES,
    LK_OPTION_INTS,
    LK_OPTION_REALS,
    LK_OPTION_WEIGHTS,
    LK_OPTION_PATHS,
} LkOptionType;
typedef struct {
    const char *name;
    const char *help;
    LkOptionType type;
    size_t offset;
    const char *default_value;
    double min, max;
    gboolean above_min;
    gboolean required;
    const char *const *choices;
} LkOption;
#define LK_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define LK_ABI_VERSION 1
typedef enum {
    LK_PREPROCESSOR,
    LK_FEATURIZER,
    LK_CLASSIFIER,
    LK_COMBINER,
    LK_EVALUATOR,
} LkKind;
typedef enum {
    LK_READS_RAW_BYTES = 1 << 0,
    LK_ADDS_REPEATED_COLUMNS = 1 << 1,
    LK_IGNORES_CONTEXT = 1 << 2,
} LkPluginFlags;
typedef struct {
    LkInput input;
    void *scratch;
    const float *label_weights;
    gboolean best_only;
    gboolean may_repeat_columns;
} LkCall;
typedef struct {
    LkItems items;
    const LkLabels *labels;
    const int32_t *predicted;
    const LkScores *scores;
} LkOutcome;
typedef struct {
    size_t gold, predicted, correct;
} LkTally;
LK_API LkTally *lk_outcome_tally(const LkOutcome *outcome);
static inline double lk_tally_f1(LkTally tally)
{
    return tally.correct ? 2.0 * (double)tally.correct / (double)(tally.gold + tally.predicted) : 0;
}
typedef struct {
    uint32_t abi_version;
    uint32_t size;
    LkKind kind;
    const char *name;
    const char *summary;
    unsigned takes;
    LkFlow gives;
    unsigned flags;
    const LkOption *options;
    size_t instance_size;
    size_t scratch_size;
    gboolean (*check)(const void *self, size_t input_count, GError **error);
    gboolean (*fit)(const void *self, LkFit *fit, GError **error);
    gboolean (*load)(void *self, LkLoad *load, GError **error);
    void (*clear)(void *self);
    void (*clear_scratch)(void *scratch);
    gboolean (*preprocess)(const void *self, const LkCall *call, LkTexts *out, GError **error);
    gboolean (*featurize)(const void *self, const LkCall *call, LkRows *out, GError **error);
    gboolean (*predict)(const void *self, const LkCall *call, LkScores *out, GError **error);
    gboolean (*evaluate)(const void *self, const LkOutcome *outcome, LkReport *out, GError **error);
    void (*describe)(const void *self, LkReport *out);
    void (*explain)(const void *self, const LkCall *call, const LkScores *scores, size_t item,
                    LkReport *out);
    void (*name_column)(const void *self, uint32_t column, GString *name);
} LkPlugin;
#define LK_PLUGIN(...) \
    LK_API const LkPlugin lk_plugin = { \
        .abi_version = LK_ABI_VERSION, .size = sizeof(LkPlugin), __VA_ARGS__}
