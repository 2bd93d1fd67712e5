"""A sweep that is spread over many jobs gives what one process gives."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

KEYS = ("setting", "rank", "accuracy", "macro_f1", "macro_f1_interval", "p_value", "validation")


@pytest.fixture
def example(lidkit):
    return lidkit.source / "examples" / "sweep"


def run_script(lidkit, *command, **variables):
    path = f"{lidkit.program.parent}:{lidkit.environment['PATH']}"
    environment = {**lidkit.environment, "PATH": path, "HOME": str(lidkit.folder), **variables}
    subprocess.run(command, cwd=lidkit.folder, env=environment, check=True, timeout=120)


def assert_parts_equal_the_whole(lidkit, example, parts):
    def summary(results):
        return results["winner"], [[row[key] for key in KEYS] for row in results["results"]]

    merged = lidkit.json("report", *parts)
    assert merged["settings_done"] == 24
    assert summary(merged) == summary(lidkit.json("run", example / "sweep.ini"))


@pytest.mark.skipif(not shutil.which("parallel"), reason="GNU parallel is not installed")
def test_gnu_parallel(lidkit, example):
    folder = lidkit.folder / "my $runs"
    run_script(lidkit, example / "with-parallel", example / "sweep.ini", folder, "3", "--jobs=2")
    assert "ranks first of 24" in (folder / "report.html").read_text()
    assert_parts_equal_the_whole(lidkit, example, folder.glob("part-*"))


def test_shards_that_share_a_folder_leave_a_whole_report(lidkit, example):
    def run_shard(part):
        lidkit("run", example / "sweep.ini", "--shard", f"{part}/3", "--out", "shared")

    with ThreadPoolExecutor() as pool:
        list(pool.map(run_shard, "123"))
    assert "ranks first of 24" in (lidkit.folder / "shared" / "report.html").read_text()


def test_array_script_with_the_variables_that_slurm_sets(lidkit, example):
    for task in "12":
        slurm = {
            "SLURM_ARRAY_TASK_ID": task,
            "SLURM_ARRAY_TASK_MAX": "2",
            "SLURM_CPUS_PER_TASK": "1",
        }
        run_script(lidkit, example / "array.sbatch", example / "sweep.ini", "runs", **slurm)
    assert_parts_equal_the_whole(lidkit, example, ["runs/part-1", "runs/part-2"])
