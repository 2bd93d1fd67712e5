"""The leaderboard on the terminal and exported, and report.html as Chromium lays it out."""

import csv
import html
import io
import itertools
import json
import random
import re
import shutil
import subprocess

import pytest

CONFIG = """
    [data]
    train = train.jsonl
    dev = test.jsonl
    [featurizer letters]
    plugin = count
    ngrams = 1
    [classifier nb]
    plugin = naive-bayes
    features = letters
    [evaluator scores]
    plugin = report
    [evaluator matrix]
    plugin = confusion
    [evaluator mistakes]
    plugin = errors
    [evaluator reliability]
    plugin = calibration
    [sweep]
    nb.alpha = 0.5 | 2
"""
ARABIC, HEBREW = "مرحبا بالعالم!", "שלום עולם!"
MARKUP = "\"'></td></svg><img src=x onerror=alert(1)><script>alert(1)</script>&amp;"

# Loads the page in a frame of a desktop's and a phone's width, and writes down what it measures.
PROBE = """<body><iframe src="PAGE" width="1280"></iframe><iframe src="PAGE" width="400"></iframe>
<script>onload = () => {
  const all = (page, selector) => [...page.querySelectorAll(selector)];
  const pages = all(document, "iframe").map(frame => frame.contentDocument), page = pages[0];
  const shown = selector => all(page, ".model[open] " + selector);
  shown("input").forEach(box => box.click());
  document.body.textContent = JSON.stringify({
    overflow: pages.map(p => p.documentElement.scrollWidth - p.documentElement.clientWidth),
    foreign: all(page, "script, img, link, [src], [href], [onerror]").length,
    leaderboard: all(page, "#leaderboard tbody tr").length,
    sweep_points: all(page, "#sweep circle").length,
    figures: shown("figcaption").map(caption => caption.textContent),
    diagonal: shown(".hit").length,
    smallest_text: Math.min(...shown("th, svg text").filter(e => e.checkVisibility())
      .map(e => e.getBoundingClientRect()).map(box => Math.max(box.width, box.height))),
    directions: Object.fromEntries(shown("td.text")
      .map(cell => [cell.textContent, getComputedStyle(cell).direction])),
  });
}</script>"""


def write_experiment(lidkit, train, test):
    for name, rows in (("train", train), ("test", test)):
        lines = (json.dumps({"text": text, "label": label}) + "\n" for text, label in rows)
        lidkit.write(f"{name}.jsonl", "".join(lines))
    lidkit.write("run.ini", CONFIG)


@pytest.fixture
def three_labels(lidkit):
    train = [(ARABIC * 9, "العربية"), (HEBREW * 9, "he"), ("script alert " * 9, "<b>&en")]
    test = [*train, (ARABIC, "he"), (HEBREW, "العربية"), (MARKUP, "he")]
    write_experiment(lidkit, train, test)


@pytest.fixture
def many_labels(lidkit):
    train = [(chr(0x4E00 + number) * 5, f"l{number:03}") for number in range(200)]
    write_experiment(lidkit, train, [*train, *[(train[7][0], "l150")] * 3])


def measure_page(lidkit):
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    lidkit("run", "run.ini", "--out", "kept")
    probe = lidkit.write("probe.html", PROBE.replace("PAGE", "kept/report.html"))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += ["--allow-file-access-from-files", f"--user-data-dir={lidkit.folder}/profile"]
    command = [chromium, *flags, "--dump-dom", probe.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, text=True, timeout=120).stdout
    page = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))
    assert page["overflow"] == [0, 0]
    assert page["foreign"] == 0
    assert page["smallest_text"] >= 9
    assert page["leaderboard"] == page["sweep_points"] == 2
    return page


def test_page_with_three_labels_markup_and_right_to_left_text(lidkit, three_labels):
    page = measure_page(lidkit)
    titles = ["Per label", "Confusion matrix", "The most confident mistakes", "Reliability"]
    assert page["figures"] == titles
    assert page["diagonal"] == 3
    directions = [page["directions"][text] for text in (ARABIC, HEBREW, MARKUP, "<b>&en")]
    assert directions == ["rtl", "rtl", "ltr", "ltr"]


