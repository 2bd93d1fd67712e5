import json
import multiprocessing
import pickle
import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import lidkit
import pytest
from conftest import BUILD, command

needs_ready_model = pytest.mark.skipif(
    not (BUILD / "plugins/.libs/ready.lidkit").exists(), reason="the ready model is not built"
)
MIXED = ["Schön, see you 👋 mañana", "", "Der Zug is late"]


def printed(*arguments, lines):
    return [json.loads(line) for line in command(*arguments, "--json", lines=lines).splitlines()]


def near(row):
    return row["label"], pytest.approx(row["confidence"], abs=1e-4)


@pytest.mark.parametrize(
    "options, flags",
    [
        ({}, []),
        ({"languages": "en=3,de"}, ["--languages=en=3,de"]),
        ({"languages": ["es", "fr"]}, ["--languages=es,fr"]),
        ({"languages": {"en": 1e9, "de": 1}}, ["--languages=en=1e9,de"]),
        ({"min_confidence": 0.999}, ["--min-confidence=0.999"]),
        ({"min_confidence": "0.5,eng=1"}, ["--min-confidence=0.5,en=1"]),
        ({"min_confidence": {"*": 0.9, "de": 0}}, ["--min-confidence=0.9,de=0"]),
        ({"codes": "fineweb"}, ["--codes=fineweb"]),
        ({"codes": "name", "languages": ["deu", "French"]}, ["--codes=name", "--languages=de,fr"]),
    ],
)
def test_detect_and_rank_agree_with_the_command(model, model_path, texts, options, flags):
    lines = [*texts, *(text[:4] for text in texts), ""]
    rows = printed("detect", "-m", model_path, "--top=2", *flags, lines=lines)
    assert model.detect(lines, **options) == list(map(near, rows))
    assert [model.detect(line, **options) for line in lines] == list(map(near, rows))
    assert model.rank(lines, 2, **options) == [list(map(near, row["top"])) for row in rows]


def test_tag_agrees_with_the_command(model, model_path):
    rows = printed("tag", "-m", model_path, lines=MIXED)
    expected = [[(w["text"], *near(w), w["start"], w["end"]) for w in row["words"]] for row in rows]
    assert model.tag(MIXED) == expected
    assert model.tag(MIXED[0]) == expected[0]
    as_bytes = [(word.start, word.end) for word in model.tag(MIXED[0].encode())]
    assert as_bytes == [(word["byte_start"], word["byte_end"]) for word in rows[0]["words"]]
    sentences = [[word[0] for word in words] for words in expected]
    assert model.tag_words(sentences) == [[word[1:3] for word in words] for words in expected]


@pytest.mark.parametrize("codes", ["label", "script"])
def test_shares_and_spans_agree_with_the_command(model, model_path, texts, codes):
    generator = random.Random(1)
    documents = [" ".join(sorted(generator.sample(texts, 20), key=texts.index)) for _ in range(150)]
    rows = printed("detect", "-m", model_path, "--shares", "--codes", codes, lines=[*documents, ""])
    shares = model.shares([*documents, None], codes=codes, threads=2)
    assert max(map(len, shares)) > 1
    assert shares == [
        [(each["label"], pytest.approx(each["share"], abs=1e-4)) for each in row["shares"]]
        for row in rows
    ]
    assert model.shares(documents[0], codes=codes) == shares[0]
    assert model.spans(documents, codes=codes) == [
        [(text[s["start"] : s["end"]], *near(s), s["start"], s["end"]) for s in row["spans"]]
        for text, row in zip(documents, rows, strict=False)
    ]


def test_languages_agree_with_the_command(model, model_path):
    listed = json.loads(command("languages", "-m", model_path, "--json"))["languages"]
    assert model.languages() == listed
    assert [row["label"] for row in model.languages("german")] == ["de"]


def test_results_hash_as_plain_tuples_do(model):
    text = "Der Zug is late"
    for record in (*model.rank(text), *model.tag(text), *model.shares(text), *model.spans(text)):
        assert hash(record) == hash(tuple(record)) != 0


def test_missing_values_have_no_language(model):
    answers = model.detect([None, "Der Zug kommt", float("nan")], hint=[float("nan"), None, "de"])
    assert [label for label, _ in answers] == ["und", "de", "und"]
    assert model.rank([None]) == [[("und", 0)]]
    assert model.tag([None]) == model.tag_words([None]) == [[]]
    assert model.detect_columns([None]) == {"label": ["und"], "confidence": [0]}


