"""The code that Spark's workers run. It is a module of its own so that they import it, and so keep
their model from one task to the next; the code of a main script is sent anew with each task."""

import functools
import posixpath
import uuid

import lidkit
import pyarrow
from pyarrow import fs, parquet
from pyspark import SparkFiles

SCHEMA = "label string, confidence float"
ARROW_TYPE = pyarrow.struct([("label", pyarrow.string()), ("confidence", pyarrow.float32())])


@functools.cache
def worker_model(name: str | None) -> lidkit.Model:
    return lidkit.Model.load(name and SparkFiles.get(name))


def detect(texts: pyarrow.Array, model_name: str | None) -> pyarrow.Array:
    """Labels one Arrow batch, on one thread since Spark runs a task on each core."""
    return worker_model(model_name).detect_columns(texts, threads=1).to_struct_array()


def label_file(
    source: tuple[fs.FileSystem, str],
    target: tuple[fs.FileSystem, str],
    text_column: str,
    new_column: str,
    model_name: str | None,
) -> None:
    """Copies a Parquet file with the answers added. It appears only once it is whole."""
    system, path = target
    folder = posixpath.dirname(path)
    system.create_dir(folder)
    draft = f"{folder}/_{uuid.uuid4().hex}"
    with parquet.ParquetFile(
        source[1], filesystem=source[0], coerce_int96_timestamp_unit="us"
    ) as file:
        # The metadata lists the old columns, and Spark would trust it.
        schema = file.schema_arrow.remove_metadata().append(pyarrow.field(new_column, ARROW_TYPE))
        has_int96 = any(column.physical_type == "INT96" for column in file.schema)
        with parquet.ParquetWriter(
            draft, schema, filesystem=system, use_deprecated_int96_timestamps=has_int96
        ) as writer:
            for batch in file.iter_batches(use_threads=False):
                answers = detect(batch[text_column], model_name)
                writer.write_batch(pyarrow.record_batch([*batch.columns, answers], schema=schema))
    system.move(draft, path)
