"""examples/adapt/small.ini: smaller lexicons. The texts are model-written and model-labelled."""

import struct
from itertools import pairwise

import pytest
from model_files import resealed
from test_adapt import SENTENCES, adapt, labels

LATIN = 25  # as GLib numbers scripts


def shrink(lidkit, *settings):
    adapt(lidkit, "small.ini", *settings)


@pytest.mark.parametrize("kept", ["de,en,es,fr,it", "ast,uk,zh"])
def test_a_small_model_keeps_its_languages_within_its_size(lidkit, kept):
    shrink(lidkit, f"data.labels={kept}")
    assert (lidkit.folder / "mine.lidkit").stat().st_size <= 1_000_000
    assert lidkit.json("inspect", "mine.lidkit")["labels"] == kept.split(",")
    texts = [SENTENCES[label] for label in kept.split(",")]
    assert labels(lidkit, [*texts, "Ο καιρός αύριο"]) == [*kept.split(","), "und"]


def test_check_draws_no_empty_tables_without_data(lidkit):
    printed = lidkit("check", lidkit.source / "examples/adapt/small.ini")
    assert printed.endswith("lexicon\n\nThe config and its data are valid.\n")


@pytest.mark.parametrize("kept", ["de,ru", "ru,uk", "de,es,fr,it"])
def test_a_small_model_is_not_sure_of_a_language_that_it_dropped(lidkit, kept):
    shrink(lidkit, f"data.labels={kept}")
    texts = [
        SENTENCES["en"],
        "We have been waiting for them since early this morning",
        "Waar is het station van de trein naar de kust?",
        "Pociąg nad morze odjeżdża o dziewiątej rano",
    ]
    lines = lidkit("detect", "-m", "mine.lidkit", stdin="\n".join(texts)).splitlines()
    confidences = [float(line.split("\t")[1]) for line in lines]
    assert max(confidences) < 0.7
    assert sum(confidences) / len(texts) < 0.25


def test_japanese_without_chinese_does_not_take_its_sentences(lidkit):
    shrink(lidkit, "data.labels=en,ja")
    chinese = [
        "他们同意图书馆在冬季延长开放时间，并且在月底之前发布新的报告。",
        "我们这里没有这个东西，你去别的地方看看吧。",
        "如果明天不下雨的话，我们就一起去公园散步，然后到附近的饭店吃饭。",
    ]
    japanese = ["明日は東京で友達と会います。", "国立国会図書館利用案内", "東京都知事選挙"]
    assert labels(lidkit, chinese + japanese) == ["und"] * 3 + ["ja"] * 3


def test_cantonese_without_chinese_keeps_its_sentences(lidkit):
    shrink(lidkit, "data.labels=en,yue")
    text = "委員會星期二開會討論明年嘅預算，幾位成員對成本上升表示擔憂，新報告會喺月底之前發表。"
    assert labels(lidkit, [text]) == ["yue"]


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("data.labels=de,xxx", "'xxx'"),
        ("data.base=missing.lidkit", "missing.lidkit"),
        ("data.base=romanised", "'de'"),
        ("words.order=3", "must be 5"),
        ("words.megabytes=0.1", "do not fit"),
    ],
)
def test_what_cannot_be_done_is_refused(lidkit, setting, message):
    config = lidkit.source / "examples/adapt/small.ini"
    assert message in lidkit.error("train", config, "--set", setting, "-o", "mine.lidkit")


def test_a_script_with_few_letters_survives_beside_large_ones(lidkit):
    shrink(lidkit, "data.labels=zh,ja,ko,yue", "words.megabytes=0.5")
    assert labels(lidkit, ["내일 집에 갈 거예요"]) == ["ko"]


def test_without_a_limit_the_kept_labels_rank_as_in_the_base(lidkit):
    shrink(lidkit, "data.labels=de,en,es,fr,it", "words.megabytes=0")
    sentences = [SENTENCES[label] for label in ("de", "en", "es", "fr", "it")]
    texts = [" ".join(pair) for sentence in sentences for pair in pairwise(sentence.split())]
    base = lidkit("detect", "--languages", "de,en,es,fr,it", stdin="\n".join(texts)).splitlines()
    answers = zip(labels(lidkit, texts), (line.split("\t") for line in base), strict=True)
    sure = [(own, label) for own, (label, confidence) in answers if float(confidence) > 0.9]
    assert len(sure) > 10
    assert all(own == label for own, label in sure)


def test_popularity_moves_an_ambiguous_word(lidkit):
    shrink(lidkit)
    assert labels(lidkit, ["hotel"]) == ["en"]
    shrink(lidkit, "words.popularity=it=1e5")
    assert labels(lidkit, ["hotel", SENTENCES["en"]]) == ["it", "en"]


def test_a_small_model_can_be_cut_down_again(lidkit):
    shrink(lidkit, "data.labels=ast,de,en,uk")
    base = (lidkit.folder / "mine.lidkit").rename(lidkit.folder / "base.lidkit")
    shrink(lidkit, f"data.base={base}", "data.labels=ast,de", "words.megabytes=0.6")
    assert (lidkit.folder / "mine.lidkit").stat().st_size <= 600_000
    texts = [SENTENCES[label] for label in ("ast", "de", "uk")]
    assert labels(lidkit, texts) == ["ast", "de", "und"]


def test_a_base_whose_lanes_are_out_of_order_is_refused(lidkit):
    shrink(lidkit, "data.labels=en,hi")
    model = bytearray((lidkit.folder / "mine.lidkit").read_bytes())
    # A lane starts with its label, its script, its share and whether it is dense.
    is_dense = model.index(struct.pack("<IIfI", 0, LATIN, 1, True)) + 12
    model[is_dense] = False
    base = lidkit.write("damaged.lidkit", resealed(model))
    config = lidkit.source / "examples/adapt/small.ini"
    settings = ["--set", f"data.base={base}", "--set", "data.labels=en"]
    assert "damaged" in lidkit.error("train", config, *settings, "-o", "x").replace(base.name, "")