def test_bytes_in_another_encoding_have_no_language(model):
    assert model.detect("Где находится вокзал?".encode("windows-1251")) == ("und", 0)


def test_a_hint_that_names_nothing_is_reported(model):
    with pytest.warns(UserWarning, match="'klingon' names none"):
        model.detect("Zug", hint="klingon")


def test_explain_and_describe_agree_with_the_command(model, model_path):
    assert [model.explain("Zug")] == [
        json.loads(command("explain", "-m", model_path, "--json", "Zug"))
    ]
    assert model.describe() == json.loads(command("inspect", model_path, "--json"))
    assert (list(model.labels), model.unit) == (model.describe()["labels"], "text")


def test_any_iterable_and_any_text(model, texts):
    assert model.detect(iter(texts)) == model.detect([text.encode() for text in texts])
    assert model.detect([]) == model.tag("") == model.tag_words([]) == []
    assert model.detect("") == lidkit.Answer(label="und", confidence=0)
    assert len(model.rank("e", top=10**9)) == len(model.labels)
    for odd in ("\0Der Zug kommt", "\udcffDer Zug kommt", b"\xffDer Zug kommt"):
        assert model.detect(odd).label == model.detect([odd, odd])[1].label == "de"
    assert model.tag("\ud800 é Zug")[-1][::3] == ("Zug", 4)


def test_languages_may_change_between_calls(model):
    for languages in (["en"], {"en": 1}, {"en"}):
        assert model.detect("Zug", languages=languages).label == "en"
        languages.clear()
        with pytest.raises(lidkit.ConfigError):
            model.detect("Zug", languages=languages)
    for label in ("es", "fr"):
        assert model.detect("Zug", languages=iter([label])).label == label


def test_strings_are_encoded_as_python_encodes_them(model):
    """`explain` shows the text that the library got."""
    generator = random.Random(1)
    edges = "\x7f\x80\xff\u0100\u07ff\u0800\ud7ff\ud800\udfff\ue000\uffff\U00010000\U0010ffff"
    strings = [
        "".join(generator.choices("a" * 12 + edges[:widest], k=length))
        for widest in range(len(edges) + 1)
        for length in range(1, 50)
    ]
    received = [item["text"] for item in model.explain(strings)["items"]]
    assert received == [string.encode(errors="replace").decode() for string in strings]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_batch_keeps_its_order(model, texts, threads):
    batch = random.Random(1).choices([*texts, " ".join(texts)], k=5000)
    expected = {text: near(model.detect(text)._asdict()) for text in set(batch)}
    assert model.detect(batch, threads=threads) == [expected[text] for text in batch]


def test_a_signal_interrupts_a_batch(model, texts):
    def stop(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, stop)
    hours_of_work = [" ".join(texts) * 100] * 10**6
    with pytest.raises(TimeoutError):
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        model.detect(hours_of_work, threads=2)


@pytest.mark.parametrize(
    "call, kind, message",
    [
        (lambda model: model.detect(None), TypeError, "NoneType"),
        (lambda model: model.detect(["a", 1.5]), TypeError, "str or bytes, not float"),
        (lambda model: model.detect("a", codes="iso"), ValueError, "one of label, script"),
        (lambda model: model.detect("a", min_confidence={"en": 2}), lidkit.ConfigError, "2"),
        (lambda model: model.detect({"text": "a"}), TypeError, "one column, not str"),
        (lambda model: model.shares(["a", 1]), TypeError, "not int"),
        (lambda model: model.detect("a", languages="enn"), lidkit.ConfigError, "did you mean 'en'"),
        (lambda model: model.detect("a", languages=[]), lidkit.ConfigError, "list"),
        (lambda model: model.detect("a", threads=-1), ValueError, "threads"),
        (lambda model: model.detect("a", min_confidence=2), ValueError, "from 0 to 1"),
        (lambda model: model.detect(["a"], hint=["en", "de"]), ValueError, "2 hints for 1"),
        (lambda model: model.rank("a", top=0), ValueError, "top"),
        (lambda model: model.tag_words(["a", "b"]), TypeError, "list of words"),
        (lambda model: model.save("/no/such/folder/m"), OSError, "cannot write /no/such"),
        (lambda model: model.load("missing"), lidkit.FileError, "cannot read missing"),
        (lambda model: model.from_bytes(model.to_bytes()[:-9]), lidkit.ModelError, "the model"),
        (lambda model: lidkit.Model(), TypeError, "cannot create"),
    ],
)
def test_mistakes_raise(model, call, kind, message):
    with pytest.raises(kind, match=message):
        call(model)


