"""Language codes in every usual spelling, going in and coming out."""

import json

import pytest

SENTENCES = {
    "de": "Wann fährt der nächste Zug nach Hamburg?",
    "en": "When does the next train to London leave?",
    "he": "מתי יוצאת הרכבת הבאה לחיפה",
    "id": "Kapan kereta berikutnya ke Jakarta berangkat?",
    "nb": "Når går det neste toget til Bergen?",
    "pt": "Quando sai o próximo trem para o Rio?",
    "tl": "Kailan aalis ang susunod na tren papuntang Maynila?",
    "zh": "下一班去北京的火车什么时候开",
}
SPELLINGS = [
    *[("de", name) for name in ("deu", "ger", "DE", "de_AT.UTF-8", "deu_Latn", "German")],
    *[("nb", name) for name in ("no", "nob", "nor", "no-NO", "norwegian")],
    *[("zh", name) for name in ("zh-TW", "cmn_Hani", "zho_Hans", "zh-Hans-CN", "chi")],
    ("he", "iw"),
    ("id", "in_ID"),
    ("pt", "pt-BR"),
    ("tl", "fil"),
]


@pytest.mark.parametrize(("label", "spelling"), SPELLINGS)
def test_any_usual_spelling_names_a_label(lidkit, label, spelling):
    text = SENTENCES[label] + "\n"
    assert lidkit("detect", "--languages", f"{spelling},en", stdin=text).startswith(label + "\t")
    assert lidkit("detect", "--keep", spelling, stdin=text + SENTENCES["en"]) == text
    assert lidkit.run("detect", "--hint", spelling, stdin=text).stderr == ""


def train_prior(lidkit, *labels):
    """A model that answers with the label that its hint names."""
    lidkit.write("train.tsv", "label\ttext\n" + "".join(f"{label}\tx\n" for label in labels))
    lidkit.write("a.ini", "[data]\ntrain = train.tsv\n[classifier p]\nplugin = prior\n")
    lidkit("train", "a.ini", "-o", "prior.lid")


@pytest.mark.parametrize(
    ("labels", "hint", "expected"),
    [
        ("nb nn no", "no", "no"),
        ("nb nn", "no", "nb"),
        ("ak tw", "twi", "tw"),
        ("pt pt-BR", "pt_br", "pt-BR"),
        ("pt pt-BR", "pt-AO", "pt"),
        ("zho_Hans zho_Hant", "zh-TW", "zho_Hant"),
        ("zho_Hans zho_Hant yue_Hant", "zh-yue", "yue_Hant"),
        ("hin_Deva hin_Latn", "hi", "hin_Deva"),
        ("als sq", "gsw", "als"),
        ("als_Latn gsw_Latn", "sq", "als_Latn"),
        ("English French", "fra", "French"),
        ("de en", "de,en;q=0.5", "de"),
        ("de en", "de;q=0.2, en-GB;q=0.5", "en"),
        ("de en", "fr-CH,fr;q=0.9,de;q=0.7,*;q=0.5", "de"),
        ("lang1 lang2", "lang2-x", "lang2"),
        ("de en", "fr", "und"),
        ("es-AR es-ES", "es", "und"),
        ("ar arz", "ar-arz", "arz"),
        ("ar arz", "ar-EG", "ar"),
        ("en usa", "en-USA", "en"),
        ("bn fa", "Bengali", "bn"),
        ("Farsi Slovene", "slv", "Slovene"),
        ("tl en", "Filipino", "tl"),
    ],
)
def test_a_hint_column_takes_the_nearest_label(lidkit, labels, hint, expected):
    train_prior(lidkit, *labels.split())
    columns = ("--format", "jsonl", "--text-column", "text", "--hint-column", "hint")
    row = json.dumps({"text": "x", "hint": hint})
    assert json.loads(lidkit("detect", "-m", "prior.lid", *columns, stdin=row))["label"] == expected


def test_a_language_selects_each_of_its_scripts(lidkit):
    train_prior(lidkit, "srp_Cyrl", "srp_Latn", "hrv_Latn")
    found = lidkit.json("languages", "-m", "prior.lid", "sr")["languages"]
    assert [each["label"] for each in found] == ["srp_Cyrl", "srp_Latn"]


def test_a_hint_that_names_nothing_is_reported(lidkit):
    result = lidkit.run("detect", "--hint", "xx-YY", stdin=SENTENCES["de"])
    assert result.stdout.startswith("de\t") and "--hint xx-YY names none" in result.stderr


def test_a_missing_language_is_not_taken_for_a_slip(lidkit):
    train_prior(lidkit, "bo", "en")
    assert "did you mean" not in lidkit.error("detect", "-m", "prior.lid", "--languages", "no")


