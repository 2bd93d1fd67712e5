"""Columns and data frames give what lists and files give; see `make check-pythons`."""

import random

import lidkit
import pytest
from conftest import EXAMPLE, read

PIPELINE = """
[featurizer words]
plugin = count
[classifier nb]
plugin = naive-bayes
features = words
"""


def need(*names):
    return [pytest.importorskip(name) for name in names][0]


def sliced(make):
    """With an offset, and in several chunks where the library has them."""
    return lambda library, values: make(library, ["x", "y", "z", *values])[3:]


def arrow(kind):
    return sliced(lambda pa, values: pa.array(values, getattr(pa, kind)()))


COLUMNS = {
    "numpy": lambda numpy, values: numpy.array(values, dtype=object),
    "pandas": lambda pandas, values: pandas.Series(values),
    "pandas object": lambda pandas, values: pandas.Series(values, dtype=object),
    "pandas NA": lambda pandas, values: pandas.Series(values, dtype="string[python]"),
    "pandas index": lambda pandas, values: pandas.Index(values),
    "pandas category": lambda pandas, values: pandas.Series(values, dtype="category"),
    "pandas arrow": sliced(lambda pandas, values: pandas.Series(values, dtype="string[pyarrow]")),
    "polars": sliced(lambda polars, values: polars.Series(values)),
    "polars category": lambda polars, values: polars.Series(values, dtype=polars.Categorical),
    "pyarrow": arrow("string"),
    "pyarrow large": arrow("large_string"),
    "pyarrow view": arrow("string_view"),
    "pyarrow dictionary": sliced(lambda pa, values: pa.array(values).dictionary_encode()),
    "pyarrow chunks": lambda pa, values: pa.chunked_array([values[:9], [], values[9:]], "string"),
    "datasets": lambda datasets, values: datasets.Dataset.from_dict({"a": values})["a"],
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_column_is_as_good_as_a_list(kind, texts):
    library = need(kind.split()[0], "pyarrow")
    model, generator = lidkit.ready_model(), random.Random(1)
    values = generator.choices([*texts, None, None, "", "real", "twelve bytes", "süß 👋"], k=3000)
    hints = generator.choices(["pt-BR", "de", None], k=len(values))
    column, hint_column = COLUMNS[kind](library, values), COLUMNS[kind](library, hints)
    expected = model.detect(values, hint=hints)
    assert expected != model.detect(values)
    assert model.detect(column, hint=hint_column) == expected
    for method in (model.rank, model.tag, model.shares, model.spans):
        assert method(column[:50]) == method(values[:50])

    table = model.detect_columns(column, hint=hint_column)
    is_in_kind = library.__name__ in ("pandas", "polars", "pyarrow")
    assert type(table).__module__.startswith(library.__name__ if is_in_kind else "builtins")
    table = table.to_pydict() if library.__name__ == "pyarrow" else table
    assert list(zip(table["label"], table["confidence"], strict=True)) == expected
    assert len(model.detect_columns(column[:0])["label"]) == 0


def test_odd_arrow_columns(model):
    pyarrow = need("pyarrow")
    assert model.detect(pyarrow.nulls(2)) == [("und", 0)] * 2
    assert model.tag(pyarrow.array(["süß ist".encode()])) == model.tag(["süß ist".encode()])
    assert model.tag_words(pyarrow.array([["der", "Zug"]])) == model.tag_words([["der", "Zug"]])
    with pytest.raises(TypeError, match="not int"):
        model.detect(pyarrow.array([1]))


def test_pandas_keeps_its_index(model):
    column = need("pandas").Series(["the train is late", "der Zug kommt"], index=[7, 3])
    assert model.detect_columns(column)["label"].to_dict() == {7: "en", 3: "de"}


FRAMES = {
    "builtins": lambda _, columns: columns,
    "pandas": lambda pandas, columns: pandas.DataFrame(columns),
    "polars": lambda polars, columns: polars.DataFrame(columns),
    "pyarrow": lambda pyarrow, columns: pyarrow.table(columns),
    "datasets": lambda datasets, columns: datasets.Dataset.from_dict(columns),
}


@pytest.fixture(params=FRAMES)
def frame(request):
    library = need(request.param)
    return lambda **columns: FRAMES[request.param](library, columns)


def test_a_frame_is_labelled_by_its_text_column(model, texts, frame):
    assert model.detect(frame(id=list(range(len(texts))), Text=texts)) == model.detect(texts)
    with pytest.raises(TypeError, match=r'among "id", "body"; pass one column'):
        model.detect(frame(id=[1], body=["a"]))


def test_a_frame_of_texts_trains_as_its_file_does(frame):
    texts, labels = read("train.tsv")
    expected = lidkit.train(PIPELINE, EXAMPLE / "train.tsv")
    assert lidkit.train(PIPELINE, frame(Lang=labels, text=texts)).to_bytes() == expected.to_bytes()
    renamed = frame(text=labels, body=texts, gold=labels)
    config = PIPELINE + "[data]\ntext_column = body\n"
    model = lidkit.train(config, renamed, settings={"data.label_column": "gold"})
    assert model.rank(texts) == expected.rank(texts)
    results = model.evaluate(renamed, text_column="body", label_column="gold")
    assert results["results"][0]["accuracy"] > 0.9
    assert lidkit.train(PIPELINE, frame(text=["a", "b"], label=[0, 1])).labels == ("0", "1")
    with pytest.raises(lidkit.DataError, match="item 1: no label"):
        lidkit.train(PIPELINE, frame(text=["a", "b"], label=["en", None]))


def test_a_frame_of_words_has_the_sentences_of_its_file(frame):
    sentences = [["ich", "love"], ["dich", "*"], ["so"], ["much", "mehr"]]
    tags = [["de", "en"], ["de", "sym"], ["en"], ["en", "de"]]
    config = PIPELINE.replace("= words", "= near")
    config += "[featurizer near]\nplugin = context\nof = words"
    expected = lidkit.train(config, (sentences, tags)).to_bytes()
    by_row = frame(
        sentence_id=[1, 1, 2, 2, 2, None, 2, 2],
        word=["ich", "love", "dich", "*", "so", None, "much", "mehr"],
        tag=["de", "en", "de", "sym", "en", None, "en", "de"],
    )
    assert lidkit.train(config, by_row).to_bytes() == expected
    assert lidkit.train(config, frame(tokens=sentences, tags=tags)).to_bytes() == expected
    assert lidkit.train(config, ([sum(sentences, [])], [sum(tags, [])])).to_bytes() != expected
