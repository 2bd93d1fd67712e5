"""A small training set with repeats and conflicts, on which the solvers' tests are pinned.

The expected values come from scikit-learn 1.9.1, at a tolerance of 1e-8 or less, on
CountVectorizer(analyzer="char", ngram_range=(1, 2)) of these words.
"""

WORDS = {
    "en": "the " * 40 + "and " * 7 + "to " * 9 + "with thing night water here there nice name",
    "hi": "hai " * 25 + "to " * 4 + "nahi nahi kya mera tera pani raat main the",
    "ta": "naan " * 6 + "illa illa enna thanni inge ange romba nalla",
}
FEATURES = """
[data]
train = words.conll
[featurizer chars]
plugin = count
ngrams = 1-2
"""


def write_words(lidkit, words=WORDS):
    lidkit.write(
        "words.conll",
        "".join(f"{word}\t{label}\n\n" for label in words for word in words[label].split()),
    )


def write_config(lidkit, plugin, options="", words=WORDS):
    """`options` are the classifier's lines, separated by semicolons."""
    write_words(lidkit, words)
    lines = options.replace("; ", "\n")
    section = f"[classifier model]\nplugin = {plugin}\nfeatures = chars\n{lines}\n"
    return lidkit.write("solver.ini", FEATURES + section)


def train(lidkit, plugin, options="", *flags, words=WORDS):
    """Trains model.lid and returns the command's messages."""
    config = write_config(lidkit, plugin, options, words)
    return lidkit.run("train", config, "-o", "model.lid", *flags).stderr


def explain(lidkit, words, *flags):
    return lidkit.json("explain", "-m", "model.lid", "--words", *flags, words)["items"]


def probabilities(lidkit, words, *flags, labels=WORDS):
    """Each word's probability for each label, in one flat list."""
    tops = [
        {answer["label"]: answer["confidence"] for answer in item["top"]}
        for item in explain(lidkit, words, *flags)
    ]
    return [top.get(label, 0) for top in tops for label in labels]


def table(item, title):
    """The rows of the output step's table whose title starts with `title`."""
    return next(t["rows"] for t in item["steps"][0]["tables"] if t["title"].startswith(title))
