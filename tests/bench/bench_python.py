"""The Python package beside the command, eldc, CLD2 and lingua, and the Spark example."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import harness
from harness import BUILD, DATA, SOURCE, Table, Timing

PEERS = ["eldc", "pycld2", "lingua-language-detector", "pyspark", "pandas", "pyarrow"]

ENVIRONMENT = {
    "PYTHONPATH": f"{BUILD / 'python/site'}:{SOURCE / 'examples/spark'}",
    "PYSPARK_PYTHON": sys.executable,
    "SPARK_LOCAL_IP": "127.0.0.1",
}
BATCH_COPIES = 20
SPARK_COPIES = 50
EXECUTORS = 2


def read_lines(path: str) -> list[str]:
    """New strings each time, since Python caches a string's UTF-8 form after its first use."""
    return Path(path).read_text().split("\n")[:-1]


def quickest(action: Callable[[list[str]], object], path: str, repeats: int) -> float:
    """Seconds per line."""
    times = []
    for _ in range(repeats):
        lines = read_lines(path)
        start = time.perf_counter()
        result = action(lines)
        times.append((time.perf_counter() - start) / len(lines))
        del result
    return min(times)


def batch(path: str, threads: int) -> dict[str, float]:
    import lidkit

    model = lidkit.ready_model()
    return {"seconds": quickest(lambda lines: model.detect(lines, threads=threads), path, 3)}


def column(path: str) -> dict[str, float]:
    """From a pandas column to a frame of answers, on every core."""
    import lidkit
    import pandas

    texts = pandas.Series(read_lines(path), dtype="string[pyarrow]")
    lidkit.detect("warm")
    return {"seconds": quickest(lambda _: lidkit.detect_columns(texts), path, 3)}


def single_calls(name: str, path: str) -> dict[str, float]:
    if name == "lidkit":
        from lidkit import detect
    elif name == "eldc":
        from eldc import detect, init

        init()
    elif name == "cld2":
        from pycld2 import detect
    else:
        from lingua import LanguageDetectorBuilder

        builder = LanguageDetectorBuilder.from_all_languages().with_preloaded_language_models()
        detect = builder.build().detect_language_of

    def each(lines: list[str]) -> None:
        for line in lines:
            detect(line)

    detect("warm")
    return {"seconds": quickest(each, path, 1 if name == "lingua" else 3)}


def spark(path: str, by_file: bool) -> dict[str, float]:
    """The quickest of three passes from Parquet to Parquet, once the cluster is up."""
    import pandas
    from label_corpus import label_files, language_udf
    from pyspark.sql import SparkSession

    corpus, lines = Path(path).with_name("corpus"), read_lines(path)
    corpus.mkdir(exist_ok=True)
    parts = 2 * EXECUTORS
    for part in range(parts):
        pandas.DataFrame({"text": lines[part::parts]}).to_parquet(corpus / f"{part}.parquet")
    builder = SparkSession.builder.master(f"local-cluster[{EXECUTORS},1,1024]")
    with builder.config("spark.ui.enabled", "false").getOrCreate() as session:
        times = []
        for run in range(3):
            output, start = f"{corpus}-{by_file}-{run}", time.perf_counter()
            if by_file:
                label_files(session, str(corpus), output)
            else:
                rows = session.read.parquet(str(corpus))
                rows.withColumn("language", language_udf(session)("text")).write.parquet(output)
            times.append(time.perf_counter() - start)
        return {"seconds": min(times) / len(lines)}


def command(path: Path, count: int, threads: int) -> Timing:
    """Seconds per line, less the time that it takes on no input."""
    flags = ("detect", "--threads", threads)
    loading = harness.lidkit(*flags, harness.write("empty.txt", ""), repeats=3).seconds
    whole = harness.lidkit(*flags, path, stdout=os.devnull, repeats=3).seconds
    return Timing((whole - loading) / count)


def rate(seconds: float) -> str:
    return f"{1 / seconds:,.0f}"


def main() -> None:
    subprocess.run(["make", "-s", "-C", BUILD, "python-package"], stdout=sys.stderr, check=True)
    sentences = harness.read_items(DATA / "dev/lingua-sentences.tsv")[0]

    def write(name: str, lines: list[str]) -> Path:
        path = harness.scratch() / name
        path.write_text("\n".join(lines) + "\n")
        return path

    def measure(function: Callable[..., dict[str, float]], *arguments: object) -> float | None:
        timing = harness.peer(function, *arguments, environment=ENVIRONMENT)
        return timing.seconds if timing else None

    def ours(function: Callable[..., dict[str, float]], *arguments: object) -> float:
        return measure(function, *arguments) or sys.exit(f"{function.__name__} failed")

    many = sentences * BATCH_COPIES
    path = write("many.txt", many)
    table = Table("Python: a batch of sentences, in lines per second", "the command")
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        theirs = command(path, len(many), threads).seconds
        table.ratio(f"threads = {threads}", ours(batch, path, threads), theirs, rate, target=0.8)
    table.ratio("a pandas column, every core", ours(column, path), theirs, rate, target=0.8)

    table = Table("Python: a call per sentence, in calls per second")
    single = ours(single_calls, "lidkit", path)
    table.ratio("eldc", single, measure(single_calls, "eldc", path), rate, target=1.3)
    # pycld2 raises an error at a control character.
    printable = write("printable.txt", [line for line in sentences if line.isprintable()] * 5)
    table.ratio("CLD2", single, measure(single_calls, "cld2", printable), rate)
    sample = write("sample.txt", sentences[::40])
    table.ratio("lingua", single, measure(single_calls, "lingua", sample), rate, target=10)

    corpus = sentences * SPARK_COPIES
    path = write("corpus.txt", corpus)
    table = Table(f"Spark: {len(corpus):,} rows on {EXECUTORS} cores, per second", "the command")
    theirs = command(path, len(corpus), EXECUTORS).seconds
    table.ratio("Parquet to Parquet, by file", ours(spark, path, True), theirs, rate, target=0.3)
    table.ratio("Parquet to Parquet, by a UDF", ours(spark, path, False), theirs, rate)


if __name__ == "__main__":
    main()
