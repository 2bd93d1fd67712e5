#include "precision.h"

#include "render/table.h"
#include "stream.h"

#include <math.h>
#include <stdlib.h>

/* Of a language, or of its right answers in a script. */
enum { FEWEST_EXAMPLES = 20 };

typedef struct {
    int32_t label;
    const char *script_code; /* such as "sr-Latn"; interned */
    float confidence;
    gboolean is_right;
} Guess;

typedef struct {
    double least; /* 1 where the precision is out of reach */
    size_t kept, right;
} Cut;

static int by_label_then_surest(const void *left, const void *right)
{
    const Guess *first = left, *second = right;
    return first->label != second->label ? first->label - second->label
                                         : (first->confidence < second->confidence) -
                                               (first->confidence > second->confidence);
}

/* The least number of four decimals, or more if need be, that keeps the one and not the other. */
static double number_between(float dropped, float kept)
{
    for (int decimals = 4; decimals < 9; decimals++) {
        double scale = pow(10, decimals), number = (floor(dropped * scale) + 1) / scale;
        if ((float)number > dropped && (float)number <= kept)
            return number;
    }
    return kept;
}

/* Among one label's guesses, surest first, those that have the script code; all for NULL. */
static Cut find_cut(const Guess *guesses, size_t count, const char *script_code, double precision)
{
    Cut cut = {.least = 1}, above = {0};
    float last = 1;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && script_code && guesses[i].script_code != script_code)
            continue;
        gboolean can_cut = above.kept && (i == count || guesses[i].confidence < last);
        if (can_cut && (double)above.right / (double)above.kept >= precision) {
            cut = above;
            cut.least = i == count ? 0 : number_between(guesses[i].confidence, last);
        }
        if (i < count) {
            above.kept++;
            above.right += guesses[i].is_right;
            last = guesses[i].confidence;
        }
    }
    return cut;
}

static void add_threshold(json_t *list, const char *name, Cut cut)
{
    json_array_append_new(list,
                          json_pack("{ss sf sI sI}", "label", name, "threshold", cut.least, "kept",
                                    (json_int_t)cut.kept, "right", (json_int_t)cut.right));
}

/* The codes of the scripts in which a label has enough right answers, if they mean it alone. */
static GPtrArray *list_scripts(const Invocation *call, const Guess *guesses, size_t count)
{
    GPtrArray *codes = g_ptr_array_new();
    g_autoptr(GHashTable) rights = g_hash_table_new(NULL, NULL);
    for (const Guess *guess = guesses; guess < guesses + count; guess++) {
        void *code = (void *)guess->script_code;
        size_t right = GPOINTER_TO_SIZE(g_hash_table_lookup(rights, code)) + guess->is_right;
        g_hash_table_insert(rights, code, GSIZE_TO_POINTER(right));
        if (guess->is_right && right == FEWEST_EXAMPLES &&
            lk_languages_find(call->languages, (LkText){code, strlen(code)}) == guess->label)
            g_ptr_array_add(codes, code);
    }
    return codes;
}

/* The label's own threshold is for the scripts that get none. */
static void add_label(json_t *list, const Invocation *call, Guess *guesses, size_t count,
                      double precision)
{
    const char *name = lk_model_labels(call->model)->names[guesses->label];
    g_autoptr(GPtrArray) scripts = list_scripts(call, guesses, count);
    if (scripts->len < 2)
        g_ptr_array_set_size(scripts, 0);
    gboolean has_rest = FALSE;
    for (Guess *guess = guesses; guess < guesses + count; guess++)
        if (!g_ptr_array_find(scripts, guess->script_code, NULL)) {
            guess->script_code = name;
            has_rest = TRUE;
        }
    add_threshold(list, name, find_cut(guesses, count, has_rest ? name : NULL, precision));
    for (guint i = 0; i < scripts->len; i++)
        add_threshold(list, scripts->pdata[i],
                      find_cut(guesses, count, scripts->pdata[i], precision));
}

/* Sets a guess for each item, and counts the examples of each of the model's labels. */
static gboolean make_guesses(const Invocation *call, const LkData *data, Guess *guesses,
                             size_t *examples, GError **error)
{
    LkItems items = lk_data_items(data);
    g_autofree LkAnswer *answers = g_new(LkAnswer, items.batch.count);
    if (!lk_model_label(call->model, &items.batch, &call->request, answers, error))
        return FALSE;
    LkLabels gold = lk_data_labels(data);
    const LkLabels *own = lk_model_labels(call->model);
    g_autofree int32_t *to_own = lk_languages_map(&gold, own);
    g_autofree int32_t *to_gold = lk_languages_map(own, &gold);
    g_autoptr(GString) code = g_string_new(NULL);
    for (size_t item = 0; item < items.batch.count; item++) {
        int32_t label = answers[item].index, truth = items.labels[item];
        gboolean is_right =
            label != LK_NO_LABEL && (to_own[truth] == label || to_gold[label] == truth);
        if (is_right || to_own[truth] != LK_NO_LABEL)
            examples[is_right ? label : to_own[truth]]++;
        lk_languages_spell(call->languages, label, LK_CODES_SCRIPT, items.batch.texts[item],
                           g_string_truncate(code, 0));
        guesses[item] =
            (Guess){label, g_intern_string(code->str), answers[item].confidence, is_right};
    }
    return TRUE;
}

static gboolean print_list(const Invocation *call, json_t *list, double precision, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL), unreached = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = string_at(entry, "label");
        g_string_append_printf(out, "%s=%.9g\n", name, number_at(entry, "threshold"));
        if (number_at(entry, "kept") == 0)
            g_string_append_printf(unreached, "%s%s", unreached->len ? ", " : "", name);
    }
    if (unreached->len && !call->quiet)
        print_message(
            "lidkit: warning: no threshold reaches a precision of %g for these, which get "
            "1: %s",
            precision, unreached->str);
    if (call->json) {
        g_autoptr(json_t) document =
            json_pack("{sf sO}", "precision", precision, "thresholds", list);
        g_autofree char *json = json_dumps(document, JSON_REAL_PRECISION(9));
        g_string_printf(out, "%s\n", json);
    }
    return print_rows(out, error);
}

gboolean print_thresholds(const Invocation *call, const LkData *data, double precision,
                          GError **error)
{
    size_t count = lk_data_items(data).batch.count;
    g_autofree Guess *guesses = g_new(Guess, count);
    g_autofree size_t *examples = g_new0(size_t, lk_model_labels(call->model)->count);
    if (!make_guesses(call, data, guesses, examples, error))
        return FALSE;
    qsort(guesses, count, sizeof *guesses, by_label_then_surest);
    g_autoptr(json_t) list = json_array();
    for (size_t first = 0, end = 0; first < count; first = end) {
        int32_t label = guesses[first].label;
        while (end < count && guesses[end].label == label)
            end++;
        if (label != LK_NO_LABEL && examples[label] >= FEWEST_EXAMPLES)
            add_label(list, call, guesses + first, end - first, precision);
    }
    return json_array_size(list)
               ? print_list(call, list, precision, error)
               : lk_fail(error, LK_ERROR_DATA,
                         "none of the model's answers is for a language with %d examples or more",
                         FEWEST_EXAMPLES);
}
