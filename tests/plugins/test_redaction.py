"""What could identify a person in the training data cannot be read from a model."""

import pytest
from ngram_reference import Probe

# Each private text, and the parts of it that nothing else in the training data has.
PRIVATE = {
    "quixby.vozz@jumpwex.example": ["quixby", "vozz", "jumpwex"],
    "müllerqz@example.org,": ["llerqz"],
    "fjordik @ wazzup": ["fjordik", "wazzup"],
    "@zyxhandle": ["zyxh"],
    "@张伟明_北京：谢谢": ["张伟", "北京"],
    "＠ミズホ": ["ミズホ"],
    "https://example.org/reset?key=kwyjibo": ["kwyj"],
    "www.pyxvault.example": ["pyxv"],
    "call+4915738264097": ["4915", "4097"],
    "( 0208 ) 946 - 0583": ["0208", "0583"],
    "9182 7364 5546 3728": ["9182", "3728"],
    "९८७६५ ४३२१०": ["९८७६", "३२१०"],
    "557 – 861 – 5309": ["5309"],
    "（７０３）６５２・８８１４": ["８８１４", "8814"],
    "blyxen＠qwopz．de": ["blyx", "qwop"],
    "gnarvik&#64;phlox": ["gnarv", "phlox"],
    "skwelch.de": ["skwel"],
    "Vraxly.Shop/uzbq": ["vraxl", "uzbq"],
    "жмырк.рф": ["жмыр"],
    "<b>trux@wyvv.org</b>": ["trux", "wyvv"],
    "电话13961728405谢谢": ["1396", "8405"],
    "电话：太郎@example.jp": ["太郎"],
    "山田.花子7@例え。jp": ["山田", "花子", "例え"],
    "百度.com": ["百度"],
    "鹏飞.中国": ["鹏飞"],
    "ミナト.コム/拓也": ["ミナト", "拓也"],
    "zlorp.香港": ["zlorp"],
    "สมชาย.ไทย": ["สมชาย"],
    "https://example.org/wiki/鈴木": ["鈴木"],
    "淘宝。com": ["淘宝"],
    "楽天．jp/vybz": ["楽天", "vybz"],
    "vorx。com": ["vorx"],
    "电话zurq．com谢谢": ["zurq"],
    "ｊｙｖｑ｡ｄｅ": ["ｊｙｖｑ", "jyvq"],
    "plix<wbr>@hozt.com": ["plix", "hozt"],
    'kru<B class="a b">vq</B>.<!-- -->de': ["kru", "vq"],
    "572<b>90</b>46": ["572"],
    "dwyq.\u200bcom": ["dwyq"],
    "snyv%40qhost%2Ecom": ["snyv", "qhost"],
    "%40fwip": ["fwip"],
    "https://example.org/a%20glyrb": ["glyrb"],
}
SECRETS = [part for parts in PRIVATE.values() for part in parts]
SENTENCES = [f"please call {private} around 1999 thanks" for private in PRIVATE] * 2

STEPS = {
    "words": "plugin = count\nanalyzer = word\nngrams = 1-2",
    "characters": "plugin = tfidf\nngrams = 1-12",
    "stems": "plugin = stems\nmax_suffix = 12",
}


