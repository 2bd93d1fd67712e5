"""corpus, char-model, prior and lexicon, trained on small data."""

import math
import random
from collections import Counter, defaultdict

import pytest
from lexical_models import confidences, labels, train

COUNTS = {
    "en": {"the": 50, "cat": 6, "sat": 3, "chat": 1},
    "fr": {"le": 20, "chat": 4, "assis": 1},
}


@pytest.fixture
def lists(lidkit):
    for label, counts in COUNTS.items():
        lidkit.write(f"lists/{label}.tsv", "".join(f"{w}\t{n}\n" for w, n in counts.items()))


def test_corpus_normalises_the_sum_of_term_frequencies(lidkit, lists):
    train(lidkit, "plugin = corpus")
    english, french = 6 / 60 + 1 / 60, 4 / 25
    known, unknown = confidences(lidkit, ["Cat, CHAT, dog", "dog"])
    assert known["en"] == pytest.approx(english / (english + french), abs=1e-4)
    assert known["fr"] == pytest.approx(french / (english + french), abs=1e-4)
    assert list(unknown) == ["und"]


@pytest.mark.parametrize("plugin", ["corpus", "char-model", "lexicon"])
def test_sentences_and_counts_give_the_same_model(lidkit, lists, plugin):
    for label, counts in COUNTS.items():
        lidkit.write(f"text/{label}.txt", "".join(f"{w} " * n + ".\n" for w, n in counts.items()))
    texts = ["chat", "cats", "le sat"]
    train(lidkit, f"plugin = {plugin}")
    from_counts = confidences(lidkit, texts)
    train(lidkit, f"plugin = {plugin}", data="text")
    assert confidences(lidkit, texts) == from_counts


def test_files_are_mixed_by_their_weights_and_not_their_totals(lidkit):
    lidkit.write("lists/small/en.tsv", "one\t1\ntwo\t1\n")
    lidkit.write("lists/large/en.tsv", "three\t500\nfour\t500\n")
    lidkit.write("lists/fr.tsv", "one\t1\nun\t7\n")
    train(lidkit, "plugin = corpus\nsource_weights = large=3")
    assert confidences(lidkit, ["one"])[0]["en"] == pytest.approx(0.5, abs=1e-4)


def witten_bell(counts, order):
    """The log probability of a word under the textbook recursion, with no shortcuts."""
    weights = {word: count**0.3 for word, count in counts.items()}
    mean = sum(weights.values()) / len(weights)
    followers = defaultdict(Counter)

    def contexts(word):
        padded = f" {word} "
        return [(padded[max(0, i - order + 1) : i], padded[i]) for i in range(1, len(padded))]

    for word, weight in weights.items():
        for context, letter in contexts(word):
            for start in range(len(context) + 1):
                followers[context[start:]][letter] += weight / mean

    def probability(context, letter):
        shorter = probability(context[1:], letter) if context else 1 / 256
        seen = followers[context]
        if not seen:
            return shorter
        return (seen[letter] + len(seen) * shorter) / (seen.total() + len(seen))

    return lambda word: sum(math.log(probability(*step)) for step in contexts(word))


@pytest.mark.parametrize("order", [1, 2, 5])
def test_char_model_is_a_witten_bell_model(lidkit, lists, order):
    train(lidkit, f"plugin = char-model\norder = {order}\ntemperature = 4")
    english, french = (witten_bell(COUNTS[label], order) for label in ("en", "fr"))
    generator = random.Random(order)
    words = ["".join(generator.choices("thecaslix", k=generator.randint(1, 7))) for _ in range(40)]
    for word, row in zip(words, confidences(lidkit, words), strict=True):
        expected = 1 / (1 + math.exp((french(word) - english(word)) / 4))
        assert row.get("en", 0) == pytest.approx(expected, abs=2e-4), word


def test_char_model_abstains_on_a_script_it_has_not_seen(lidkit, lists):
    train(lidkit, "plugin = char-model")
    assert labels(lidkit, ["кошка", "42", "that"]) == ["und", "und", "en"]


@pytest.mark.parametrize(
    ("default", "expected"),
    [("", ["fr", "fr", "en", "und", "und"]), ("default = en", ["fr", "fr", "en", "en", "en"])],
)
def test_prior_follows_the_hint_and_then_the_default(lidkit, lists, default, expected):
    train(lidkit, f"plugin = prior\n{default}")
    lidkit.write("log.csv", "query,hint\nthe,fr-CA\nthe,FR_be\nle,en\nle,pt-BR\nle,\n")
    rows = lidkit("detect", "-m", "model.lidkit", "--hint-column", "hint", "log.csv").splitlines()
    assert [row.split(",")[2] for row in rows[1:]] == expected


def test_prior_refuses_a_default_that_is_no_label(lidkit, lists):
    lidkit.write(
        "model.ini", "[data]\ntrain = lists\n[classifier it]\nplugin = prior\ndefault = xx"
    )
    assert "no label xx" in lidkit.error("train", "model.ini", "-o", "model.lidkit")


def test_lexicon_knows_words_and_guesses_from_spelling(lidkit):
    train(lidkit, "plugin = lexicon", data=lidkit.source / "examples/queries/collection")
    texts = ["guerre", "Briefe", "uccelli", "Zeichnung", "shipping", "enfermedad", "mediaevaux"]
    assert labels(lidkit, texts) == ["fr", "de", "it", "de", "en", "es", "fr"]


