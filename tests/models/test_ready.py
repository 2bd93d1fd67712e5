"""The ready model. The texts here are model-written and model-labelled."""

import codecs
import json
import unicodedata

import pytest
from ready_answers import detect, labels, read_rows

HARD_INPUTS = read_rows("hard-inputs.tsv")
SENTENCES = {
    "de": "Die Größe der Wohnung überrascht mich",
    "el": "Ο καιρός αύριο θα είναι βροχερός",
    "fr": "Où est passée la clé de la chambre",
    "ja": "駅までバスで十分ぐらいかかります",
    "ko": "내일 아침에 회의가 있습니다",
    "uk": "Її найкращий друг живе у Львові",
    "vi": "Chiều nay tôi sẽ ghé thăm bà ngoại",
}


def tags(lidkit, sentence, *flags):
    return [
        line.split("\t")[1] for line in lidkit("tag", *flags, stdin=sentence).split("\n") if line
    ]


def test_it_has_over_1500_languages_in_48_megabytes_and_no_text(lidkit):
    path = lidkit.source / "models" / "ready.lidkit"
    model = lidkit.json("inspect", path)
    assert len(model["labels"]) >= 1500
    assert {"ki", "luo", "kln", "ast", "nv", "pcm"} <= set(model["labels"])
    assert path.stat().st_size <= 48_000_000
    assert b"government" not in path.read_bytes()


def test_the_rows_of_real_text_that_fail_are_the_known_ones(lidkit):
    """The list is exact, so that a row that is mended cannot hide one that slips."""
    rows, answers = read_rows("real-text.tsv"), {}
    for flags in {row[1] for row in rows}:
        texts = [row[3] for row in rows if row[1] == flags]
        given = detect(lidkit, texts, *flags.replace("--whole", "").split())
        answers |= {(flags, text): answer for text, answer in zip(texts, given, strict=True)}
    failures = []
    for kind, flags, expected, text in rows:
        label, confidence = answers[flags, text]
        if label not in expected.split("|"):
            failures.append(f"{kind}\t{'yes' if confidence >= 0.9 else 'no'}\t{text}")
    known = lidkit.source / "tests" / "models" / "known-failures.tsv"
    lines = known.read_text().split("\n")[:-1]
    found = lidkit.write("found.tsv", "\n".join([*lines[:2], *failures, ""]).encode())
    assert failures == lines[2:], f"to accept the change: cp {found} {known}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hello", "en"),
        ("kya kar rahe ho bhai, kal milte hain", "hi"),
        ("meeting cancel ho gayi hai so please office mat aana", "hi"),
        ("intha padam romba nalla irukku, climax scene vera level", "ta"),
        ("abeg make you send the money today because I dey wait", "pcm"),
        ("ya ne znayu chto delat segodnya vecherom", "ru"),
        ("Los nenos tán xugando na cai y nun quieren dir pa casa entá", "ast"),
        ("佢哋今日唔喺屋企食飯", "yue"),
        ("佢哋今日唔喺屋企食饭", "yue"),
        ("你做咩唔早啲話畀我知", "yue"),
        ("你做咩唔早啲话畀我知", "yue"),
        ("他們今天不在家裡吃飯", "zh"),
    ],
)
def test_romanised_mixed_and_small_languages(lidkit, text, expected):
    assert labels(lidkit, [text]) == [expected]


def test_the_frame_decides_and_not_what_it_quotes(lidkit):
    expected = {
        "Anoche vimos Gone with the Wind": "es",
        "xiaomi redmi 5 plus чехол": "ru",
        "world of tanks скачать": "ru",
        "Pirates of the Caribbean を見た": "ja",
        "Where to buy 고추장": "en",
        "Une recette facile de お好み焼き pour ce soir": "fr",
        "by the way พรุ่งนี้ฉันจะไปตลาดกับแม่เพื่อซื้อผักและผลไม้": "th",
        "Erstatningskrav, der er dækket af anden forsikring": "da",
    }
    assert labels(lidkit, expected) == list(expected.values())


@pytest.mark.parametrize(
    ("expected", "texts"),
    [
        ("zh", ["请输入密码", "保存更改", "无法连接到服务器", "選擇檔案"]),
        ("ar", ["تعديل الملف الشخصي", "تسجيل الخروج", "حذف الحساب نهائيا", "عرض جميع النتائج"]),
        ("fa", ["ویرایش نمایه کاربری", "ذخیره تغییرات", "گذرواژه نادرست است", "جستجو در این صفحه"]),
    ],
)
def test_interface_text_stays_with_the_large_language(lidkit, expected, texts):
    assert labels(lidkit, texts) == [expected] * len(texts)


