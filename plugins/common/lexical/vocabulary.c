#include "vocabulary.h"

#include "plugins/common/key-index.h"

#include <math.h>

/* A file weighs its number of distinct words to this power. */
#define SIZE_EXPONENT 0.7
/* Rarer words get no variant spellings. */
#define LEAST_TYPED_BARE 3e-7
#define LEAST_MISENCODED 3e-6
/* An item with no more words is an entry of a list, and no running text. */
enum { LONGEST_PHRASE = 4 };

/* Neighbouring items of one label and one file. */
typedef struct {
    int32_t label;
    uint32_t source;
    size_t first, end;
} Run;

typedef struct {
    const Counting *counting;
    const LkItems *items;
    GArray *runs; /* by label, then by file */
    size_t *first_runs;
    Vocabulary *vocabularies;
} CountingPass;

/* One label's words while they are counted. */
typedef struct {
    KeyIndex index;
    GArray *terms;
    GArray *counts; /* a double per term, in the current file */
    GByteArray *letters;
    size_t running_words;
    Words words;
} Counter;

static uint32_t find_term(Counter *counter, const uint8_t *letters, size_t length, unsigned script)
{
    uint64_t hash = word_hash(letters, length, script);
    uint32_t number = key_index_add(&counter->index, hash);
    if (number == counter->terms->len) {
        Term term = {
            .hash = hash, .start = counter->letters->len, .length = length, .script = script};
        g_array_append_val(counter->terms, term);
        g_array_append_val(counter->counts, (double){0});
        g_byte_array_append(counter->letters, letters, length);
    }
    return number;
}

static void count_text(Counter *counter, const Alphabet *alphabet, LkText text, double weight)
{
    Words *words = &counter->words;
    while (words_next(words, alphabet, &text)) {
        counter->running_words += words->count > LONGEST_PHRASE ? words->count : 0;
        for (const Word *word = words->list; word < words->list + words->count; word++) {
            uint32_t term =
                find_term(counter, words->letters + word->start, word->length, word->script);
            g_array_index(counter->counts, double, term) += weight;
        }
    }
}

static double source_weight(const LkList *weights, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path ? path : "", G_DIR_SEPARATOR_S, -1);
    double weight = 1;
    for (size_t i = 0; i < weights->count; i++)
        if (g_strv_contains((const char *const *)names, weights->names[i]))
            weight *= weights->numbers[i];
    return weight;
}

static void drop_stray_scripts(Counter *counter, double least_share)
{
    double *counts = (double *)counter->counts->data, letters[SCRIPT_COUNT] = {0}, total = 0;
    const Term *terms = (const Term *)counter->terms->data;
    for (size_t i = 0; i < counter->counts->len; i++) {
        letters[terms[i].script] += counts[i] * terms[i].length;
        total += counts[i] * terms[i].length;
    }
    for (size_t i = 0; i < counter->counts->len; i++)
        if (letters[terms[i].script] < least_share * total)
            counts[i] = 0;
}

/* Moves the current file's counts into the frequencies. */
static void end_source(Counter *counter, double weight, const Counting *counting)
{
    double *counts = (double *)counter->counts->data, total = 0, least = INFINITY;
    size_t distinct = 0;
    drop_stray_scripts(counter, counting->least_script_share);
    for (size_t i = 0; i < counter->counts->len; i++) {
        total += counts[i];
        distinct += counts[i] > 0;
        least = counts[i] > 0 ? MIN(least, counts[i]) : least;
    }
    double scale = weight * pow((double)distinct, SIZE_EXPONENT);
    for (size_t i = 0; i < counter->counts->len; i++) {
        if (counts[i] > 0)
            g_array_index(counter->terms, Term, i).frequency +=
                (float)(scale * pow((counts[i] - counting->discount * least) / total,
                                    1 - counting->consensus));
        counts[i] = 0;
    }
}

static double total_frequency(const Counter *counter)
{
    double total = 0;
    for (size_t i = 0; i < counter->terms->len; i++)
        total += g_array_index(counter->terms, Term, i).frequency;
    return total;
}

/* Adds a Latin word without its accents, or without its accented letters. */
static void add_variant(Counter *counter, Term term, gboolean keeps_letters, float share)
{
    uint8_t variant[LONGEST_WORD + WORDS_PADDING] = {0};
    size_t length = 0;
    for (size_t place = 0; place < term.length; place++) {
        const uint8_t *letter = counter->letters->data + term.start + place;
        gboolean accented = *letter > 'z' || (place + 1 < term.length && letter[1] <= LAST_MARK);
        variant[length] = *letter;
        length += *letter > LAST_MARK && (keeps_letters || !accented);
    }
    if (length < term.length && length >= (keeps_letters ? 1 : 4)) {
        uint32_t number = find_term(counter, variant, length, term.script);
        g_array_index(counter->terms, Term, number).frequency += share * term.frequency;
    }
}

