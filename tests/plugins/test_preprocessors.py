"""The normalize, replace and numbers preprocessors."""

import random
import unicodedata

import pytest
from ngram_reference import Probe, section

UNCHANGED = {"form": "nfc", "case": "keep", "links": "keep", "handles": "keep"}


def preprocessed(lidkit, text, **keys):
    return Probe(lidkit, preprocessor=keys).text(text)


def config_error(lidkit, **keys):
    lidkit.write("train.tsv", "label\ttext\nx\ta\n")
    lidkit.write(
        "bad.ini",
        section("data", train="train.tsv")
        + section("preprocessor clean", **keys)
        + section("featurizer grams", plugin="count", preprocess="clean")
        + section("classifier nb", plugin="naive-bayes", features="grams"),
    )
    return lidkit.error("check", "bad.ini")


@pytest.fixture
def icu(lidkit):
    if not (lidkit.plugins / "numbers.so").exists():
        pytest.skip("numbers needs ICU")


@pytest.mark.parametrize("form", ["nfc", "nfd", "nfkc", "nfkd"])
def test_forms_equal_pythons(lidkit, form):
    generator = random.Random(4)
    beyond_ascii = "éﬁ①Ａ한글ｶﾞ\u0301\u0323ﷺङ़\u0958\u0bc6\u0bbeㄱㅏ"
    text = "".join(generator.choices(beyond_ascii + "ae ", k=500))
    text += "".join(generator.choices(beyond_ascii, k=3000))
    result = preprocessed(lidkit, text, plugin="normalize", **UNCHANGED | {"form": form})
    assert result == unicodedata.normalize(form.upper(), text)


@pytest.mark.parametrize(
    ("keys", "text", "expected"),
    [
        ({"case": "lower"}, "ΟΔΟΣ İ Straße Σ", "ΟΔΟΣ İ Straße Σ".lower()),
        ({"case": "fold"}, "ΟΔΟΣ Straße", "οδοσ strasse"),
        ({"links": "remove"}, "see (https://a.test/x?y=1), WWW.b.test.", "see (), ."),
        ({"links": "mask"}, "me@a.test, wow. @ana 10:30", "://, wow. @ana 10:30"),
        ({"handles": "remove"}, "@ana_1: a @ b me@a.test #tag", ": a @ b me@a.test #tag"),
        ({"handles": "mask"}, "hi @ñu!", "hi @!"),
        ({"digits": "remove"}, "b4 ४२", "b "),
        ({"digits": "mask"}, "b4 ४२", "b0 00"),
        ({"accents": "remove"}, "Gĩkũyũ Việt हिन्दी が 한", "Gikuyu Viet हिन्दी が 한"),
    ],
)
def test_each_option_of_normalize(lidkit, keys, text, expected):
    assert preprocessed(lidkit, text, plugin="normalize", **UNCHANGED | keys) == expected


def test_normalize_by_default(lidkit):
    assert preprocessed(lidkit, "＠Ana Ｃafé 2 http://a.test", plugin="normalize") == " café 2 "


def test_replace_drops_a_field_unless_nothing_is_left(lidkit):
    keys = {"pattern": r'creator all "[^"]*"', "ignore_case": "true", "unless_empty": "true"}
    probe = Probe(lidkit, preprocessor={"plugin": "replace", **keys})
    assert probe.text('CREATOR ALL "Émile Zola" romans') == " romans"
    assert probe.text('creator all "a" creator all "b"') == 'creator all "a" creator all "b"'


@pytest.mark.parametrize(
    ("pattern", "replacement", "expected"),
    [(r"(\w)\1+", r"\1", "ñó sé"), (r"\b", r"\x20", " ñóóó   ssé "), (r".", "", "")],
)
def test_replacements(lidkit, pattern, replacement, expected):
    keys = {"plugin": "replace", "pattern": pattern, "with": replacement}
    assert preprocessed(lidkit, "ñóóó ssé", **keys) == expected


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        (r"\w+", "· ·, \\· [·]"),
        (r"[[:word:]]{2,}", "· ·, \\w [·]"),
        (r"[^\W\d]+", "· ·, \\· [·1]"),
        (r"[]\W]+", "हिन्दी·தமிழ்·w·a1·"),
        (r"\b\w", "·िन्दी ·மிழ், \\· [·1]"),
        (r"\B\w+", "ह· த·, \\w [a·]"),
        (r"\\w|\Q[a\E", "हिन्दी தமிழ், · ·1]"),
        (r"\Q\w\E(?#[)\W", "हिन्दी தமிழ், ·[a1]"),
        (r"a\d{,2}|\x{2c}{ 1 }", "हिन्दी தமிழ்· \\w [·]"),
    ],
)
def test_a_pattern_means_the_same_with_any_pcre(lidkit, pattern, expected):
    keys = {"plugin": "replace", "pattern": pattern, "with": "·"}
    assert preprocessed(lidkit, "हिन्दी தமிழ், \\w [a1]", **keys) == expected


def test_a_group_may_repeat_all_through_a_long_text(lidkit):
    text = "so it goes " * 5000 + "! end"
    assert preprocessed(lidkit, text, plugin="replace", pattern=r"(\w|\s)+!") == " end"


@pytest.mark.parametrize("command", [["detect"], ["detect", "--json"], ["tag", "--json"]])
def test_endless_backtracking_is_named_after_the_answers_before_it(lidkit, command):
    probe = Probe(lidkit, preprocessor={"plugin": "replace", "pattern": r"^(a+a?)+\d"})
    lidkit.write("lines.txt", "b\nc\n" + "a" * 60 + "\nd\n")
    done = lidkit.run(*command, "-m", "probe.model", *probe.flags, "lines.txt", status=1)
    assert r"the pattern ^(a+a?)+\d backtracks too much" in done.stderr
    assert len(done.stdout.splitlines()) == 2


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ({"pattern": "(a"}, "pattern"),
        ({"pattern": r"a\C"}, "pattern"),
        ({"pattern": "a", "with": r"\g<"}, "with"),
    ],
)
def test_a_bad_expression_is_a_config_error(lidkit, keys, key):
    assert f"{key}: " in config_error(lidkit, plugin="replace", **keys)


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("en", "42 b4 ४२ 0 007", "forty-two bfour forty-two zero zero zero seven"),
        ("en", "20001, " + "1" * 16, "twenty thousand one, " + " ".join(["one"] * 16)),
        ("de-AT", "21", "einundzwanzig"),
        ("ta", "3", "மூன்று"),
    ],
)
def test_numbers(lidkit, icu, locale, text, expected):
    assert preprocessed(lidkit, text, plugin="numbers", locale=locale) == expected


@pytest.mark.parametrize("own_locale", ["C", "de_DE.UTF-8"])
@pytest.mark.parametrize("locale", ["tcy", "root", "../en"])
def test_a_locale_without_rules_is_refused(lidkit, icu, locale, own_locale):
    lidkit.environment["LC_ALL"] = own_locale
    assert "cannot spell numbers" in config_error(lidkit, plugin="numbers", locale=locale)
