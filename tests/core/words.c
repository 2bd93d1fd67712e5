/* lk_split_words() and lk_word_batch_split() */
#include <lidkit/lidkit.h>
#include <string.h>

static char *join(const LkText *words, size_t count)
{
    GString *joined = g_string_new(NULL);
    for (size_t at = 0; at < count; at++)
        g_string_append_printf(joined, "%s%.*s", at ? "|" : "", (int)words[at].length,
                               words[at].data);
    return g_string_free(joined, FALSE);
}

static void test_examples(void)
{
    static const char *const examples[][2] = {
        {"", ""},
        {" \t\u00a0\u200b", ""},
        {"Hello, world!!!", "Hello|,|world|!!!"},
        {"don't e-mail l’école 'quoted' a--b", "don't|e-mail|l’école|'|quoted|'|a|--|b"},
        {"3.14 at 10:30, 2nd.Next", "3.14|at|10:30|,|2nd|.|Next"},
        {"(see https://example.org/a?b=1). WWW.example.org,",
         "(|see|https://example.org/a?b=1|).|WWW.example.org|,"},
        {"!!@ana_b #tag # a.b@example.org.", "!!|@ana_b|#tag|#|a.b@example.org|."},
        {"हिन्दी ಕನ್ನಡ می\u200cخواهم", "हिन्दी|ಕನ್ನಡ|می\u200cخواهم"},
        {"cafe\u0301 caf\xe9s", "cafe\u0301|caf\xe9s"},
        {"我想买iPhone手机。コーヒーを", "我想买|iPhone|手机|。|コーヒーを"},
        {"ok👩\u200d🎨ok", "ok|👩\u200d🎨|ok"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(examples); index++) {
        g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(LkText));
        lk_split_words((LkText){examples[index][0], strlen(examples[index][0])}, words);
        g_autofree char *joined = join((const LkText *)words->data, words->len);
        g_assert_cmpstr(joined, ==, examples[index][1]);
    }
}

static void test_words_of_prose(void)
{
    static const char *const examples[][2] = {
        {"<p class=\"a b\">Hej <b>du</b></p><script>var x</script><!-- no -->", "Hej|du"},
        {"[b]ja[/b] `git pull` 1 < 2 <3", "ja|1|<|2|<|3"},
        {"Hyv&auml;&auml;&nbsp;p&#228;iv&#xE4;!", "Hyv&auml;&auml;|p&#228;iv&#xE4;|!"},
        {"&quot;don&#39;t&quot; R&D &no;", "&quot;|don&#39;t|&quot;|R|&|D|&|no|;"},
        {"o\u200bk\u200b \u200bខ្ញុំ\u200bទៅ", "o\u200bk\u200b|ខ្ញុំ|ទៅ"},
    };
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    for (size_t index = 0; index < G_N_ELEMENTS(examples); index++) {
        LkText text = {examples[index][0], strlen(examples[index][0])};
        lk_word_batch_split(words, &(LkBatch){.count = 1, .texts = &text});
        g_autofree char *joined = join(words->batch.texts, words->batch.count);
        g_assert_cmpstr(joined, ==, examples[index][1]);
        g_assert_true(words->batch.texts[0].data >= text.data &&
                      words->batch.texts[0].data < text.data + text.length);
    }
}

/* The words are in order, hold no space, and leave out nothing that prints. */
static void test_any_bytes(void)
{
    static const char *const pieces[] = {"a",    "7",    " ",    "\n",     ".",      "@",
                                         "#",    "'",    "www.", "é",      "\u0301", "我",
                                         "🙂", "\xe2", "\xff", "http://"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 5000; round++) {
        g_autoptr(GString) built = g_string_new("x");
        for (int count = g_rand_int_range(random, 0, 12); count; count--)
            g_string_append(built, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *text = g_memdup2(built->str, built->len);
        g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(LkText));
        lk_split_words((LkText){text, built->len}, words);

        const char *at = text;
        for (guint index = 0; index <= words->len; index++) {
            LkText word = index < words->len ? g_array_index(words, LkText, index)
                                             : (LkText){text + built->len, 0};
            g_assert_true(word.data >= at && (word.length || index == words->len));
            for (; at < word.data; at++)
                g_assert_true(g_ascii_isspace(*at));
            for (; at < word.data + word.length; at++)
                g_assert_false(g_ascii_isspace(*at));
        }
    }
}

static void test_characters(void)
{
    static const char last_bytes[] = {'a', '\x80', '\xBF', '\xC0'};
    for (unsigned choice = 0; choice < 1 << 20; choice++) {
        char bytes[] = {(char)(choice >> 12), (char)(choice >> 4), last_bytes[choice >> 2 & 3],
                        last_bytes[choice & 3]};
        for (size_t length = 1; bytes[0] && length <= sizeof bytes; length++) {
            uint32_t code, expected = g_utf8_get_char_validated(bytes, (gssize)length);
            gboolean is_valid = g_unichar_validate(expected);
            g_assert_cmpuint(lk_read_character((LkText){bytes, length}, &code), ==,
                             is_valid ? g_unichar_to_utf8(expected, NULL) : 1);
            g_assert_cmpuint(code, ==, is_valid ? expected : LK_REPLACEMENT_CHARACTER);
        }
    }
}

static void test_at_signs(void)
{
    static const struct {
        const char *text;
        LkLinkMark mark;
    } examples[] = {
        {"@ana", LK_LINK_AT},
        {"(@ana)", LK_LINK_AT},
        {"ana@example.org", LK_LINK_AT},
        {"josé@münchen.de", LK_LINK_AT},
        {"RT@ana_b", LK_LINK_AT},
        {"谢谢@ana", LK_LINK_AT},
        {"amig@s", LK_LINK_NONE},
        {"niñ@s. Hola", LK_LINK_NONE},
        {"querid@", LK_LINK_NONE},
        {"p@ssword.", LK_LINK_NONE},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(examples); index++) {
        LkText text = {examples[index].text, strlen(examples[index].text)};
        g_assert_cmpint(lk_link_mark(text, strchr(text.data, '@')), ==, examples[index].mark);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/words/examples", test_examples);
    g_test_add_func("/words/of-prose", test_words_of_prose);
    g_test_add_func("/words/any-bytes", test_any_bytes);
    g_test_add_func("/words/characters", test_characters);
    g_test_add_func("/words/at-signs", test_at_signs);
    return g_test_run();
}
