"""`make check-spark`: the example on a real cluster of two executors, beside `lidkit detect`."""

import os
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from pyspark.sql import SparkSession

SOURCE = Path(__file__).resolve().parents[2]
LIDKIT = Path(os.environ["LIDKIT_BUILD"]) / "lidkit"
EXAMPLE = SOURCE / "examples" / "spark"
MASTER = "local-cluster[2,1,1024]"
CONF = {"spark.ui.enabled": "false", "spark.scheduler.minRegisteredResourcesRatio": "1"}

sys.path.insert(0, str(EXAMPLE))
os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["PYSPARK_PYTHON"] = sys.executable
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"

ROWS = (SOURCE / "examples/naive-bayes/test.tsv").read_text().splitlines()[1:]
TEXTS = [*(row.split("\t")[1] for row in ROWS), None, "", " ja "] * 100


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    table = pandas.DataFrame({"id": range(len(TEXTS)), "text": TEXTS})
    for part in range(4):
        table[part::4].to_parquet(folder / f"{part}.parquet", index=False)
    return folder


def assert_equals_the_command(table, *flags):
    lines = "".join(f"{text or ''}\n" for text in TEXTS)
    printed = subprocess.check_output([LIDKIT, "detect", *flags], input=lines, text=True)
    labels, confidences = zip(*(line.split("\t") for line in printed.splitlines()), strict=True)
    answers = table.sort_values("id")["language"]
    assert tuple(answer["label"] for answer in answers) == labels
    expected = pytest.approx(list(map(float, confidences)), abs=1e-4)
    assert [answer["confidence"] for answer in answers] == expected


@pytest.mark.parametrize("flags", [[], ["--by-file"]])
def test_the_script_with_a_trained_model(corpus, tmp_path, flags):
    model, output = tmp_path / "eight.lidkit", tmp_path / "output"
    config = SOURCE / "examples/naive-bayes/eight-languages.ini"
    subprocess.run([LIDKIT, "train", config, "-o", model], check=True)
    submit = ["spark-submit", "--master", MASTER]
    for key, value in CONF.items():
        submit += ["--conf", f"{key}={value}"]
    script = [EXAMPLE / "label_corpus.py", corpus, output, "--model", model, *flags]
    subprocess.run([*submit, *script], cwd=tmp_path, check=True)
    assert_equals_the_command(pandas.read_parquet(output), "-m", model)


def test_a_fasttext_file_reaches_the_workers(corpus):
    from label_corpus import language_udf

    model = SOURCE / "tests/fixtures/v1/fasttext.bin"
    with SparkSession.builder.master(MASTER).config(map=CONF).getOrCreate() as spark:
        language = language_udf(spark, model)
        labelled = spark.read.parquet(str(corpus)).withColumn("language", language("text"))
        assert_equals_the_command(labelled.toPandas(), "-m", model)


def test_by_file_keeps_what_spark_wrote(corpus, tmp_path):
    """Partitions, old-style timestamps, and a list of columns in the metadata."""
    from label_corpus import label_files

    source, output = str(tmp_path / "source"), str(tmp_path / "output")
    with SparkSession.builder.master(MASTER).config(map=CONF).getOrCreate() as spark:
        rows = spark.read.parquet(str(corpus)).selectExpr(
            "*", "id % 2 as half", "timestamp_seconds(id) as time"
        )
        rows.write.partitionBy("half").parquet(source)
        label_files(spark, source, output)
        before, after = (spark.read.parquet(path).sort("id") for path in (source, output))
        assert after.drop("language").schema == before.schema
        assert after.drop("language").collect() == before.collect()
        assert_equals_the_command(after.toPandas())
        with pytest.raises(FileExistsError):
            label_files(spark, source, output)


def test_each_worker_loads_the_ready_model_once(corpus):
    from label_corpus import language_udf

    def count_loads(batches):
        import languages

        list(batches)
        cache = languages.worker_model.cache_info()
        # Each executor starts its workers from a process of its own.
        yield pandas.DataFrame([(os.getppid(), cache.misses, cache.hits)])

    with SparkSession.builder.master(MASTER).config(map=CONF).getOrCreate() as spark:
        language = language_udf(spark)
        rows = spark.read.parquet(str(corpus)).repartition(8)
        assert_equals_the_command(rows.withColumn("language", language("text")).toPandas())
        workers = rows.mapInPandas(count_loads, "executor long, loads long, uses long").toPandas()
    assert workers["executor"].nunique() == 2
    assert workers["loads"].max() == 1
    assert workers["uses"].max() > 0
