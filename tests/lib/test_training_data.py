"""What reaches training: subsets, balancing, pooling, folds, and never a test row."""

import json
import random
import unicodedata
from collections import Counter, defaultdict

import pytest

PIPELINE = """
[featurizer chars]
plugin = count
ngrams = 1-3
[classifier nb]
plugin = naive-bayes
features = chars
"""


def table(rows):
    return "label\ttext\n" + "".join(f"{label}\t{text}\n" for label, text in rows)


def configure(lidkit, pipeline=PIPELINE, **keys):
    data = "".join(f"{key} = {value}\n" for key, value in keys.items())
    lidkit.write("a.ini", f"[data]\n{data}{pipeline}")


def predictions(lidkit, folder, name="nb"):
    lines = (lidkit.folder / folder / "predictions" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def priors(lidkit, **keys):
    """On text with no known n-gram, naive Bayes answers with each label's share of the weight."""
    configure(lidkit, train="train.tsv", **keys)
    lidkit("train", "a.ini", "-o", "a.lidkit")
    cells = lidkit("detect", "-m", "a.lidkit", "--top", "9", stdin="???\n").split()
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))


@pytest.fixture
def skewed(lidkit):
    rows = [("a", f"x{i}") for i in range(7)] + [("b", "y1"), ("b", "y2"), ("c", "z")]
    lidkit.write("train.tsv", table(rows))


@pytest.mark.parametrize("balance", ["oversample", "undersample", "weights"])
def test_balancing_gives_every_label_the_same_weight(lidkit, skewed, balance):
    assert priors(lidkit) == {"a": 0.7, "b": 0.2, "c": 0.1}
    assert priors(lidkit, balance=balance) == {"a": 0.3333, "b": 0.3333, "c": 0.3333}


def test_labels_and_max_per_label_take_a_subset(lidkit, skewed):
    assert priors(lidkit, labels="A, b", max_per_label=3) == {"a": 0.6, "b": 0.4}
    configure(lidkit, train="train.tsv", labels="a, d")
    assert "labels: no item in `train` has the label 'd'" in lidkit.error("check", "a.ini")


def test_pooling_takes_the_chosen_labels_and_never_the_runs_own_files(lidkit, skewed):
    lidkit.write("other.tsv", table([("C", f"w{i}") for i in range(10)] + [("d", "w")]))
    lidkit.write("test.tsv", table([("c", "v")] * 50))
    (lidkit.folder / "link.tsv").symlink_to("test.tsv")
    pool = "other.tsv, train.tsv, ./test.tsv, link.tsv"
    assert priors(lidkit, test="test.tsv", pool=pool, pool_labels="c") == {
        "a": 0.35,
        "b": 0.1,
        "c": 0.55,
    }


def test_test_labels_match_in_any_case_and_unknown_ones_are_named(lidkit):
    lidkit.write("train.tsv", table([("en", "the cat"), ("es", "el gato")]))
    lidkit.write("test.tsv", table([("EN", "the cat"), ("Es", "el gato"), ("fr", "le chat")]))
    configure(lidkit, train="train.tsv", test="test.tsv")
    check = lidkit.json("check", "a.ini")
    assert "fr (1)" in check["warnings"][0]
    assert check["data"][1]["labels"] == {"en": 1, "es": 1, "fr": 1}
    assert check["data"][1]["sentences_also_in_training"] == 2
    assert lidkit.json("run", "a.ini")["results"][0]["accuracy"] == pytest.approx(2 / 3)


def test_any_unicode_form_trains_the_model_of_its_nfc(lidkit):
    generator = random.Random(1)
    alphabet = (
        "ae\u0301\u0323\u0302é\u212bΩ\u2126\u0915\u093c\u0958\u094d\u09c7\u09be\u0bc6\u0bd7"
        "\u1100\u1161\u11a8가\u05d1\u05bc\u05b7\u0627\u0653\u304b\u3099\uf900\u0f73\U0001d15e"
        "\u0e48\u0e38\u0dd9\u0dcf\u0dca\u1025\u102e"
    )
    texts = ["x" + "".join(generator.choices(alphabet, k=8)) for _ in range(2000)]
    configure(lidkit, PIPELINE.replace("1-3", "1-3\nlowercase = false"), train="train.tsv")
    models = set()
    for form in [None, "NFC", "NFD"]:
        written = [unicodedata.normalize(form, text) if form else text for text in texts]
        lidkit.write("train.tsv", table(("ab"[i % 2], text) for i, text in enumerate(written)))
        lidkit("train", "a.ini", "-o", "a.lidkit")
        answers = lidkit("detect", "-m", "a.lidkit", stdin="\n".join(written))
        models.add(((lidkit.folder / "a.lidkit").read_bytes(), answers))
    assert len(models) == 1


