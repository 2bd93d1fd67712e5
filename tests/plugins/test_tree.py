"""Decision trees against scikit-learn's, where those do not depend on its seed."""

import pytest
from solver_words import explain, probabilities, table, train

ROOT_SPLIT = [0.7111, 0.1333, 0.1556]
LEFT, RIGHT = [0.9016, 0.082, 0.0164], [0.3103, 0.2414, 0.4483]
THE, TO = [0.9783, 0.0217, 0], [0.6667, 0.2667, 0.0667]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("max_depth = 1", ROOT_SPLIT * 4),
        ("max_depth = 2", LEFT * 2 + RIGHT * 2),
        ("max_leaves = 6", [*LEFT, *LEFT, 0, 0, 1, 0.1818, 0.6364, 0.1818]),
        ("max_leaves = 6; criterion = entropy", [*THE, *TO, 0, 0, 1, 0.1429, 0.5, 0.3571]),
        ("min_leaf = 12", [*THE, *TO, 0.4375, 0.0625, 0.5, 0.1538, 0.4615, 0.3846]),
        (
            "max_depth = 2; class_weights = balanced",
            [0.8089, 0.1239, 0.0672] * 2 + [0.1122, 0.147, 0.7408] * 2,
        ),
    ],
)
def test_leaves_equal_scikit_learns(lidkit, options, expected):
    train(lidkit, "tree", options)
    assert probabilities(lidkit, "the to anna water") == pytest.approx(expected, abs=1e-4)


def test_a_full_tree_gives_each_training_word_its_own_shares(lidkit):
    train(lidkit, "tree")
    expected = [40 / 41, 1 / 41, 0, 9 / 13, 4 / 13, 0, 0, 1, 0, 0, 0, 1]
    assert probabilities(lidkit, "the to mera romba") == pytest.approx(expected, abs=1e-6)


def test_the_seed_chooses_among_equal_splits(lidkit):
    tests = set()
    for seed in range(4):
        words = {"a": "abcdef", "b": "uvwxyz"}
        train(lidkit, "tree", "", "--set", f"pipeline.seed={seed}", words=words)
        tests.add(table(explain(lidkit, "abc")[0], "Path")[0][0])
    assert len(tests) > 1


def test_the_path_and_the_size_are_shown(lidkit):
    train(lidkit, "tree", words={"one": "a a", "two": "aaa"})
    (step,) = (s for s in lidkit.json("inspect", "model.lid")["steps"] if s["plugin"] == "tree")
    assert step["metrics"] == {"leaves": 2, "depth": 1}
    assert table(explain(lidkit, "aaaa")[0], "Path") in (
        [["a", 4, "above", 2, "two", 1]],
        [["aa", 3, "above", 1, "two", 1]],
    )


def test_a_leaf_of_excluded_labels_leaves_the_answer_to_its_ancestors(lidkit):
    train(lidkit, "tree")
    assert explain(lidkit, "romba", "--languages", "en,hi")[0]["label"] in ("en", "hi")
