"""examples/adapt: starting from the ready model. The texts are model-written and model-labelled."""

import struct

import pytest
from model_files import resealed

SENTENCES = {
    "de": "Die Größe der Wohnung überrascht mich",
    "en": "The train to the coast leaves at nine",
    "es": "Mañana vamos a comprar los regalos",
    "fr": "Où est passée la clé de la chambre",
    "it": "Domani torniamo tutti in città",
    "ast": "Los nenos tán xugando na cai y nun quieren dir pa casa entá",
    "uk": "Її найкращий друг живе у Львові",
    "zh": "圖書館的開放時間是幾點到幾點",
}


def adapt(lidkit, name, *settings):
    flags = [word for setting in settings for word in ("--set", setting)]
    lidkit("train", lidkit.source / "examples/adapt" / name, *flags, "-o", "mine.lidkit")


def labels(lidkit, texts, model="mine.lidkit"):
    lines = lidkit("detect", "-m", model, stdin="\n".join(texts)).splitlines()
    return [line.split("\t")[0] for line in lines]


def test_a_page_adds_a_language_and_a_list_adds_a_script(lidkit):
    pages = lidkit.source / "examples/adapt/pages/tok.txt"
    lidkit.write("non.tsv", "ᚠᚢᚦᚨᚱᚲ\t5\nᚱᚢᚾᛟ\t3\nᛊᛏᚨᛁᚾ\t1\n")
    adapt(lidkit, "add-language.ini", f"data.train={pages},non.tsv")
    texts = ["jan pona mi li kama tawa tomo sina", "ᚱᚢᚾᛟ ᛊᛏᚨᛁᚾ", *SENTENCES.values()]
    assert labels(lidkit, texts) == ["tok", "non", *SENTENCES]


def test_a_domain_moves_priors_and_words_and_keeps_the_rest(lidkit):
    rows = "pt\tcapa zorblax\npt\thospital\npt\tfone sem fio\nnl\thoesje flimflo\n"
    lidkit.write("shop.tsv", "label\ttext\n" + rows)
    adapt(lidkit, "domain.ini", "data.train=shop.tsv")
    texts = ["hotel", "zorblax", "flimflo"]
    assert labels(lidkit, texts, "ready")[0] == "en"
    assert labels(lidkit, [*texts, *SENTENCES.values()]) == ["pt", "pt", "nl", *SENTENCES]


@pytest.mark.parametrize("kept", ["de,en,es,fr,it", "ast,uk,zh"])
def test_a_small_model_keeps_its_languages_within_its_size(lidkit, kept):
    adapt(lidkit, "small.ini", f"data.labels={kept}")
    assert (lidkit.folder / "mine.lidkit").stat().st_size <= 1_000_000
    assert lidkit.json("inspect", "mine.lidkit")["labels"] == kept.split(",")
    texts = [SENTENCES[label] for label in kept.split(",")]
    assert labels(lidkit, [*texts, "Ο καιρός αύριο"]) == [*kept.split(","), "und"]


def test_check_draws_no_empty_tables_without_data(lidkit):
    printed = lidkit("check", lidkit.source / "examples/adapt/small.ini")
    assert printed.endswith("lexicon\n\nThe config and its data are valid.\n")


@pytest.mark.parametrize("kept", ["de,ru", "ru,uk", "de,es,fr,it"])
def test_a_small_model_is_not_sure_of_a_language_that_it_dropped(lidkit, kept):
    adapt(lidkit, "small.ini", f"data.labels={kept}")
    texts = [SENTENCES["en"], "Waar is het station van de trein naar de kust?"]
    for line in lidkit("detect", "-m", "mine.lidkit", stdin="\n".join(texts)).splitlines():
        assert float(line.split("\t")[1]) < 0.5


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
    adapt(lidkit, "small.ini", "data.labels=zh,ja,ko,yue", "words.megabytes=0.5")
    assert labels(lidkit, ["내일 집에 갈 거예요"]) == ["ko"]


def test_a_base_whose_lanes_are_out_of_order_is_refused(lidkit):
    adapt(lidkit, "small.ini", "data.labels=en,hi")
    model = bytearray((lidkit.folder / "mine.lidkit").read_bytes())
    # Romanised Hindi's profile has this share of loans, 48 bytes after English is said to be dense.
    is_dense = model.rindex(struct.pack("<f", 0.38)) - 48
    assert model[is_dense] == 1
    model[is_dense] = 0
    base = lidkit.write("damaged.lidkit", resealed(model))
    config = lidkit.source / "examples/adapt/small.ini"
    settings = ["--set", f"data.base={base}", "--set", "data.labels=en"]
    assert "damaged" in lidkit.error("train", config, *settings, "-o", "x").replace(base.name, "")
