"""A document's languages by their share of it. The texts are model-written."""

import json
import random

import pytest

TEXTS = {
    "en": "The harbour was quiet that morning. Nobody had told the fishermen about the storm, "
    "so they went out as usual. By noon the sky had turned completely black.",
    "fr": "Le marché ouvre tous les samedis sur la grande place. On y trouve des légumes, du "
    "fromage et parfois du miel. Les habitants y viennent surtout pour bavarder.",
    "ru": "Вчера мы долго гуляли по старому парку. Листья уже пожелтели, и было очень тихо. "
    "Вечером все собрались у бабушки пить чай.",
    "th": "เมื่อวานนี้ฉันไปตลาดกับแม่เพื่อซื้อผักและผลไม้ อากาศร้อนมากแต่คนก็ยังเยอะเหมือนเดิม",
    "zh": "我们昨天去了山上的小村子。那里的人都很热情，请我们吃了晚饭。回家的时候天已经黑了。",
}


def size(text):
    return sum(2 if "\u3000" <= c <= "\ud7ff" else 1 for c in text if not c.isspace())


def shares_of(line):
    cells = line.rstrip("\n").split("\t")
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))


def test_one_language_has_one_share(lidkit):
    lines = lidkit("detect", "--shares", stdin="\n".join([*TEXTS.values(), "", "12 34"]))
    assert lines.splitlines() == [f"{label}\t1.00" for label in [*TEXTS, "und", "und"]]


def test_two_short_sentences_keep_their_languages(lidkit):
    parts = {"en": "The shop is closed on Sundays.", "fr": "Le magasin est fermé le dimanche."}
    found = shares_of(lidkit("detect", "--shares", stdin=" ".join(parts.values())))
    total = sum(map(size, parts.values()))
    assert found == pytest.approx({k: size(text) / total for k, text in parts.items()}, abs=0.01)


def test_joined_texts_get_their_shares_largest_first(lidkit):
    generator = random.Random(1)
    choices = [generator.sample(list(TEXTS), generator.randint(2, 3)) for _ in range(40)]
    documents = "\n".join(" ".join(TEXTS[label] for label in choice) for choice in choices)
    lines = lidkit("detect", "--shares", stdin=documents).splitlines()
    for choice, line in zip(choices, lines, strict=True):
        total = sum(size(TEXTS[label]) for label in choice)
        found = shares_of(line)
        assert found == pytest.approx({k: size(TEXTS[k]) / total for k in choice}, abs=0.05)
        assert list(found.values()) == sorted(found.values(), reverse=True)


def test_spans_point_into_the_text(lidkit):
    text = f"  {TEXTS['ru']}\n\n{TEXTS['fr']} {TEXTS['zh']}\n"
    spans = lidkit.json("detect", "--shares", "--whole", stdin=text)["spans"]
    assert [span["label"] for span in spans] == ["ru", "fr", "zh"]
    for span in spans:
        assert text[span["start"] : span["end"]] == TEXTS[span["label"]]
        assert text.encode()[span["byte_start"] : span["byte_end"]].decode() == TEXTS[span["label"]]


def test_a_stray_phrase_is_no_share(lidkit):
    text = f"{TEXTS['en']} C'est la vie, mon ami. {TEXTS['en']}"
    assert lidkit("detect", "--shares", stdin=text) == "en\t1.00\n"


def test_logs_get_shares(lidkit):
    text = TEXTS["en"] * 3 + " " + TEXTS["ru"]
    flags = ("detect", "--shares", "--text-column", "text", "--format")
    row = json.loads(lidkit(*flags, "jsonl", stdin=json.dumps({"text": text})))
    assert [row["label"], *(share["label"] for share in row["shares"])] == ["en", "en", "ru"]
    table = lidkit(*flags, "tsv", stdin=f"id\ttext\n1\t{text}\n")
    assert table == f"id\ttext\tlabel\tshares\n1\t{text}\ten\ten=0.79 ru=0.21\n"


def test_any_model_gives_shares(lidkit):
    rows = "".join(f"{label}\t{text}\n" for label, text in TEXTS.items())
    lidkit.write("train.tsv", "label\ttext\n" + rows)
    steps = "[featurizer f]\nplugin = count\n[classifier c]\nplugin = naive-bayes\nfeatures = f\n"
    lidkit("train", lidkit.write("a.ini", "[data]\ntrain = train.tsv\n" + steps), "-o", "m.lid")
    line = lidkit("detect", "-m", "m.lid", "--shares", stdin=TEXTS["en"] + " " + TEXTS["fr"])
    assert shares_of(line) == pytest.approx({"en": 0.49, "fr": 0.51}, abs=0.02)


def test_any_bytes_give_ordered_spans_and_shares_that_add_up(lidkit):
    generator = random.Random(2)
    scraps = [
        *(text.encode() for text in TEXTS.values()),
        b"\xff\xe3\x80",
        b". ",
        b"\xe3\x80\x82",
        b" " * 40,
    ]

    def scrap():
        chosen = generator.choice(scraps)
        return chosen[generator.randrange(len(chosen)) :]

    documents = [b"".join(scrap() for _ in range(generator.randrange(12))) for _ in range(300)]
    lines = lidkit("detect", "--shares", "--json", stdin=b"\n".join(documents) + b"\n").splitlines()
    for document, line in zip(documents, lines, strict=True):
        found = json.loads(line)
        assert sum(share["share"] for share in found["shares"]) == pytest.approx(1, abs=1e-3)
        bounds = [span[key] for span in found["spans"] for key in ("byte_start", "byte_end")]
        assert bounds == sorted(bounds) and max(bounds, default=0) <= len(document)


def test_markup_has_no_share(lidkit):
    script = "<script>function greet(user) { return 'hello there, ' + user. name; }\n</script>" * 20
    page = f"<html>{script}<p class='lead'>{TEXTS['ru']}</p>{script}<p>{TEXTS['fr']}</p></html>"
    spans = lidkit.json("detect", "--shares", "--whole", stdin=page)["spans"]
    assert [page[span["start"] : span["end"]] for span in spans] == [TEXTS["ru"], TEXTS["fr"]]


def test_a_model_that_averages_its_features_finds_each_language(lidkit):
    example = lidkit.source / "examples/naive-bayes"
    steps = "[featurizer f]\nplugin = tfidf\n"
    steps += "[classifier c]\nplugin = logistic\nfeatures = f\nc = 1000\n"
    config = lidkit.write("a.ini", f"[data]\ntrain = {example}/train.tsv\n{steps}")
    lidkit("train", config, "-o", "a.lidkit")
    texts = {label: TEXTS[label] for label in ("en", "ru", "fr")}
    found = shares_of(
        lidkit("detect", "--shares", "-m", "a.lidkit", stdin=" ".join(texts.values()))
    )
    total = sum(map(size, texts.values()))
    assert found == pytest.approx({k: size(text) / total for k, text in texts.items()}, abs=0.05)
