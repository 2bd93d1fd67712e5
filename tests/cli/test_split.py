"""`detect --split`: compressed files, the summary, and folders that survive being stopped."""

import fcntl
import gzip
import json
import os
import pty
import random
import resource
import subprocess
import time
from collections import defaultdict

import pytest
from warc_files import page, record

TEXTS = {
    "de": "Wann fährt der nächste Zug nach Hamburg",
    "en": "When does the next train to London leave",
    "fr": "Nous habitons près de la gare depuis dix ans",
}
GERMAN, ENGLISH, FRENCH = TEXTS.values()
UNPACK = {
    ".zst": lambda packed: subprocess.check_output(["zstd", "-dcq"], input=packed),
    ".gz": gzip.decompress,
}


def objects(lines):
    return [json.loads(line) for line in lines.splitlines()]


def files_in(folder):
    """What the files that show hold, by their names without the compression's suffix."""
    return {
        path.stem if path.suffix in UNPACK else path.name: UNPACK.get(path.suffix, bytes)(
            path.read_bytes()
        ).decode()
        for path in folder.glob("[!.]*.*")
    }


def write_logs(lidkit, count, rows):
    """Returns the inputs' names, and what their split must hold. French first comes late."""
    generator, names, expected = random.Random(1), [], defaultdict(list)
    for number in range(count):
        lines = []
        for label in generator.choices(list(TEXTS)[: 2 + (number > 0)], k=rows):
            row = {"text": TEXTS[label], "id": generator.randbytes(250).hex()}
            lines.append(json.dumps(row) + "\n")
            expected[f"{label}.jsonl"].append(lines[-1])
        names.append(lidkit.write(f"{number}.jsonl", "".join(lines).encode()).name)
    return names, {name: "".join(lines) for name, lines in expected.items()}


SPLIT = ("detect", "--format", "jsonl", "--split", "out")


@pytest.mark.parametrize(("compression", "suffix"), [("zstd", "zst"), ("gzip", "gz")])
def test_compressed_files_hold_the_same_rows(lidkit, compression, suffix):
    names, expected = write_logs(lidkit, 2, 4000)
    lidkit(*SPLIT, "--compress", compression, *names)
    assert files_in(lidkit.folder / "out") == expected
    assert (lidkit.folder / f"out/de.jsonl.{suffix}").stat().st_size < len(expected["de.jsonl"])


@pytest.mark.parametrize(
    ("flags", "contents", "name"),
    [
        (["--format=csv"], f"id,text\r\n=1,{GERMAN}\r\n", "de.csv"),
        (["--format=jsonl"], json.dumps({"text": GERMAN, "label": 1}), "de.jsonl"),
        (["--format=warc"], page(GERMAN), "de.jsonl"),
    ],
)
def test_rows_with_confidence_are_those_that_detect_prints(lidkit, flags, contents, name):
    usual = lidkit("detect", *flags, stdin=contents)
    lidkit("detect", *flags, "--with-confidence", "--split=out", stdin=contents)
    assert files_in(lidkit.folder / "out") == {name: usual}
    assert lidkit("detect", *flags, "--with-confidence", "--keep=de", stdin=contents) == usual


def test_lines_with_confidence_become_objects(lidkit):
    lidkit("detect", "--with-confidence", "--split=out", stdin=GERMAN)
    (row,) = objects(files_in(lidkit.folder / "out")["de.jsonl"])
    assert row == {"text": GERMAN, **lidkit.json("detect", stdin=GERMAN)}


