"""`detect --by-line`: the lines within each row's text."""

import csv
import io
import json
import random
from collections import defaultdict

import pytest
from warc_files import page

SWAHILI = [
    "Serikali imetangaza kwamba shule zote zitafunguliwa wiki ijayo baada ya likizo ndefu.",
    "Video",
    "",
    'Wazazi wengi walisema, "tunafurahi sana" kwa sababu watoto wamekaa nyumbani kwa muda mrefu.',
    "12.05.2024",
    "Walimu pia wamejiandaa kuwapokea wanafunzi katika madarasa mapya.",
]
BANNER = "We use cookies to give you the best experience on our website."
FRENCH = "Nous habitons près de la gare depuis dix ans, avec nos trois enfants."
OWN = "\n".join(SWAHILI)
PAGE = "\n".join([BANNER, *SWAHILI[:4], FRENCH, *SWAHILI[4:]])
JSONL = ("detect", "--by-line", "--format=jsonl")


def row(text):
    return json.dumps({"text": text}, ensure_ascii=False) + "\n"


def test_each_line_gets_a_label_and_short_ones_their_neighbours(lidkit):
    found = json.loads(lidkit(*JSONL, stdin=row(PAGE)))
    assert (found["text"], found["label"]) == (PAGE, "sw")
    assert [line["text"] for line in found["lines"]] == [line for line in PAGE.split("\n") if line]
    labels = [line["label"] for line in found["lines"]]
    assert labels == ["en", "sw", "sw", "sw", "fr", "sw", "sw"]
    assert found["confidence"] == lidkit.json("detect", "--whole", stdin=OWN)["confidence"]


def test_keep_changes_nothing_of_an_object_but_its_text(lidkit):
    def line(text):
        return f'{{"copy":{json.dumps(PAGE)}, "a" : {{"text":{text} }},"n":1.50}}\r\n'

    kept = lidkit(*JSONL, "--text-column=a.text", "--keep=sw", stdin=line(json.dumps(PAGE)))
    assert kept == line(json.dumps(OWN))
    whole = json.dumps({"text": f"{FRENCH}\n{FRENCH}"}) + "\n"
    assert lidkit(*JSONL, "--keep=fr", stdin=whole + row(OWN) + row("")) == whole


def test_several_kept_languages_stay_in_one_row(lidkit):
    assert lidkit(*JSONL, "--keep=en,fr", stdin=row(PAGE)) == row(f"{BANNER}\n{FRENCH}")


def test_a_split_gives_each_language_its_lines(lidkit):
    lidkit("detect", "--by-line", "--split=out", stdin=page(PAGE))
    rows = {path.stem: json.loads(path.read_text()) for path in lidkit.folder.glob("out/*.jsonl")}
    assert {name: (each["label"], each["text"]) for name, each in rows.items()} == {
        "sw": ("sw", OWN),
        "en": ("en", BANNER),
        "fr": ("fr", FRENCH),
    }


def test_a_table_keeps_its_other_cells(lidkit):
    table = io.StringIO()
    csv.writer(table).writerows([["id", "text", "note"], ["=1", PAGE, 'a,"b']])

    def cells(*flags):
        output = lidkit("detect", "--by-line", "--format=csv", *flags, stdin=table.getvalue())
        return next(csv.DictReader(io.StringIO(output, newline="")))

    assert cells("--keep=sw") == {"id": "=1", "text": OWN, "note": 'a,"b'}
    assert cells()["lines"] == "en sw sw sw sw fr sw sw"


def test_a_whole_file_gives_its_lines(lidkit):
    flags = ("detect", "--whole", "--by-line")
    assert lidkit(*flags, "--keep=sw", stdin=PAGE + "\n") == OWN + "\n"
    assert lidkit(*flags, stdin=PAGE + "\n").split()[::2] == "en sw sw sw sw fr sw sw".split()


def test_a_threshold_is_for_all_the_lines_of_a_language(lidkit):
    least = json.loads(lidkit(*JSONL, stdin=row(PAGE)))["confidence"] - 0.001
    assert lidkit(*JSONL, "--keep=sw", f"--min-confidence=sw={least}", stdin=row(PAGE)) == row(OWN)


def test_a_split_loses_no_line(lidkit):
    generator = random.Random(1)
    pool = [*filter(None, SWAHILI), BANNER, FRENCH, "Мы живём между вокзалом и церковью", "\\"]
    texts = [generator.choices(pool, k=count) for count in [*range(1, 60), 25_000]]
    lidkit(*JSONL, "--split=out", stdin="".join(row("\n".join(lines)) for lines in texts))
    files = lidkit.folder.glob("out/*.jsonl")
    rows = [json.loads(line) for path in files for line in path.read_text().splitlines()]
    found = [line for each in rows for line in each["text"].split("\n")]
    assert sorted(found) == sorted(line for lines in texts for line in lines)


@pytest.mark.parametrize("flag", ["--shares", "--top=2"])
def test_flags_that_cannot_apply_are_refused(lidkit, flag):
    assert "--by-line takes neither" in lidkit.error("detect", "--by-line", flag, status=2)


def test_real_sentences_are_told_apart(lidkit, real_data):
    sentences = defaultdict(list)
    for line in (real_data / "dev" / "flores.tsv").read_text().split("\n")[1:-1]:
        label, text = line.split("\t")
        sentences[label].append(text)
    generator, documents = random.Random(2), []
    for _ in range(500):
        own, other = generator.sample(sorted(sentences), 2)
        lines = generator.sample(sentences[own], 9)
        documents.append(
            row("\n".join([*lines[:4], generator.choice(sentences[other]), *lines[4:]]))
        )
    found = [json.loads(line) for line in lidkit(*JSONL, stdin="".join(documents)).split("\n")[:-1]]
    stays = [[line["label"] == each["label"] for line in each["lines"]] for each in found]
    assert sum(each.pop(4) for each in stays) <= 0.02 * 500
    assert sum(map(sum, stays)) >= 0.98 * 9 * 500
