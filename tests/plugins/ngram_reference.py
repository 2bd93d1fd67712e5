"""Plain Python n-grams, and a way to see what a plugin hands to the next one."""

import re
from collections import Counter


def ngrams(text, analyzer="char", shortest=1, longest=5, lowercase=True):
    """The n-grams of a text as scikit-learn's documentation defines them."""
    text = text.lower() if lowercase else text
    if analyzer == "word":
        runs = [re.findall(r"\w\w+", text)]
    elif analyzer == "char_wb":
        runs = [f" {word} " for word in text.split()]
    else:
        runs = [re.sub(r"\s\s+", " ", text)]
    glue = " " if analyzer == "word" else ""
    found = Counter(run for run in runs if analyzer == "char_wb" and len(run) < shortest)
    for run in runs:
        for length in range(shortest, longest + 1):
            found.update(glue.join(run[i : i + length]) for i in range(len(run) - length + 1))
    return found


def write_items(lidkit, items, name="train.tsv"):
    """Writes (label, text) pairs."""
    rows = "".join(f"{label}\t{text}\n" for label, text in items)
    lidkit.write(name, f"label\ttext\n{rows}".encode())


def section(header, **keys):
    return f"[{header}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


class Probe:
    """A model that shows the text and the row that reach its classifier."""

    def __init__(self, lidkit, texts=("a",), preprocessor=None, plugin="count", **options):
        self.lidkit = lidkit
        self.flags = ("--plugin-path", lidkit.build / "tests" / "plugins" / ".libs")
        write_items(lidkit, [("x", text) for text in texts])
        config = section("data", train="train.tsv")
        config += section("featurizer grams", plugin=plugin, **options)
        config += section("classifier probe", plugin="probe", features="grams")
        if preprocessor:
            config += "preprocess = clean\n" + section("preprocessor clean", **preprocessor)
        lidkit.write("probe.ini", config)
        lidkit("train", "probe.ini", "-o", "probe.model", *self.flags)

    def tables(self, text):
        explanation = self.lidkit.json("explain", "-m", "probe.model", *self.flags, text)
        return [table["rows"] for table in explanation["items"][0]["steps"][0]["tables"]]

    def text(self, text):
        return self.tables(text)[0][0][0]

    def row(self, text):
        entries = self.tables(text)[1]
        assert len(dict(entries)) == len(entries)
        return dict(entries)
