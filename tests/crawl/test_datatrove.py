"""`lidkit.datatrove` in the real package's local executor. `make check-crawl` runs this."""

import gzip
import inspect
import json
import subprocess
import sys
from pathlib import Path

import lidkit
import numpy
import pytest
from datatrove.data import Document
from datatrove.pipeline import filters
from lidkit.datatrove import LanguageFilter

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "datatrove" / "by_language.py"
TEXTS = {
    "deu_Latn": "Wann fährt der nächste Zug\nnach Hamburg?",
    "srp_Cyrl": "Сваког јутра идем на посао аутобусом, а увече се враћам пешке.",
    "swh_Latn": "Walimu pia wamejiandaa kuwapokea wanafunzi katika madarasa mapya.",
}
SAMPLES = [*TEXTS.values(), "12345", "radio", "de winter in Hamburg"]


def read_texts(paths):
    return [json.loads(line)["text"] for path in paths for line in gzip.open(path)]


def test_the_example_sorts_documents_on_several_workers(tmp_path):
    (tmp_path / "pages").mkdir()
    rows = "".join(json.dumps({"text": text}) + "\n" for text in [*TEXTS.values(), "12345"]) * 50
    for name in "abc":
        (tmp_path / "pages" / f"{name}.jsonl").write_text(rows)
    subprocess.run([sys.executable, EXAMPLE, tmp_path / "pages", tmp_path / "out"], check=True)
    kept = {each.name: read_texts(each.iterdir()) for each in tmp_path.glob("out/kept/*")}
    assert kept == {name: [text] * 150 for name, text in TEXTS.items()}
    assert read_texts(tmp_path.glob("out/removed/*")) == ["12345"] * 150


def test_it_takes_the_same_arguments():
    def defaults(kind):
        parameters = inspect.signature(kind.__init__).parameters.values()
        return [(each.name, each.default) for each in parameters]

    theirs = defaults(filters.LanguageFilter)
    assert defaults(LanguageFilter)[: len(theirs)] == theirs


class ReadyModelAsFastText:
    def __init__(self, codes):
        self.codes = codes

    def predict(self, text, k):
        answers = lidkit.rank(text, 2000, codes=self.codes)
        names = ["und_Zyyy" if self.codes and label == "und" else label for label, _ in answers]
        return [f"__label__{name}" for name in names], numpy.array([each[1] for each in answers])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"languages": "de"},
        {"languages": ["nl", "sw"], "language_threshold": 0.01, "keep_top_pairs_threshold": 0.001},
        {"label_only": True, "keep_top_pairs_threshold": 0.02},
        {"backend": "glotlid", "keep_top_pairs_threshold": 0.02},
        {"backend": "glotlid", "languages": ["srp_Latn", "swh_Latn"]},
    ],
)
def test_it_does_what_datatroves_own_does_with_the_same_answers(options, monkeypatch):
    monkeypatch.setattr(filters.LanguageFilter, "_requires_dependencies", [])
    theirs = filters.LanguageFilter(**options)
    theirs.model._model = ReadyModelAsFastText("fineweb" if "backend" in options else None)

    def run(step):
        documents = [Document(text, str(number)) for number, text in enumerate(SAMPLES)]
        kept = [document.id for document in step.run(documents)]
        return kept, [document.metadata for document in documents]

    kept, metadata = run(LanguageFilter(**options))
    expected_kept, expected = run(theirs)
    assert kept == expected_kept != []
    assert metadata == [pytest.approx(each, abs=0.01) for each in expected]


def test_languages_take_other_codes_and_refuse_slips():
    german = Document(TEXTS["deu_Latn"], "1")
    assert LanguageFilter(["deu"]).filter(german)
    assert LanguageFilter("de", backend="glotlid").filter(german)
    assert not LanguageFilter("German", model="ready").filter(Document(TEXTS["swh_Latn"], "2"))
    for slip in ("Germ", "deu_Latn"):
        with pytest.raises(ValueError, match=slip):
            LanguageFilter(slip)
