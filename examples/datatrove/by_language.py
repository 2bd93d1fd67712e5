"""Sorts folders of JSON Lines by language, as FineWeb-2's first step does, with lidkit's filter."""

import argparse

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from lidkit.datatrove import LanguageFilter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="a folder of JSON Lines files, whose rows have a text")
    parser.add_argument("target", help="the folder to write")
    parser.add_argument("--languages", nargs="+", help="keep only these, such as swh_Latn")
    parser.add_argument("--tasks", type=int, default=2)
    options = parser.parse_args()
    pipeline = [
        JsonlReader(options.source),
        LanguageFilter(
            options.languages,
            backend="glotlid",
            exclusion_writer=JsonlWriter(f"{options.target}/removed"),
        ),
        JsonlWriter(f"{options.target}/kept", "${language}_${language_script}/${rank}.jsonl.gz"),
    ]
    LocalPipelineExecutor(pipeline, options.tasks, logging_dir=f"{options.target}/logs").run()


if __name__ == "__main__":
    main()