def random_words(generator, count):
    return ["".join(generator.choices("abcdefghijklmnop", k=9)) for _ in range(count)]


def test_folds_are_stratified_and_keep_equal_sentences_together(lidkit):
    generator = random.Random(2)
    sentences = [
        [(word, "rare" if i < 10 and j == 0 else "common") for j, word in enumerate(words)]
        for i, words in enumerate(random_words(generator, 4) for _ in range(100))
    ]
    sentences += sentences[50:80]
    lidkit.write(
        "train.conll",
        "\n".join("".join(f"{word}\t{label}\n" for word, label in s) for s in sentences),
    )
    configure(lidkit, train="train.conll", folds=5)
    lidkit("run", "a.ini", "--out", "run")
    items = predictions(lidkit, "run")

    folds_of = defaultdict(set)
    for item in items:
        folds_of[item["sentence"]].add(item["fold"])
        folds_of[item["text"]].add(item["fold"])
    assert all(len(folds) == 1 for folds in folds_of.values())
    assert Counter(i["fold"] for i in items if i["label"] == "rare") == dict.fromkeys(
        range(1, 6), 2
    )
    assert all(96 <= size <= 112 for size in Counter(i["fold"] for i in items).values())

    lidkit("run", "a.ini", "--out", "reseeded", "--set", "pipeline.seed=2")
    assert [i["fold"] for i in predictions(lidkit, "reseeded")] != [i["fold"] for i in items]


def test_a_split_holds_out_its_share_of_each_label(lidkit):
    words = random_words(random.Random(3), 110)
    lidkit.write("train.tsv", table(("a" if i < 100 else "b", w) for i, w in enumerate(words)))
    configure(lidkit, train="train.tsv", split=0.2)
    lidkit("run", "a.ini", "--out", "run")
    assert Counter(item["label"] for item in predictions(lidkit, "run")) == {"a": 20, "b": 2}


def test_too_few_sentences_for_the_folds_are_refused(lidkit):
    lidkit.write("train.tsv", table([("a", "x"), ("b", "y")] * 9))
    configure(lidkit, train="train.tsv", folds=3)
    assert "cannot split 2 distinct sentences into 3 parts" in lidkit.error("check", "a.ini")


STACK = (
    PIPELINE
    + """
[featurizer opinions]
plugin = scores
of = nb
[classifier top]
plugin = tree
features = opinions
"""
)


def test_random_labels_cannot_be_learned_across_folds(lidkit):
    """Every text appears twice and is oversampled, so any leak would score near 1."""
    generator = random.Random(4)
    rows = [(generator.choice("aab"), word) for word in random_words(generator, 300)] * 2
    lidkit.write("train.tsv", table(rows))
    configure(lidkit, STACK, train="train.tsv", folds=4, balance="oversample")
    assert all(row["macro_f1"] < 0.6 for row in lidkit.json("run", "a.ini")["results"])
    lidkit.write("some.tsv", table(rows[:200]))
    configure(lidkit, train="train.tsv", test="some.tsv", balance="oversample")
    assert lidkit.json("run", "a.ini")["results"][0]["macro_f1"] > 0.95


def test_a_stack_learns_from_held_out_scores(lidkit):
    """Naive Bayes memorises random labels; a tree that saw that would just repeat it."""
    generator = random.Random(5)
    rows = [(generator.choice("ab"), word) for word in random_words(generator, 400)]
    lidkit.write("train.tsv", table(rows))
    lidkit.write("some.tsv", table(rows[:300]))
    configure(lidkit, STACK, train="train.tsv", test="some.tsv")
    memoriser, stack = lidkit.json("run", "a.ini")["results"]
    assert memoriser["accuracy"] > 0.95
    assert stack["accuracy"] < 0.8


def test_no_test_row_can_influence_training_or_the_winner(lidkit):
    generator = random.Random(6)
    words = random_words(generator, 300)
    lidkit.write("train.tsv", table(("ab"["a" in word], word) for word in words[:200]))
    tests = {
        "right": [("ab"["a" in word], word) for word in words[200:]],
        "wrong": [("ba"["a" in word], word + " zzz") for word in words[200:250]] + [("c", "q")],
    }
    sweep = "[sweep]\nchars.ngrams = 4 | 1 | 3\n"
    configure(
        lidkit,
        STACK.replace("count", "tfidf") + sweep,
        train="train.tsv",
        test="test.tsv",
        pool="test.tsv",
        balance="weights",
    )
    outcomes = []
    for name, rows in tests.items():
        lidkit.write("test.tsv", table(rows))
        results = lidkit.json("run", "a.ini", "--out", name)
        validation = [row["validation"] for row in results["results"]]
        model = (lidkit.folder / name / "best.lidkit").read_bytes()
        outcomes.append((results["winner"], validation, model))
    assert outcomes[0] == outcomes[1]


