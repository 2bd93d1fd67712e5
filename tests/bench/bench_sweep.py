"""A 5-fold sweep of 12 settings of TF-IDF and logistic regression, beside GridSearchCV."""

import json
from pathlib import Path

import harness
from harness import DATA, Table

PEERS = ["scikit-learn"]

TRAIN = DATA / "tasks/fire2015/train.conll"
LONGEST_NGRAMS = (2, 3, 4, 5)
COSTS = (0.1, 1, 10)
FOLDS = 5
THREADS = 2


def grid_search(train: str) -> dict[str, float]:
    """Like lidkit, it keeps each sentence in one fold, and does not refit the winner."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import GridSearchCV, GroupKFold
    from sklearn.pipeline import make_pipeline

    sentences = harness.read_sentences(Path(train))
    groups = [number for number, sentence in enumerate(sentences) for _ in sentence]
    items = harness.read_items(Path(train))
    search = GridSearchCV(
        make_pipeline(TfidfVectorizer(analyzer="char"), LogisticRegression(solver="newton-cg")),
        {
            "tfidfvectorizer__ngram_range": [(1, longest) for longest in LONGEST_NGRAMS],
            "logisticregression__C": COSTS,
        },
        cv=GroupKFold(FOLDS),
        n_jobs=THREADS,
        refit=False,
    )
    seconds = harness.seconds_per_call(lambda: search.fit(*items, groups=groups), at_least=0)
    return {"seconds": seconds, "accuracy": search.cv_results_["mean_test_score"].max()}


if __name__ == "__main__":
    config = harness.write(
        "sweep.ini",
        f"""
        [data]
        train = {TRAIN}
        folds = {FOLDS}
        [featurizer chars]
        plugin = tfidf
        [classifier lr]
        plugin = logistic
        features = chars
        [sweep]
        chars.ngrams = {" | ".join(f"1-{longest}" for longest in LONGEST_NGRAMS)}
        lr.c = {" | ".join(map(str, COSTS))}
        """,
    )
    ours = harness.lidkit("run", config, "--json", "--quiet", "--threads", THREADS, repeats=2)
    theirs = harness.peer(grid_search, TRAIN)
    best = max(row["accuracy"] for row in json.loads(ours.output)["results"])

    table = Table("fire2015: 12 settings by 5 folds, on two threads", "GridSearchCV")
    table.speed("the whole sweep", ours, theirs, target=20)
    table.score("best accuracy, each on its own folds", best, theirs and theirs.values["accuracy"])
