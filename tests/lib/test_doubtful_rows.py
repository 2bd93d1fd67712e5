"""Rows that could be read, but not as their author meant."""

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
        ("a.conll", "# sent = 1\nhi en\n", "a.conll:2: no label: the row lacks 2 of"),
        ("a.ft", "__label__en hi __label__de\n", "a.ft:1: more than one label"),
        ("a.xlsx", b"PK\x03\x04\x14\0", "save it as CSV"),
        ("lists/en.tsv", "the\t70\nof\t30\nTOTAL\t100\n", "en.tsv:3: this row is a total"),
        ("lists/en.tsv", "the\t12.000\nof\t900\n", "en.tsv:1: the count's point"),
        ("lists/en.tsv", "the\t12,765\nof\t9,000\n", "en.tsv:1: expected a word, a tab and a"),
        ("lists/en.txt", "\n", "en.txt is empty"),
    ],
)
def test_refused(lidkit, name, contents, message):
    assert message in lidkit.error(*check(lidkit, name, contents))


@pytest.mark.parametrize(
    ("name", "contents"),
    [
        ("a.csv", "text,label\nhi,en\nyes,en\ntotal,en\n"),
        ("lists/en.tsv", "the\t70\nof\t30\ntotal\t2\n"),
        ("lists/en.tsv", "the\t12.765\nof\t9\nto\t0.125\n"),
        ("lists/en.tsv", "My list\n\nWord\tCount\nthe\t70\nof\t30\nword\t2\n"),
    ],
)
def test_their_look_alikes_are_read(lidkit, name, contents):
    assert lidkit.json(*check(lidkit, name, contents))["data"][0]["labels"]["en"] == 3
