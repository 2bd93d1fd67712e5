/* Turns texts into one stream of symbols, characters or words, in which every run without a break
 * is an n-gram. The stream comes in small windows, however long or short the texts are. */
#pragma once

#include <lidkit/plugin.h>

#define LONGEST_NGRAM 16

#define SYMBOL_BREAK UINT32_MAX
#define SYMBOL_FILLER 0x110000 /* makes a short word as long as the shortest n-gram */

/* A window closes at the first end of a text past WINDOW_FILL, or else at WINDOW_LIMIT. */
#define WINDOW_FILL 384
#define WINDOW_LIMIT 512
#define WINDOW_CAPACITY (WINDOW_LIMIT + 4 * LONGEST_NGRAM)

typedef enum { ANALYZER_CHAR, ANALYZER_CHAR_WB, ANALYZER_WORD } AnalyzerKind;
typedef enum { TOKENS_UNICODE, TOKENS_SKLEARN } TokenRule;

/* The words that have a symbol. */
typedef struct {
    GPtrArray *spellings; /* by symbol */
    GHashTable *symbols;  /* by spelling */
    gboolean growing;     /* a new word gets a symbol; otherwise it is a break */
} WordList;

typedef struct {
    int kind;   /* AnalyzerKind */
    int tokens; /* TokenRule */
    LkRange lengths;
    gboolean lowercase;
    WordList words;
} Analyzer;

typedef struct {
    size_t length;                     /* n-grams start at this many symbols, */
    uint32_t symbols[WINDOW_CAPACITY]; /* and the longest of them can be read past those */
    size_t first_text;                 /* the text of the first symbol */
    size_t end_count;
    uint32_t ends[WINDOW_FILL]; /* where texts end; symbols past the last are an unfinished text */
} Window;

/* Returns FALSE to stop the reading. */
typedef gboolean (*WindowReader)(void *data, const Window *window);

gboolean analyzer_read(const Analyzer *analyzer, const LkText *texts, size_t count,
                       WindowReader reader, void *data);
/* Appends the text of an n-gram. Its symbols may be any numbers. */
void analyzer_spell(const Analyzer *analyzer, const uint32_t *symbols, size_t count, GString *out);

void word_list_init(WordList *words, gboolean growing);
uint32_t word_list_add(WordList *words, const char *spelling);
void word_list_clear(WordList *words);