/* People type words without their accents, and text in a legacy encoding loses its accented letters
 * to the scanner. The second is rarer, and worth allowing for in common words only. */
static void add_bare_spellings(Counter *counter, float share)
{
    double total = total_frequency(counter);
    for (size_t i = 0, count = counter->terms->len; i < count; i++) {
        Term term = g_array_index(counter->terms, Term, i);
        if (term.script == SCRIPT_LATIN && term.frequency > LEAST_TYPED_BARE * total)
            add_variant(counter, term, TRUE, share);
        if (term.script == SCRIPT_LATIN && term.frequency > LEAST_MISENCODED * total)
            add_variant(counter, term, FALSE, share / 5);
    }
}

static Vocabulary finish(Counter *counter)
{
    Vocabulary vocabulary = {.running_words = counter->running_words};
    size_t count = counter->terms->len;
    double total = total_frequency(counter);
    Term *terms = vocabulary.terms = (Term *)g_array_free(counter->terms, FALSE);
    for (size_t i = 0; i < count && total > 0; i++) {
        terms[i].frequency /= (float)total;
        vocabulary.script_shares[terms[i].script] += terms[i].frequency;
        if (terms[i].frequency > 0)
            terms[vocabulary.count++] = terms[i];
    }
    vocabulary.letters = g_byte_array_free(counter->letters, FALSE);
    g_array_unref(counter->counts);
    g_free(counter->index.slots);
    return vocabulary;
}

static void count_label(void *data, size_t label, unsigned thread G_GNUC_UNUSED)
{
    const CountingPass *pass = data;
    const LkItems *items = pass->items;
    g_autofree Counter *counter = g_new0(Counter, 1);
    counter->terms = g_array_new(FALSE, FALSE, sizeof(Term));
    counter->counts = g_array_new(FALSE, FALSE, sizeof(double));
    counter->letters = g_byte_array_new();

    for (size_t i = pass->first_runs[label], end = pass->first_runs[label + 1]; i < end; i++) {
        const Run *run = &g_array_index(pass->runs, Run, i);
        for (size_t item = run->first; item < run->end; item++)
            if (items->weights[item] > 0)
                count_text(counter, pass->counting->alphabet, items->batch.texts[item],
                           items->weights[item]);
        if (i + 1 == end || run[1].source != run->source)
            end_source(
                counter,
                source_weight(&pass->counting->source_weights, items->sources[run->source].path),
                pass->counting);
    }
    for (size_t i = 0; i < counter->terms->len && pass->counting->consensus > 0; i++) {
        float *frequency = &g_array_index(counter->terms, Term, i).frequency;
        *frequency = (float)pow(*frequency, 1 / (1 - pass->counting->consensus));
    }
    if (pass->counting->bare_share > 0)
        add_bare_spellings(counter, (float)pass->counting->bare_share);
    pass->vocabularies[label] = finish(counter);
}

static int compare_runs(const void *left, const void *right)
{
    const Run *a = left, *b = right;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->source > b->source) - (a->source < b->source);
}

static GArray *find_runs(const LkItems *items)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    for (size_t item = 0; item < items->batch.count;) {
        Run run = {.label = items->labels[item], .source = items->source_ids[item], .first = item};
        while (item < items->batch.count && items->labels[item] == run.label &&
               items->source_ids[item] == run.source)
            run.end = ++item;
        if (run.label != LK_NO_LABEL)
            g_array_append_val(runs, run);
    }
    g_array_sort(runs, compare_runs);
    return runs;
}

Vocabularies vocabularies_count(LkFit *fit, const Counting *counting)
{
    size_t label_count = fit->shape->labels->count;
    g_autoptr(GArray) runs = find_runs(&fit->train->items);
    g_autofree size_t *first_runs = g_new0(size_t, label_count + 1);
    for (size_t i = 0; i < runs->len; i++)
        first_runs[g_array_index(runs, Run, i).label + 1]++;
    for (size_t label = 0; label < label_count; label++)
        first_runs[label + 1] += first_runs[label];

    CountingPass pass = {.counting = counting,
                         .items = &fit->train->items,
                         .runs = runs,
                         .first_runs = first_runs,
                         .vocabularies = g_new0(Vocabulary, label_count)};
    lk_fit_parallel(fit, label_count, count_label, &pass);
    return (Vocabularies){.count = label_count, .labels = pass.vocabularies};
}

void vocabularies_clear(Vocabularies *vocabularies)
{
    for (size_t label = 0; label < vocabularies->count; label++) {
        g_free(vocabularies->labels[label].terms);
        g_free(vocabularies->labels[label].letters);
    }
    g_free(vocabularies->labels);
}
