#include "roster.h"

#include <math.h>

/* A script with less of a file's letters, or of a language's, is quotation or dirt. */
#define LEAST_SCRIPT_SHARE 0.12
/* A less popular lane is sparse, even if there is room among the dense ones. */
#define LEAST_DENSE_POPULARITY 0.5F
/* The rarest words of a file are rarer than they seem. */
#define DISCOUNT 0.7
/* So are those that only one file has. */
#define CONSENSUS 0.2
/* A language's words get room in proportion to its popularity to this power. */
#define ATTENTION_EXPONENT 0.35F
/* The share of a code-mixed text's words that are loans. */
#define MIXING 0.38F

typedef struct {
    Variety variety;
    Profile profile;
    float popularity;
} Lane;

float lane_attention(const Roster *roster, const Variety *variety)
{
    return powf(roster->popularities[variety->label] * MIN(5 * variety->share, 1),
                ATTENTION_EXPONENT);
}

static gboolean read_popularity(const char *path, const LkLabels *labels, float *weights,
                                GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return FALSE;
    g_auto(GStrv) lines =
        g_strsplit(g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text, "\n", -1);
    for (size_t i = 0; lines[i]; i++) {
        if (!*g_strstrip(lines[i]))
            continue;
        char *tab = strchr(lines[i], '\t'), *end = NULL;
        double weight = tab ? g_ascii_strtod(tab + 1, &end) : 0;
        if (!(weight >= 1e-6 && weight <= 1e9) || *end)
            return lk_fail(error, LK_ERROR_DATA,
                           "%s:%zu: expected a label, a tab and a weight from 1e-6 to 1e9", path,
                           i + 1);
        *tab = '\0';
        int32_t label = lk_labels_find(labels, lines[i]);
        if (label != LK_NO_LABEL)
            weights[label] = (float)weight;
    }
    return TRUE;
}

static void warn_of_strangers(LkFit *fit, const char *option, const LkList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (lk_labels_find(fit->shape->labels, list->names[i]) == LK_NO_LABEL)
            lk_fit_warn(fit, "%s: the data has no label %s", option, list->names[i]);
}

static gboolean weigh_labels(Roster *roster, GError **error)
{
    const Lexicon *options = roster->options;
    const LkLabels *labels = roster->fit->shape->labels;
    for (size_t label = 0; label < labels->count; label++)
        roster->popularities[label] = 1;
    for (size_t i = 0; i < options->popularity_files.count; i++)
        if (!read_popularity(options->popularity_files.names[i], labels, roster->popularities,
                             error))
            return FALSE;
    apply_popularity(&options->popularity, labels, roster->popularities);
    return TRUE;
}

/* `mixed` is the share of the label's text that is code-mixed in Latin letters. Its other scripts
 * get equal parts of the rest. */
static void add_lanes(GArray *lanes, const Roster *roster, uint32_t label, float mixed)
{
    const Vocabulary *vocabulary = &roster->vocabularies.labels[label];
    double letters[SCRIPT_COUNT] = {0}, total = 0;
    uint32_t words[SCRIPT_COUNT] = {0};
    for (const Term *term = vocabulary->terms; term < vocabulary->terms + vocabulary->count;
         term++) {
        words[term->script]++;
        if (mixed == 0 || term->script != SCRIPT_LATIN) {
            letters[term->script] += term->frequency * (double)term->length;
            total += term->frequency * (double)term->length;
        }
    }
    unsigned count = 0;
    for (size_t script = 0; script < SCRIPT_COUNT; script++)
        count += letters[script] > LEAST_SCRIPT_SHARE * total;
    for (uint32_t script = 0; script < SCRIPT_COUNT; script++) {
        gboolean is_mixed = mixed > 0 && script == SCRIPT_LATIN && words[script] > 0;
        if (!is_mixed && !(letters[script] > LEAST_SCRIPT_SHARE * total))
            continue;
        /* By Heaps' law, a list of n words misses a share of running text that falls as the root
         * of n. */
        Lane lane = {{label, script, is_mixed ? mixed : 1.0F / (float)count},
                     {.word_count = words[script],
                      .unseen = MIN(0.6F, 35.0F / sqrtf((float)words[script])),
                      .mixing = is_mixed ? MIXING : 0},
                     roster->popularities[label] *
                         (is_mixed ? MIN(10 * mixed, 1) : 1.0F / (float)count)};
        g_array_append_val(lanes, lane);
    }
}