@pytest.mark.parametrize(
    ("label", "text", "expected"),
    [
        ("sr", "Када полази следећи воз?", "sr-Cyrl|srp|srp_Cyrl|Serbian"),
        ("sr", "Kada polazi sledeći voz?", "sr-Latn|srp|srp_Latn|Serbian"),
        ("sr", f"<style>{'p{color:red}' * 9}</style>Воз", "sr-Cyrl|srp|srp_Cyrl|Serbian"),
        ("sr", '<img alt="Следећи воз"> Kada polazi?', "sr-Latn|srp|srp_Latn|Serbian"),
        ("sr", "&#1042;&#x43e;&#x437;", "sr-Cyrl|srp|srp_Cyrl|Serbian"),
        ("zh", "<!-- 这个问题 -->&#36889;&#20491;", "zh-Hant|zho|cmn_Hani|Chinese"),
        ("zh", "café很好喝", "zh-Hans|zho|cmn_Hani|Chinese"),
        ("yue", "你好", "yue-Hant|yue|yue_Hani|Cantonese"),
        ("zh", "這個問題我們明天再討論", "zh-Hant|zho|cmn_Hani|Chinese"),
        ("zh", "昨天看了这部 The Sound of Music", "zh-Hans|zho|cmn_Hani|Chinese"),
        ("ja", "次の電車は何時ですか", "ja-Jpan|jpn|jpn_Jpan|Japanese"),
        ("ko", "다음 기차는 언제 옵니까", "ko-Kore|kor|kor_Hang|Korean"),
        ("hi", "kal milte hain", "hi-Latn|hin|hin_Latn|Hindi"),
        ("ar", "متى يغادر القطار", "ar-Arab|ara|arb_Arab|Arabic"),
        ("ekk_Latn", "tere", "ekk-Latn|ekk|ekk_Latn|Standard Estonian"),
        ("kg", "x", "kg-Latn|kon|kng_Latn|Kongo"),
        ("za", "x", "za-Latn|zha|zyb_Latn|Zhuang"),
        ("egl", "x", "egl-Latn|egl|eml_Latn|Emilian"),
        ("other", "x", "other|other|other|other"),
    ],
)
def test_codes(lidkit, label, text, expected):
    train_prior(lidkit, label, "en")
    flags = ("-m", "prior.lid", "--hint", label, "--codes")
    kinds = ("script", "iso639-3", "fineweb", "name")
    assert [
        lidkit("detect", *flags, k, stdin=text).split("\t")[0] for k in kinds
    ] == expected.split("|")
    assert [lidkit.json("detect", *flags, k, stdin=text)["label"] for k in kinds] == expected.split(
        "|"
    )


def test_tag_gives_each_word_its_script(lidkit):
    train_prior(lidkit, "sr", "en")
    flags = ("-m", "prior.lid", "--hint", "sr", "--codes", "script")
    assert lidkit("tag", *flags, stdin="воз voz") == "воз\tsr-Cyrl\nvoz\tsr-Latn\n\n"


def test_languages_searches_names_and_codes(lidkit):
    def labels(word):
        return {each["label"] for each in lidkit.json("languages", word)["languages"]}

    assert (
        {"nb", "nn"} <= labels("norweg") and labels("bokmal") == {"nb"} and labels("deu") == {"de"}
    )
    assert "fa" in labels("farsi")
    assert "Serbian" in lidkit("languages")
    assert "no language" in lidkit.error("languages", "nonesuch")


def test_thresholds_by_language(lidkit):
    lidkit.write("train.tsv", "label\ttext\nde\ta\nde\ta\nde\tb\nen\ta\nen\tb\nen\tb\n")
    steps = "[featurizer f]\nplugin = count\nngrams = 1\n"
    steps += "[classifier c]\nplugin = naive-bayes\nfeatures = f"
    lidkit("train", lidkit.write("a.ini", "[data]\ntrain = train.tsv\n" + steps), "-o", "m.lid")

    def labels(thresholds):  # each answer has the confidence 3/5
        return lidkit(
            "detect", "-m", "m.lid", "--min-confidence", thresholds, stdin="a\nb"
        ).split()[::2]

    assert labels("0.5,eng=0.8") == ["de", "und"]
    assert labels("en=0.5,0.8") == ["und", "en"]
    assert labels("de=0.7") == ["und", "en"]
    for wrong in ("en=2", "xx=0.5", "high", ""):
        assert "--min-confidence" in lidkit.error("detect", "--min-confidence", wrong, status=2)


def test_a_hint_means_the_same_among_thousands_of_others(lidkit):
    train_prior(lidkit, "de", "en", "nb")
    names = {"German": "de", "no-NO": "nb", "eng": "en"}
    hints = [(f"x{n},{name};q=0.5", names[name]) for n in range(1000) for name in names] * 2
    rows = "text\thint\n" + "".join(f"a\t{hint}\n" for hint, _ in hints)
    output = lidkit("detect", "-m", "prior.lid", "--format", "tsv", stdin=rows)
    assert [line.split("\t")[2] for line in output.splitlines()[1:]] == [h[1] for h in hints]


