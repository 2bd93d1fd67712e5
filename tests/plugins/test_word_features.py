"""The featurizers for word-level work, read through the features that `explain` names."""

import gzip
import math
import random

import pytest

TRAIN = "a\tx\nb\ty\nb\ty\n\nb\ty\nc\tx\nb\ty\n\nc\tx\nb\ty\n"

WORDS = """
[featurizer words]
plugin = count
analyzer = word
ngrams = 1
"""


def train(lidkit, sections, data=TRAIN, path="train.conll"):
    """Trains naive Bayes on the featurizer `f`. With unequal labels no feature is neutral."""
    lidkit.write("train.conll", data)
    config = f"[data]\ntrain = {path}\n" + sections
    config += "\n[classifier top]\nplugin = naive-bayes\nfeatures = f\nalpha = 0.37\n"
    lidkit("train", lidkit.write("features.ini", config), "-o", "model")


def rows(lidkit, text):
    """Each word's features, by name."""
    return [
        {row[0]: row[1] for table in item["steps"][0]["tables"] for row in table["rows"]}
        for item in lidkit.json("explain", "-m", "model", text)["items"]
    ]


def test_shape(lidkit):
    train(lidkit, "[featurizer f]\nplugin = shape")
    found = rows(lidkit, "Sooo Berlin'de NATO iPhone7 Мoskva नमस्ते ?")
    assert [sorted(row) for row in found] == [
        sorted(names.split(", "))
        for names in [
            "capitalised first word, first word, a character three times running, length 4, "
            "script Latn, pattern Aa",
            "capitalised, has a hyphen or apostrophe, length 9, script Latn, pattern Aa'a",
            "all capitals, length 4, script Latn, pattern A",
            "mixed case, has a digit, length 7, script Latn, pattern aAa0",
            "capitalised, mixed scripts, not ASCII, length 6, script Cyrl, pattern Aa",
            "no capitals, not ASCII, length 6, script Deva, pattern a",
            "no letters, has punctuation, last word, length 1, pattern .",
        ]
    ]


@pytest.mark.parametrize(
    ("sentence", "place", "expected"),
    [
        ("we met Anna at noon", 2, "Aa among no capitals, Aa of length 4, Aa between aa and aa"),
        (
            "We met at noon NATO",
            4,
            "AA among few capitals, AA of length 4, AA between aa and no word",
        ),
        ("iPhone by Apple", 0, "aA among some capitals, aA of length 6, aA between no word and aa"),
        (
            "Breaking News yesterdays !",
            2,
            "aa among mostly capitals, aa of length 9+, aa between Aa and no letters",
        ),
        ("Hi !", 0, "Aa among no other word, Aa of length 2, Aa between no word and no letters"),
    ],
)
def test_shape_in_context(lidkit, sentence, place, expected):
    train(lidkit, "[featurizer f]\nplugin = shape")
    alone = rows(lidkit, sentence)[place]
    train(lidkit, "[featurizer f]\nplugin = shape\ncontext = true")
    assert rows(lidkit, sentence)[place] == alone | dict.fromkeys(expected.split(", "), 1)


def test_context_gives_adjacent_words_by_default(lidkit):
    train(lidkit, WORDS + "[featurizer f]\nplugin = context\nof = words")
    assert rows(lidkit, "a b c") == [
        {"word +1: b": 1},
        {"word -1: a": 1, "word +1: c": 1},
        {"word -1: b": 1},
    ]


def test_context_offsets_and_mean(lidkit):
    train(lidkit, WORDS + "[featurizer f]\nplugin = context\nof = words\noffsets = -2\nmean = true")
    mean = {"mean: a": 0.25, "mean: b": 0.5, "mean: c": 0.25}
    assert rows(lidkit, "a b b c") == [
        mean,
        mean,
        mean | {"word -2: a": 1},
        mean | {"word -2: b": 1},
    ]


def test_context_averages_a_long_sentence_in_parts(lidkit):
    train(lidkit, WORDS + "[featurizer f]\nplugin = context\nof = words\nmean = true\nspan = 3")
    halves = [{"mean: a": 0.5, "mean: b": 0.5}, {"mean: c": 1}]
    assert rows(lidkit, "a b c c") == [halves[0], halves[0], halves[1], halves[1]]


def test_context_stops_at_the_sentence(lidkit):
    train(
        lidkit, WORDS + "[featurizer f]\nplugin = context\nof = words\noffsets = -1,1\nmean = true"
    )
    lines = ["a b", "c", "b c a"]
    alone = [lidkit("tag", "-m", "model", "--json", stdin=line + "\n") for line in lines]
    assert lidkit("tag", "-m", "model", "--json", stdin="\n".join(lines) + "\n") == "".join(alone)