def test_the_summary_counts_everything(lidkit):
    generator = random.Random(2)
    texts = [" ".join(generator.sample(GERMAN.split(), n % 4 + 1)) for n in range(300)]
    others = record("request", b"GET /", "application/http") * 3 + b"junk\n"
    lidkit.write("a.wet", b"".join(map(page, [*texts, ENGLISH])) + others)
    flags = ("detect", "--skip-bad-rows", "--keep=de", "a.wet", "a.wet", "--split")
    german, totals = objects(lidkit(*flags, "out", "--json"))
    written = files_in(lidkit.folder / "out")["de.jsonl"]
    confidences = sorted(row["confidence"] for row in objects(written))
    assert (german["rows"], german["bytes"]) == (len(confidences), len(written.encode()))
    for percent in (10, 50, 90):
        exact = confidences[-(-percent * len(confidences) // 100) - 1]
        step = 0.0001 if exact >= 0.99 else 0.001 if exact >= 0.9 else 0.01
        assert 0 <= round(exact - german["confidence"][f"p{percent}"], 4) < step
    rejected = 602 - len(confidences)
    assert totals == {"rows_read": 602, "rejected": rejected, "bad_rows": 2, "other_records": 6}
    piped = lidkit.run(*flags, "again")
    assert piped.stdout == f"de\t{german['rows']}\n"
    assert f" {german['bytes']}  {german['confidence']['p10']:.4f}" in piped.stderr
    assert f"Rejected: {rejected}. Skipped: 2 bad, 6 of no text." in piped.stderr


def test_a_terminal_shows_progress_and_a_table(lidkit):
    names, _ = write_logs(lidkit, 2, 10)
    screen, terminal = pty.openpty()
    environment = {**lidkit.environment, "TERM": "xterm"}
    command = [lidkit.program, *SPLIT, *names]
    subprocess.run(
        command, cwd=lidkit.folder, env=environment, stdout=terminal, stderr=terminal, check=True
    )
    shown = b""
    while b"Rows read" not in shown:
        shown += os.read(screen, 4096)
    assert b"%  file: 1 of 2, 0.jsonl" in shown
    assert b"\033[Klabel " in shown


def test_redirected_counts_are_the_same_beside_a_terminal(lidkit):
    names, _ = write_logs(lidkit, 2, 10)
    counts = lidkit(*SPLIT, *names)
    (lidkit.folder / "out").rename(lidkit.folder / "piped")
    _, terminal = pty.openpty()
    command = [lidkit.program, *SPLIT, *names]
    printed = subprocess.check_output(
        command, cwd=lidkit.folder, env=lidkit.environment, stderr=terminal, text=True
    )
    assert printed == counts


@pytest.mark.parametrize("flags", [[], ["--compress=zstd"]])
def test_a_kill_at_any_time_loses_and_doubles_nothing(lidkit, flags):
    names, expected = write_logs(lidkit, 4, 6000)
    command, out = [*SPLIT, "--resume", "--json", *flags, *names], lidkit.folder / "out"
    started = time.monotonic()
    summary = lidkit(*command)
    seconds = time.monotonic() - started
    out.rename(lidkit.folder / "undisturbed")
    generator, stops = random.Random(3), 0
    for attempt in range(200):
        process = subprocess.Popen(
            [lidkit.program, *command], cwd=lidkit.folder, env=lidkit.environment
        )
        time.sleep(generator.uniform(0, 0.6 * seconds))
        process.kill()
        process.wait()
        found = files_in(out)
        if not found or (out / "INCOMPLETE").exists():
            stops += bool(found)
            for name, rows in found.items():
                assert rows.endswith("\n")
                assert expected[name].startswith(rows)
            continue
        assert found == expected
        assert lidkit(*command) == summary
        assert [path.name for path in out.glob(".*")] == [".summary.json"]
        if stops >= 12:
            return
        out.rename(lidkit.folder / f"finished{attempt}")
    lidkit(*command)
    assert stops
    assert files_in(out) == expected


@pytest.mark.parametrize("limit", [100, 300_000, 3_000_000])
def test_a_full_disk_leaves_whole_rows_to_go_on_from(lidkit, limit):
    names, expected = write_logs(lidkit, 4, 5000)
    out = lidkit.folder / "out"
    message = lidkit.error(
        *SPLIT, *names, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert "cannot write out/" in message
    assert (out / "INCOMPLETE").exists()
    assert all(rows.endswith("}\n") for rows in files_in(out).values())
    lidkit(*SPLIT, *names, "--resume")
    assert files_in(out) == expected
    assert not (out / "INCOMPLETE").exists()


@pytest.fixture
def stopped(lidkit):
    """A split that has met a bad row at the end of the second of three inputs."""
    names, expected = write_logs(lidkit, 3, 30)
    good = (lidkit.folder / "1.jsonl").read_bytes()
    lidkit.write("1.jsonl", good + '{"text": "Мы живём между вокзалом и церковью"}\n{\n'.encode())
    lidkit.write("least.txt", "de=0.1")
    command = (*SPLIT, "--min-confidence=@least.txt", *names)
    assert "out is incomplete" in lidkit.error(*command)
    assert sum(rows.count("\n") for rows in files_in(lidkit.folder / "out").values()) == 61
    return command, good, expected


def test_a_mended_input_is_read_again_and_a_finished_one_is_not(lidkit, stopped):
    command, good, expected = stopped
    lidkit.write("1.jsonl", good)
    (lidkit.folder / "0.jsonl").unlink()
    mine = lidkit.write("out/mine.jsonl", "{}\n")
    lidkit(*command, "--resume", "--threads=3")
    assert files_in(lidkit.folder / "out") == {**expected, mine.name: "{}\n"}


def test_bad_rows_may_be_skipped_from_then_on(lidkit, stopped):
    totals = objects(lidkit(*stopped[0], "--resume", "--skip-bad-rows", "--json"))[-1]
    assert (totals["rows_read"], totals["bad_rows"]) == (91, 1)


@pytest.mark.parametrize(
    ("more", "changed", "message"),
    [
        ([], None, "--resume goes on"),
        (["--resume", "--compress=gzip"], None, "--compress differs"),
        (["--resume", "--by-line"], None, "--by-line differs"),
        (["--resume", "--top=2"], None, "--top differs"),
        (["--resume", "-m", "romanised"], None, "the model differs"),
        (["--resume", "0.jsonl"], None, "other inputs"),
        (["--resume"], "least.txt", "@least.txt differs"),
        (["--resume"], "0.jsonl", "0.jsonl has changed"),
        (["--resume"], "out/de.jsonl", "de.jsonl has lost rows"),
        (["--resume"], "out/.summary.json", "cannot read out/.summary.json"),
    ],
)
def test_another_split_is_refused(lidkit, stopped, more, changed, message):
    if changed:
        lidkit.write(changed, "de=0.2")
    command = [word for word in stopped[0] if "-m" not in more or "@" not in word]
    before = files_in(lidkit.folder / "out")
    assert message in lidkit.error(*command, *more)
    assert files_in(lidkit.folder / "out") == before


def test_a_resumed_table_keeps_its_one_header(lidkit):
    lidkit.write("a.csv", f"id,text\n1,{GERMAN}\n")
    lidkit.write("b.csv", f"text,id\n{GERMAN},2\n")
    command = ("detect", "--text-column=text", "--split=out", "--resume", "a.csv", "b.csv")
    for _ in range(2):
        assert "b.csv has other columns" in lidkit.error(*command)
    lidkit.write("b.csv", f"id,text\n2,{GERMAN}\n")
    lidkit(*command)
    assert files_in(lidkit.folder / "out") == {"de.csv": f"id,text\n1,{GERMAN}\n2,{GERMAN}\n"}


def test_many_small_inputs_resume_from_a_shared_checkpoint(lidkit):
    names, expected = write_logs(lidkit, 60, 2)
    (lidkit.folder / names[50]).rename(lidkit.folder / "away")
    lidkit.error(*SPLIT, *names)
    (lidkit.folder / "away").rename(lidkit.folder / names[50])
    lidkit(*SPLIT, *names, "--resume")
    assert files_in(lidkit.folder / "out") == expected


def test_resume_takes_no_folder_of_others_or_of_a_pipe_or_in_use(lidkit):
    lidkit.write("mine/de.txt", "mine")
    assert "holds files already" in lidkit.error("detect", "--split=mine", "--resume")
    lidkit("detect", "--split=out", stdin=GERMAN)
    assert "was a pipe" in lidkit.error("detect", "--split=out", "--resume", stdin=ENGLISH)
    folder = os.open(lidkit.folder / "out", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "another process" in lidkit.error("detect", "--split=out", "--resume")
    os.close(folder)


@pytest.mark.parametrize(
    "flags", [["--resume"], ["--compress=zstd"], ["--split=a", "--compress=7z"]]
)
def test_flags_that_cannot_apply_are_refused(lidkit, flags):
    assert flags[-1].split("=")[0] in lidkit.error("detect", *flags, status=2)
    assert not any(lidkit.folder.iterdir())