def test_page_with_200_labels(lidkit, many_labels):
    page = measure_page(lidkit)
    assert page["diagonal"] == 200
    assert list(page["directions"])[:2] == ["l007", "l150"], "the weakest labels come first"


def test_terminal_with_200_labels_lists_the_largest_confusions(lidkit, many_labels):
    output = lidkit("run", "run.ini")
    assert re.search(r"gold +predicted +count\n  l150 +l007 +3\n", output)
    assert re.search(r"items\n  l007 .*\n  l150 ", output), "the weakest labels come first"
    assert len(output.splitlines()) < 100
    assert max(map(len, output.splitlines())) <= 100
    assert re.search(r"gold \\ predicted +l000 .* l199\n", lidkit("run", "run.ini", "--all"))


def test_terminal_with_100_settings_shows_the_best(lidkit, three_labels):
    values = " | ".join(str(alpha) for alpha in range(1, 101))
    lidkit.write("run.ini", CONFIG.replace("0.5 | 2", values))
    for flags, leaders, tables in (((), 25, 1), (("--all",), 100, 100)):
        output = lidkit("run", "run.ini", *flags)
        assert len(re.findall(r"\n +\d+  nb ", output)) == leaders
        assert output.count("Per label") == tables


def test_an_empty_shard_says_so(lidkit, three_labels):
    output = lidkit("run", "run.ini", "--shard", "9/9", "--out", "kept")
    assert output.split() == "Leaderboard Only 0 of the 2 settings are here.".split()
    assert "no results" in (lidkit.folder / "kept" / "report.html").read_text()


def test_runs_on_different_data_are_told_apart(lidkit, three_labels):
    lidkit.write("other.jsonl", json.dumps({"text": HEBREW, "label": "he"}))
    lidkit("run", "run.ini", "--out", "on-dev")
    lidkit("run", "run.ini", "--out", "on-test", "--set", "data.test=other.jsonl")
    merged = lidkit("report", "on-dev", "on-test")
    assert "each run's own data" in merged
    assert re.search(r"name +nb.alpha +on-dev +on-test +mean\n", merged)
    assert re.findall(r"The winner is from (.*)\.", merged) == ["on-dev", "on-test"]


def redraw_with(lidkit, **members):
    """The terminal's text and the page of a kept run, after a change to one of its rows."""
    path = lidkit.folder / "kept" / "parts" / "1.json"
    part = json.loads(path.read_text())
    part["entries"][0]["row"].update(members)
    path.write_text(json.dumps(part))
    return lidkit("report", "kept", "--all"), (lidkit.folder / "report.html").read_text()


def test_unknown_evaluators_and_training_curves_are_drawn_by_style(lidkit, three_labels):
    lidkit("run", "run.ini", "--out", "kept")
    shares = {"title": "Vowels", "style": "bars", "columns": ["v", "share"], "rows": [["a", 0.25]]}
    epochs = {
        "title": "Epochs",
        "style": "curves",
        "columns": ["epoch", "loss", "accuracy", "dev_loss"],
        "rows": [[1, 4.0, 0.5, 5.0], [2, 0.0, 0.9, None]],
    }
    text, page = redraw_with(
        lidkit,
        evaluators=[{"name": "mine", "metrics": {"oddness": 0.125}, "tables": [shares]}],
        training=[{"name": "net", "tables": [epochs]}],
    )
    assert "oddness 0.1250\n\n  Vowels\n" in text
    assert "--share:0.250" in page
    charts = page.split("Epochs")[1].split("</figure>")[0].split("<svg")[1:]
    assert [re.findall(r"<title>(.*?)</title>", chart) for chart in charts] == [
        ["loss at 1: 4", "loss at 2: 0", "dev_loss at 1: 5"],
        ["accuracy at 1: 0.5", "accuracy at 2: 0.9"],
    ]


