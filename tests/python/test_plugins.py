"""Plugins in Python, from the package, where they run in the program's own interpreter."""

import os
import pickle
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor

import lidkit
import pytest
from conftest import SOURCE, command, python

EXAMPLE = SOURCE / "examples" / "python-plugin"
CONFIG = "[classifier c]\nplugin = mine\n"
DATA = (["yes", "ja"], ["en", "de"])
PLUGIN = """
import signal, lidkit_plugin
class Mine(lidkit_plugin.Classifier):
    '''mine'''
    def fit(self, train):
        {fit}
        return {{}}
    def predict(self, batch):
        {predict}
        return [{row}] * len(batch)
def interrupt():
    signal.raise_signal(signal.SIGINT)
    while True: pass
"""


def define(folder, fit="pass", predict="pass", row=(1, 3)):
    (folder / "mine.py").write_text(PLUGIN.format(fit=fit, predict=predict, row=row))


@pytest.mark.skipif(
    not os.path.exists(os.path.join(*sysconfig.get_config_vars("LIBDIR", "INSTSONAME"))),
    reason="the command needs this Python's shared library",
)
def test_threads_share_a_model_that_answers_as_the_command_does(texts, tmp_path, monkeypatch):
    model = lidkit.train(EXAMPLE / "plugins.ini", plugin_path=EXAMPLE)
    model.save(tmp_path / "model")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    printed = command("detect", "-m", tmp_path / "model", "--plugin-path", EXAMPLE, lines=texts)
    expected = printed.split()[::2]
    model = pickle.loads(pickle.dumps(model))
    with ThreadPoolExecutor(4) as pool:
        many = pool.submit(model.detect, texts * 50, threads=3)
        assert [answer.label for answer in pool.map(model.detect, texts)] == expected
        assert [answer.label for answer in many.result()] == expected * 50


def test_an_edited_file_is_read_again_and_older_models_keep_their_code(tmp_path):
    define(tmp_path)
    first = lidkit.train(CONFIG, DATA, plugin_path=tmp_path)
    define(tmp_path, row=(3, 1))
    os.utime(tmp_path / "mine.py", (0, 0))
    assert lidkit.train(CONFIG, DATA, plugin_path=tmp_path).detect("a") == ("de", 0.75)
    assert first.detect("a") == ("en", 0.75)


def test_an_edited_module_beside_it_is_read_again(tmp_path):
    define(tmp_path, predict="import the_row", row="the_row.row")
    for row, answer in [("1, 3", "en"), ("3.0, 1", "de")]:
        (tmp_path / "the_row.py").write_text(f"row = {row}")
        assert lidkit.train(CONFIG, DATA, plugin_path=tmp_path).detect("a") == (answer, 0.75)


def test_progress_warnings_and_exceptions_reach_the_program(tmp_path):
    define(tmp_path, fit="train.progress(0.5, 'half'); train.warn('odd')", predict="{}['key']")
    calls = []
    with pytest.warns(UserWarning, match="odd"):
        model = lidkit.train(
            CONFIG, DATA, plugin_path=tmp_path, progress=lambda *call: calls.append(call)
        )
    assert ("c", 0.5, "half") in calls
    with pytest.raises(lidkit.PluginError, match=r"mine\.py:9: KeyError: 'key'"):
        model.detect("a")


@pytest.mark.parametrize("method", ["fit", "predict"])
def test_ctrl_c_stops_a_plugin_that_never_returns(tmp_path, method):
    """The signal goes to the plugin's thread, so it wakes no other."""
    define(tmp_path, **{method: "interrupt()"})
    code = f"""if True:
        import lidkit, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            lidkit.train({CONFIG!r}, {DATA!r}, plugin_path={str(tmp_path)!r}).detect("a")
        except KeyboardInterrupt:
            print("stopped", lidkit.detect("Wo ist der Bahnhof?").label)
    """
    assert python(code) == "stopped de\n"
