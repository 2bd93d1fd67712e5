"""Two vectorizers by five word-level models, beside scikit-learn, which fits each model once."""

import functools
import json
import time
from collections import Counter
from pathlib import Path
from typing import Any

import harness
from harness import DATA, Table, Timing

PEERS = ["scikit-learn"]

TASKS = {
    "sagt": (DATA / "tasks/sagt/train.conllu", DATA / "tasks/sagt/dev.conllu"),
    "fire2015": (DATA / "tasks/fire2015/train.conll", DATA / "tasks/fire2015/test.conll"),
    "ijelid": (DATA / "tasks/ijelid/train.conll", DATA / "tasks/ijelid/dev.conll"),
}
FEATURIZERS = ("count", "tfidf")
PLUGINS = {"nb": "naive-bayes", "lr": "logistic", "svm": "svm", "tree": "tree"}
VOTERS = ("lr", "svm", "tree")
# SVC's time grows with the square of the rows. It gets only the start of ijelid, which makes its
# times there lower bounds.
SVC_SENTENCES = {"ijelid": 1500}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

Results = dict[str, dict[str, float]]


def scikit_learn(featurizer: str, train: str, test: str, svc_train: str) -> dict[str, Any]:
    """Each model's accuracy, and its times with the vectorizer's added."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import accuracy_score
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.svm import SVC
    from sklearn.tree import DecisionTreeClassifier

    kind = {"count": CountVectorizer, "tfidf": TfidfVectorizer}[featurizer]
    texts, gold = harness.read_items(Path(test))
    results, answers = {}, {}
    for name, model in {
        "nb": MultinomialNB(),
        "lr": LogisticRegression(solver="newton-cg", max_iter=2000),
        "svm": SVC(kernel="linear"),
        "tree": DecisionTreeClassifier(random_state=42),
    }.items():
        words, labels = harness.read_items(Path(svc_train if name == "svm" else train))
        vectorizer = kind(analyzer="char", ngram_range=(1, 5))
        start = time.perf_counter()
        model.fit(vectorizer.fit_transform(words), labels)
        results[name] = {"training": time.perf_counter() - start}

        def predict(name: str = name, model: Any = model, vectorizer: Any = vectorizer) -> None:
            answers[name] = model.predict(vectorizer.transform(texts))

        results[name]["prediction"] = harness.seconds_per_call(predict)
        results[name]["accuracy"] = accuracy_score(gold, answers[name])

    ballots = zip(*(answers[name] for name in VOTERS), strict=True)
    votes = [Counter(sorted(ballot)).most_common(1)[0][0] for ballot in ballots]
    return results | {"vote": {"accuracy": accuracy_score(gold, votes)}}


@functools.cache
def svc_training_file(task: str) -> Path:
    train = TASKS[task][0]
    if task not in SVC_SENTENCES:
        return train
    sentences = train.read_text().split("\n\n")[: SVC_SENTENCES[task]]
    return harness.write(f"{task}-start.conll", "\n\n".join(sentences) + "\n")


@functools.cache
def peer_results(task: str, featurizer: str) -> Results:
    arguments = (featurizer, *TASKS[task], svc_training_file(task))
    timing = harness.peer(scikit_learn, *arguments, environment=ONE_THREAD)
    return timing.values if timing else {}


def peer_value(task: str, featurizer: str, model: str, key: str) -> float | None:
    return peer_results(task, featurizer).get(model, {}).get(key)


def peer_timing(task: str, featurizer: str, model: str, key: str) -> Timing | None:
    seconds = peer_value(task, featurizer, model, key)
    return Timing(seconds) if seconds else None


def ten_pipelines(task: str) -> Path:
    train, test = TASKS[task]
    sections = [f"[data]\ntrain = {train}\ntest = {test}"]
    for features in FEATURIZERS:
        sections.append(f"[featurizer {features}]\nplugin = {features}")
        sections += [
            f"[classifier {model}-{features}]\nplugin = {plugin}\nfeatures = {features}"
            for model, plugin in PLUGINS.items()
        ]
        members = ", ".join(f"{model}-{features}" for model in VOTERS)
        sections.append(f"[combiner vote-{features}]\nplugin = voting\nmembers = {members}")
    return harness.write(f"{task}.ini", "\n".join(sections) + "\n")


def compare_experiment(task: str, target: float | None = None) -> None:
    ours = harness.lidkit("run", ten_pipelines(task), "--json", "--quiet", repeats=2)
    fits = [peer_value(task, f, model, "training") for f in FEATURIZERS for model in PLUGINS]
    theirs = Timing(sum(filter(None, fits))) if all(fits) else None

    table = Table(f"{task}: ten pipelines", "scikit-learn")
    table.speed("`lidkit run` on all cores; eight fits", ours, theirs, target)
    for row in json.loads(ours.output)["results"]:
        model, featurizer = row["name"].split("-")
        accuracy = peer_value(task, featurizer, model, "accuracy")
        least = accuracy and accuracy - (0.015 if model == "tree" else 0.005)
        table.score(f"{row['name']}: accuracy", row["accuracy"], accuracy, least)


def train(task: str, name: str, *settings: str, repeats: int = 1) -> tuple[Timing, Path]:
    model = harness.scratch() / "solver.model"
    flags = [part for key in (f"pipeline.output={name}", *settings) for part in ("--set", key)]
    command = ("train", ten_pipelines(task), *flags, "-o", model, "--threads", 1, "--quiet")
    return harness.lidkit(*command, repeats=repeats), model


def variants(model: str, name: str) -> dict[str, list[str]]:
    """The settings of each of a classifier's rows, by what the row's name ends in."""
    if model != "svm":
        return {"": []}
    return {", the default solver": [], ", `solver = liblinear`": [f"{name}.solver=liblinear"]}


def compare_classifiers(task: str) -> None:
    title = f"{task}: each classifier on one thread"
    if task in SVC_SENTENCES:
        title += f" (SVC and `solver = libsvm` train on the first {SVC_SENTENCES[task]} sentences)"
    table = Table(title, "scikit-learn")
    for featurizer in FEATURIZERS:
        peer = functools.partial(peer_timing, task, featurizer)
        for model in PLUGINS:
            name = f"{model}-{featurizer}"
            for variant, settings in variants(model, name).items():
                training, path = train(task, name, *settings, repeats=2)
                prediction = harness.predict(path, TASKS[task][1])
                row = name + variant
                table.speed(f"{row}: training", training, peer(model, "training"), 5)
                table.speed(f"{row}: prediction", prediction, peer(model, "prediction"), 30)
        name = f"svm-{featurizer}"
        exact, _ = train(
            task, name, f"{name}.solver=libsvm", f"data.train={svc_training_file(task)}"
        )
        table.speed(f"{name}, `solver = libsvm`: training", exact, peer("svm", "training"), 1.5)


if __name__ == "__main__":
    compare_experiment("sagt")
    compare_experiment("fire2015", target=30)
    compare_classifiers("fire2015")
    compare_classifiers("ijelid")
