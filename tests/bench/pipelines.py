"""Small pipelines that between them use every plugin, for the benchmarks that time them all."""

from pathlib import Path

import harness


def section(kind: str, name: str, plugin: str, **keys: object) -> str:
    lines = [f"[{kind} {name}]", f"plugin = {plugin}", *(f"{k} = {v}" for k, v in keys.items())]
    return "\n".join(lines) + "\n"


def classifier(plugin: str, **keys: object) -> str:
    return section("classifier", plugin, plugin, **keys)


def featurizer(plugin: str, **keys: object) -> str:
    return section("featurizer", plugin, plugin, **keys)


COUNT = featurizer("count", ngrams="1-3")
TFIDF = featurizer("tfidf", ngrams="1-3")
BAYES = classifier("naive-bayes", features="count")

PIPELINES = {
    "count, naive-bayes": COUNT + BAYES,
    "normalize, numbers, replace, the same": section("preprocessor", "a", "normalize")
    + section("preprocessor", "b", "numbers")
    + section("preprocessor", "c", "replace", pattern="[.,]")
    + featurizer("count", ngrams="1-3", preprocess="a, b, c")
    + BAYES,
    "tfidf, logistic": TFIDF + classifier("logistic", features="tfidf"),
    "tfidf, svm": TFIDF + classifier("svm", features="tfidf"),
    "count, tree": COUNT + classifier("tree", features="count"),
    "shape, stems, context, scores, crf, rebalance": COUNT
    + BAYES
    + featurizer("shape")
    + featurizer("stems")
    + featurizer("scores", of="naive-bayes", inner_folds=2)
    + featurizer("context", of="scores")
    + classifier("crf", features="count, shape, stems, scores, context")
    + section("combiner", "rebalance", "rebalance", members="crf", inner_folds=2),
    "sequence, feedforward": featurizer("sequence")
    + classifier("feedforward", features="sequence", epochs=1),
    "sequence, bilstm": featurizer("sequence")
    + classifier("bilstm", features="sequence", epochs=1),
    "corpus, char-model, prior, voting": classifier("corpus")
    + classifier("char-model")
    + classifier("prior")
    + section("combiner", "voting", "voting", mode="soft", members="corpus, char-model, prior"),
    "lexicon": classifier("lexicon"),
}


def train(name: str, data: Path) -> tuple[Path, harness.Timing]:
    """Trains a pipeline on all cores. Returns its model and what that took."""
    config = harness.write("pipeline.ini", f"[data]\ntrain = {data}\n{PIPELINES[name]}")
    model = harness.scratch() / "pipeline.lidkit"
    return model, harness.lidkit("train", config, "-o", model, "--quiet")


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))