TEXTS = {
    "Cyrl": "Када полази воз?",
    "Latn": "Kada polazi voz?",
    "Hans": "这个问题",
    "Hant": "這個問題",
}


@pytest.mark.parametrize(
    ("label", "names", "scripts"),
    [
        ("sr", "sr-Cyrl", "Cyrl"),
        ("sr", "srp_Latn,en", "Latn"),
        ("sr", "sr-Latn,srp_Cyrl", "Cyrl Latn"),
        ("sr", "sr-Latn,sr", "Cyrl Latn Hans Hant"),
        ("sr", "sr@latin", "Latn"),
        ("sr", "sr_RS.UTF-8@latin", "Latn"),
        ("sr", "sr_ME@cyrillic", "Cyrl"),
        ("sr", "sr_RS@euro", "Cyrl Latn Hans Hant"),
        ("sr", "sr-ME", "Cyrl Latn Hans Hant"),
        ("zh", "zh-TW", "Cyrl Latn Hans Hant"),
        ("zh", "zh-Hant-CN", "Hant"),
        ("zh", "cmn_Hani", "Hans Hant"),
        ("cmn_Hani", "zh-Hans", "Hans"),
        ("srp_Cyrl", "sr-Cyrl", "Cyrl Latn Hans Hant"),
    ],
)
def test_only_a_named_script_narrows_a_label(lidkit, label, names, scripts):
    train_prior(lidkit, label, "en")
    flags = ("detect", "-m", "prior.lid", "--hint", label, "--keep", names)
    for more in ([], ["--shares"]):
        kept = lidkit(*flags, *more, stdin="\n".join(TEXTS.values())).splitlines()
        assert kept == [TEXTS[script] for script in scripts.split()]


def test_a_label_in_another_script_is_no_match(lidkit):
    train_prior(lidkit, "srp_Latn", "en")
    assert "another script" in lidkit.error("detect", "-m", "prior.lid", "--keep=sr-Cyrl")


@pytest.mark.parametrize(
    ("thresholds", "expected"),
    [
        ("srp_Cyrl=0.1,srp_Latn=1", "sr und"),
        ("srp_Latn=1,srp_Cyrl=0.1", "sr und"),
        ("sr-Latn=0.1,sr=1", "und sr"),
        ("sr-Latn=0.1,1", "und sr"),
        ("sr-ME=1", "und und"),
    ],
)
def test_thresholds_by_script(lidkit, thresholds, expected):
    lidkit.write("train.tsv", "label\ttext\n" + "sr\tx\n" * 9 + "en\tx\n")
    steps = "[featurizer f]\nplugin = count\n[classifier c]\nplugin = naive-bayes\nfeatures = f"
    lidkit("train", lidkit.write("a.ini", "[data]\ntrain = train.tsv\n" + steps), "-o", "m.lid")
    flags = ("-m", "m.lid", "--min-confidence", thresholds)
    for command in (["detect"], ["detect", "--shares"], ["tag"]):
        words = lidkit(*command, *flags, stdin="воз\nvox").split()
        assert words[command == ["tag"] :: 2] == expected.split()
    accuracy = lidkit.json("eval", *flags, stdin="text\tlabel\nвоз\tsr\n")["results"][0]["accuracy"]
    assert accuracy == expected.startswith("sr")


@pytest.mark.parametrize(
    ("header", "weights"),
    [
        ("de, *;q=0.25", {"de": 4, "en": 1, "fr": 1}),
        ("*, de;q=0", {"en": 1, "fr": 1}),
        ("de-CH ; Q=0.6,,en\t;\tq=0.2,", {"de": 3, "en": 1}),
        ("*", {"de": 1, "en": 1, "fr": 1}),
    ],
)
def test_languages_takes_accept_language(lidkit, header, weights):
    lidkit.write("train.tsv", "label\ttext\nde\ta\nen\ta\nfr\ta\n")
    steps = "[featurizer f]\nplugin = count\n[classifier c]\nplugin = naive-bayes\nfeatures = f"
    lidkit("train", lidkit.write("a.ini", "[data]\ntrain = train.tsv\n" + steps), "-o", "m.lid")
    top = lidkit.json("detect", "-m", "m.lid", "--top=3", "--languages", header, stdin="a")["top"]
    shares = {label: weight / sum(weights.values()) for label, weight in weights.items()}
    assert {each["label"]: each["confidence"] for each in top} == pytest.approx(shares, abs=1e-4)


def test_every_name_that_the_search_finds_is_taken(lidkit):
    names = {"bn": "Bengali", "fa": "Farsi", "sl": "Slovene", "pa": "Panjabi", "zh": "Mandarin"}
    train_prior(lidkit, *names)
    for label, name in names.items():
        (found,) = lidkit.json("languages", "-m", "prior.lid", name[:-1])["languages"]
        flags = ("-m", "prior.lid", "--languages", name, "--hint", label)
        assert found["label"] == lidkit("detect", *flags, stdin="x").split()[0] == label
