"""examples/transformer, on a real model from the Hugging Face Hub: `make check-transformer`."""

import shutil

from conftest import SOURCE
from toolchain import python_environment


def test_it_learns_reopens_without_the_hub_and_votes_with_the_crf(lidkit):
    for name in ["code-mixed", "transformer"]:
        shutil.copytree(SOURCE / "examples" / name, lidkit.folder / name)
    lidkit.folder /= "transformer"
    lidkit.environment |= python_environment() | {"LIDKIT_PLUGIN_PATH": "."}
    flags = ["--set=transformer.epochs=3", "--set=transformer.batch_size=8"]
    lidkit("train", "transformer.ini", *flags, "-o", "transformer.lidkit", timeout=1800)
    lidkit("train", "../code-mixed/best.ini", "--set=pipeline.output=crf", "-o", "crf.lidkit")

    lidkit.environment |= {"HF_HUB_OFFLINE": "1", "HF_HOME": "empty"}
    accuracy = {row["name"]: row["accuracy"] for row in lidkit.json("run", "vote.ini")["results"]}
    assert set(accuracy) == {"transformer", "crf", "both"}
    assert min(accuracy.values()) > 0.75  # the commonest label has about half of the words

    # Longer than the network's 512 positions, and with a word that has no pieces.
    words = ["the", "house", "\u200b", "is", "big"] * 150
    tagged = lidkit("tag", "-m", "transformer.lidkit", stdin=" ".join(words))
    assert tagged.splitlines()[-2:].count("big\ten") == 1