def test_calls_keep_no_references(model):
    text, hint = "".join(["Der", " Zug"]), "".join(["de", "-AT"])
    watched = [text, hint, model, model.detect(text).label, lidkit.Answer, lidkit.Word]
    before = list(map(sys.getrefcount, watched))
    for method in (model.detect, model.rank, model.tag, model.explain, model.shares, model.spans):
        method(text), method([text, text], hint=hint), method([text], hint=[hint])
        with pytest.raises(TypeError):
            method([text, 1])
    model.tag_words([[text]], hint=hint)
    del method
    assert list(map(sys.getrefcount, watched)) == before


def test_a_batch_releases_the_gil(model, texts):
    """With switching off, the other thread can run only if the call lets it."""
    batch, go, has_run = texts * 200, threading.Event(), []
    other = threading.Thread(target=lambda: has_run.append(go.wait()))
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any(model.detect(batch, threads=1) and has_run for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_model(model, texts):
    lists = ["en,de", "es", None, "fr,it"] * 4
    expected = [model.detect(texts * 20, languages=own, threads=1) for own in lists]
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda own: model.detect(texts * 20, languages=own), lists)) == expected
        )


def test_pickling_and_saving(model, model_path, texts, tmp_path):
    copy = pickle.loads(pickle.dumps(model))
    assert type(copy) is lidkit.Model
    assert pickle.loads(pickle.dumps(copy.detect(texts))) == model.detect(texts)
    copy.save(tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == model_path.read_bytes()


def test_a_model_works_on_threads_after_fork(model, texts):
    expected = model.detect(texts * 40, threads=2)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(model.detect(texts * 40, threads=2) != expected), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


@needs_ready_model
def test_the_ready_model(texts):
    assert lidkit.detect("Wo ist der Bahnhof?").label == "de"
    assert lidkit.detect(texts) == list(map(near, printed("detect", lines=texts)))
    assert lidkit.rank(texts[0])[0].label == lidkit.detect(texts[0]).label
    (row,) = printed("tag", lines=MIXED[:1])
    assert [word[1:3] for word in lidkit.tag(MIXED[0])] == list(map(near, row["words"]))
    assert lidkit.shares(texts[0]) == [(lidkit.spans(texts[0])[0].label, 1)]
    assert lidkit.languages("srp")[0]["name"] == "Serbian"
    both = ["Када полази следећи воз за Београд?", "Kada polazi sledeći voz za Beograd?"]
    scripts = lidkit.detect_columns(both, languages="sr", codes="script")["label"]
    assert scripts == ["sr-Cyrl", "sr-Latn"]
    assert lidkit.Model.load("ready").labels == lidkit.ready_model().labels
    assert pickle.loads(pickle.dumps(lidkit.Model.load())) is lidkit.ready_model()


@needs_ready_model
def test_hints_reach_the_model():
    expected = [near(*printed("detect", "--hint", hint, lines=["real"])) for hint in ("pt", "de")]
    assert expected[0] != expected[1]
    assert lidkit.detect(["real"] * 2, hint=["pt", "de"]) == expected
    assert lidkit.detect("real", hint="de") == expected[1]


def test_keep_prior_favours_a_widely_used_language():
    equal, kept = (
        dict(lidkit.rank("ok", languages="en,it", keep_prior=keep)) for keep in (False, True)
    )
    assert kept["en"] > max(equal["en"], kept["it"])


def test_thresholds_come_from_a_file(tmp_path):
    (tmp_path / "least.txt").write_text("1\nde=0.01\nqaa=0.5\n")
    with pytest.warns(UserWarning, match="lacks: qaa"):
        found = lidkit.detect(["Guten Morgen", "radio"], min_confidence=f"@{tmp_path}/least.txt")
    assert [answer.label for answer in found] == ["de", "und"]
