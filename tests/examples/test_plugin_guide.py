"""doc/writing-plugins.md shows the examples that other tests build."""

import re

import pytest
from conftest import SOURCE

GUIDE = (SOURCE / "doc/writing-plugins.md").read_text()


@pytest.mark.parametrize(
    ("language", "files"), [("c", "plugin/*.c"), ("python", "python-plugin/*.py")]
)
def test_its_code_is_the_examples(language, files):
    shown = re.findall(f"^```{language}\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    assert len(shown) >= 5
    assert set(shown) == {path.read_text() for path in (SOURCE / "examples").glob(files)}
