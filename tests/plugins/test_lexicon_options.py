"""Each option of `lexicon` acts in the direction that its help gives.

test_lexical.py has `popularity`, `popularity_files` and `open_set`.
"""

import math
import random

import pytest
from lexical_models import CYRILLIC, LATIN, confidences, invent_words, labels, train, write_ranked

A, B = invent_words(LATIN, 3000, seed=1), invent_words(LATIN, 3000, seed=2)
LISTED = 2000  # the other words are unknown, but spelled like the listed ones


@pytest.fixture
def lists(lidkit):
    write_ranked(lidkit, "a", ["shared", *A[:LISTED]])
    write_ranked(lidkit, "b", ["shared", *B[:LISTED]])


def train_lexicon(lidkit, *settings):
    train(lidkit, "\n".join(["plugin = lexicon", *settings]))


def chances(lidkit, settings, text, label, *flags):
    """The label's confidence under each setting in turn."""
    found = []
    for setting in settings:
        train_lexicon(lidkit, setting)
        found.append(confidences(lidkit, [text], *flags)[0].get(label, 0))
    return found


def rise(values):
    return values == sorted(set(values))


def stored_bytes(lidkit):
    return (lidkit.folder / "model.lidkit").stat().st_size


def log_odds(lidkit, text):
    """Of a against b."""
    item = lidkit.json("explain", "-m", "model.lidkit", text)["items"][0]
    top = {entry["label"]: entry["confidence"] for entry in item["top"]}
    return math.log(top["a"] / top["b"])


def test_more_megabytes_keep_more_words(lidkit):
    generator = random.Random(1)
    words = ["".join(generator.choices(LATIN, k=9)) for _ in range(40_000)]
    write_ranked(lidkit, "a", words[:20_000])
    write_ranked(lidkit, "b", words[20_000:])
    sizes, right = [], []
    for megabytes in (0.1, 0.2, 1):
        train_lexicon(lidkit, f"megabytes = {megabytes}", "order = 2")
        sizes.append(stored_bytes(lidkit))
        right.append(labels(lidkit, words[:20_000:10]).count("a"))
    assert rise(sizes)
    assert rise(right)


def test_a_higher_order_tells_apart_words_of_the_same_letters(lidkit):
    words = invent_words(LATIN, 3000, seed=3)
    write_ranked(lidkit, "a", words[:LISTED])
    write_ranked(lidkit, "b", [word[::-1] for word in words[:LISTED]])
    right = []
    for order in (1, 4):
        train_lexicon(lidkit, f"order = {order}")
        forwards = labels(lidkit, words[LISTED:]).count("a")
        backwards = labels(lidkit, [word[::-1] for word in words[LISTED:]]).count("b")
        right.append((forwards + backwards) / (2 * len(words[LISTED:])))
    assert right[0] < 0.8
    assert right[1] > 0.95


def test_pruning_drops_ngrams(lidkit, lists):
    counts = []
    for prune in (100, 10, 0):
        train_lexicon(lidkit, f"prune = {prune}")
        counts.append(lidkit.json("inspect", "model.lidkit")["steps"][0]["metrics"]["ngrams"])
    assert rise(counts)


def test_only_dense_labels_are_scored_for_every_text(lidkit):
    for seed in range(6):
        write_ranked(lidkit, f"l{seed}", invent_words(LATIN, 300, seed))
    text = " ".join(invent_words(LATIN, 300, 0)[40:48])
    for dense in (2, 4, 6):
        train_lexicon(lidkit, f"dense_labels = {dense}", "popularity = l0=2")
        item = lidkit.json("explain", "-m", "model.lidkit", "--top", 9, text)["items"][0]
        assert (item["label"], len(item["top"])) == ("l0", dense)


def test_a_source_counts_by_its_weight(lidkit):
    write_ranked(lidkit, "one/en", ["shared", *A[:200]])
    write_ranked(lidkit, "two/en", A[200:400])
    write_ranked(lidkit, "fr", [*B[:3], "shared", *B[3:400]])
    settings = [f"source_weights = one={weight}" for weight in (0.1, 1, 10)]
    assert rise(chances(lidkit, settings, "shared", "en"))


def test_bare_share_gives_a_word_without_its_accents_to_the_language_that_has_them(lidkit):
    write_ranked(lidkit, "a", ["café", *A[:200]])
    write_ranked(lidkit, "b", [*B[:20], "cafe", *B[20:200]])
    settings = [f"bare_share = {share}" for share in (0, 0.05, 0.5)]
    assert rise(chances(lidkit, settings, "cafe", "a"))


def test_loan_share_lets_a_language_use_the_words_of_another(lidkit, lists):
    settings = [f"loan_share = {share}" for share in (0.001, 0.03, 0.3)]
    assert rise(chances(lidkit, settings, A[50], "b"))


def test_a_code_mixed_label_is_hurt_less_by_words_of_the_most_popular_one(lidkit, lists):
    text = " ".join([*A[:4], *B[50:53]])
    settings = ["popularity = a=10", "popularity = a=10\ncode_mixed = b=1"]
    plain, mixed = chances(lidkit, settings, text, "b")
    assert plain + 0.1 < mixed
    assert labels(lidkit, [" ".join(A[50:57])]) == ["a"]


def test_code_mixed_gives_the_share_of_a_label_that_is_in_latin_letters(lidkit, lists):
    write_ranked(lidkit, "b.Cyrl", invent_words(CYRILLIC, 200, seed=3))
    settings = [f"popularity = a=2\ncode_mixed = b={share}" for share in (0.01, 0.1, 0.9)]
    assert rise(chances(lidkit, settings, "shared", "b"))


def test_more_noise_leaves_more_random_letters_without_a_label(lidkit, lists):
    generator = random.Random(1)
    texts = ["".join(generator.choices(LATIN, k=generator.randint(3, 12))) for _ in range(200)]
    unlabelled = []
    for noise in (0, 0.01, 0.5):
        train_lexicon(lidkit, f"noise = {noise}")
        unlabelled.append(labels(lidkit, texts).count("und"))
        assert labels(lidkit, [" ".join(A[-4:])]) == ["a"]
    assert unlabelled[0] == 0
    assert rise(unlabelled)


@pytest.mark.parametrize("trust", [0, 0.3, 0.9])
def test_hint_trust_is_the_chance_that_the_hint_decides(lidkit, lists, trust):
    """Otherwise the two labels are equally likely, and both use the word as often."""
    (chance,) = chances(lidkit, [f"hint_trust = {trust}"], "shared", "b", "--hint", "b")
    assert chance == pytest.approx(trust + (1 - trust) / 2, abs=0.04)


def test_temperature_divides_the_evidence_and_not_the_prior(lidkit, lists):
    evidence = {}
    for temperature in ("", "temperature = 1", "temperature = 2", "temperature = 0.5"):
        train_lexicon(lidkit, "popularity = a=3", temperature)
        evidence[temperature] = log_odds(lidkit, B[50]) - math.log(3)
    default, *others = evidence.values()
    assert default < -1
    assert others == pytest.approx([default, default / 2, default * 2], rel=1e-3)


def test_without_prose_the_words_of_markup_count(lidkit, lists):
    page = f'<p title="{" ".join(B[50:56])}">{A[50]} {A[51]}</p>'
    plain = f"{A[50]} {B[50]} {A[51]}"
    train_lexicon(lidkit)
    assert labels(lidkit, [page]) == ["a"]
    filtered = confidences(lidkit, [plain])
    train_lexicon(lidkit, "prose = false")
    assert labels(lidkit, [page]) == ["b"]
    assert confidences(lidkit, [plain]) == filtered
