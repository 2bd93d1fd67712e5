"""The code that Spark's workers run. It is a module of its own so that they import it, and so keep
their model from one task to the next; the code of a main script is sent anew with each task."""

import functools

import lidkit
import pandas
from pyspark import SparkFiles

SCHEMA = "label string, confidence float"


@functools.cache
def worker_model(name: str | None) -> lidkit.Model:
    """The file is mapped, so the workers on one machine share its memory."""
    return lidkit.Model.load(name and SparkFiles.get(name))


def detect(texts: pandas.Series, model_name: str | None) -> pandas.DataFrame:
    """Labels one Arrow batch, on one thread since Spark runs a task on each core."""
    answers = worker_model(model_name).detect(texts.fillna("").tolist(), threads=1)
    return pandas.DataFrame(answers, columns=lidkit.Answer._fields)
