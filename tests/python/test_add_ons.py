"""Add-ons, in fresh interpreters whose library has a stand-in for the ready model."""

import os
import shutil
import subprocess
import sys

from conftest import BUILD, SOURCE

PRELUDE = """
import lidkit, pathlib, pickle, warnings
def train(texts, labels, settings=None):
    config = "[classifier memo]\\nplugin = memo\\n"
    return lidkit.train(config, (texts, labels), settings=settings)
def answers(model, **options):
    return [answer.label for answer in model.detect(["pona", "ja", "da"], **options)]
"""

FIRST = """
train(["ja", "x" * 9000], ["de", "de"]).save("lidkit-1/ready.lidkit")
settings = {"pipeline.add_on": True, "data.base": "ready", "data.names": "qaa=Pona"}
mine = train(["pona"], ["qaa"], settings)
mine.save("mine.lidkit")
pathlib.Path("mine.pickle").write_bytes(pickle.dumps(mine))
assert len(mine.to_bytes()) == pathlib.Path("mine.lidkit").stat().st_size < 2000
assert mine.describe()["training"][0]["tables"][0]["title"] == "Taken for"
assert answers(lidkit.Model.from_bytes(mine.to_bytes()), codes="name") == ["Pona", "German", "und"]
assert mine.languages("pona")[0]["learned_from"] == "rote"
train(["da"], ["bg"]).save("lidkit-1/ready.lidkit")
"""

LATER = """
assert answers(pickle.loads(pathlib.Path("mine.pickle").read_bytes())) == ["qaa", "de", "und"]
with warnings.catch_warnings(record=True) as caught:
    warnings.simplefilter("always")
    mine = lidkit.Model.load("mine.lidkit")
assert ["another version of the model 'ready'" in str(each.message) for each in caught] == [True]
assert answers(mine) == ["qaa", "und", "bg"]
pickled = pickle.dumps(mine)
pathlib.Path("lidkit-1/ready.lidkit").unlink()
assert answers(pickle.loads(pickled)) == ["qaa", "und", "bg"]
"""


def test_a_saved_add_on_follows_the_base_and_a_pickle_keeps_it(tmp_path):
    shutil.copy(BUILD / ".libs/liblidkit.so.0", tmp_path)
    (tmp_path / "lidkit-1").mkdir()
    glib = subprocess.check_output(["pkg-config", "--cflags", "glib-2.0"], text=True).split()
    plugin = ["-o", tmp_path / "lidkit-1/memo.so", SOURCE / "tests/plugins/memo.c"]
    libraries = ["-L", BUILD / ".libs", "-llidkit"]
    subprocess.check_call(
        ["cc", "-shared", "-fPIC", *plugin, "-I", SOURCE / "include", *glib, *libraries]
    )
    # Preloaded, so that no search order can lead to the build's own ready model.
    preloaded = f"{os.environ.get('LD_PRELOAD', '')} {tmp_path}/liblidkit.so.0"
    for code in (FIRST, LATER):
        subprocess.check_call(
            [sys.executable, "-W", "error::UserWarning", "-c", PRELUDE + code],
            cwd=tmp_path,
            env={**os.environ, "LD_PRELOAD": preloaded},
        )