def test_scores_are_the_members_probabilities(lidkit):
    below = WORDS + "[classifier nb]\nplugin = naive-bayes\nfeatures = words\n"
    train(lidkit, below + "[featurizer f]\nplugin = scores\nof = nb\nscale = both\ninner_folds = 2")
    x, y = 3 / 8 * (2 + 1) / (3 + 3), 5 / 8 * (0 + 1) / (5 + 3)
    expected = {"nb: P(x)": x / (x + y), "nb: P(y)": y / (x + y)}
    expected |= {
        name.replace("P", "log P"): 1 + math.log10(probability) / 3
        for name, probability in expected.items()
    }
    assert rows(lidkit, "c") == [pytest.approx(expected, abs=0.001)]


def test_scores_keep_the_labels_of_a_saved_model_that_tell_most(lidkit):
    """The saved model says `noise` for the commonest word, which is as often x as y."""
    saved = {"a": "left", "b": "right", "n": "noise", "z": "absent"}
    data = "\n".join(f"{word}\t{label}\n" * 20 for word, label in saved.items())
    train(lidkit, WORDS.replace("words", "f"), data)
    (lidkit.folder / "model").rename(lidkit.folder / "saved")

    sections = "[model m]\npath = saved\n[featurizer f]\nplugin = scores\nof = m\nkeep = 2"
    train(lidkit, sections, "a\tx\nb\ty\nb\ty\n" + "n\tx\nn\ty\nn\ty\n" * 5)
    assert set(rows(lidkit, "a")[0]) == {"m: P(left)", "m: P(right)"}
    step = next(step for step in lidkit.json("inspect", "model")["steps"] if step["name"] == "f")
    assert sorted(step["tables"][0]["rows"]) == [["m", "left"], ["m", "right"]]


STEMS = "like\ten\nliked\ten\nkomen\tid\nkomen\tid\nkomen\ten\n\ndikomen\tid\nlikenya\tmix\n"


def test_stems_are_the_longest_training_words_inside(lidkit):
    train(lidkit, "[featurizer f]\nplugin = stems", STEMS + "dilikes\tmix\nkomennya\tid\n")
    like, known, new = rows(lidkit, "like dikomen DiLikedNya")
    assert like == {}, "a word must not see its own label"
    assert set(known) == {
        "di + stem labelled id",
        "stem labelled id ends an unknown word",
        "stem labelled id, length 5, frequency 0+",
    }
    assert set(new) == {
        "di + stem labelled en",
        "stem labelled en + nya",
        "stem labelled en inside an unknown word",
    }


def test_stems_asks_a_saved_model(lidkit):
    lidkit.write("lists/de.tsv", "prüfung\t500\nurlaub\t500\nund\t9000\n")
    lidkit.write("lists/tr.tsv", "yarın\t500\nvar\t9000\n")
    lidkit.write("lists/fi.tsv", "kissa\t500\nkoira\t9000\n")
    recipe = "[data]\ntrain = lists\nformat = counts\n[classifier words]\nplugin = lexicon\n"
    lidkit("train", lidkit.write("saved.ini", recipe), "-o", "saved")

    sections = "[model m]\npath = saved\n[featurizer f]\nplugin = stems\nof = m\nkeep = 2"
    train(lidkit, sections, "und\tDE\nund\tDE\nyarın\tTR\nvar\tTR\nUrlaubum\tMIXED\n")
    assert {"unknown word", "stem in de + um"} <= set(rows(lidkit, "Prüfungum")[0])
    assert any(name.startswith("word in tr, ") for name in rows(lidkit, "var")[0])
    step = next(step for step in lidkit.json("inspect", "model")["steps"] if step["name"] == "f")
    assert sorted(step["tables"][0]["rows"]) == [["de"], ["tr"]]


def test_stems_skips_what_is_too_long_to_be_a_word(lidkit):
    train(lidkit, "[featurizer f]\nplugin = stems", STEMS + "ü" * 5000 + "\tid\n")
    assert rows(lidkit, "like" * 11) == [{}]


GAZETTEER = "[featurizer f]\nplugin = gazetteer\nlists = lists/places.txt, people.tsv\n"


