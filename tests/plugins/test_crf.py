"""The CRF, against CRFsuite's numbers and against enumeration."""

import itertools
import json
import math
import random

import pytest

SENTENCES = """
    no/es me/es gusta/es come/es
    no/en come/en to/en me/en
    a/en house/en no/en
    a/es casa/es ana/name come/es
    ana/name come/en home/en
    me/es gusta/es a/en house/en
    ana/name
    to/en ana/name no/es come/es
"""

CONFIG = """
    [data]
    train = train.conll
    [featurizer words]
    plugin = count
    analyzer = word
    ngrams = 1
    [classifier crf]
    plugin = crf
    features = words
"""

CONVERGED = ["crf.l2=0.5", "crf.dropout=0", "crf.rare_dropout=0", "crf.epochs=5000"]


def train(lidkit, sentences, *settings, threads=1):
    lines = [line.split() for line in sentences.strip().split("\n")]
    conll = "\n\n".join("\n".join(words) for words in lines).replace("/", "\t")
    lidkit.write("train.conll", conll + "\n")
    flags = [f"--set={setting}" for setting in settings]
    lidkit("train", lidkit.write("crf.ini", CONFIG), "-o", "model", "--threads", threads, *flags)
    return (lidkit.folder / "model").read_bytes()


def marginals(lidkit, text, *flags):
    """A dictionary of probabilities for each word of the first line."""
    answer = lidkit("tag", "-m", "model", "--json", "--top", 50, *flags, stdin=text + "\n")
    words = json.loads(answer.split("\n")[0])["words"]
    return [{entry["label"]: entry["confidence"] for entry in word["top"]} for word in words]


def table(report, title):
    return next(table for table in report["tables"] if table["title"] == title)


def transitions(lidkit):
    found = table(lidkit.json("inspect", "model")["steps"][-1], "Transitions")
    return {
        (row[0], later): weight
        for row in found["rows"]
        for later, weight in zip(found["columns"][1:], row[1:], strict=True)
    }


def test_finds_the_optimum_that_crfsuite_finds(lidkit):
    """python-crfsuite's L-BFGS on a bias and the word, with c2 = 0.5 and all possible features."""
    train(lidkit, SENTENCES, *CONVERGED)
    expected = [
        [0.3382, 0.5541, 0.1077],
        [0.3130, 0.6100, 0.0770],
        [0.3035, 0.6180, 0.0786],
        [0.4894, 0.4049, 0.1057],
        [0.6491, 0.2696, 0.0813],
        [0.2766, 0.1635, 0.5599],
        [0.3946, 0.5240, 0.0814],
    ]
    labels = ["en", "es", "name"]
    found = marginals(lidkit, "no me gusta new house ana come")
    for word, row in zip(found, expected, strict=True):
        assert [word[label] for label in labels] == pytest.approx(row, abs=0.002)
    weights = transitions(lidkit)
    assert [weights[pair] for pair in itertools.product(labels, labels)] == pytest.approx(
        [0.980, -0.960, -0.112, -0.489, 0.761, -0.039, -0.076, 0.264, -0.330], abs=0.005
    )


@pytest.mark.parametrize("label_count", [2, 8, 11, 19])
def test_marginals_are_sums_over_every_labelling(lidkit, label_count):
    chance = random.Random(label_count)
    labels = [f"l{number}" for number in range(label_count)]
    sentences = [
        " ".join(f"{chance.choice('abcde')}/{label}" for label in chance.choices(labels, k=6))
        for _ in range(40)
    ]
    train(lidkit, "\n".join(sentences), "crf.rate=3")
    words, weights = ["a", "d", "b"], transitions(lidkit)
    # A word alone has no transitions, so its marginals are its potentials.
    potentials = [marginals(lidkit, word)[0] for word in words]

    sums = [dict.fromkeys(labels, 0.0) for _ in words]
    for path in itertools.product(labels, repeat=len(words)):
        weight = math.exp(sum(weights[pair] for pair in itertools.pairwise(path)))
        weight *= math.prod(word[label] for word, label in zip(potentials, path, strict=True))
        for word, label in zip(sums, path, strict=True):
            word[label] += weight
    for found, word in zip(marginals(lidkit, " ".join(words)), sums, strict=True):
        total = sum(word.values())
        assert found == pytest.approx({label: word[label] / total for label in labels}, abs=0.001)


def test_labels_a_word_by_its_neighbours_with_default_settings(lidkit):
    train(lidkit, SENTENCES)
    tagged = lidkit("tag", "-m", "model", stdin="casa gusta no gusta\nhouse to no home\n")
    assert tagged.split()[1::2] == ["es"] * 4 + ["en"] * 4


