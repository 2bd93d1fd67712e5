"""`make model` says what it lacks before it starts."""

import subprocess


def test_all_that_is_missing_is_named_at_once(lidkit):
    lidkit.write("corpus/twins.tsv", "")
    result = subprocess.run(
        [lidkit.source / "models" / "check-needs", lidkit.folder / "corpus"],
        env={"PATH": str(lidkit.folder)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert result.returncode == 1
    for name in ("zstd", "uconv", "msgpack", "more.tar.zst", "LIDKIT_DATA"):
        assert name in result.stderr
    assert "twins.tsv" not in result.stderr
