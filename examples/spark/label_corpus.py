"""Adds the column `language`, a label and a confidence, to a Parquet corpus."""

import argparse
from collections.abc import Callable
from pathlib import Path

import languages
import pandas
from pyspark.sql import Column, SparkSession
from pyspark.sql.functions import pandas_udf


def language_udf(spark: SparkSession, model: Path | None = None) -> Callable[..., Column]:
    """Sends the workers the model file, unless they are to use the ready model."""
    spark.sparkContext.addPyFile(languages.__file__)
    if model:
        spark.sparkContext.addFile(str(model.absolute()))
    name = model.name if model else None

    @pandas_udf(languages.SCHEMA)
    def language(texts: pandas.Series) -> pandas.DataFrame:
        return languages.detect(texts, name)

    return language


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="the Parquet file or folder to read")
    parser.add_argument("output", help="the folder to write, which must not exist")
    parser.add_argument("--model", type=Path, help="a model file; the ready model if left out")
    parser.add_argument("--text-column", default="text")
    arguments = parser.parse_args()

    with SparkSession.builder.appName("lidkit").getOrCreate() as spark:
        language = language_udf(spark, arguments.model)
        corpus = spark.read.parquet(arguments.corpus)
        labelled = corpus.withColumn("language", language(corpus[arguments.text_column]))
        labelled.write.parquet(arguments.output)


if __name__ == "__main__":
    main()
