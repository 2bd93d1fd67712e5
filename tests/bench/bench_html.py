"""`detect` on web pages, beside CLD2 reading them as HTML.

A page is FLORES sentences of one language in a model-written template, on one line.
"""

import random

import harness
from detectors import compare_documents, time_detect
from dev_sets import reporting_half, texts_by_language

PEERS = ["eldc"]

HEAD = (
    '<!DOCTYPE html><html><head><meta charset="utf-8"><meta name="viewport" content="width=device'
    '-width, initial-scale=1"><link rel="stylesheet" href="/static/main.css?v=3f9a1c">'
)
STYLE = "<style>.card > a:hover { color: #1a73e8; margin: 0 auto; display: flex }</style>"
SCRIPT = (
    '<script>window.addEventListener("load", function () { for (var i = 0; i < items.length; i++) '
    '{ items[i].innerHTML = "<b>" + labels[i] + "</b>"; track("view", items[i].id); } });</script>'
)
LINK = '<li class="menu-item"><a href="/news/{}/" target="_blank" rel="noopener">{}</a></li>'
PARAGRAPH = '<div class="row content"><p style="text-align: left">{}&nbsp;{}</p></div>'


def make_page(sentences: list[str], generator: random.Random, clutter: int, paragraphs: int) -> str:
    words = generator.choices(generator.choice(sentences).split(), k=4 * clutter)
    menu = "".join(LINK.format(number, word[:12]) for number, word in enumerate(words))
    body = "".join(PARAGRAPH.format(*generator.sample(sentences, 2)) for _ in range(paragraphs))
    return f"{HEAD}{(STYLE + SCRIPT) * clutter}</head><body><ul>{menu}</ul>{body}</body></html>"


def main() -> None:
    sentences = texts_by_language(reporting_half("flores"))
    generator = random.Random(1)
    labels = generator.choices(sorted(sentences), k=5000)
    for name, clutter, paragraphs in (("mostly markup", 20, 5), ("mostly text", 2, 25)):
        pages = (make_page(sentences[label], generator, clutter, paragraphs) for label in labels)
        path = harness.write("pages.txt", "".join(f"{page}\n" for page in pages))
        compare_documents(f"Web pages of {name}", time_detect(path), path, "html", target=5)


if __name__ == "__main__":
    main()
