"""Voting, over members whose answers for "thani" the solvers' tests pin."""

import pytest
from solver_words import FEATURES, explain, probabilities, table, write_words

# For en, hi and ta: `stiff` gives 0.4903, 0.3679, 0.1417 and `loose` 0.1975, 0.5954, 0.2071.
# `exact` decides for ta.
MEMBERS = """
[featurizer same]
plugin = count
ngrams = 1-2
lowercase = false
[classifier stiff]
plugin = logistic
features = chars
c = 0.01
[classifier loose]
plugin = logistic
features = same
c = 100
[classifier exact]
plugin = svm
features = chars
solver = libsvm
[combiner inner]
plugin = voting
members = exact, loose
[combiner vote]
plugin = voting
"""


def write_config(lidkit, options):
    write_words(lidkit)
    return lidkit.write("vote.ini", FEATURES + MEMBERS + options.replace("; ", "\n"))


def train(lidkit, options):
    lidkit("train", write_config(lidkit, options), "-o", "model.lid")


@pytest.mark.parametrize(
    ("options", "label", "shares"),
    [
        ("members = exact, loose, stiff", "en", [1 / 3, 1 / 3, 1 / 3]),
        ("members = exact, loose", "hi", [0, 0.5, 0.5]),
        ("members = exact, loose, stiff; weights = 2, 1, 1", "ta", [0.25, 0.25, 0.5]),
        ("members = inner, loose, stiff", "hi", [1 / 3, 2 / 3, 0]),
        ("members = stiff, loose; mode = soft", "hi", [0.3439, 0.4817, 0.1744]),
        ("members = stiff, loose; mode = soft; weights = 9, 1", "en", [0.461, 0.3907, 0.1482]),
    ],
)
def test_the_vote(lidkit, options, label, shares):
    train(lidkit, options)
    assert explain(lidkit, "thani")[0]["label"] == label
    assert probabilities(lidkit, "thani") == pytest.approx(shares, abs=3e-4)


def test_the_votes_are_shown(lidkit):
    train(lidkit, "members = exact, loose, stiff; weights = 2, 1, 1")
    votes = [(row[0], row[1], row[3]) for row in table(explain(lidkit, "thani")[0], "Votes")]
    assert votes == [("exact", "ta", 2), ("loose", "hi", 1), ("stiff", "en", 1)]


@pytest.mark.parametrize(
    ("weights", "message"), [("1, 2, 3", "one per member: 2, not 3"), ("0, 0", "above 0")]
)
def test_bad_weights_are_refused(lidkit, weights, message):
    config = write_config(lidkit, f"members = stiff, loose; weights = {weights}")
    assert message in lidkit.error("check", config)
