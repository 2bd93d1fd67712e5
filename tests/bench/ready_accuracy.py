"""The ready model's accuracy on the reporting halves, and on sagt's dev data."""

from statistics import fmean

import harness
from detectors import ELDC_LANGUAGES, cld2, eldc, lingua, peer_accuracy
from dev_sets import (
    accuracy,
    calibration_error,
    detect,
    f1_by_label,
    kinds_of_data,
    known_languages,
    languages_of,
    macro_f1,
    mean_accuracy,
    reporting_half,
    write_lines,
)
from harness import DATA, Table


def score_short_texts() -> None:
    sets = {kind: reporting_half(f"lingua-{kind}") for kind in ("words", "pairs", "sentences")}
    table = Table("Ready model: mean accuracy per language, among lingua's 75", "lingua")
    for (kind, items), target in zip(sets.items(), (0.815, 0.922, 0.974), strict=True):
        peer = harness.peer(lingua, write_lines(items), False)
        theirs = mean_accuracy(items, peer.values["answers"]) if peer else None
        table.score(kind, accuracy(items, languages_of(items)), theirs, target)

    table = Table("Ready model: the same among eldc's languages, of which 53 are scored", "eldc")
    scored = set(ELDC_LANGUAGES.split(",")) - {"yo"}
    for (kind, items), target in zip(sets.items(), (0.87, 0.962, 0.995), strict=True):
        items = [item for item in items if item[1] in scored]
        table.score(kind, accuracy(items, ELDC_LANGUAGES), peer_accuracy(items, eldc()), target)

    table = Table("Ready model: the same with all languages on", "")
    for kind, items in sets.items():
        table.score(kind, accuracy(items), None, None)

    table = Table("Ready model: queries", "CLD2")
    queries = reporting_half("queries")
    table.score("among their 21 languages", accuracy(queries, languages_of(queries)), None, 0.94)
    table.score("unrestricted", accuracy(queries), peer_accuracy(queries, cld2()), 0.913)


def score_everyday_text() -> None:
    table = Table("Ready model: mean recall in large languages, unrestricted", "CLD2")
    for name, target in (("interface", 0.965), ("everyday", 0.98), ("pages", 0.985)):
        items = reporting_half(name)
        table.score(name, accuracy(items), peer_accuracy(items, cld2()), target)
    sorani = [item for item in reporting_half("pages") if item[1] == "ckb"]
    table.score("pages in Sorani, many in its older spelling", accuracy(sorani))


def score_unrestricted() -> None:
    targets = {"udhr": 0.745, "flores": 0.968, "web": 0.925, "africa": 0.88}
    for name, target in (targets | {"dakshina": 0.955, "social": 0.87}).items():
        items = reporting_half(name)
        answers = detect(items)
        if name == "social":
            items = [(text, "hi" if label == "ur" else label) for text, label in items]
            answers = [["hi" if label == "ur" else label, sure] for label, sure in answers]
        table = Table(f"Ready model: {name}, unrestricted", "")
        table.score("macro F1", macro_f1(items, [label for label, _ in answers]), None, target)
        pairs = [(gold, *answer) for (_, gold), answer in zip(items, answers, strict=True)]
        sure = [gold == label for gold, label, confidence in pairs if float(confidence) >= 0.9]
        least = {"udhr": 0.55, "flores": 0.8}.get(name)
        table.score("at confidence 0.9 or more", len(sure) / len(items), None, least)
        for row, value, most in (
            ("wrong at confidence 0.9 or more", sure.count(False) / len(items), 0.03),
            ("expected calibration error", calibration_error(items, answers), 0.04),
        ):
            table.error(row, value, None if name == "africa" else most)
        if name == "social":
            english = [label == "en" for gold, label, _ in pairs if gold == "en"]
            table.score("English posts that stay English", sum(english) / len(english), None, 0.97)


def score_kinds_of_language() -> None:
    items, known, kinds = reporting_half("udhr"), known_languages(), kinds_of_data()
    scores = f1_by_label(items, [label for label, _ in detect(items)])
    table = Table("Ready model: macro F1 on udhr, by what a language was learned from", "")
    for kind in ("rich", "some", "bible", "list"):
        own = [score for label, score in scores.items() if label in known and kinds[label] == kind]
        table.score(f"{kind}: {len(own)} languages", fmean(own), None, None)
    table.row("languages that the model lacks", str(len(scores.keys() - known)))


def tagging_accuracy() -> float:
    path = DATA / "tasks/sagt/dev.conllu"
    gold = [label.lower() for label in harness.read_items(path)[1]]
    tags = [line.split("\t")[1] for line in harness.lidkit("tag", path).output.split("\n") if line]
    right = [tag == label for tag, label in zip(tags, gold, strict=True) if label in ("de", "tr")]
    return sum(right) / len(right)


def score_mixed_text() -> None:
    table = Table("Ready model: `tag`, mean recall of the two languages", "")
    for path in sorted((DATA / "dev" / "mixed").glob("*.conll")):
        sentences = harness.read_sentences(path)[1::2]
        rows = "\n".join("".join(f"{w}\t{tag}\n" for w, tag in words) for words in sentences)
        output = harness.lidkit("tag", harness.write("mixed.conll", rows)).output
        tags = [line.split("\t")[1] for line in output.split("\n") if line]
        words = [word for sentence in sentences for word in sentence]
        kept = [
            pair for pair in zip(words, tags, strict=True) if pair[0][1] in path.stem.split("-")
        ]
        recall = mean_accuracy([word for word, _ in kept], [tag for _, tag in kept])
        table.score(path.stem, recall, None, 0.8 if path.stem == "fy-nl" else 0.88)
    table.score("German and Turkish words of sagt dev", tagging_accuracy(), None, 0.96)