def test_a_step_can_have_training_data_of_its_own(lidkit):
    lidkit.write("main.tsv", table([("en", "uno dos"), ("es", "one two")]))
    lidkit.write("own.tsv", table([("en", "one two"), ("es", "uno dos")]))
    lidkit.write("test.tsv", table([("en", "two one"), ("es", "dos uno")]))
    own = "[classifier own]\nplugin = naive-bayes\nfeatures = chars\ndata = lists\n"
    configure(
        lidkit,
        PIPELINE + own + "[data lists]\ntrain = own.tsv\n",
        train="main.tsv",
        test="test.tsv",
    )
    assert [row["accuracy"] for row in lidkit.json("run", "a.ini")["results"]] == [0, 1]


@pytest.mark.parametrize("count", [300, 2000, 4500])
def test_a_word_list_of_any_length_can_be_folded(lidkit, count):
    words = random_words(random.Random(7), count)
    lidkit.write("train.csv", "Word,Tag\n" + "".join(f"{w},{'xy'['a' in w]}\n" for w in words))
    configure(lidkit, train="train.csv", folds=5)
    assert len(lidkit.json("run", "a.ini")["results"][0]["folds"]) == 5


def test_empty_training_data_is_refused(lidkit):
    lidkit.write("train.tsv", "label\ttext\n")
    configure(lidkit, train="train.tsv")
    assert "train" in lidkit.error("train", "a.ini", "-o", "a.lidkit")


@pytest.mark.parametrize(
    "keys", [{"train": "one.csv, two.csv"}, {"train": "long.csv", "labels": "x, y"}], ids=str
)
def test_a_word_list_stays_one_in_several_files_or_with_labels_left_out(lidkit, keys):
    generator = random.Random(8)
    for name, count in [("one", 300), ("two", 300), ("long", 4500)]:
        rows = "".join(
            f"{w},{'xyz'[i % 3]}\n" for i, w in enumerate(random_words(generator, count))
        )
        lidkit.write(f"{name}.csv", "Word,Tag\n" + rows)
    configure(lidkit, folds=5, **keys)
    assert len(lidkit.json("run", "a.ini")["results"][0]["folds"]) == 5


SAME_FILE = "data = same\n[data same]\ntrain = ./train.tsv\nbalance = oversample\n"


@pytest.mark.parametrize(
    ("keys", "more"),
    [
        ({"folds": 2}, ""),
        ({"split": 0.2}, ""),
        ({"test": "test.tsv"}, "[sweep]\nnb.alpha = 1 | 2\n"),
        ({"test": "test.tsv"}, STACK.removeprefix(PIPELINE)),
    ],
    ids=["folds", "split", "sweep", "stack"],
)
def test_a_steps_own_data_cannot_bring_back_held_out_rows(lidkit, skewed, keys, more):
    lidkit.write("test.tsv", table([("a", "x")]))
    configure(lidkit, PIPELINE + SAME_FILE + more, train="train.tsv", **keys)
    assert "[classifier nb] data: [data same] and [data] both" in lidkit.error("run", "a.ini")


def test_a_steps_own_data_may_be_the_training_file_when_none_of_it_is_held_out(lidkit, skewed):
    lidkit.write("test.tsv", table([("c", "z")]))
    configure(lidkit, PIPELINE + SAME_FILE, train="train.tsv", test="test.tsv")
    assert lidkit.json("run", "a.ini")["results"][0]["accuracy"] == 1


def test_the_runs_own_files_are_not_pooled_through_a_folder(lidkit, skewed):
    lidkit.write("held/c.tsv", table([("c", "v")] * 50))
    assert priors(lidkit, test="held", pool="held/c.tsv") == {"a": 0.7, "b": 0.2, "c": 0.1}
    assert priors(lidkit, test="held/c.tsv", pool="held") == {"a": 0.7, "b": 0.2, "c": 0.1}


def test_choosing_on_the_test_file_gets_a_warning(lidkit, skewed):
    lidkit.write("test.tsv", table([("a", "x")]))
    configure(lidkit, train="train.tsv", dev="test.tsv", test="./test.tsv")
    assert "`dev` and `test` both read" in lidkit.json("check", "a.ini")["warnings"][0]