def test_ragged_and_mistyped_tables_are_still_drawn_as_text(lidkit, three_labels):
    lidkit("run", "run.ini", "--out", "kept")
    pick = random.Random(1)
    cells = [
        None,
        True,
        0,
        -3,
        2**62,
        0.0,
        0.5,
        1e300,
        -1e300,
        1e-320,
        "",
        " ",
        MARKUP,
        "\x1b",
        [],
        {},
    ]
    tables = [
        {
            "title": pick.choice(cells),
            "style": style,
            "columns": pick.choices(cells, k=width),
            "rows": [pick.choices(cells, k=width + pick.randint(-1, 1)) for _ in range(height)],
        }
        for style in ("plain", "bars", "heat-map", "curves", None)
        for width in (0, 1, 2, 5, 30)
        for height in (0, 1, 2, 35)
    ]
    text, page = redraw_with(lidkit, evaluators=[{"tables": tables}, None], training=[7])
    assert "\x1b" not in text
    assert "<script" not in page
    assert page.count("<figcaption>") > len(tables)


def test_csv_export_holds_the_json_figures(lidkit, three_labels):
    ranked = sorted(lidkit.json("run", "run.ini")["results"], key=lambda row: row["rank"])
    exported = list(csv.DictReader(io.StringIO(lidkit("run", "run.ini", "--export", "csv"))))
    assert len(exported) == 2
    for line, row in zip(exported, ranked, strict=True):
        assert line["nb.alpha"] == row["setting"]["nb.alpha"]
        found = [float(line[key]) for key in ("accuracy", "macro_f1_low", "macro_f1_high")]
        assert found == pytest.approx([row["accuracy"], *row["macro_f1_interval"]])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("leaderboard.csv", ',"\'=a_b&<i>%{x};""$.jsonl",'),
        ("leaderboard.md", r'| =a\_b&amp;&lt;i&gt;%{x};"\$.jsonl |'),
        ("leaderboard.tex", r'& =a\_b\&\textless{}i\textgreater{}\%\{x\};"\$.jsonl &'),
        ("report.html", ">=a_b&amp;&lt;i&gt;%{x};&quot;$.jsonl<"),
    ],
)
def test_settings_stay_text_in_each_export(lidkit, three_labels, name, expected):
    odd = '=a_b&<i>%{x};"$.jsonl'
    shutil.copy(lidkit.folder / "train.jsonl", lidkit.folder / odd)
    lidkit.write("run.ini", CONFIG + f"    data.train = train.jsonl | {odd}\n")
    lidkit("run", "run.ini", "--out", "kept")
    assert expected in (lidkit.folder / "kept" / name).read_text()


BASELINE = "--set=classifier.baseline.plugin=naive-bayes", "--set=baseline.features=letters"


def test_the_page_names_its_data_and_shows_its_config(lidkit, three_labels):
    lidkit("run", "run.ini", "--out", "kept", "--set=mistakes.top=7")
    lidkit("report", "kept")
    for name in ("kept/report.html", "report.html"):
        page = (lidkit.folder / name).read_text()
        assert "test.jsonl" in page.split("<h1>")[0]
        assert re.search(r"data.train</td><td[^>]*>train.jsonl</td><td[^>]*>3<", page)
        config = html.unescape(re.search(r"<pre[^>]*>(.*)</pre>", page, re.DOTALL)[1])
        assert config == (lidkit.folder / "kept/config.ini").read_text()
        assert "top = 7" in config


def test_a_step_that_the_sweep_does_not_affect_has_one_row(lidkit, three_labels):
    output = lidkit("run", "run.ini", *BASELINE, "--out", "kept").split("Leaderboard")[1]
    ranks = re.findall(r"\n +(\d)  (nb|baseline) ", output)
    assert [rank for rank, _ in ranks] == ["1", "2", "3"]
    assert sorted(name for _, name in ranks) == ["baseline", "nb", "nb"]
    assert (lidkit.folder / "kept/report.html").read_text().count("<bdi>baseline") == 1
    swept = lidkit(
        "run", "run.ini", *BASELINE, "--set=sweep.letters.ngrams=1|2", "--export=markdown"
    )
    assert swept.count("| baseline |") == 2


def curve_heights(lidkit, curves):
    """The pixel of each point, by chart, for a sweep whose rows are made to score so."""
    lidkit("run", "run.ini", "--set=sweep.nb.alpha=1|2|3|4", "--out", "kept")
    for index in range(4):
        path = lidkit.folder / f"kept/parts/{index + 1}.json"
        part = json.loads(path.read_text())
        (entry,) = part["entries"]
        part["entries"] = [
            {**entry, "row": {**entry["row"], "name": name, "macro_f1": scores[index]}}
            for name, scores in curves.items()
        ]
        path.write_text(json.dumps(part))
    lidkit("report", "kept")
    sweep = (lidkit.folder / "report.html").read_text().split('id="sweep"')[1].split("<h2>")[0]
    return [list(map(float, re.findall(r'cy="(.*?)"', svg))) for svg in sweep.split("<svg")[1:]]


