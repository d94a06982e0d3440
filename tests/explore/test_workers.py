"""Sweeps in real processes, on this computer and on a cluster, and what becomes of them when those die."""

import contextlib
import os
import signal
import socket
import sys
import time

import psutil
import pytest
from distributed import LocalCluster

import sgsandbox as sg
from sgsandbox.explore import sweep
from tests.support import not_under_wine, rows_of, started

WALL = sg.load("wall", overrides={"steps": 30})
VARY = {"sway": [0, 0.1, 0.2]}
needs_dask = not_under_wine("Dask never finishes setting its clock there")


def dying_once(folder):
    """A measure that ends its worker the first time that it meets one of the runs."""

    def measure(world):
        if world.grammar.parameters["sway"].default == 0.1 and not (folder / "died").exists():
            (folder / "died").touch()
            os._exit(1)
        return world.count()

    return measure


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@needs_dask
def test_a_cluster_gives_the_same_files_as_this_computer_although_each_loses_a_worker(tmp_path):
    def run(name, **where):
        (tmp_path / name).mkdir()
        sweep(WALL, VARY, out=tmp_path / name / "out", measures={"all": dying_once(tmp_path / name)}, **where)
        assert (tmp_path / name / "died").exists()
        return contents(tmp_path / name / "out")

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, local_directory=tmp_path
    ) as cluster:
        there = run("there", scheduler=cluster.scheduler_address)
    assert there == run("here", workers=2)
    rows = rows_of(tmp_path / "here/out/results.csv")
    assert [(row["error"], row["picture"]) for row in rows] == [("", f"runs/000{number}.png") for number in (1, 2, 3)]


def test_a_run_that_always_ends_its_worker_is_a_row_and_workers_have_one_thread(tmp_path):
    def threads(world):
        import numba

        assert "panda3d" not in sys.modules
        return numba.config.NUMBA_NUM_THREADS if world.grammar.parameters["sway"].default else os._exit(1)

    rows = sweep(WALL, VARY, out=tmp_path, measures={"threads": threads}, pictures=False, workers=2)
    assert [row["threads"] for row in rows] == [None, 1, 1] and "worker died" in rows[0]["error"]


@needs_dask
def test_an_unreachable_scheduler_is_told_before_work_starts(tmp_path, monkeypatch):
    monkeypatch.setattr("sgsandbox.explore.cluster._CONNECTING_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ValueError, match="No Dask scheduler answers"):
            sweep(WALL, VARY, out=tmp_path / "out", scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="sends signals")
def test_after_ctrl_c_and_a_kill_the_same_command_goes_on_and_repeats_nothing(tmp_path):
    flags = "sweep wall --vary sway=0..0.3:0.1 --seeds 12 --no-pictures --workers 1 --out out"

    def stamps():
        return {path.name: path.stat().st_mtime_ns for path in tmp_path.glob("out/runs/*.json")}

    wait_after_two = """
    import sys, time
    from sgsandbox.explore.folder import Folder
    stored = []
    def store(*arguments, store=Folder.store):
        if len(stored) == 2:
            print("midway", file=sys.stderr)
            time.sleep(3600)
        stored.append(store(*arguments))
    Folder.store = store
    """

    def run(ending=None):
        before = stamps()
        with started(wait_after_two * bool(ending), *flags.split(), folder=tmp_path, start_new_session=True) as process:
            if ending:
                assert "midway\n" in process.stderr
                ending(process.pid)
            told = process.stderr.read()  # this ends only once the workers are gone too
        assert before.items() <= stamps().items() and len(before) < len(stamps())
        return process.returncode, told

    status, told = run(lambda leader: os.killpg(leader, signal.SIGINT))
    assert status == 1 and "the same command goes on" in told and "Traceback" not in told
    assert len(rows_of(tmp_path / "out/results.csv")) == len(stamps())
    assert run(lambda leader: os.kill(leader, signal.SIGKILL))[0] == -signal.SIGKILL
    assert run()[0] == 0
    assert [row["run"] for row in rows_of(tmp_path / "out/results.csv")] == [str(number) for number in range(1, 49)]


def test_workers_end_with_a_killed_parent_although_its_process_number_stays_as_on_windows(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.getppid = lambda first=os.getppid(): first")
    script = """
    import os, sys, time
    from sgsandbox.explore.local_workers import LocalWorkers
    workers = LocalWorkers(1)
    print(workers.submit(os.getpid).result(), file=sys.stderr, flush=True)
    workers.submit(time.sleep, 3600).result()
    """
    with started(script, folder=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}) as process:
        worker = psutil.Process(int(process.stderr.readline()))
        process.kill()
        with contextlib.suppress(psutil.NoSuchProcess):
            deadline = time.monotonic() + 600
            while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.01)
