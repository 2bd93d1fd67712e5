"""Adds the column `language`, a label and a confidence, to a Parquet corpus."""

import argparse
import os
import posixpath
from collections.abc import Callable
from pathlib import Path

import languages
import pyarrow
from pyarrow import dataset, fs
from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import arrow_udf


def send_model(spark: SparkSession, model: Path | None) -> str | None:
    """Sends the workers the model file, unless they are to use the ready model."""
    spark.sparkContext.addPyFile(languages.__file__)
    if model:
        spark.sparkContext.addFile(str(model.absolute()))
    return model.name if model else None


def language_udf(spark: SparkSession, model: Path | None = None) -> Callable[..., Column]:
    """For any query: `rows.withColumn("language", language_udf(spark)("text"))`."""
    name = send_model(spark, model)

    @arrow_udf(languages.SCHEMA)
    def language(texts: pyarrow.Array) -> pyarrow.Array:
        return languages.detect(texts, name)

    return language


def locate(place: str) -> tuple[fs.FileSystem, str]:
    return fs.FileSystem.from_uri(place if "://" in place else os.path.abspath(place))


def label_files(
    spark: SparkSession,
    corpus: str,
    output: str,
    text_column: str = "text",
    new_column: str = "language",
    model: Path | None = None,
) -> None:
    """Gives each task a file to read and write for itself, so no text passes through the JVM."""
    name = send_model(spark, model)
    (source, top), (target, folder) = locate(corpus), locate(output)
    if target.get_file_info(folder).type != fs.FileType.NotFound:
        raise FileExistsError(f"{output} exists already")
    paths = dataset.dataset(top, filesystem=source).files

    def label(path: str) -> None:
        inner = posixpath.relpath(path, top) if path != top else posixpath.basename(path)
        copy = posixpath.join(folder, inner)
        languages.label_file((source, path), (target, copy), text_column, new_column, name)

    spark.sparkContext.parallelize(paths, len(paths)).foreach(label)
    target.open_output_stream(posixpath.join(folder, "_SUCCESS")).close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the Parquet file or folder to read")
    parser.add_argument("output", help="the folder to write, which must not exist")
    parser.add_argument("--model", type=Path, help="a model file; the ready model if left out")
    parser.add_argument("--text-column", default="text")
    parser.add_argument("--new-column", default="language")
    parser.add_argument("--by-file", action="store_true", help="let the workers read and write")
    arguments = parser.parse_args()
    text_column, new_column = arguments.text_column, arguments.new_column

    with SparkSession.builder.appName("lidkit").getOrCreate() as spark:
        corpus = spark.read.parquet(arguments.corpus)
        if new_column.lower() in map(str.lower, corpus.columns):
            parser.error(f"the corpus has a column {new_column}; choose another with --new-column")
        if arguments.by_file:
            label_files(
                spark, arguments.corpus, arguments.output, text_column, new_column, arguments.model
            )
        else:
            language = language_udf(spark, arguments.model)
            labelled = corpus.withColumn(new_column, language(corpus[text_column]))
            labelled.write.parquet(arguments.output)


if __name__ == "__main__":
    main()
