/* prose_of() on any bytes. test_prose.py checks what it keeps. */
#include "plugins/common/prose/prose.h"

/* For each of its ways to search, not only the one that this processor would get. */
#include "plugins/common/prose/suspects.c" /* NOLINT(bugprone-suspicious-include) */

#include <lidkit/lidkit.h>
#include <string.h>

#define PIECES                                                                                     \
    "a|Q|7|xD| |\n|<|>|</|<a| b=|\"|'|<script>|[|]|[/|[code]|`|``|&|&lt;|&#x44f;|;|#|(|)|_|:|-|"   \
    "<!|<!--|<?|0x|о|ж|α|我|ツ|ᴀ|ⓐ|🅰|•|＃|\u200b|\u200c|\u0301|\u0336|"             \
    "=|%|%C3|%A9|=D0|=3D|%00|=?u?Q?|</a>|</script|-->|&amp|&#|네|^|@"
#define STRAY_PIECES "\xe2|\x80|\xd0|\xff"

static void check_searches(LkText text, unsigned kinds)
{
    const char *end = text.data + text.length, *first = text.data;
    while (first < end && !(signs_at(first, end) & by_kinds[kinds]))
        first++;
    g_assert_true(find_suspect(text.data, end, kinds) == first);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        g_assert_true(find_with_avx2(text.data, end, by_kinds[kinds]) == first);
#endif
}

static void test_any_bytes(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(LkWordBatch) words = lk_word_batch_new();
    g_auto(GStrv) valid = g_strsplit(PIECES, "|", -1);
    g_auto(GStrv) any = g_strsplit(PIECES "|" STRAY_PIECES, "|", -1);
    Prose prose = {0};
    for (int round = 0; round < 50000; round++) {
        gboolean is_valid = round % 2;
        char **pieces = is_valid ? valid : any;
        int choices = (int)g_strv_length(pieces);
        g_autoptr(GString) built = g_string_new(NULL);
        for (int count = g_rand_int_range(random, 1, 40); count; count--)
            g_string_append(built, pieces[g_rand_int_range(random, 0, choices)]);
        /* With no byte to spare, so that a sanitizer sees any read past the end. */
        g_autofree char *bytes = g_memdup2(built->str, built->len);
        LkText text = {bytes, built->len}, result = prose_of(&prose, text);
        g_assert_cmpuint(result.length, <=, 2 * text.length);
        g_assert_true(!is_valid || g_utf8_validate_len(result.data, result.length, NULL));
        check_searches(text, 1U << g_rand_int_range(random, 0, (int)g_bit_storage(ALL_KINDS)));

        lk_word_batch_split(words, &(LkBatch){.count = 1, .texts = &text});
        const char *at = bytes;
        for (size_t word = 0; word < words->batch.count; word++) {
            g_assert_true(words->batch.texts[word].data >= at && words->batch.texts[word].length);
            at = words->batch.texts[word].data + words->batch.texts[word].length;
        }
        g_assert_true(at <= bytes + text.length);
    }
    prose_clear(&prose);
}

/* The vector scan works in windows, with a tail of its own. */
static void test_every_place_and_length(void)
{
    Prose prose = {0};
    for (int before = 0; before < 140; before++)
        for (int after = 0; after < 70; after++) {
            g_autofree char *hidden = g_strdup_printf("%*s\u200b%*s", before, "", after, "");
            g_assert_cmpuint(prose_of(&prose, (LkText){hidden, strlen(hidden)}).length, ==,
                             before + after);
            g_assert_true(prose_of(&prose, (LkText){hidden, before + 2}).data == hidden);
        }
    prose_clear(&prose);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/prose/any-bytes", test_any_bytes);
    g_test_add_func("/prose/every-place-and-length", test_every_place_and_length);
    return g_test_run();
}
