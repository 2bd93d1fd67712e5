"""`lidkit eval` with several models."""

import pytest

CONFIG = """
    [data]
    train = train.tsv
    [featurizer letters]
    plugin = count
    ngrams = 1
    [classifier nb]
    plugin = naive-bayes
    features = letters
    alpha = 0.01
"""


@pytest.fixture(autouse=True)
def models(lidkit):
    """The new model spells its labels otherwise, learns `tok`, and takes some English for it."""
    lidkit.write("nb.ini", CONFIG)
    for name, rows in {
        "old": "en\ta\nen\tb\nde\tc\nfr\td\n",
        "new": "EN\ta\ntok\tb\ndeu\tc\ntok\td\nfr\te\n",
    }.items():
        lidkit.write("train.tsv", "label\ttext\n" + rows)
        lidkit("train", "nb.ini", "-o", name)
    rows = "en\ta\n" * 6 + "en\tb\n" * 2 + "de\tc\n" * 5 + "tok\td\n" * 30
    lidkit.write("test.tsv", "label\ttext\n" + rows)


def test_each_model_scores_as_it_does_alone_and_is_tested_against_the_best(lidkit):
    rows = lidkit.json("eval", "-m", "old", "-m", "new", "test.tsv")["results"]
    assert [(row["name"], row["rank"]) for row in rows] == [("old", 2), ("new", 1)]
    assert [row["accuracy"] for row in rows] == pytest.approx([13 / 43, 41 / 43])
    assert rows[0]["p_value"] < 0.01
    for row in rows:
        (alone,) = lidkit.json("eval", "-m", row["name"], "test.tsv")["results"]
        for key in ("macro_f1", "macro_f1_interval", "evaluators"):
            assert row[key] == alone[key]


def test_the_labels_that_gained_and_lost(lidkit):
    old, new = lidkit.json("eval", "-m", "old", "-m", "new", "test.tsv")["results"]
    assert "changes" not in old
    assert new["changes"]["metrics"] == {"answers_fixed": 30, "answers_broken": 2}
    gained, lost = (table["rows"] for table in new["changes"]["tables"])
    assert gained == [pytest.approx(["tok", 30, 30, 0, 0, 60 / 62, 60 / 62])]
    assert lost == [pytest.approx(["en", 8, 0, 2, 1, 12 / 14, -2 / 14])]
    shown = lidkit.run("eval", "-m", "old", "-m", "new", "test.tsv")
    assert "From old to new" in shown.stdout
    assert "for old, the data has labels that training lacks" in shown.stderr


def test_flags_apply_to_every_model_and_predictions_join_them(lidkit):
    lidkit.write("theirs.txt", "en\n" * 43)
    flags = ("-m", "old", "-m", "new", "-l", "de", "--predictions", "theirs.txt")
    rows = lidkit.json("eval", *flags, "test.tsv")["results"]
    assert [row["accuracy"] for row in rows] == pytest.approx([5 / 43, 5 / 43, 8 / 43])
    assert rows[2]["changes"]["metrics"] == {"answers_fixed": 8, "answers_broken": 5}