def test_a_file_adds_a_language_in_any_script(lidkit, lists):
    lidkit.write("lists/sr.txt", "mačka sedi.\nмачка седи.\n")
    lidkit.write("lists/got.txt", "𐌲𐌿𐍄𐌹𐍃𐌺𐌰 𐍂𐌰𐌶𐌳𐌰.\n")
    train(lidkit, "plugin = lexicon")
    texts = ["mačka", "macka", "седи", "𐌰𐍄𐍄𐌰", "γάτα"]
    assert labels(lidkit, texts) == ["sr", "sr", "sr", "got", "und"]


def test_popularity_applies_only_without_a_list_of_languages(lidkit):
    lidkit.write("lists/a.tsv", "same\t1\nwords\t1\n")
    lidkit.write("lists/b.tsv", "same\t1\nwords\t1\n")
    train(lidkit, "plugin = lexicon\npopularity = b=4\nloan_share = 0")
    assert confidences(lidkit, ["same"])[0]["b"] == pytest.approx(0.8, abs=0.03)
    assert confidences(lidkit, ["same"], "--languages", "a,b")[0]["b"] == pytest.approx(
        0.5, abs=0.04
    )


@pytest.mark.parametrize("rows", ["y\t50\n", " y \t 50 \r\n", '\ufeff"x"\t"1"\r"y"\t"50"'])
def test_popularity_may_come_from_a_file_as_people_save_it(lidkit, rows):
    for label in "xy":
        lidkit.write(f"lists/{label}.tsv", "same\t5\nwords\t3\n")
    lidkit.write("popularity.tsv", rows)
    train(lidkit, "plugin = lexicon\npopularity_files = popularity.tsv")
    label, confidence = lidkit("detect", "-m", "model.lidkit", stdin="same").split()
    assert (label, float(confidence)) == ("y", pytest.approx(50 / 51, abs=0.005))


def test_lexicon_keeps_to_its_size_and_keeps_the_common_words(lidkit):
    generator = random.Random(1)
    words = {
        label: ["".join(generator.choices("abcdefgh", k=9)) for _ in range(30_000)]
        for label in "xy"
    }
    for label, ranked in words.items():
        lidkit.write(
            f"lists/{label}.tsv", "".join(f"{w}\t{1e6 // n:.0f}\n" for n, w in enumerate(ranked, 1))
        )
    train(lidkit, "plugin = lexicon\nmegabytes = 0.2\norder = 2")
    arrays = lidkit.json("inspect", "model.lidkit")["steps"][0]["arrays"]
    tables = [a["bytes"] for a in arrays if not a["name"].startswith(("alphabet", "capitals"))]
    assert sum(tables) <= 201_000
    assert labels(lidkit, words["x"][:500] + words["y"][:500]) == ["x"] * 500 + ["y"] * 500


def invent_languages(count, seed=1):
    """For each label, words in an alphabet that all share."""
    generator = random.Random(seed)
    return {
        f"l{n}": ["".join(generator.choices("abcdefghijklmnop", k=7)) for _ in range(30)]
        for n in range(count)
    }


def write_languages(lidkit, name, languages):
    rows = "".join(f"{label}\t{' '.join(words)}\n" for label, words in languages.items())
    lidkit.write(name, "label\ttext\n" + rows)


def tags(lidkit, text):
    lines = lidkit("tag", "-m", "model.lidkit", stdin=text).split("\n")
    return [line.split("\t")[1] for line in lines if line]


@pytest.mark.parametrize("dense", [1, 40, 254])
def test_lexicon_takes_many_labels_in_one_script(lidkit, dense):
    languages = invent_languages(400)
    write_languages(lidkit, "many.tsv", languages)
    train(lidkit, f"plugin = lexicon\ndense_labels = {dense}\norder = 2", data="many.tsv")
    texts = [" ".join(words[:4]) for words in languages.values()]
    assert labels(lidkit, texts) == list(languages)
    assert labels(lidkit, texts[-2:], "--languages", "l398,l399") == ["l398", "l399"]
    mixed = " ".join(languages["l399"][:5] + languages["l350"][:4])
    assert tags(lidkit, mixed) == ["l399"] * 5 + ["l350"] * 4


def test_only_an_open_set_doubts_a_label_that_is_left_out(lidkit):
    languages = invent_languages(2)
    strange = " ".join(languages["l1"])
    write_languages(lidkit, "two.tsv", languages)
    totals = []
    for is_open in ("false", "true"):
        train(lidkit, f"plugin = lexicon\nopen_set = {is_open}", data="two.tsv")
        known, unknown = confidences(lidkit, [" ".join(languages["l0"]), strange], "--languages=l0")
        assert known["l0"] > 0.95
        totals.append(sum(unknown.values()))
    assert totals[0] == 1
    assert totals[1] < 0.1


def test_popularity_may_come_from_a_file(lidkit):
    lidkit.write("lists/a.tsv", "same\t1\nwords\t1\n")
    lidkit.write("lists/b.tsv", "same\t1\nwords\t1\n")
    lidkit.write("weights.txt", "\ufeffb\t4\r\nc\t9\r\n")
    train(lidkit, "plugin = lexicon\npopularity_files = weights.txt\nloan_share = 0")
    assert confidences(lidkit, ["same"])[0]["b"] == pytest.approx(0.8, abs=0.03)
    lidkit.write("weights.txt", "a\t1\nb 4\n")
    assert "weights.txt:2" in lidkit.error("train", "model.ini", "-o", "model.lidkit")


def test_the_query_example_gains_from_mixing_and_from_dropping_names(lidkit):
    results = lidkit.json("run", lidkit.source / "examples/queries/queries.ini")["results"]
    accuracy = {row["name"]: row["accuracy"] for row in results}
    assert accuracy["mixed"] > max(accuracy["corpus"], accuracy["characters"])
    assert accuracy["characters-without-names"] > accuracy["characters"]
    assert accuracy["mixed-with-prior"] > 0.8