def test_a_long_sentence_does_not_underflow(lidkit):
    train(lidkit, SENTENCES, "crf.rate=100", "crf.l2=0")
    for word in marginals(lidkit, "gusta house ana " * 1000):
        assert sum(word.values()) == pytest.approx(1, abs=0.001)


def test_excluded_labels_get_nothing(lidkit):
    train(lidkit, SENTENCES)
    tagged = lidkit("tag", "-m", "model", "--languages", "en,name", stdin="me gusta casa\n")
    assert set(tagged.split()[1::2]) <= {"en", "name"}


def test_a_single_label(lidkit):
    train(lidkit, "a/en b/en\nc/en")
    assert marginals(lidkit, "a z") == [{"en": 1}, {"en": 1}]


def test_balancing_favours_the_rare_label(lidkit):
    train(lidkit, SENTENCES)
    plain = marginals(lidkit, "new")[0]["name"]
    train(lidkit, SENTENCES, "data.balance=oversample")
    assert marginals(lidkit, "new")[0]["name"] > plain + 0.03


@pytest.mark.parametrize("margin", [0, 0.5, 1])
def test_a_margin_raises_a_rare_labels_odds(lidkit, margin):
    """On its own 4 words the rare label's odds x are divided by m = (16 / 4)^margin. The gradient
    is 0 where 16 x / (1 + x) = 4 m / (m + x)."""
    settings = [*CONVERGED, "crf.l2=0", f"crf.margin={margin}"]
    train(lidkit, "a/common\n" * 16 + "a/rare\n" * 4, *settings)
    m = 4**margin
    odds = (math.sqrt(9 * m * m + 16 * m) - 3 * m) / 8
    assert marginals(lidkit, "a")[0]["rare"] == pytest.approx(odds / (1 + odds), abs=0.002)


def test_balanced_labels_have_no_margins(lidkit):
    settings = [*CONVERGED, "crf.l2=0", "crf.margin=2", "data.balance=weights"]
    train(lidkit, "a/common\n" * 16 + "a/rare\n" * 4, *settings)
    assert marginals(lidkit, "a")[0]["rare"] == pytest.approx(0.5, abs=0.01)


def test_the_seed_alone_decides_the_model(lidkit):
    model = train(lidkit, SENTENCES)
    answers = marginals(lidkit, "no come")
    assert train(lidkit, SENTENCES, threads=3) == model
    train(lidkit, SENTENCES, "pipeline.seed=7")
    assert marginals(lidkit, "no come") != answers


def test_explains_the_word_and_its_neighbours(lidkit):
    train(lidkit, SENTENCES, *CONVERGED)
    item = lidkit.json("explain", "-m", "model", "gusta casa me")["items"][1]
    report, weights = item["steps"][0], transitions(lidkit)
    assert "casa" in table(report, "For es, against en")["rows"][0][0]
    before, after = table(report, "Neighbours")["rows"]
    assert before[:3] == ["before", "gusta", "es"]
    assert before[3] == pytest.approx(weights["es", "es"] - weights["es", "en"], abs=0.001)
    assert after[:3] == ["after", "me", "es"]
    assert after[3] == pytest.approx(weights["es", "es"] - weights["en", "es"], abs=0.001)


def test_learns_from_one_endless_sentence(lidkit):
    """One step per epoch would leave the rare label unlearned."""
    train(lidkit, "a/x b/y c/x d/y " * 440 + "e/x " * 10 + "a/x f/z b/y " * 60, "crf.epochs=2")
    assert marginals(lidkit, "a f b")[1]["z"] > 0.9


def test_sampled_steps_find_the_same_optimum_with_many_labels(lidkit):
    """On single words the model is logistic regression's, whose solver samples nothing."""
    names = ["".join(letters) for letters in itertools.product("abcdef", repeat=3)][:150]
    sentences = "\n".join(f"w{name}/{name}" for name in names * 4)
    found = []
    for settings in ([*CONVERGED, "crf.epochs=300"], ["crf.plugin=logistic"]):
        train(lidkit, sentences, *settings)
        answers = lidkit("detect", "-m", "model", stdin="".join(f"w{name}\n" for name in names))
        rows = [row.split("\t") for row in answers.splitlines()]
        assert [row[0] for row in rows] == names
        found.append([float(row[1]) for row in rows])
    assert found[0] == pytest.approx(found[1], rel=0.1)