SORANI = [
    "ئەمڕۆ کەش و هەوا زۆر خۆشە و دەچینە دەرەوە",
    "حکومەتی هەرێم بڕیاری دا قوتابخانەکان بکرێنەوە",
    "ئەو کتێبەی دوێنێ کڕیم هێشتا نەمخوێندووەتەوە",
]


@pytest.mark.parametrize("vowel", ["ە", "ه", "ه\u200c"])
def test_sorani_is_found_however_its_vowel_is_typed(lidkit, vowel):
    assert labels(lidkit, [text.replace("ە", vowel) for text in SORANI]) == ["ckb"] * len(SORANI)


def test_modern_greek_in_polytonic_letters_is_not_ancient(lidkit):
    expected = {
        "Αὔριο θὰ πᾶμε μὲ τὰ παιδιὰ στὴ θάλασσα γιὰ μπάνιο": "el",
        "Δὲν ξέρω ἂν θὰ προλάβω τὸ λεωφορεῖο ἀπὸ τὴν πλατεία": "el",
        "οἱ δὲ στρατιῶται ἐπεὶ ταῦτα ἤκουσαν ἀπῆλθον εἰς τὰς σκηνάς": "grc",
    }
    assert labels(lidkit, expected) == list(expected.values())


PLAIN_SENTENCES = [
    "Die Kinder spielen heute Nachmittag mit ihren Freunden hinter der Schule",
    "Wir haben uns gestern lange über die neue Wohnung unterhalten",
    "Nous avons passé toute la journée à repeindre la cuisine de mes parents",
    "Il faudrait que tu viennes chercher les clés avant la fin de la semaine",
    "Mañana por la tarde vamos a llevar a los niños al médico",
    "Todavía no sabemos cuándo van a terminar las obras de la calle",
    "They have been waiting for the results since early this morning",
    "Domenica prossima andiamo tutti a pranzo dalla nonna in campagna",
]


@pytest.mark.parametrize("choice", ["gv", "br", "wo", "ki,luo,kln"])
def test_unrelated_small_languages_do_not_take_large_ones(lidkit, choice):
    answers = detect(lidkit, PLAIN_SENTENCES, "--languages", choice)
    assert max(confidence for _, confidence in answers) < 0.5


def test_a_small_language_that_is_asked_for_keeps_its_own_text(lidkit):
    text = "Ta mee goll dys y valley moghrey mairagh, agh cha nel argid aym"
    ((label, confidence),) = detect(lidkit, [text], "--languages", "gv")
    assert (label, confidence > 0.9) == ("gv", True)


def test_a_threshold_of_three_nines_keeps_plain_sentences(lidkit):
    kept = labels(lidkit, PLAIN_SENTENCES, "--min-confidence", 0.999)
    assert kept.count("und") <= len(kept) / 2


def test_a_guess_at_strange_words_is_unsure(lidkit):
    texts = ["wo jintian bu xiang qu shangban", "naeil hakgyoe gal geoyeyo", "sdfkjh wekrjh xcvbq"]
    assert max(confidence for _, confidence in detect(lidkit, texts)) < 0.3
    assert labels(lidkit, texts[2:]) == ["und"]


@pytest.mark.parametrize("times", [3, 100, 5000])
def test_a_text_that_repeats_itself_keeps_its_language(lidkit, times):
    expected = {
        "gracias": "es",
        "buona notte": "it",
        "The meeting starts at noon.": "en",
        "Где мой заказ?": "ru",
        "Bitte rufen Sie mich zurück!": "de",
        "请输入密码": "zh",
    }
    assert labels(lidkit, [f"{text} " * times for text in expected]) == list(expected.values())


def test_a_common_word_is_not_hidden_by_one_with_its_fingerprint(lidkit):
    assert labels(lidkit, ["päivää", "Hyvää päivää"]) == ["fi", "fi"]


def test_traditional_mandarin_is_not_cantonese(lidkit, real_data):
    lines = (real_data / "dev/flores.tsv").read_text().split("\n")
    texts = [line[3:] for line in lines if line.startswith("zh\t")]
    traditional = [
        text for text in texts if text.encode("gb2312", "ignore").decode("gb2312") != text
    ]
    assert len(traditional) > 300
    assert labels(lidkit, traditional).count("yue") <= 0.01 * len(traditional)


