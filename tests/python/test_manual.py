"""The manual's examples of other libraries and languages, run as they stand."""

import os
import re
import shutil
import subprocess

import pytest
from conftest import BUILD, SOURCE


def example(page, mark):
    blocks = re.findall(r"^```\w+\n(.*?)^```", (SOURCE / "doc" / page).read_text(), re.M | re.S)
    (block,) = (block for block in blocks if mark in block)
    return block


@pytest.mark.parametrize("library", ["pandas", "datasets"])
def test_data_frames(library):
    pytest.importorskip(library)
    code = example("python.md", f"import {library}")
    assert "\nassert " in code
    exec(code, {})


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_a_long_lived_pipe():
    printed = subprocess.check_output(
        ["node", "-e", example("labelling.md", "child_process")],
        env=os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "LD_PRELOAD": ""},
        text=True,
        timeout=60,
    )
    assert printed == "de\nfr\n"