def test_gazetteer_marks_words_and_phrases_without_adding_labels(lidkit):
    places = "\ufeffParis\r\nNew York\r\n\r\n new  york city\r\nSt. Louis\r\nSa\u0303o Paulo\r\n中"
    lidkit.write("lists/places.txt", places.encode())
    lidkit.write("people.tsv", "paris\t12\nO'Brien\t3\n")
    train(lidkit, GAZETTEER, TRAIN + "Paris\tx\n")
    starts, continues = "starts a phrase in places", "continues a phrase in places"
    expected = {
        "PARIS": {"in places": 1, "in people": 1},
        "New": {starts: 2},
        "York": {continues: 2},
        "City": {continues: 1},
        "St": {starts: 1},
        ".": {continues: 1},
        "Louis": {continues: 1},
        "O’Brien": {"in people": 1},
        "São": {starts: 1},
        "Paulo": {continues: 1},
        "new": {},
        "Parisian": {},
        "york": {},
        "12": {},
        "中国": {},
    }
    assert rows(lidkit, " ".join(expected)) == list(expected.values())
    model = lidkit.json("inspect", "model")
    assert model["labels"] == ["x", "y"]
    assert model["steps"][0]["tables"][0]["rows"] == [["places", 6], ["people", 2]]
    assert b"paris" not in (lidkit.folder / "model").read_bytes().lower()


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("", '"{}"\n'),
        ("", "{},12\r\n"),
        ("", "{}, 12\n"),
        ("Places\n\nName, Count\n", "{}, 12\n"),
        ("", "{};1,5\r"),
        ("", "{},FR,12\n,,\n"),
        ("", '"{}"\t"a,b"\n'),
        ('"name","count"\n', '"{}","12"\n'),
    ],
)
def test_gazetteer_reads_lists_as_people_save_them(lidkit, header, row, pack):
    places = ["Rome", "Paris, Texas", "Apollo 11", "St. Louis"]
    lidkit.write("people.tsv", "Bill\n")
    models = set()
    for text in ("\n".join(places), header + "".join(map(row.format, places))):
        lidkit.write("lists/places.txt", pack(text.encode()))
        train(lidkit, GAZETTEER, TRAIN + "Rome\tx\n")
        models.add((lidkit.folder / "model").read_bytes())
    assert len(models) == 1
    assert rows(lidkit, "Rome Paris") == [{"in places": 1}, {}]


def test_gazetteer_phrases_stop_at_the_sentence_and_case_can_count(lidkit):
    lidkit.write("lists/places.txt", "New York\n")
    lidkit.write("people.tsv", "Bill\n")
    train(
        lidkit, GAZETTEER + "lowercase = false", "New\tx\nYork\tx\nBill\tx\n" * 3 + "so\ty\n" * 10
    )
    tagged = lidkit("tag", "-m", "model", stdin="New York bill New\nYork Bill\n").splitlines()
    assert [row.split("\t")[1] for row in tagged if row] == list("xxyyyx")


def test_gazetteer_counts_the_matches_in_a_text(lidkit):
    chance = random.Random(1)
    entries = {tuple(chance.choices("abc", k=chance.randint(1, 4))) for _ in range(12)}
    lidkit.write("lists/places.txt", "\n".join(map(" ".join, entries)))
    lidkit.write("people.tsv", "李白\n")
    lidkit.write("texts.tsv", "label\ttext\nx\ta b c\ny\t李白 b\ny\t李白 c\n")
    train(lidkit, GAZETTEER, path="texts.tsv")
    words = chance.choices("abcd", k=5000)
    count = sum(tuple(words[at : at + len(e)]) == e for e in entries for at in range(len(words)))
    assert rows(lidkit, " ".join(words) + " 我爱李白的诗") == [{"in places": count, "in people": 1}]


@pytest.mark.parametrize(
    "contents, message",
    [
        (b"Paris\nK\xf6ln\n", "people.tsv:2: not UTF-8"),
        ("Paris\n".encode("utf-16"), "people.tsv:1: not UTF-8"),
        (b"1,Paris\n2,Rome\n", "people.tsv starts its rows with numbers"),
        (b"Paris,1,200\n", "people.tsv:1: a comma may be inside the number"),
        (b" \n\n", "people.tsv has no entries"),
        (None, "people.tsv.*No such file"),
    ],
)
def test_gazetteer_names_a_bad_list(lidkit, contents, message):
    lidkit.write("lists/places.txt", "Paris\n")
    if contents:
        lidkit.write("people.tsv", contents)
    with pytest.raises(AssertionError, match=message):
        train(lidkit, GAZETTEER)


def test_scores_are_the_same_whether_a_saved_model_is_asked_or_run(lidkit):
    """Beside a classifier it is run. Many short sentences make several groups to ask about."""
    example = lidkit.source / "examples" / "code-mixed"
    text = " ".join(
        line.split("\t")[0] for line in (example / "test.conll").read_text().splitlines()
    )
    found = []
    for inputs in ("m", "m, nb"):
        below = WORDS + "[model m]\n[classifier nb]\nplugin = naive-bayes\nfeatures = words\n"
        scores = f"[featurizer f]\nplugin = scores\nof = {inputs}\nkeep = 2"
        train(lidkit, below + scores, (example / "train.conll").read_text())
        found.append(
            [
                {name: value for name, value in row.items() if name.startswith("m:")}
                for row in rows(lidkit, text)
            ]
        )
    assert found[0] == found[1]
    assert {name for row in found[0] for name in row} == {"m: P(en)", "m: P(es)"}
