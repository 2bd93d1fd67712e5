"""The CRF and examples/code-mixed/best.ini, beside CRFsuite."""

import json
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import harness
from harness import DATA, SOURCE, Table, Timing

PEERS = ["python-crfsuite", "scikit-learn"]

# Each task's files, and the macro F1 that best.ini must reach as the mean over SEEDS.
TASKS = {
    "fire2015": ("train.conll", "test.conll", 0.81),
    "sagt": ("train.conllu", "dev.conllu", 0.88),
    "ijelid": ("train.conll", "dev.conll", 0.94),
}
SEEDS = range(1, 6)

# The features of `word_features`.
SAME_FEATURES = r"""
    [featurizer chars]
    plugin = count
    analyzer = char_wb
    [preprocessor only-capitals]
    plugin = replace
    pattern = \P{Lu}+
    [featurizer capitals]
    plugin = count
    preprocess = only-capitals
    ngrams = 1
    [featurizer words]
    plugin = count
    analyzer = word
    ngrams = 1
    [featurizer neighbours]
    plugin = context
    of = words
    [classifier crf]
    plugin = crf
    features = chars, capitals, words, neighbours
"""


def word_features(words: list[str], at: int) -> dict[str, int]:
    """Character 1-5-grams, capital letters, the word and its neighbours."""
    word = f" {words[at].lower()} "
    names = [f"g={word[i : i + n]}" for n in range(1, 6) for i in range(len(word) - n + 1)]
    names += [f"c={letter}" for letter in words[at] if letter.isupper()]
    for offset in (-1, 0, 1):
        if 0 <= at + offset < len(words):
            names += [f"{offset}={part}" for part in re.findall(r"\w+", words[at + offset].lower())]
    return dict(Counter(names))


def crfsuite(train: str, test: str) -> dict[str, float]:
    """Its time leaves out reading and featurizing, which Python does; lidkit's includes them."""
    import pycrfsuite
    from sklearn.metrics import accuracy_score, f1_score

    def featurize(sentence: list[tuple[str, str]]) -> list[dict[str, int]]:
        words = [word for word, _ in sentence]
        return [word_features(words, at) for at in range(len(words))]

    model = str(harness.scratch() / "model.crfsuite")
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.1, "c2": 0.1, "max_iterations": 100}, False)
    for sentence in harness.read_sentences(Path(train)):
        trainer.append(featurize(sentence), [label for _, label in sentence])
    seconds = harness.seconds_per_call(lambda: trainer.train(model), at_least=0)

    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    sentences = harness.read_sentences(Path(test))
    predicted = [label for sentence in sentences for label in tagger.tag(featurize(sentence))]
    gold = harness.read_items(Path(test))[1]
    return {
        "seconds": seconds,
        "accuracy": accuracy_score(gold, predicted),
        "macro_f1": f1_score(gold, predicted, average="macro"),
    }


def train_and_score(config: Path, train: Path, test: Path, seed: int = SEEDS[0]) -> Timing:
    model = harness.scratch() / "tagger.model"
    settings = [f"--set=data.train={train}", f"--set=pipeline.seed={seed}"]
    timing = harness.lidkit("train", config, *settings, "-o", model, "--threads", 1, "--quiet")
    scored = harness.lidkit("eval", "-m", model, test, "--json", "--quiet")
    timing.values = json.loads(scored.output)["results"][0]
    return timing


def compare(task: str) -> None:
    train_name, test_name, best_target = TASKS[task]
    train, test = DATA / "tasks" / task / train_name, DATA / "tasks" / task / test_name
    peer = harness.peer(crfsuite, train, test)
    accuracy, macro_f1 = (peer and peer.values[key] for key in ("accuracy", "macro_f1"))
    crf = train_and_score(harness.write("crf.ini", SAME_FEATURES), train, test)
    config = SOURCE / "examples" / "code-mixed" / "best.ini"
    runs = [train_and_score(config, train, test, seed) for seed in SEEDS]
    best = Timing(fmean(run.seconds for run in runs))
    best.values = {key: fmean(run.values[key] for run in runs) for key in ("accuracy", "macro_f1")}

    table = Table(f"{task}: word-level tagging, one thread", "CRFsuite")
    table.score("crf, same features: macro F1", crf.values["macro_f1"], macro_f1, macro_f1)
    table.score("crf, same features: accuracy", crf.values["accuracy"], accuracy)
    table.speed("crf, same features: training", crf, peer, target=4)
    table.score("best.ini: macro F1", best.values["macro_f1"], macro_f1, best_target)
    scores = sorted(run.values["macro_f1"] for run in runs)
    table.row("best.ini: macro F1, range over seeds", f"{scores[0]:.3f}-{scores[-1]:.3f}")
    table.score("best.ini: accuracy", best.values["accuracy"], accuracy, accuracy)
    table.speed("best.ini: training", best, peer, target=0.5 if task == "ijelid" else None)


if __name__ == "__main__":
    for name in TASKS:
        compare(name)