def readable(model):
    """The file's text, and that of every second 32-bit number, which is how n-grams are held."""
    numbers = memoryview(model[: len(model) // 4 * 4]).cast("I")
    spelled = ["".join(chr(min(n, 0xD7FF)) for n in numbers[start::2]) for start in (0, 1)]
    return "".join([model.decode(errors="replace"), *spelled])


def write_words(lidkit):
    tagged = ["".join(f"{word}\t{len(word) % 2}\n" for word in s.split()) for s in SENTENCES]
    return lidkit.write("words.conll", "\n".join([*tagged, "call4915738\t0\n"]))


def write_texts(lidkit):
    rows = [f"{number % 2}\t{sentence}\n" for number, sentence in enumerate(SENTENCES)]
    return lidkit.write("texts.tsv", "label\ttext\n" + "".join(rows))


def train(lidkit, path, step):
    config = f"[data]\ntrain = {path}\n[featurizer f]\n{step}\n"
    config += "[classifier nb]\nplugin = naive-bayes\nfeatures = f\n"
    lidkit("train", lidkit.write("private.ini", config), "-o", "model")
    return readable((lidkit.folder / "model").read_bytes())


@pytest.mark.parametrize("step", STEPS)
def test_a_tagger_holds_no_address_or_long_number(lidkit, step):
    text = train(lidkit, write_words(lidkit), STEPS[step])
    assert [secret for secret in SECRETS if secret in text] == []


@pytest.mark.parametrize("step", ["words", "characters"])
def test_a_model_of_texts_holds_them_only_if_asked_to(lidkit, step):
    text = train(lidkit, write_texts(lidkit), STEPS[step])
    assert [secret for secret in SECRETS if secret in text] == []
    assert "quixby" in train(lidkit, "texts.tsv", STEPS[step] + "\nredact = false")


PREPROCESSORS = {
    "no punctuation": "plugin = replace\npattern = [^\\w ]",
    "spaces for it": 'plugin = replace\npattern = \\W\nwith = " "',
    "no spaces": "plugin = replace\npattern = \\W",
    "prose": "plugin = normalize\nprose = true\nlinks = keep\nhandles = keep",
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("preprocessor", PREPROCESSORS)
def test_a_preprocessor_does_not_hide_what_is_private(lidkit, step, preprocessor):
    write = write_words if step == "stems" else write_texts
    steps = f"{STEPS[step]}\npreprocess = p\n[preprocessor p]\n{PREPROCESSORS[preprocessor]}"
    text = train(lidkit, write(lidkit), steps)
    assert [secret for secret in SECRETS if secret in text] == []


def test_a_long_number_is_not_learned_as_words(lidkit):
    steps = f"{STEPS['words']}\npreprocess = a, b\n[preprocessor a]\nplugin = replace\npattern = -"
    steps += "\n[preprocessor b]\nplugin = numbers"
    lidkit.write("texts.tsv", "label\ttext\na\tcall 555-867 5309\nb\troom 12\n")
    text = train(lidkit, "texts.tsv", steps)
    assert "twelve" in text and not any(word in text for word in ["five", "sixty", "nine"])


def test_the_mask_of_an_address_is_still_learned(lidkit):
    masks = {"plugin": "normalize", "links": "mask"}
    for address in ["https://a.example/b", "www.example.de", "ann@example.de"]:
        probe = Probe(lidkit, [f"see {address} now"], masks, ngrams=11, preprocess="clean")
        assert probe.row(f"see {address} now") == {"see :// now": 1}


def test_the_rest_of_the_text_is_learned(lidkit):
    probe = Probe(lidkit, SENTENCES, analyzer="word", ngrams=1)
    public = {"please", "call", "around", "1999", "thanks", "https", "b", "64", "电话", "谢谢"}
    assert set(probe.row(" ".join([*SENTENCES, "电话 谢谢"]))) == public


@pytest.mark.parametrize(
    "text",
    [
        "今天很好。明天见。iphone不错。我用Android。它也好",
        "これは例である．CPUは速い．HTMLも．次にwww。それだけ",
        "1.首先打开设置，2.然后保存. 好的...谢谢",
        "<p>It ends.</p><p>Then<br>more</p>",
    ],
)
def test_the_end_of_a_sentence_is_no_address(lidkit, text):
    rows = [Probe(lidkit, [text], ngrams=2, redact=on).row(text) for on in ("true", "false")]
    assert rows[0] == rows[1]


def test_the_words_before_a_handle_are_learned(lidkit):
    text = "谢谢@张伟。明天见"
    assert set(Probe(lidkit, [text], analyzer="word", ngrams=1).row(text)) == {"谢谢", "明天见"}
