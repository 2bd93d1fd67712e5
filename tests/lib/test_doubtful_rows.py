"""Rows that could be read, but not as their author meant."""

import random

import pytest

CONFIG = """
    [data]
    train = lists
    [featurizer letters]
    plugin = count
    [classifier bayes]
    plugin = naive-bayes
    features = letters
"""


def check(lidkit, name, contents):
    lidkit.write("c.ini", CONFIG)
    lidkit.write("lists/de.txt", "Guten Tag\n")
    lidkit.write(name, contents)
    return "check", "c.ini", "--set", "data.train=" + name.split("/")[0]


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("a.csv", "text,label\nhi,en\nhola,es\nTotal,2\n", "a.csv:4: this row is a total"),
        ("a.csv", 'Word,Tag\n",sym\nhi,en\n",sym\n', "a.csv:2: a quote makes the next rows"),
        ("a.conll", "1 X en\nhi X en\nyo es\n", "a.conll:3: no label: the row lacks 1 of"),
        ("a.tsv", "1\tyaar\thi\n2\tyou\ten\n", "a.tsv:1: no text column"),
        ("a.txt", "yaar\thi\tNN\nghar\thi\tNN\n" * 3, "a.txt:1: no text column"),
        (
            "a.csv",
            "content,lid\nhi you,eng\nhola tú,spa\nbye,eng\n",
            "a.csv:1: if this is a header",
        ),
        ("a.ft", "__label__en hi __label__de\n", "a.ft:1: more than one label"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "save it as CSV"),
        ("lists/en.tsv", "the\t70\nof\t30\nTOTAL\t100\n", "en.tsv:3: this row is a total"),
        ("lists/en.tsv", "the\t12.000\nof\t900\n", "en.tsv:1: the count's point"),
        ("lists/en.tsv", "the\t12,765\nof\t9,000\n", "en.tsv:1: expected a word, a tab and a"),
        ("lists/en.txt", "     70 the\n     30 of\n", "en.txt:1: expected a word, a tab and a"),
        ("a.json", '[\n{"text": "hi", "label": "en"}\n]', "a.json:1: expected one JSON object"),
        ("lists/en.txt", "\n", "en.txt is empty"),
    ],
)
def test_refused(lidkit, name, contents, message):
    assert message in lidkit.error(*check(lidkit, name, contents))


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.csv", "text,label\nhi,en\nyes,en\ntotal,en\n"),
        ("a.csv", "hola,es\n" + "a,de\nb,de\n" * 4 + "c,en\n" * 3),
        ("a.conll", "Obama\tname\n" + "a\tde\nb\tde\n" * 4 + "c\ten\n" * 3),
        ("a.conll", "7\ten\n" * 3 + "".join(f"{7 * n}\tnumber\n" for n in range(30))),
        ("lists/en.tsv", "the\t70\nof\t30\ntotal\t2\n"),
        ("lists/en.tsv", "the\t12.765\nof\t9\nto\t0.125\n"),
        ("lists/en.tsv", "My list\n\nWord\tCount\nthe\t70\nof\t30\nword\t2\n"),
    ],
)
def test_their_look_alikes_are_read(lidkit, name, contents):
    assert lidkit.json(*check(lidkit, name, contents))["data"][0]["labels"]["en"] == 3


def test_a_label_with_a_stray_full_stop_gets_a_warning(lidkit):
    results = lidkit.json(*check(lidkit, "a.csv", "text,label\nhi,en\nyes,en.\nja,de.\n"))
    assert results["warnings"] == ["the data has both 'en' and 'en.', which are two labels"]


def test_quoted_counts_train_the_same_model(lidkit):
    models = set()
    for row in ("{}\t{}\n", '"{}"\t{}\n', '"{}","{}"\n'):
        check(lidkit, "lists/en.txt", row.format("the", 70) + row.format("of", 30))
        lidkit("train", "c.ini", "-o", "model")
        models.add((lidkit.folder / "model").read_bytes())
    assert len(models) == 1


def test_a_list_in_no_order_is_not_weighed_by_rank_in_silence(lidkit):
    def warnings(words, *flags):
        return lidkit.json(*check(lidkit, "lists/en.txt", "\n".join(words)), *flags)["warnings"]

    generator = random.Random(1)
    words = ["".join(generator.choices("abcdefgh", k=3 + rank // 100)) for rank in range(900)]
    assert warnings(words) == []
    generator.shuffle(words)
    assert "en.txt is read as a list with the commonest word first" in warnings(words)[0]
    assert warnings(words, "--set", "data.format=ranked") == []


@pytest.mark.parametrize(
    ("command", "contents", "message"),
    [
        ("tag", 'Word\n"a\nb\nc"\n', "a.csv:2: a quote makes the next rows"),
        ("tag", 'Word\n"a\n,\n""\nc"\n', "a.csv:2: a quote makes the next rows"),
        ("detect", 'id,text\n7,"a b\n8,d"\n', "a.csv:2: a quote makes the next rows"),
        ("detect", 'text,site\n"a b,web\nd",web\n', "a.csv:2: a quote makes the next rows"),
        ("tag", 'id,Word\n1,"a\n2,c"\n', "a.csv:2: a quote makes the next rows"),
        ("tag", "enna,ta\nword,tag\nsuper,en\n", "a.csv:1: this looks like a row"),
        ("detect", 'id,text\n1,"a b\n2,c\n3,d"\n', "a.csv:2: a quote makes the next rows"),
        ("detect", "1,good day\nid,text\n2,hello\n", "a.csv:1: this looks like a row"),
    ],
)
def test_no_row_to_label_is_lost(lidkit, command, contents, message):
    lidkit.write("a.csv", contents)
    column = ["--text-column", "text"] if command == "detect" else []
    assert message in lidkit.error(command, *column, "a.csv")


def test_prose_with_commas_and_line_breaks_is_one_row(lidkit):
    rows = 'id,text\n1,"Dear Bob\nthanks, really\nsee you, then"\n'
    answer = lidkit.json("detect", "--text-column", "text", stdin=rows)
    assert answer["text"] == "Dear Bob\nthanks, really\nsee you, then"


def test_tag_takes_neither_comments_nor_numbers_for_words(lidkit):
    lidkit.write("a.conll", "# sent_enum = 1\nhello\tlang1\n\n# sent_enum = 2\n#\tother\n")
    assert lidkit("tag", "a.conll").split()[::2] == ["hello", "#"]
    lidkit.write("b.conll", "1\thello\n2\tthere\n")
    assert "--text-column" in lidkit.error("tag", "b.conll")
    assert lidkit("tag", "b.conll", "--text-column", 2).split()[::2] == ["hello", "there"]