def test_confidence_allows_for_a_language_that_is_left_out(lidkit):
    texts = ["Mañana vamos a comprar los regalos para la fiesta", "We are buying the presents"]
    (_, spanish), (label, english) = detect(lidkit, texts, "--languages", "en,fr")
    assert spanish < 0.1
    assert (label, english > 0.95) == ("en", True)


def test_a_small_language_does_not_take_a_large_one_that_is_left_out(lidkit):
    ((_, confidence),) = detect(lidkit, ["We are buying the presents"], "--languages", "ast,es")
    assert confidence < 0.1


def test_a_long_text_may_be_in_a_small_language(lidkit):
    navajo = "Díí jį́ tʼáá íiyisíí deesdoi, áko tó ła' deeshdlį́į́ł. "
    english = "The meeting starts when everyone has arrived. "
    texts = [english * 300 + navajo * 2000, navajo * 100 + english * 9000]
    assert labels(lidkit, texts) == ["nv", "en"]


def test_hard_inputs(lidkit):
    files = []
    for kind, _, text in HARD_INPUTS:
        name, _, repeats = kind.partition("*")
        separator = b"" if name == "no-spaces" else b" "
        raw = codecs.escape_decode(text.encode())[0]
        files.append(lidkit.write(name, separator.join([raw] * int(repeats or 1))).name)
    expected = dict(zip(files, [row[1] for row in HARD_INPUTS], strict=True))
    rows = [line.split("\t") for line in lidkit("detect", "--whole", *files).splitlines()]
    assert {row[2]: row[0] for row in rows} == expected


@pytest.mark.parametrize(
    "disguise",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: f"«{text.replace(' ', ', ')}?!» 12 🙂",
        lambda text: f"@the_user {text} https://example.org/the/news?of=today www.the-site.example",
        lambda text: f"{text} write.to.us@example.com example.com/about",
        lambda text: (text[:3] + "\x03\u00ad").encode() + b"\xff" + text[3:].encode() + b"\xc3",
    ],
)
def test_form_changes_neither_answer_nor_confidence(lidkit, disguise):
    texts = [*SENTENCES.values(), "información", "größer", "продукт", "data"]
    plain = detect(lidkit, texts)
    assert [label for label, _ in plain[: len(SENTENCES)]] == list(SENTENCES)
    assert detect(lidkit, map(disguise, texts)) == plain


def test_capitals_throughout_read_as_small_letters(lidkit):
    texts = [*SENTENCES.values(), "información", "größer", "продукт", "data"]
    assert detect(lidkit, map(str.upper, texts)) == detect(lidkit, map(str.lower, texts))


def test_all_of_a_long_text_counts(lidkit):
    english, french = "The meeting starts at noon. ", "La réunion commence à midi. "
    texts = [english * 3000 + french * 9000, french * 3000 + english * 9000]
    assert labels(lidkit, texts) == ["fr", "en"]


@pytest.mark.parametrize("rows", [300, 3000, 30000])
def test_the_sentences_among_a_table_of_numbers_are_found(lidkit, rows):
    numbers = " ".join(f"{row * 7919 % 1000}.{row % 97}" for row in range(rows))
    sentences = {
        "ru": "Отчёт за прошлый год уже готов, и его можно забрать в приёмной.",
        "sw": "Ripoti ya mwaka jana iko tayari, na unaweza kuichukua ofisini.",
        "zh": "去年的报告已经写好了，你们可以到办公室来拿。",
    }
    texts = [f"Report {numbers} {sentence} {numbers}" for sentence in sentences.values()]
    assert labels(lidkit, [*texts, numbers]) == [*sentences, "und"]


def test_weights_are_priors_in_the_place_of_popularity(lidkit):
    def odds(languages):
        answer = lidkit.json("detect", "--top", 2, "--languages", languages, stdin="hotel\n")
        confidence = {entry["label"]: entry["confidence"] for entry in answer["top"]}
        return confidence["en"] / confidence["de"]

    assert odds("en=3,de") == pytest.approx(3 * odds("en,de"), rel=0.01)
    assert 0.2 < odds("en,de") < 5


