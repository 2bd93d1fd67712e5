#include "roster.h"

#include <math.h>

/* A script with less of a file's letters, or of a language's, is quotation or dirt. */
#define LEAST_SCRIPT_SHARE 0.12
#define NEW_SCRIPT_SHARE 0.8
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
    int32_t origin; /* among the base's varieties, or -1 */
} Lane;

float lane_attention(const Roster *roster, const Variety *variety)
{
    return powf(roster->popularities[variety->label] * MIN(5 * variety->share, 1),
                ATTENTION_EXPONENT);
}

static gboolean read_popularity(LkFit *fit, const char *path, float *weights, GError **error)
{
    g_autoptr(GArray) rows = lk_read_list(path, error);
    size_t strangers = 0;
    for (guint i = 0; rows && i < rows->len; i++) {
        LkListEntry row = g_array_index(rows, LkListEntry, i);
        if (!(row.number >= 1e-6 && row.number <= 1e9))
            return lk_fail(error, LK_ERROR_DATA,
                           "%s:%zu: expected a label, a tab and a weight from 1e-6 to 1e9", path,
                           row.line);
        int32_t label = lk_labels_find(fit->shape->labels, row.text);
        if (label != LK_NO_LABEL)
            weights[label] = (float)row.number;
        else if (strangers++ == 0)
            lk_fit_warn(fit, "%s:%zu: the data has no label %s", path, row.line, row.text);
    }
    return rows != NULL;
}

static void warn_of_strangers(LkFit *fit, const char *option, const LkList *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (lk_labels_find(fit->shape->labels, list->names[i]) == LK_NO_LABEL)
            lk_fit_warn(fit, "%s: the data has no label %s", option, list->names[i]);
}

/* Moves the base's popularities towards the labels' shares of the training data. */
static void inherit_popularity(Roster *roster, const int32_t *label_map)
{
    const LkItems *items = &roster->fit->train->items;
    size_t count = roster->fit->shape->labels->count;
    double total = 0, weight = 0, adaptation = roster->options->adaptation;
    for (size_t label = 0; label < roster->base->labels->count; label++)
        if (label_map[label] != LK_NO_LABEL)
            roster->popularities[label_map[label]] = roster->base->popularities[label];
    g_autofree double *shares = g_new0(double, count);
    for (size_t item = 0; item < items->batch.count; item++)
        if (items->labels[item] != LK_NO_LABEL &&
            items->sources[items->source_ids[item]].kind == LK_SOURCE_TEXT) {
            shares[items->labels[item]] += items->weights[item];
            weight += items->weights[item];
        }
    for (size_t label = 0; label < count; label++)
        total += roster->popularities[label];
    for (size_t label = 0; weight > 0 && label < count; label++)
        roster->popularities[label] +=
            (float)(adaptation / (1 - adaptation) * total * shares[label] / weight);
}

static gboolean weigh_labels(Roster *roster, const int32_t *label_map, GError **error)
{
    const Lexicon *options = roster->options;
    const LkLabels *labels = roster->fit->shape->labels;
    for (size_t label = 0; label < labels->count; label++)
        roster->popularities[label] = 1;
    if (roster->base)
        inherit_popularity(roster, label_map);
    for (size_t i = 0; i < options->popularity_files.count; i++)
        if (!read_popularity(roster->fit, options->popularity_files.names[i], roster->popularities,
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
                         (is_mixed ? MIN(10 * mixed, 1) : 1.0F / (float)count),
                     -1};
        g_array_append_val(lanes, lane);
    }
}

static int compare_lanes(const void *left, const void *right)
{
    const Lane *a = left, *b = right;
    if (a->variety.script != b->variety.script)
        return a->variety.script < b->variety.script ? -1 : 1;
    if (a->origin != b->origin)
        return (uint32_t)a->origin < (uint32_t)b->origin ? -1 : 1;
    if (a->popularity != b->popularity)
        return a->popularity > b->popularity ? -1 : 1;
    return (a->profile.word_count < b->profile.word_count) -
           (a->profile.word_count > b->profile.word_count);
}

