/* lk_data_read() on files as people save them. */
#include <ftw.h>
#include <glib/gstdio.h>
#include <lidkit/lidkit.h>
#include <string.h>
#include <zlib.h>

typedef struct {
    const char *name, *contents;
    const char *expected; /* as describe() gives it */
    LkReadOptions options;
} Case;

#define TEXTS "good day=en|où est-il=fr|NA=en|"
#define WORDS "[enna=ta|super=en|[padam=ta|"
#define STARRED "[enna=ta|super=en|*=sym|[padam=ta|"
#define CONLLU(id, form, misc) id "\t" form "\t_\t_\t_\t_\t_\t_\t_\t" misc "\n"

/* Most cases leave the options out. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static const Case readable[] = {
    {"a.tsv", "label\ttext\nen\tgood day\nfr\toù est-il\nen\tNA\n", TEXTS},
    {"a.TSV", "\xef\xbb\xbfLang\tSentence \r\n\r\nen \t good day\t\r\nfr\toù est-il\r\nEN\tNA",
     TEXTS},
    {"a.tsv", "label\ttext\ren\tgood day\rfr\toù est-il\ren\tNA\r", TEXTS},
    {"a.tsv", "label   text\nen  good day\nfr où est-il\nen NA\n", TEXTS},
    {"a.tsv", "label\ttext\nen good day\nfr\toù est-il\nen\tNA\n", TEXTS},
    {"a.tsv", "en\tgood day\nfr\toù est-il\nen\tNA\n", TEXTS},
    {"a.tsv", "en good day\nfr où est-il\nen NA\n", TEXTS},
    {"a.tsv", "\"label\"\t\"text\"\nen\t\"good day\"\nfr\toù est-il\nen\u00a0\tNA\n", TEXTS},
    {"a.tsv", "label\ttext\nen\tgood day\n\xef\xbb\xbflabel\ttext\nfr\toù est-il\nen\tNA\n", TEXTS},
    {"a.tsv", "text\tlabel\n\"open\ten\n#tag\tnull\n", "\"open=en|#tag=null|"},
    {"a.csv", "Corpus, March\n,\nid,Query,Language\n1,good day,en\n,,\n2,\"où est-il\",fr\n3,NA,en",
     TEXTS},
    {"a.csv", "sep=;\ntext;label\ngood day;en\noù est-il;fr\nNA;en\n", TEXTS},
    {"a.csv", "good day,en\noù est-il,fr\nNA,en\n", TEXTS},
    {"a.csv",
     "1,en,good day\n2,fr,où est-il\n3,en,NA\n",
     TEXTS,
     {.text_column = "3", .label_column = "2"}},
    {"a.csv",
     "Äußerung,class\ngood day,en\noù est-il,fr\nNA,en\n",
     TEXTS,
     {.text_column = "äußerung", .label_column = "CLASS"}},
    {"a.csv",
     "text,label\ngood day,en\no\xf9 est-il,fr\nNA,en\n",
     TEXTS,
     {.encoding = "windows-1252"}},
    {"a.csv", "text,label\n\"a,\n\n\"\"b\"\"\" ,en\n5\" nail,en\n", "a,\n\n\"b\"=en|5\" nail=en|"},
    {"a.csv",
     "query,language,label\nhi,pt_BR,en\nyo,,es\n",
     "hi=en@pt_BR|yo=es|",
     {.hint_column = "language"}},
    {"a.csv", "text,label\na,En\nb,EN\nc,ＥＮ\nc,EN\nd,e\u0301\ne,É\n",
     "a=EN|b=EN|c=EN|c=EN|d=é|e=é|"},
    {"a.txt", "label,text\nen,good day\nfr,où est-il\nen,NA\n", TEXTS},
    {"a.txt", "__label__en good day\n\noù est-il __label__fr\n__label__en\tNA\n", TEXTS},
    {"a.jsonl",
     "{\"text\": \"good day\", \"label\": \"en\", \"x\": [{\"text\": \"}\"}], \"y\": null}\n\n"
     "{ \"Label\":\"fr\",\"text\":\"o\\u00f9 est-il\" }\n{\"text\": \"NA\", \"label\": \"en\"}",
     TEXTS},
    {"a.jsonl",
     "{\"query\": \"\\ud83d\\ude42\\ud83d \\\\\", \"lang\": 7}\n{\"query\": 1.5, \"lang\": 7, "
     "\"hint\": \"de\"}",
     "🙂\ufffd \\=7|1.5=7@de|"},
    {"a.tsv", "这家图书馆周末不开放请改天再来\tzh\n駅前の駐輪場は週末に閉まります\tja\n",
     "这家图书馆周末不开放请改天再来=zh|駅前の駐輪場は週末に閉まります=ja|"},
    {"fr.txt", "de,30\nla;2\n", "de=fr*30|la=fr*2|", {.format = "counts"}},
    {"fr.txt", "où\n\nest-il\n", "où=fr|est-il=fr|", {.format = "lines"}},
    {"fr.txt", "de\nla\nle\nun\n", "de=fr*4|la=fr*2|le=fr*1.33333|un=fr|", {.format = "ranked"}},
    {"fr.tsv", "word\tcount\nde\t30\nà la 2.5\n", "de=fr*30|à la=fr*2.5|", {.format = "counts"}},

    {"a.csv", "text,label\na,0.0\nb,0\nc,0\nd,-1.00\ne,-1\nf,0.5\n",
     "a=0|b=0|c=0|d=-1.00|e=-1.00|f=0.5|"},
    {"a.csv", "text,label\n\"Hi, Bob\nsee you, then\nbye\",en\n",
     "Hi, Bob\nsee you, then\nbye=en|"},
    {"a.csv", "text,label\n\"hi,en\nhola,es\nbye\",en\n", "hi,en\nhola,es\nbye=en|"},
    {"a.csv", "Text,text,label\nTitle,good day,en\n", "good day=en|"},
    {"a.csv", "Corpus, March\ntext,label\ngood day,en\n", "good day=en|"},
    {"a.csv", "label,text\nen,good day\nLanguage,Sentence\nfr,où est-il\nen,NA\n", TEXTS},
    {"a.csv",
     "text,label\nshalom \xf9\xec\xe5\xed,\xf2\xe1",
     "shalom שלום=עב|",
     {.encoding = "windows-1255"}},
    {"a.csv", "label,text\nvi,xin ch\xe0o", "xin chào=vi|", {.encoding = "windows-1258"}},
    {"a.jsonl",
     "{\"Text\": \"x\", \"text\": \"a\", \"label\": \"en\", \"n\": [\"\\ud83d\", NaN, 1e999]}\n"
     "{\"text\": \"b\", \"Text\": \"x\", \"label\": \"en\", \"n\": {\"\xc3\xa9\": -Infinity}}\n",
     "a=en|b=en|"},
    {"a.jsonl",
     "{\"text\": \"x\", \"meta\": {\"text\": \"a\", \"tags\": [\"en\", \"x\"]}}\n"
     "{\"meta.text\": \"b\", \"meta\": {\"tags\": [\"fr\"], \"ui\": {\"locale\": \"de\"}}}\n",
     "a=en|b=fr@de|",
     {.text_column = "meta.text", .label_column = "meta.tags.0", .hint_column = "meta.ui.locale"}},

    {"a.conll", "# sent_enum = 1\nenna\tta\nsuper\ten\n\n# sent_enum = 2\tgood\npadam\tta\n",
     WORDS},
    {"a.txt", "# sent_enum = 1\nenna ta\nsuper en\n\n# sent_enum = 2\npadam ta\n", WORDS},
    {"a.conll", "#\tsym\n# sym\n=\tsym\n", "[#=sym|#=sym|==sym|"},
    {"a.conll", "1\tenna\tta\n2\tsuper\ten\n\n1\tpadam\tta\n", WORDS, {.text_column = "2"}},
    {"a.conll", "enna\tta\tN\nsuper\ten\tJJ\n\npadam\tta\tN\n", WORDS, {.label_column = "2"}},
    {"a.csv", "sentence_id,word,tag\n7,enna,ta\n7,super,en\n8,padam,ta\n", WORDS},
    {"a.csv", "Sentence #,Word,Tag\nS 1,enna,ta\n,super,en\nS 2,padam,ta\n", WORDS},
    {"a.jsonl",
     "{\"sent_id\": 1, \"word\": \"enna\", \"tag\": \"ta\"}\n"
     "{\"sent_id\": 1, \"word\": \"super\", \"tag\": \"en\"}\n"
     "{\"sent_id\": 2, \"word\": \"padam\", \"tag\": \"ta\"}\n",
     WORDS},
    {"a.conll", "enna\tta\nsuper\ten\n\n\npadam\tta\n", WORDS},
    {"a.conll", "enna ta\nsuper  en \r\n \npadam ta", WORDS},
    {"a.conll", "enna ta\nsuper\ten\n\npadam\tta\n", WORDS},
    {"a.conll", "enna\tX\tta\nsuper\tADJ\ten\n\npadam\tN\tta\n", WORDS},
    {"a.conll", "Tamil posts\nword\ttag\nenna\tta\nsuper\ten\n\npadam\tta\n", WORDS},
    {"a.conll", "text\ten\n#tag\ten\n*\tsym\n\"\tsym\n", "[text=en|#tag=en|*=sym|\"=sym|"},
    {"a.csv", "Word,Tag\nenna,ta\nsuper,en\n,\npadam,ta\n", WORDS},
    {"a.csv", "Word,Tag\nenna,ta\nsuper,en\n*,sym\npadam,ta\n", STARRED},
    {"a.csv", "enna,ta\nsuper,en\n*,sym\npadam,ta\n", STARRED},
    {"a.csv", "enna,ta\nword,en\ntext,en\n", "[enna=ta|word=en|text=en|", {.text_column = "1"}},
    {"a.csv", "Word,Tag\n*,sym\n.,sym\na,ta\n", "[*=sym|.=sym|[a=ta|", {.sentence_end = "."}},
    {"a.csv", "Word,Tag\n*,sym\n\na,ta\n", "*=sym|a=ta|", {.unit = "text"}},
    {"a.conllu",
     "# text = x\n" CONLLU("1-2", "ennasuper", "_") CONLLU("1", "enna", "Lang=x|CSID=ta")
         CONLLU("1.1", "gap", "_")
             CONLLU("2", "super", "Lang=en") "\n# c\n" CONLLU("1", "padam", "CSID=ta"),
     WORDS},
};

static const Case refused[] = {
    {"a.tsv", "", "a.tsv is empty"},
    {"a.tsv", "label\ttext\n", "a.tsv is empty"},
    {"a.tsv", "label\ttext\nen\thi\nhas lost its label\n", "a.tsv:3: no tab"},
    {"a.tsv", "label\ttext\nen\thi\tthere\n", "a.tsv:2: 3 cells in a table of 2"},
    {"a.tsv", "label\ttext\n\n\thi\n", "a.tsv:3: no label"},
    {"a.tsv", "label\ttext\nen\t\n", "a.tsv:2: no text"},
    {"a.tsv", "label\ttext\nfr\tcaf\xe9\n", "a.tsv:2: not UTF-8 text (byte 0xE9)"},
    {"a.tsv", "label\ttext\nfr\tcaf\xe9\n", "a.tsv:2: not ASCII text", {.encoding = "ASCII"}},
    {"a.tsv", "x", "unknown encoding", {.encoding = "klingon"}},
    {"a.tsv", "x", "unknown format", {.format = "xlsx"}},
    {"a.tsv", "\x1f\x8b\x08", "a.tsv: the gzip data is damaged: it is cut short"},
    {"a.csv", "text,label\n\"a\nb\",en\n\"open,en\nhi,en\n", "a.csv:4: a quote opens a cell"},
    {"a.csv", "text,label\n\"a\" b,en\n", "a.csv:2: text follows the quote"},
    {"a.csv", "text,label\nhi,\"e\nn\"\n", "a.csv:2: the label holds"},
    {"a.csv", "Title\nutterance,class\ngood day,en\nhi you,en\nbye now,en\n",
     "a.csv:2: no text column"},
    {"a.csv", "utterance,class\ngood day,en\nhi you,en\nbye now,en\n", "a.csv:1: no text column"},
    {"a.csv", "text,lid\ngood day,en\nhi you,en\n", "a.csv:1: no label column"},
    {"a.csv", "word,tag,lang\nhi,INTJ,en\n", "a.csv:1: both \"tag\" and \"lang\""},
    {"a.csv", "text,label\nhi,en\n", "no hint column \"ui\"", {.hint_column = "ui"}},
    {"a.csv", "content,lid\ngood day,en\noù est-il,fr\n", "set text_column to \"content\""},
    {"a.conll", "form\tlid\na\teng\nb\ttam\nc\teng\nd\ttam\ne\teng\nf\ttam\ng\teng\nh\ttam\n",
     "a.conll:1: if this is a header"},
    {"a.csv", "good day,en\ntext,label\nhola,es\n", "a.csv:1: this looks like a row"},
    {"a.tsv", "Title\nhi you\tEnglish\ntext\tlabel\nbye\tEnglish\n", "a.tsv:2: this looks like a"},
    {"a.csv", "text,label\nhi,en\nlabel,text\nes,hola\n", "a.csv:3: a second header"},
    {"a.conll", "1\tyaar\thi\n2\tyou\ten\n",
     "a.conll:1: it is not plain which of the 3 columns holds the text"},
    {"a.conll", "yaar\thi\tN_NN\nyou\ten\tPRP\n", "set label_column (--label-column)"},
    {"a.conll", "# sent_enum = 1\nyo\tlang2\tO\nyou\tlang1\tO\n", "a.conll:2: it is not plain"},
    {"a.jsonl", "{\"text\": \"a\", \"label\": \"en\", \"x\": [1, }\n",
     "a.jsonl:1: expected one JSON"},
    {"a.jsonl",
     "{\"meta\": {\"txt\": \"a\"}, \"label\": \"en\"}\n",
     "no text column \"meta.text\"",
     {.text_column = "meta.text"}},
    {"a.jsonl",
     "{\"Text\": \"x\", \"text\": \"a\", \"label\": \"en\"}\n{\"Text\": \"x\", \"label\": \"en\"}",
     "a.jsonl:2: no text"},
    {"a.conll", "enna\tta\nsuper\n", "a.conll:2: no label"},
    {"a.conll", "Training data\nenna\tta\nsuper\ten\n", "a.conll:1: no tab"},
    {"a.conllu", CONLLU("1", "enna", "_"), "a.conllu:1: no CSID or Lang"},
    {"a.conllu", "\n1\tenna\tta\n", "a.conllu:2: expected a number and 9 more"},
    {"a.ft", "__label__en __label__fr hi\n", "a.ft:1: more than one label"},
    {"fr.txt", "de\t1,000\n", "fr.txt:1: expected a word, a tab and a count", {.format = "counts"}},
    {"en.txt", "Good day\nHello\n", "set format (--format), to lines"},
    {"a.ft", "__label__en hi\nhello\n", "a.ft:2: no label"},
    {"a.jsonl", "\n[1]\n", "a.jsonl:2: expected one JSON object"},
    {"a.jsonl", "{\"text\": \"a\", \"label\": \"en\"}\n{\"text\": \"a\\q\"}\n",
     "a.jsonl:2: expected one JSON"},
    {"a.jsonl", "{\"text\": [\"a\"], \"label\": \"en\"}\n", "a.jsonl:1: \"text\" holds a list"},
    {"fr.tsv",
     "de\t3\nla\t-1\n",
     "fr.tsv:2: expected a word, a tab and a count",
     {.format = "counts"}},
};

/* "text=label@hint*weight|" for each item, with "[" where a sentence of words starts. */
static void describe_item(GString *out, gboolean starts, LkText text, const char *label)
{
    g_string_append_printf(out, "%s%.*s=%s", starts ? "[" : "", (int)text.length, text.data, label);
}