def test_a_restriction_holds_for_any_text(lidkit):
    texts = ["Goedemorgen allemaal", "ещё не поздно", "buenos días"]
    dutch, *others = labels(lidkit, texts, "--languages", "de,pt")
    assert dutch in ("de", "pt")
    assert others == ["und", "pt"]


def test_a_hint_nudges_and_never_forces(lidkit):
    texts = ["hospital", "The hospital is closed on Sundays", "东京"]
    assert labels(lidkit, texts) == ["en", "en", "zh"]
    assert labels(lidkit, texts, "--hint", "pt_BR") == ["pt", "en", "zh"]


def test_each_row_has_its_own_hint(lidkit):
    rows = "query,locale\nhospital,pt-BR\nhospital,\nhospital,es\nhospital,xx\n"
    output = lidkit(
        "detect", "--text-column", "query", "--hint-column", "locale", lidkit.write("log.csv", rows)
    )
    assert [line.split(",")[2] for line in output.splitlines()[1:]] == ["pt", "en", "es", "en"]


def test_the_best_answer_is_the_first_of_the_top_ones(lidkit):
    texts = [*SENTENCES.values(), "hotel", "iphone чехол", "zorblating", "東京 tower"]
    lines = lidkit("detect", "--top", 300, "--json", stdin="\n".join(texts)).splitlines()
    tops = [json.loads(line)["top"] for line in lines]
    assert [(top[0]["label"], top[0]["confidence"]) for top in tops] == detect(lidkit, texts)
    for top in tops:
        assert 0.5 < sum(entry["confidence"] for entry in top) < 1.001


def test_brand_names_do_not_outvote_another_script(lidkit):
    texts = [
        "Samsung Galaxy Note 充电器",
        "чехлы для Xiaomi Redmi",
        "The word 図書館 means a library",
        "He ordered アイスクリーム at the station",
    ]
    assert labels(lidkit, texts) == ["zh", "ru", "en", "en"]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Ich habe morgen ein appointment beim Arzt .", "de de de de en de de und"),
        ("Yarın sabah Krankenhaus için randevu aldım", "tr tr de tr tr tr"),
        ("We ordered 2 пирожки and tea @home", "en en und ru en en und"),
        ("Je ne sais pas , but I will ask her", "fr fr fr fr und en en en en en"),
        ("Die Kinder sind in der Schule", "de de de de de de"),
        ("Das Meeting wurde auf next week verschoben", "de en de de en en de"),
        ("Kal meeting ke baad call karna", "hi en hi hi en hi"),
        ("They die in the war", "en en en en en"),
    ],
)
def test_words_are_tagged_in_context(lidkit, sentence, expected):
    assert tags(lidkit, sentence) == expected.split()


def test_explain_gives_the_words_for_and_against(lidkit):
    item = lidkit.json("explain", "--languages", "de,en", "Wir gehen heute shopping")["items"][0]
    tables = {table["title"]: table["rows"] for table in item["steps"][0]["tables"]}
    assert {row[0] for row in tables["For de, against en"]} == {"Wir", "gehen", "heute"}
    assert [row[:2] for row in tables["For en, against de"]] == [["shopping", "frequency"]]


def test_explain_reads_what_detect_reads(lidkit):
    item = lidkit.json("explain", "<p>Hyv&auml;&auml; y&ouml;t&auml;</p> #travel")["items"][0]
    words = {row[0] for table in item["steps"][0]["tables"] for row in table["rows"]}
    assert words == {"Hyvää", "yötä"}


def test_a_small_language_keeps_the_sentences_that_look_like_its_relative(lidkit, real_data):
    lines = (real_data / "dev/flores.tsv").read_text().split("\n")
    texts = [line.split("\t")[1] for line in lines if line.startswith(("ban\t", "crh\t"))][::2]
    documents = [" ".join(texts[first : first + 5]) for first in range(0, len(texts), 5)]
    rows = lidkit("detect", "--shares", stdin="\n".join(documents)).splitlines()
    assert sum(row.count("\t") == 1 for row in rows) >= 0.85 * len(rows)


def test_it_tags_turkish_and_german_untrained(lidkit, real_data):
    path = real_data / "tasks/sagt/dev.conllu"
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    gold = [row[9].split("CSID=")[1].split("|")[0].lower() for row in rows if row[0].isdigit()]
    answers = zip(gold, tags(lidkit, "", path), strict=True)
    right = [label == answer for label, answer in answers if label in ("de", "tr")]
    assert sum(right) / len(right) >= 0.96
