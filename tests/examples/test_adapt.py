"""examples/adapt: starting from the ready model. The texts are model-written and model-labelled."""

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


def test_a_config_of_the_last_release_still_saves_a_whole_model(lidkit):
    options = ["adaptation=0.01", "megabytes=60", "noise=1e-6", "open_set=true"]
    adapt(lidkit, "add-language.ini", "pipeline.add_on=false", *(f"words.{o}" for o in options))
    assert not lidkit.json("inspect", "mine.lidkit").get("add_on_to")
    texts = ["jan pona mi li kama tawa tomo sina", *SENTENCES.values()]
    assert labels(lidkit, texts) == ["tok", *SENTENCES]


def test_a_popularity_for_a_new_label_gets_a_warning(lidkit):
    config = lidkit.source / "examples/adapt/add-language.ini"
    settings = ("--set=pipeline.add_on=false", "--set=words.popularity=tok=500,de=3")
    warnings = lidkit.run("train", config, *settings, "-o", "mine.lidkit").stderr
    assert "no effect on tok" in warnings
    assert "no effect on de" not in warnings


def test_one_languages_sentences_leave_its_neighbours_short_texts_alone(lidkit):
    lidkit.write("gl.txt", (lidkit.source / "examples/queries/collection/es.txt").read_text())
    texts = ["muchas gracias", "buenos días", "la ciudad", "primera guerra", "los niños"]
    for adaptation in (0, 0.97):
        adapt(lidkit, "domain.ini", "data.train=gl.txt", f"words.adaptation={adaptation}")
        assert labels(lidkit, texts) == ["es"] * len(texts)


def test_a_domain_moves_priors_and_words_and_keeps_the_rest(lidkit):
    rows = "pt\tcapa zorblax\npt\thospital\npt\tfone sem fio\nnl\thoesje flimflo\n"
    lidkit.write("shop.tsv", "label\ttext\n" + rows)
    adapt(lidkit, "domain.ini", "data.train=shop.tsv")
    texts = ["hotel", "zorblax", "flimflo"]
    assert labels(lidkit, texts, "ready")[0] == "en"
    assert labels(lidkit, [*texts, *SENTENCES.values()]) == ["pt", "pt", "nl", *SENTENCES]