/* Without the language that it borrows from, a romanised lane would take that language's text. */
static gboolean lacks_lender(const Lexicon *base, const Lane *lane, const int32_t *label_map)
{
    const Variety *lender = base->scripts[lane->variety.script].varieties;
    return lane->profile.mixing > 0 && lane->variety.share < 1 &&
           label_map[lender->label] == LK_NO_LABEL;
}

/* A label keeps its lanes of the base, and gets a new one only for data that is mostly in another
 * script. */
static void inherit_lanes(GArray *lanes, const Roster *roster, const int32_t *label_map)
{
    const Lexicon *base = roster->base;
    g_autofree uint8_t *has_lane = g_new0(uint8_t, roster->vocabularies.count * (SCRIPT_COUNT + 1));
    size_t found = lanes->len;
    for (size_t i = 0; i < base->variety_count; i++) {
        Lane lane = {base->varieties[i], base->profiles[i], .origin = (int32_t)i};
        if (label_map[lane.variety.label] == LK_NO_LABEL || lacks_lender(base, &lane, label_map))
            continue;
        lane.variety.label = label_map[lane.variety.label];
        uint8_t *own = has_lane + (size_t)lane.variety.label * (SCRIPT_COUNT + 1);
        own[lane.variety.script] = own[SCRIPT_COUNT] = TRUE;
        g_array_append_val(lanes, lane);
    }
    while (found-- > 0) {
        const Variety *variety = &g_array_index(lanes, Lane, found).variety;
        const uint8_t *own = has_lane + (size_t)variety->label * (SCRIPT_COUNT + 1);
        if (own[variety->script] ||
            (own[SCRIPT_COUNT] &&
             lane_vocabulary(roster, variety)->script_shares[variety->script] < NEW_SCRIPT_SHARE))
            g_array_remove_index_fast(lanes, found);
    }
}

static void place_lane(Roster *roster, Lane *lane, int rank)
{
    if (!roster->base)
        lane->profile.is_dense = rank == 0 || (rank < roster->options->dense_labels &&
                                               lane->popularity >= LEAST_DENSE_POPULARITY);
    else if (lane->origin >= 0) {
        roster->moves[lane->origin] = rank;
        /* Dense lanes come first, so its kin has been placed. */
        const Script *old = &roster->base->scripts[lane->variety.script];
        int32_t kin =
            lane->profile.kin < old->count ? roster->moves[old->first + lane->profile.kin] : -1;
        lane->profile.kin = MAX(kin, 0);
        lane->profile.overlap *= kin >= 0;
    }
    roster->is_new[roster->varieties->len] = lane->origin < 0;
    g_array_append_val(roster->varieties, lane->variety);
    g_array_append_val(roster->profiles, lane->profile);
}

static void find_lanes(Roster *roster, const int32_t *label_map)
{
    const LkLabels *labels = roster->fit->shape->labels;
    g_autofree float *mixed = g_new0(float, labels->count);
    apply_popularity(&roster->options->code_mixed, labels, mixed);
    g_autoptr(GArray) lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    for (uint32_t label = 0; label < labels->count; label++)
        add_lanes(lanes, roster, label, mixed[label]);
    if (roster->base)
        inherit_lanes(lanes, roster, label_map);
    g_array_sort(lanes, compare_lanes);
    roster->is_new = g_malloc(lanes->len);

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
    const Lexicon *base = roster->base = fit->base;
    g_autofree int32_t *label_map = NULL;
    if (base) {
        label_map = g_new(int32_t, base->labels->count);
        for (size_t label = 0; label < base->labels->count; label++)
            label_map[label] = lk_labels_find(fit->shape->labels, base->labels->names[label]);
        roster->moves = g_new(int32_t, base->variety_count + 1);
        memset(roster->moves, -1, base->variety_count * sizeof *roster->moves);
    }
    if (!weigh_labels(roster, label_map, error))
        return FALSE;
    Counting counting = {.alphabet = alphabet,
                         .source_weights = options->source_weights,
                         .discount = DISCOUNT,
                         .consensus = CONSENSUS,
                         .bare_share = options->bare_share,
                         .least_script_share = LEAST_SCRIPT_SHARE};
    lk_fit_progress(fit, 0, "counting words");
    roster->vocabularies = vocabularies_count(fit, &counting);
    find_lanes(roster, label_map);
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
    g_free(roster->moves);
    g_free(roster->is_new);
}
