"""Whether the sample that `detect` takes of a long text gives the answer of a full read.

No flag forces a full read, so two things stand in for it. `--shares` reads every word, which shows
a bias of the sample. And a sum over all words is the same in any order, whereas a sample is not,
which shows its noise; that also holds where two languages are level.
"""

import random
from collections import Counter
from statistics import fmean

from dev_sets import Items, detect, reporting_half, texts_by_language
from harness import Table

DOCUMENTS = 1500
SENTENCES = 60
SHUFFLES = 3
CLEAR_SHARE = 0.8

Document = list[str]  # its sentences, with those of a language together


def make_documents(items: Items, least: float, most: float) -> list[Document]:
    """A share between `least` and `most` of each one's sentences is in a second language."""
    sentences, generator = texts_by_language(items), random.Random(1)
    documents = []
    for _ in range(DOCUMENTS):
        first, second = generator.sample(list(sentences.values()), 2)
        count = round(SENTENCES * generator.uniform(least, most))
        documents.append(
            generator.sample(first, SENTENCES - count) + generator.sample(second, count)
        )
    return documents


def label(documents: list[Document], *flags: str) -> list[list[str]]:
    return detect([(" ".join(sentences), "") for sentences in documents], flags=flags)


def answers(documents: list[Document]) -> list[str]:
    return [row[0] for row in label(documents)]


def agreement_with_shares(documents: list[Document]) -> float:
    """Where they are not clear, the language with the most evidence need not have most letters."""
    pairs = zip(answers(documents), label(documents, "--shares"), strict=True)
    return fmean(answer == row[0] for answer, row in pairs if float(row[1]) >= CLEAR_SHARE)


def agreement_across_orders(documents: list[Document]) -> float:
    """The share of answers that equal the commonest answer to the same sentences."""
    generator = random.Random(1)
    orders = [documents, [each[::-1] for each in documents]]
    orders += [[generator.sample(each, len(each)) for each in documents] for _ in range(SHUFFLES)]
    by_document = zip(*map(answers, orders), strict=True)
    return fmean(max(Counter(given).values()) / len(orders) for given in by_document)


def score_sampling() -> None:
    items = reporting_half("flores")
    single, uneven, level = (make_documents(items, *r) for r in ((0, 0), (0.05, 0.3), (0.3, 0.5)))
    table = Table(f"Ready model: sampled answers to documents of {SENTENCES} FLORES sentences", "")
    for name, agreement in (
        ("one language: the same in any order", agreement_across_orders(single)),
        ("one language: that of a clear share", agreement_with_shares(single)),
        ("5-30% in a second: the same in any order", agreement_across_orders(uneven)),
        ("5-30% in a second: that of a clear share", agreement_with_shares(uneven)),
        ("30-50% in a second: the same in any order", agreement_across_orders(level)),
    ):
        table.score(name, agreement, None, 0.999)