@pytest.mark.parametrize(
    "curves",
    [
        {"a": [0.41, 0.962, 0.967, 0.971]},
        {"a": [0.951, 0.953, 0.955, 0.957], "b": [0.601, 0.603, 0.605, 0.607]},
    ],
    ids=["an outlier", "two levels"],
)
def test_small_differences_show_in_curves(lidkit, three_labels, curves):
    charts = curve_heights(lidkit, curves)
    assert len(charts) == len(curves)
    for heights in charts:
        assert all(lower - higher > 12 for lower, higher in itertools.pairwise(heights))
        assert 12 <= min(heights) < max(heights) <= 214


def test_f1_by_model_and_label_holds_the_reports_figures(lidkit, three_labels):
    best = min(lidkit.json("run", "run.ini")["results"], key=lambda row: row["rank"])
    exported = lidkit("run", "run.ini", "--export=csv", "--by-label", "--out=kept")
    first, _ = csv.DictReader(io.StringIO(exported))
    assert first.pop("model") == f"nb (nb.alpha = {best['setting']['nb.alpha']})"
    expected = {row[0]: row[3] for row in best["evaluators"][0]["tables"][0]["rows"]}
    assert {label: float(f1) for label, f1 in first.items()} == expected
    assert (lidkit.folder / "kept/f1-by-label.csv").read_text() == exported
    lidkit.write("run.ini", CONFIG.replace("plugin = report", "plugin = errors"))
    assert "plugin=report" in lidkit.error("run", "run.ini", "--export=csv", "--by-label")


@pytest.mark.parametrize(
    ("packages", "flags"),
    [
        ("booktabs", []),
        ("booktabs", ["--set=data.test=", "--set=data.folds=2"]),
        ("booktabs,graphicx", ["--by-label"]),
        ("booktabs,graphicx", ["--set=sweep.data.test=a_b&%{x}$^~.csv|ta-test.csv"]),
        ("booktabs,graphicx", ["--set=pipeline.metric=weighted_f1"]),
    ],
    ids=str,
)
def test_latex_compiles_and_fits_a_column(lidkit, packages, flags):
    pdflatex = shutil.which("pdflatex") or pytest.skip("LaTeX is not installed")
    shutil.copytree(lidkit.source / "examples/dravidian", lidkit.folder, dirs_exist_ok=True)
    shutil.copy(lidkit.folder / "ta-test.csv", lidkit.folder / "a_b&%{x}$^~.csv")
    table = lidkit("run", "dravidian.ini", "--export=latex", *flags)
    assert table.count(r" \\") > 10
    assert not re.search(r"items/s|\d (ms|kB)", table)
    # 219 points is a column of the ACL's papers.
    lidkit.write(
        "paper.tex",
        rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}\textwidth=448pt"
        + f"\n\\begin{{document}}\nText.\n{table}\\end{{document}}\n",
    )
    command = [pdflatex, "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    log = subprocess.run(command, cwd=lidkit.folder, capture_output=True, text=True, check=False)
    assert log.returncode == 0, log.stdout
    assert "Overfull" not in log.stdout


def test_report_writes_its_page_where_asked_and_over_nothing_else(lidkit, three_labels):
    lidkit("run", "run.ini", "--out", "kept")
    lidkit("report", "kept", "--json")
    assert not (lidkit.folder / "report.html").exists()
    for flags, page in (
        ((), "report.html"),
        ((), "report.html"),
        (("--out", "page.html"), "page.html"),
        (("--out", "new/folder"), "new/folder/report.html"),
    ):
        assert "Leaderboard" in lidkit("report", "kept", *flags)
        assert "Leaderboard" in (lidkit.folder / page).read_text()
    mine = lidkit.write("report.html", "my own page")
    assert "not a lidkit report" in lidkit.error("report", "kept")
    assert mine.read_text() == "my own page"
