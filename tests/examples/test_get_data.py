"""examples/get-data, against a local folder in the place of the corpus's repository."""

import os
import shutil
import subprocess

import pytest

PARTS = ("train", "dev")


@pytest.fixture
def mirror(tmp_path):
    folder = tmp_path / "mirror"
    folder.mkdir()
    return folder


def get_data(lidkit, mirror, *arguments):
    return subprocess.run(
        [lidkit.source / "examples" / "get-data", *arguments],
        cwd=lidkit.folder,
        env={**os.environ, "SAGT_URL": mirror.as_uri()},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


def test_fetches_checked_files_once_and_shows_the_licence(lidkit, mirror, real_data):
    originals = {part: real_data / "tasks" / "sagt" / f"{part}.conllu" for part in PARTS}
    for part, original in originals.items():
        shutil.copy(original, mirror / f"qtd_sagt-ud-{part}.conllu")
    lidkit.write("my data/dev.conllu", "cut short")

    result = get_data(lidkit, mirror, "my data")
    assert result.returncode == 0, result.stderr
    assert "CC BY-NC-SA 4.0" in result.stdout
    assert {path.name: path.read_bytes() for path in (lidkit.folder / "my data").iterdir()} == {
        original.name: original.read_bytes() for original in originals.values()
    }

    shutil.rmtree(mirror)
    assert get_data(lidkit, mirror, "my data").returncode == 0


def test_keeps_nothing_with_a_wrong_checksum(lidkit, mirror):
    (mirror / "qtd_sagt-ud-train.conllu").write_text("something else")
    result = get_data(lidkit, mirror)
    assert result.returncode == 1
    assert "qtd_sagt-ud-train.conllu has the wrong checksum" in result.stderr
    assert not list((lidkit.folder / "sagt").iterdir())


def test_names_a_file_that_it_cannot_fetch(lidkit, mirror):
    result = get_data(lidkit, mirror)
    assert result.returncode == 1
    assert f"cannot download {mirror.as_uri()}/qtd_sagt-ud-train.conllu" in result.stderr


def test_refuses_a_flag(lidkit, mirror):
    result = get_data(lidkit, mirror, "--help")
    assert result.returncode == 2
    assert "usage:" in result.stderr
