"""`detect --shares`: accuracy on documents joined from FLORES sentences, and speed beside CLD2.

Its constants were tuned on the first, third, fifth... sentence of each language. Only the others
are scored here.
"""

import random
import unicodedata

import harness
from detectors import compare_documents, time_detect
from dev_sets import Items, reporting_half, texts_by_language
from harness import Table

PEERS = ["eldc"]

Document = list[tuple[str, str]]  # a language and a text for each of its parts


def join_documents(items: Items, language_counts: list[int], count: int) -> list[Document]:
    """Each part has two to eight sentences."""
    sentences = texts_by_language(items)
    generator = random.Random(1)
    return [
        [
            (label, " ".join(generator.sample(sentences[label], generator.randint(2, 8))))
            for label in generator.sample(sorted(sentences), generator.choice(language_counts))
        ]
        for _ in range(count)
    ]


def as_lines(documents: list[Document]) -> str:
    return "".join(" ".join(text for _, text in parts) + "\n" for parts in documents)


def size(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) == "W") for c in text if not c.isspace())


def find_shares(documents: list[Document], *flags: str) -> list[dict[str, float]]:
    path = harness.write("documents.txt", as_lines(documents))
    printed = harness.lidkit("detect", "--shares", *flags, path).output
    rows = [line.split("\t") for line in printed.splitlines()]
    return [dict(zip(row[::2], map(float, row[1::2]), strict=True)) for row in rows]


def is_close(parts: Document, found: dict[str, float]) -> bool:
    total = sum(size(text) for _, text in parts)
    truth = {label: size(text) / total for label, text in parts}
    return all(abs(truth.get(k, 0) - found.get(k, 0)) <= 0.05 for k in {*truth, *found})


def main() -> None:
    items = reporting_half("flores")
    mixed, single = join_documents(items, [2, 3], 2000), join_documents(items, [1], 2000)
    table = Table("Shares of documents joined from FLORES", "")
    close = sum(map(is_close, mixed, find_shares(mixed))) / len(mixed)
    table.score("two or three languages: every share within 0.05", close, None, 0.9)
    alone = sum(len(found) == 1 for found in find_shares(single)) / len(single)
    table.score("one language: one share", alone, None, None)

    for name, counts in (("one language", [1]), ("two or three languages", [2, 3])):
        path = harness.write("many.txt", as_lines(join_documents(items, counts, 15_000)))
        ours = time_detect(path, "--shares")
        compare_documents(f"Shares of documents in {name}", ours, path, target=2.5)


if __name__ == "__main__":
    main()