static char *describe(const LkData *data)
{
    LkItems items = lk_data_items(data);
    const LkBatch *batch = &items.batch;
    GString *out = g_string_new(NULL);
    for (size_t item = 0; item < batch->count; item++) {
        describe_item(out, batch->unit == LK_UNIT_WORD && batch->starts_sentence[item],
                      batch->texts[item], lk_data_labels(data).names[items.labels[item]]);
        if (batch->hints && batch->hints[item].length)
            g_string_append_printf(out, "@%.*s", (int)batch->hints[item].length,
                                   batch->hints[item].data);
        if (items.weights[item] != 1)
            g_string_append_printf(out, "*%g", items.weights[item]);
        g_string_append_c(out, '|');
    }
    return g_string_free(out, FALSE);
}

/* The description of the data, or the error's message. */
static char *read_path(const char *path, const LkReadOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(LkData) data = lk_data_read((const char *[]){path, NULL}, options, &error);
    return data ? describe(data) : g_strdup(error->message);
}

static char *scratch;

static char *write_file(const char *name, const char *contents, gssize length)
{
    char *path = g_build_filename(scratch, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    g_remove(path);
    g_assert_true(
        g_file_set_contents_full(path, contents, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static char *read_case(const Case *example)
{
    g_autofree char *path = write_file(example->name, example->contents, -1);
    return read_path(path, &example->options);
}

static void fail_case(const Case *example, const char *got)
{
    g_test_message("%s\ngave %s", example->contents, got);
    g_test_fail();
}

static void test_readable(void)
{
    for (size_t index = 0; index < G_N_ELEMENTS(readable); index++) {
        g_autofree char *got = read_case(&readable[index]);
        if (strcmp(got, readable[index].expected) != 0)
            fail_case(&readable[index], got);
    }
}

static void test_refused(void)
{
    for (size_t index = 0; index < G_N_ELEMENTS(refused); index++) {
        g_autofree char *got = read_case(&refused[index]);
        if (!strstr(got, refused[index].expected))
            fail_case(&refused[index], got);
    }
}

static void test_folder(void)
{
    g_autoptr(GString) ranked = g_string_new(NULL);
    for (int rank = 0; rank < 600; rank++)
        g_string_append_printf(ranked, "w%d\n", rank * 7919 % 1000);
    g_free(write_file("corpus/words/sw.txt", ranked->str, -1));
    g_free(write_file("corpus/text/es", "blanco\nhablo\n", -1));
    g_free(write_file("corpus/counts/pt-BR.tsv", "de\t30\n", -1));
    g_free(write_file("corpus/z.tsv", "label\ttext\nen\tgood day\n", -1));
    g_free(write_file("corpus/.hidden", "\xff", -1));
    g_autofree char *readme = write_file("corpus/README.md", "About\n", -1);
    g_autofree char *folder = g_path_get_dirname(readme);

    g_autoptr(LkData) data = lk_data_read((const char *[]){folder, NULL}, NULL, NULL);
    g_autofree char *got = describe(data);
    g_assert_true(g_str_has_prefix(got, "de=pt-BR*30|blanco=es|hablo=es|w0=sw*600|w919=sw*300|"));
    g_assert_true(g_str_has_suffix(got, "=sw|good day=en|"));
    LkItems items = lk_data_items(data);
    g_assert_cmpuint(items.source_count, ==, 4);
    g_assert_cmpint(items.sources[items.source_ids[0]].kind, ==, LK_SOURCE_COUNTS);
    g_assert_cmpint(items.sources[items.source_ids[1]].kind, ==, LK_SOURCE_TEXT);
    g_assert_cmpint(items.sources[items.source_ids[3]].kind, ==, LK_SOURCE_RANKED);
}

static void test_labels_of_files(void)
{
    static const struct {
        const char *paths, *label_from, *expected;
    } cases[] = {
        {"de/doc1.txt en/doc1.txt", NULL, "a=de|a=en|"},
        {"de/dev.txt en/old/dev.txt", NULL, "a=de|a=en|"},
        {"news/deu/1.txt news/eng/2.txt", NULL, "a=deu|a=eng|"},
        {"English/train.txt German/train.txt", NULL, "a=English|a=German|"},
        {"en/doc1.txt en/doc2.txt", NULL, "a=en|a=en|"},
        {"raw/english.txt web/english.txt", NULL, "a=english|a=english|"},
        {"news/deu.txt talks/eng.txt", NULL, "a=deu|a=eng|"},
        {"ta/names.txt ta/symbols.txt", NULL, "a=names|a=symbols|"},
        {"casual/1.txt formal/1.txt", NULL,
         "its label could be \"1\" or \"casual\"; set label_from"},
        {"casual/1.txt formal/1.txt", "folder", "a=casual|a=formal|"},
        {"de/1.txt en/2.txt", "file", "a=1|a=2|"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_auto(GStrv) paths = g_strsplit(cases[index].paths, " ", -1);
        for (GStrv path = paths; *path; path++) {
            g_autofree char *name = g_strdup_printf("tree%zu/%s", index, *path);
            g_free(write_file(name, "a\n", -1));
        }
        g_autofree char *top = g_strdup_printf("%s/tree%zu", scratch, index);
        g_autofree char *got =
            read_path(top, &(LkReadOptions){.label_from = cases[index].label_from});
        if (!strstr(got, cases[index].expected))
            g_test_fail_printf("%s gave %s", cases[index].paths, got);
    }
}

static void keep_warning(void *warnings, const char *message)
{
    g_string_append(warnings, strrchr(message, '/') + 1);
}

/* Each bad row is counted once, though sentences that span two blocks are parsed twice. */
static void test_skipping(void)
{
    static const struct {
        const char *name, *header, *good, *bad;
    } cases[] = {
        {"a.csv", "text,label\n", "a,en\n", "a,b,en\n"},
        {"a.csv", "text,label\n", "a,en\n", "\"a,en\n"},
        {"a.csv", "word,label\n", "a,en\n", "\xff,en\n"},
        {"a.tsv", "text\tlabel\n", "a\ten\n", "lost its label\n"},
        {"a.conll", "", "a\ten\n", "a\te\001n\n"},
        {"a.jsonl", "", "{\"text\": \"a\", \"label\": \"en\"}\n", "{\"text\": \"a\n"},
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        g_autoptr(GString) file = g_string_new(cases[index].header);
        g_autoptr(GString) warnings = g_string_new(NULL);
        size_t rows = 40000, bad_rows = 0;
        for (size_t row = 0; row < rows; row++) {
            gboolean is_bad = row == 0 || g_rand_int_range(random, 0, 50) == 0;
            g_string_append(file, is_bad ? cases[index].bad : cases[index].good);
            bad_rows += is_bad;
        }
        g_autofree char *path = write_file(cases[index].name, file->str, -1);
        LkReadOptions options = {
            .skip_bad_rows = TRUE, .warn = keep_warning, .warn_data = warnings};
        g_autoptr(GError) error = NULL;
        g_autoptr(LkData) data = lk_data_read((const char *[]){path, NULL}, &options, &error);
        g_assert_no_error(error);
        g_assert_cmpuint(lk_data_items(data).batch.count, ==, rows - bad_rows);
        g_autofree char *expected =
            g_strdup_printf("%s: skipped %zu bad rows, the first on line %d: ", cases[index].name,
                            bad_rows, *cases[index].header ? 2 : 1);
        g_assert_cmpstr(g_string_truncate(warnings, strlen(expected))->str, ==, expected);
    }
}

static void test_several_files(void)
{
    g_autofree char *first = write_file("a.conll", "enna\tta\nsuper\ten", -1);
    g_autofree char *second = write_file("b.csv", "Word,Tag\npadam,TA\n", -1);
    g_autofree char *texts = write_file("c.csv", "text,label\ngood day,en\n", -1);
    g_autoptr(LkData) data = lk_data_read((const char *[]){first, second, NULL}, NULL, NULL);
    g_autofree char *got = describe(data);
    g_assert_cmpstr(got, ==, WORDS);

    g_autoptr(GError) error = NULL;
    g_assert_null(lk_data_read((const char *[]){first, texts, NULL}, NULL, &error));
    g_assert_nonnull(strstr(error->message, "c.csv holds whole texts"));
}

static void test_label_limit(void)
{
    g_autoptr(LkData) data = lk_data_new(LK_UNIT_TEXT);
    g_autoptr(GError) error = NULL;
    for (int label = 0; label <= LK_MAX_LABELS; label++) {
        g_autofree char *name = g_strdup_printf("%d", label);
        g_assert_cmpint(lk_data_add(data, (LkText){"a", 1}, name, NULL, &error), ==,
                        label < LK_MAX_LABELS);
    }
    g_assert_error(error, LK_ERROR, LK_ERROR_LIMIT);
}

/* ---- Random words come back as they were written, over many blocks ---- */

typedef enum { CSV, CONLL, JSONL, FORMAT_COUNT } Format;

static void append_row(GString *file, Format format, const char *word, const char *label)
{
    g_autoptr(GString) cell = g_string_new(word);
    if (format == CSV) {
        g_string_replace(cell, "\"", "\"\"", 0);
        g_string_append_printf(file, strpbrk(word, "\",\n") ? "\"%s\",%s" : "%s,%s", cell->str,
                               label);
    } else if (format == JSONL) {
        g_string_replace(cell, "\\", "\\\\", 0);
        g_string_replace(cell, "\"", "\\\"", 0);
        g_string_replace(cell, "\n", "\\n", 0);
        g_string_append_printf(file, "{\"word\": \"%s\", \"tag\": \"%s\"}", cell->str, label);
    } else {
        g_string_append_printf(file, "%s\t%s", word, label);
    }
}

static void make_random_file(GRand *random, Format format, GString *file, GString *expected)
{
    static const char *const pieces[] = {"a",  "é",  "語", "🙂", ",",   ";",
                                         "\"", "\\", "#",  "a b",  "a\nb"};
    const char *newline = g_rand_boolean(random) ? "\n" : "\r\n";
    if (format == CSV)
        g_string_append_printf(file, "word,tag%s", newline);
    for (int sentence = 0; sentence < 150; sentence++) {
        int words = g_rand_int_range(random, 1, sentence % 75 ? 30 : 2 * LK_MAX_SENTENCE_WORDS);
        for (int index = 0; index < words; index++) {
            g_autoptr(GString) word = g_string_new(NULL);
            for (int count = g_rand_int_range(random, 1, 6); count; count--)
                g_string_append(
                    word,
                    pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces) - (format == CONLL))]);
            const char *label = g_rand_boolean(random) ? "en" : "ta";
            append_row(file, format, word->str, label);
            g_string_append(file, newline);
            describe_item(expected, index % LK_MAX_SENTENCE_WORDS == 0,
                          (LkText){word->str, word->len}, label);
            g_string_append_c(expected, '|');
        }
        g_string_append(file, newline);
    }
}

/* As two gzip members, cut anywhere. */
static void compress_file(const char *path, const char *bytes, size_t length, size_t cut)
{
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(path, member ? "ab1" : "wb1");
        gzwrite(file, member ? bytes + cut : bytes, member ? length - cut : cut);
        gzclose(file);
    }
}

static void test_round_trip(void)
{
    static const char *const names[] = {"a.csv", "a.conll", "a.jsonl"};
    static const char *const encodings[] = {"UTF-8", "UTF-16", "GB18030"};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 18; round++) {
        Format format = round % FORMAT_COUNT;
        const char *encoding = encodings[round / FORMAT_COUNT % G_N_ELEMENTS(encodings)];
        g_autoptr(GString) file = g_string_new(NULL);
        g_autoptr(GString) expected = g_string_new(NULL);
        make_random_file(random, format, file, expected);
        gsize length;
        g_autofree char *bytes = g_convert(file->str, -1, encoding, "UTF-8", NULL, &length, NULL);
        if (!bytes && g_str_equal(encoding, "GB18030"))
            continue; /* musl only reads it */
        g_autofree char *path = write_file(names[format], bytes, (gssize)length);
        if (round % 2)
            compress_file(path, bytes, length, g_rand_int_range(random, 0, (gint32)length));
        g_autofree char *got = read_path(path, &(LkReadOptions){.encoding = encoding});
        if (strcmp(got, expected->str) != 0)
            g_test_fail_printf("round %d gave %.200s", round, got);
    }
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return g_remove(path);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/readers/readable", test_readable);
    g_test_add_func("/readers/refused", test_refused);
    g_test_add_func("/readers/folder", test_folder);
    g_test_add_func("/readers/labels-of-files", test_labels_of_files);
    g_test_add_func("/readers/skipping", test_skipping);
    g_test_add_func("/readers/several-files", test_several_files);
    g_test_add_func("/readers/label-limit", test_label_limit);
    g_test_add_func("/readers/round-trip", test_round_trip);
    scratch = g_dir_make_tmp("lidkit-XXXXXX", NULL);
    int status = g_test_run();
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}