static int compare_lanes(const void *left, const void *right)
{
    const Lane *a = left, *b = right;
    if (a->variety.script != b->variety.script)
        return a->variety.script < b->variety.script ? -1 : 1;
    if (a->popularity != b->popularity)
        return a->popularity > b->popularity ? -1 : 1;
    return (a->profile.word_count < b->profile.word_count) -
           (a->profile.word_count > b->profile.word_count);
}

static void place_lane(Roster *roster, Lane *lane, int rank)
{
    lane->profile.is_dense = rank == 0 || (rank < roster->options->dense_labels &&
                                           lane->popularity >= LEAST_DENSE_POPULARITY);
    g_array_append_val(roster->varieties, lane->variety);
    g_array_append_val(roster->profiles, lane->profile);
}

static void find_lanes(Roster *roster)
{
    const LkLabels *labels = roster->fit->shape->labels;
    g_autofree float *mixed = g_new0(float, labels->count);
    apply_popularity(&roster->options->code_mixed, labels, mixed);
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (uint32_t label = 0; label < labels->count; label++)
        add_lanes(lanes, roster, label, mixed[label]);
    g_array_sort(lanes, compare_lanes);

    int counts[SCRIPT_COUNT] = {0};
    for (size_t i = 0; i < lanes->len; i++) {
        Lane *lane = &g_array_index(lanes, Lane, i);
        place_lane(roster, lane, counts[lane->variety.script]++);
    }
    lay_out_scripts(roster->scripts, (const Variety *)roster->varieties->data,
                    (const Profile *)roster->profiles->data, lanes->len);
}

gboolean roster_init(Roster *roster, const Lexicon *options, LkFit *fit, const Alphabet *alphabet,
                     GError **error)
{
    warn_of_strangers(fit, "popularity", &options->popularity);
    warn_of_strangers(fit, "code_mixed", &options->code_mixed);
    *roster = (Roster){.options = options,
                       .fit = fit,
                       .popularities = g_new(float, fit->shape->labels->count),
                       .varieties = g_array_new(FALSE, FALSE, sizeof(Variety)),
                       .profiles = g_array_new(FALSE, FALSE, sizeof(Profile))};
    if (!weigh_labels(roster, error))
        return FALSE;
    Counting counting = {.alphabet = alphabet,
                         .source_weights = options->source_weights,
                         .discount = DISCOUNT,
                         .consensus = CONSENSUS,
                         .bare_share = options->bare_share,
                         .least_script_share = LEAST_SCRIPT_SHARE};
    lk_fit_progress(fit, 0, "counting words");
    roster->vocabularies = vocabularies_count(fit, &counting);
    find_lanes(roster);
    return lk_fit_continues(fit, error);
}

void roster_store(const Roster *roster)
{
    LkFit *fit = roster->fit;
    size_t count = roster->varieties->len;
    lk_fit_store(fit, "varieties", LK_U32, roster->varieties->data,
                 count * sizeof(Variety) / sizeof(uint32_t));
    lk_fit_store(fit, "profiles", LK_U32, roster->profiles->data,
                 count * sizeof(Profile) / sizeof(uint32_t));
    lk_fit_store(fit, "popularity", LK_F32, roster->popularities, fit->shape->labels->count);
    uint8_t *capitals = lk_fit_array(fit, "capitals", LK_U8, CASED_CHARACTERS);
    for (gunichar character = 0; character < CASED_CHARACTERS; character++)
        capitals[character] = g_unichar_isupper(character);
}

void roster_clear(Roster *roster)
{
    vocabularies_clear(&roster->vocabularies);
    g_array_unref(roster->varieties);
    g_array_unref(roster->profiles);
    g_free(roster->popularities);
}
