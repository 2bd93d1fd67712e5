"""Character 1-5-grams with naive Bayes, beside scikit-learn and fastText."""

import os
from collections.abc import Callable
from pathlib import Path

import harness
from harness import DATA, Table, Timing

PEERS = ["scikit-learn"]

TASKS = {
    "tatoeba8": (DATA / "tasks/tatoeba8/train.tsv", DATA / "tasks/tatoeba8/test.tsv"),
    "fire2015": (DATA / "tasks/fire2015/train.conll", DATA / "tasks/fire2015/test.conll"),
}
TARGETS = {"tatoeba8": {"training": 10, "prediction": 30, "memory": 2}, "fire2015": {}}


def scikit_learn(featurizer: str, train: str, test: str) -> dict[str, float]:
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    vectorizer = {"count": CountVectorizer, "tfidf": TfidfVectorizer}[featurizer]
    model = make_pipeline(vectorizer(analyzer="char", ngram_range=(1, 5)), MultinomialNB())
    training_items = harness.read_items(Path(train))
    texts, labels = harness.read_items(Path(test))
    return {
        "training": harness.seconds_per_call(lambda: model.fit(*training_items), at_least=0),
        "prediction": harness.seconds_per_call(lambda: model.predict(texts)),
        "accuracy": model.score(texts, labels),
    }


def compare_with_scikit_learn(task: str, featurizer: str) -> Path:
    train, test = TASKS[task]
    config = harness.write(
        "naive-bayes.ini",
        f"""
        [data]
        train = {train}
        [featurizer chars]
        plugin = {featurizer}
        [classifier nb]
        plugin = naive-bayes
        features = chars
        """,
    )
    model = harness.scratch() / f"{task}-{featurizer}.model"
    training = harness.lidkit("train", config, "-o", model, "--threads", 1, "--quiet", repeats=3)
    prediction = harness.predict(model, test)
    peer = harness.peer(scikit_learn, featurizer, train, test)
    accuracy = peer.values["accuracy"] if peer else None

    table = Table(f"{task}: {featurizer} and naive Bayes, one thread", "scikit-learn")
    target = TARGETS[task].get
    table.score("accuracy", prediction.values["accuracy"], accuracy, accuracy and accuracy - 0.001)
    table.speed("training", training, harness.part(peer, "training"), target("training"))
    table.speed("prediction", prediction, harness.part(peer, "prediction"), target("prediction"))
    table.memory("peak memory", training, peer, target("memory"))
    return model


def compare_with_fasttext(models: dict[str, Path]) -> None:
    """Whole commands, less the time that each takes on no input. fastText uses one thread."""
    train, test = TASKS["tatoeba8"]
    rows = zip(*harness.read_items(train), strict=True)
    labelled = [f"__label__{label} {text}\n" for text, label in rows]
    lines = harness.write("lines.txt", "\n".join(harness.read_items(test)[0] * 100) + "\n")
    theirs = harness.scratch() / "fasttext"
    trained = harness.peer_command(
        *("fasttext", "supervised", "-input", harness.write("fasttext.txt", "".join(labelled))),
        *("-output", theirs, "-dim", 16, "-minn", 2, "-maxn", 4, "-thread", 2, "-verbose", 0),
    )

    def without_loading(timer: Callable[..., Timing], *command: harness.Argument) -> Timing:
        timing = timer(*command, lines, stdout=os.devnull)
        timing.seconds -= timer(*command, harness.write("empty.txt", ""), repeats=3).seconds
        return timing

    peer = trained and without_loading(harness.run, "fasttext", "predict", f"{theirs}.bin")
    table = Table("tatoeba8: labelling 1.6 million lines, one thread", "fastText")
    for featurizer, model in models.items():
        ours = without_loading(harness.lidkit, "detect", "-m", model, "--threads", 1)
        table.speed(f"{featurizer} and naive Bayes", ours, peer, target=3)
        table.memory("peak memory", ours, peer)


if __name__ == "__main__":
    compare_with_fasttext(
        {name: compare_with_scikit_learn("tatoeba8", name) for name in ("count", "tfidf")}
    )
    for name in ("count", "tfidf"):
        compare_with_scikit_learn("fire2015", name)
