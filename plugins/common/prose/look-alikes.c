/* Words that mix alphabets, such as "pаypаl" with a Cyrillic а, are read in one of them. */
#include "edit.h"

enum { LATIN, GREEK, CYRILLIC, ARMENIAN, ALPHABET_COUNT, NO_ALPHABET = ALPHABET_COUNT };
enum { FIRST_GREEK = 0x370, FIRST_CYRILLIC = 0x400, FIRST_ARMENIAN = 0x530 };
enum { END_OF_ALPHABETS = 0x590 };

#include "look-alikes.inc"

typedef struct {
    const char *end;
    size_t length;
    size_t own[ALPHABET_COUNT]; /* how many of its letters each alphabet has */
    unsigned possible;          /* a bit for each alphabet that has their like, all of them */
} Word;

static gboolean is_alphabetic(uint32_t code)
{
    return code < END_OF_ALPHABETS && is_letter(code);
}

static unsigned alphabet_of(uint32_t code)
{
    return (code >= FIRST_GREEK) + (code >= FIRST_CYRILLIC) + (code >= FIRST_ARMENIAN);
}

static Word read_word(const Edit *edit, const char *at)
{
    Word word = {.end = at, .possible = (1 << ALPHABET_COUNT) - 1};
    for (Character next; is_alphabetic((next = character_at(edit, word.end)).code);) {
        unsigned possible = 1U << alphabet_of(next.code);
        for (unsigned alphabet = 0; alphabet < ALPHABET_COUNT; alphabet++)
            possible |= (look_alikes[next.code][alphabet] != 0) << alphabet;
        word.possible &= possible;
        word.own[alphabet_of(next.code)]++;
        word.length++;
        word.end = next.end;
    }
    return word;
}

/* Of the alphabets that could spell the word, the last word's, or else the one that it uses most.
 */
static unsigned choose_alphabet(const Word *word, unsigned last)
{
    if (word->possible >> last & 1)
        return last;
    unsigned best = NO_ALPHABET;
    for (unsigned alphabet = 0, most = 1; alphabet < ALPHABET_COUNT; alphabet++)
        if (word->possible >> alphabet & 1 && word->own[alphabet] >= most)
            most = word->own[best = alphabet];
    return best;
}

static void respell(Edit *edit, const char *at, unsigned alphabet)
{
    for (Character next; is_alphabetic((next = character_at(edit, at)).code); at = next.end)
        if (alphabet_of(next.code) != alphabet)
            edit_replace(edit, next.start, next.end, look_alikes[next.code][alphabet]);
}

/* An "@" in a word's ending is "a" and "o" at once. Further in, it may as well part two words. */
static const char *read_at_sign(Edit *edit, const char *at)
{
    if (lk_link_mark((LkText){edit->start, edit->end - edit->start}, at) == LK_LINK_NONE &&
        read_word(edit, at + 1).length <= 1)
        edit_replace(edit, at, at + 1, 'a');
    return at + 1;
}

/* A short word may be in disguise as a whole, so the words that follow are read too, until one has
 * needed no change. */
const char *read_look_alikes(Edit *edit, const char *at)
{
    if (at + 1 < edit->end && at[1] == '@')
        return read_at_sign(edit, at + 1);
    const char *suspect = at;
    for (Character before;
         at > edit->settled && is_alphabetic((before = character_before(edit, at)).code);)
        at = before.start;
    for (unsigned alphabet = edit->memory ? edit->memory - 1 : NO_ALPHABET;;) {
        Word word = read_word(edit, at);
        alphabet = word.length ? choose_alphabet(&word, alphabet) : NO_ALPHABET;
        if (alphabet == NO_ALPHABET || word.own[alphabet] == word.length)
            return MAX(word.end, suspect + 1);
        edit->memory = alphabet + 1;
        respell(edit, at, alphabet);
        for (at = word.end; at < edit->end && is_one_of(*at, " ,.:;!?'-");)
            at++;
    }
}
