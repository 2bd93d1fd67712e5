"""Rows that could be read, but not as their author meant."""

import csv
import io
import json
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
        ("lists/en.tsv", "the,12,765\nof,9,000\n", "en.tsv:1: expected a word, a tab and a"),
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
        ("tag", "enna,ta\nword,tag\nsuper,en\n", "a.csv:1: this looks like a row"),
        ("detect", "1,good day\nid,text\n2,hello\n", "a.csv:1: this looks like a row"),
    ],
)
def test_no_row_to_label_is_lost(lidkit, command, contents, message):
    lidkit.write("a.csv", contents)
    column = ["--text-column", "text"] if command == "detect" else []
    assert message in lidkit.error(command, *column, "a.csv")


@pytest.mark.parametrize("flags", [[], ["--skip-bad-rows"]])
@pytest.mark.parametrize(
    ("command", "contents", "lines"),
    [
        ("tag", 'Word\n"a\nb\nc"\n', 3),
        ("tag", 'Word\n"a\n,\n""\nc"\n', 4),
        ("tag", 'id,Word\n1,"a\n2,c"\n', 2),
        ("detect", 'id,text\n7,"a b\n8,d"\n9,"a b\n10,c\n11,d"\n', 2),
        ("detect", 'text,site\n"a b,web\nd",web\n', 2),
        ("detect", 'name,text\nAnna,"Great.\nHowever, it was small.\nOverall, a good stay."\n', 3),
        ("eval", 'text,label\n"hi,en\nhola,es\nbye",en\n', 3),
        ("eval", 'Word,Tag\n",sym\nhi,en\n",sym\n', 3),
    ],
)
def test_quotes_that_may_be_stray_get_one_warning(lidkit, command, contents, lines, flags):
    lidkit.write("a.csv", contents)
    column = ["--text-column", "text"] if command == "detect" else []
    messages = lidkit.run(command, *column, *flags, "a.csv").stderr
    assert f"a.csv:2: quotes join {lines} lines" in messages
    assert messages.count("a.csv") == 1


@pytest.mark.parametrize("seed", range(40))
def test_tables_are_read_as_pythons_csv_reads_them(lidkit, seed):
    pick = random.Random(seed)
    pieces = ["Anna", "However", "en", "7", "8", "é", " ", ", ", *',,;\t"#\n\n', "\r\n", "a b"]
    names = pick.sample(["id", "name", "site"], pick.randrange(4))
    names.insert(pick.randint(0, len(names)), "text")
    table = io.StringIO()
    separator = pick.choice(",;\t") if len(names) > 1 else ","
    writer = csv.writer(table, delimiter=separator, quoting=pick.choice([0, csv.QUOTE_ALL]))
    writer.writerow(names)
    for _ in range(pick.choice([2, 30, 3000])):
        writer.writerow("x".join(pick.choices(pieces, k=pick.randint(2, 6))) for _ in names)
    rows = csv.DictReader(io.StringIO(table.getvalue(), newline=""), delimiter=separator)
    flags = ["--skip-bad-rows"] * (seed % 2)
    output = lidkit("detect", "--format=csv", "--json", *flags, stdin=table.getvalue())
    found = [[json.loads(line)[name] for name in names] for line in output.splitlines()]
    assert found == [[row[name].strip() for name in names] for row in rows]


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
