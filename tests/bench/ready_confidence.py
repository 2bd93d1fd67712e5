"""Whether the ready model is sure when it is right, and unsure when it cannot be."""

from statistics import fmean

from dev_sets import (
    Items,
    calibration_error,
    detect,
    kinds_of_data,
    known_languages,
    languages_of,
    reporting_half,
    tuning_half,
)
from harness import Table

LATIN = "de en es fr id it nl pl pt tr vi"
# Small languages to choose among, and large ones of the same script and of other branches.
UNRELATED = {
    **dict.fromkeys(("gv", "gd", "nv", "se", "wo", "ki,luo,kln", "ay,gn,qu"), LATIN),
    **dict.fromkeys(("os", "ab,kbd", "ba,sah"), "bg ru uk"),
    "ug": "ar fa ur",
}
LEFT_OUT_GROUPS = 5


def share_at(answers: list[list[str]], least: float) -> float:
    return fmean(label != "und" and float(confidence) >= least for label, confidence in answers)


def score_calibration() -> None:
    table = Table("Ready model: expected calibration error", "")
    for kind in ("words", "pairs", "sentences"):
        items = reporting_half(f"lingua-{kind}")
        for name, languages in (("among 75", languages_of(items)), ("unrestricted", "")):
            table.error(f"{kind}, {name}", calibration_error(items, detect(items, languages)), 0.03)

    table = Table("Ready model: lingua's sentences, unrestricted, at high confidence", "")
    items = reporting_half("lingua-sentences")
    pairs = list(zip(items, detect(items), strict=True))
    for least, share, precision in ((0.99, None, None), (0.999, 0.4, 0.998)):
        right = [gold == label for (_, gold), (label, sure) in pairs if float(sure) >= least]
        table.score(f"at {least} or more", len(right) / len(items), None, share)
        if right:
            table.score("right among those", fmean(right), None, precision)


def recall_when_chosen(items: Items, choice: str) -> float:
    """The share of the chosen languages' own texts that are right at 0.5 or more."""
    own = [item for item in items if item[1] in choice.split(",")]
    pairs = zip(own, detect(own, choice), strict=True)
    return fmean(gold == label and float(sure) >= 0.5 for (_, gold), (label, sure) in pairs)


def score_unrelated_choices() -> None:
    sentences = reporting_half("lingua-sentences")
    # udhr.tsv is split by language, and Manx is in its tuning half alone.
    manx = [item for item in tuning_half("udhr") if item[1] == "gv"]
    small = reporting_half("flores") + reporting_half("udhr") + manx
    table = Table("Ready model: texts at 0.5 or more when `--languages` names small ones", "")
    for choice, large in UNRELATED.items():
        others = [item for item in sentences if item[1] in large.split()]
        table.error(f"{choice}: large languages'", share_at(detect(others, choice), 0.5), 0.01)
        table.score(
            f"{choice}: their own, and right", recall_when_chosen(small, choice), None, 0.95
        )


def leave_out(items: Items, known: set[str]) -> list[list[str]]:
    """Each text is labelled without its own language, a few languages at a time."""
    languages, answers = sorted({label for _, label in items}), []
    for group in range(LEFT_OUT_GROUPS):
        absent = set(languages[group::LEFT_OUT_GROUPS])
        texts = [item for item in items if item[1] in absent]
        answers += detect(texts, ",".join(sorted(known - absent)), flags=["--keep-prior"])
    return answers


def score_lacking_languages() -> None:
    """Many of them have a close relative in the model. Every answer but `und` is wrong."""
    items, known, kinds = reporting_half("udhr"), known_languages(), kinds_of_data()
    lacking = [item for item in items if item[1] not in known]
    small = [item for item in items if item[1] in known and kinds[item[1]] != "rich"]
    for title, texts, answers in (
        ("that the model lacks", lacking, detect(lacking)),
        ("with little data, left out of `--languages`", small, leave_out(small, known)),
    ):
        count = len({label for _, label in texts})
        table = Table(f"Ready model: udhr in {count} languages {title}", "")
        table.error("mean confidence", fmean(float(c) * (a != "und") for a, c in answers))
        for least in (0.5, 0.9):
            table.error(f"at confidence {least} or more", share_at(answers, least))
