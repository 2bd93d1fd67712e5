"""The count and tfidf featurizers."""

import math
import random
from collections import Counter

import pytest
from ngram_reference import Probe, ngrams, section, write_items

ALPHABET = "aaabbcAB   .'1_éÉİΣΣσяЯ中😀\u00a0\u2003Ⅷ"


def random_texts(seed, sizes):
    generator = random.Random(seed)
    return [f"a{''.join(generator.choices(ALPHABET, k=size))}b" for size in sizes]


@pytest.mark.parametrize("analyzer", ["char", "char_wb", "word"])
@pytest.mark.parametrize(("shortest", "longest", "lowercase"), [(1, 5, True), (4, 16, False)])
def test_counts_equal_the_reference(lidkit, analyzer, shortest, longest, lowercase):
    texts = random_texts(1, [0, 1, 3, 380, 30, 515, 8, 1500, 2])
    probe = Probe(
        lidkit,
        texts,
        analyzer=analyzer,
        ngrams=f"{shortest}-{longest}",
        lowercase=str(lowercase).lower(),
        tokens="sklearn",
        redact="false",
    )
    settings = (analyzer, shortest, longest, lowercase)
    known = set().union(*(ngrams(text, *settings) for text in texts))
    for text in [texts[7], "  ab\tab \t a\nb ".join(texts[:5] + random_texts(2, [900]))]:
        expected = {gram: count for gram, count in ngrams(text, *settings).items() if gram in known}
        assert probe.row(text) == expected != {}


def test_tfidf_equals_scikit_learn(lidkit):
    """The values are from TfidfVectorizer(analyzer="char", ngram_range=(1, 2))."""
    probe = Probe(lidkit, ["Abab", "bc", "cab"], plugin="tfidf", ngrams="1-2")
    expected = {
        "a": 0.518647,
        "ab": 0.518647,
        "b": 0.402776,
        "ba": 0.340979,
        "bc": 0.340979,
        "c": 0.259323,
    }
    assert probe.row("ababcz") == pytest.approx(expected, abs=1e-5)
    assert probe.row("zzz") == {}


def test_sublinear_tf(lidkit):
    probe = Probe(lidkit, ["ab"], ngrams=1, sublinear_tf="true")
    assert probe.row("aaab") == pytest.approx({"a": 1 + math.log(3), "b": 1}, abs=1e-5)


@pytest.mark.parametrize("min_df", [3, 0.25])
def test_min_df_counts_items_and_includes_its_bound(lidkit, min_df):
    texts = random_texts(3, [40] * 12)
    items_with = Counter(gram for text in texts for gram in ngrams(text, "char", 2, 3))
    row = Probe(lidkit, texts, ngrams="2-3", min_df=min_df, redact="false").row("|".join(texts))
    assert set(row) == {gram for gram, count in items_with.items() if count >= 3}


def test_max_features_keeps_the_most_occurrences(lidkit):
    texts = ["one one one one two", "two three", "two three four"]
    probe = Probe(lidkit, texts, analyzer="word", ngrams=1, max_features=2)
    assert probe.row("four three two one") == {"one": 1, "two": 1}


def test_words_keep_their_vowel_signs(lidkit):
    probe = Probe(lidkit, ["हिन्दी, y ಕನ್ನಡ"], analyzer="word", ngrams=1)
    assert probe.row("ಕನ್ನಡ y हिन्दी") == {"हिन्दी": 1, "y": 1, "ಕನ್ನಡ": 1}


def test_an_empty_vocabulary_is_a_warning(lidkit):
    write_items(lidkit, [("x", "ab"), ("y", "cd"), ("y", "ef")])
    lidkit.write(
        "c.ini",
        section("data", train="train.tsv")
        + section("featurizer grams", plugin="tfidf", ngrams=3)
        + section("classifier nb", plugin="naive-bayes", features="grams"),
    )
    assert "no n-gram was kept" in lidkit.run("train", "c.ini", "-o", "m").stderr
    assert lidkit("detect", "-m", "m", stdin="ab\n").startswith("y\t0.66")


def test_shards_of_a_large_corpus_add_up(lidkit):
    texts = ["ab" * 600_000, "bc" * 600_000, "cd" * 600_000, "da"]
    row = Probe(lidkit, texts, plugin="tfidf", ngrams="1-2").row("abcda")
    in_two, in_one = math.log(5 / 3) + 1, math.log(5 / 2) + 1
    weights = dict.fromkeys("bcd", in_two) | dict.fromkeys(["ab", "bc", "cd", "da"], in_one)
    weights["a"] = 2 * in_two
    length = math.hypot(*weights.values())
    assert row == pytest.approx({g: weight / length for g, weight in weights.items()}, abs=1e-5)
