"""This checkout against release 1. The two take turns, and a ratio is the median of those of the turns."""

import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.flocks import box, plane
from benchmarks.timing import row, seconds

ROOT = Path(__file__).parents[1]
RELEASE = "f0395e6"
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+bmi,+bmi2,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sse4.2",
}


@contextmanager
def _both():
    """A folder for caches and output, and the folders of the release and of this checkout."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.run(
            ["git", "archive", "--prefix=release/", RELEASE], cwd=ROOT, capture_output=True, check=True
        )
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        yield folder, (folder / "release", ROOT)


def _settings(checkout, cache, **others):
    environment = {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(cache / checkout.name), **others}
    return {"cwd": checkout, "env": os.environ | environment}


def _compare(work, timers, turns, unit, **goal):
    """Prints how many times as fast this checkout is."""
    times = [[timer() for timer in timers] for _ in range(turns)]
    scale = {"s": 1, "ms": 1e3}[unit]
    then, now = (statistics.median(each) * scale for each in zip(*times, strict=True))
    ratio = statistics.median(old / new for old, new in times)
    row(work, ratio, "×", **goal, note=f"{then:.3g} and now {now:.3g} {unit}")


def _command(checkout, cache, *arguments):
    line = [sys.executable, "-m", "sgsandbox", *map(str, arguments)]
    return seconds(subprocess.run, line, capture_output=True, check=True, **_settings(checkout, cache))


def _compile_all(cache, **environment):
    """Or the rest of the engine would be compiled in the background, while the times are taken."""
    script = "from sgsandbox.world.kernel_examples import compile_all; compile_all()"
    subprocess.run([sys.executable, "-c", script], check=True, **_settings(ROOT, cache, **environment))


def _first_run(checkout, folder):
    return _command(checkout, Path(tempfile.mkdtemp(dir=folder)), "run", "tree", "--json")


def starts():
    with _both() as (folder, checkouts):
        _compile_all(folder)
        for checkout in checkouts:
            _command(checkout, folder, "run", "tree", "-o", folder / "tree.png")
        firsts = [partial(_first_run, each, folder) for each in checkouts]
        _compare("run tree --json for the first time", firsts, 3, "s", least=round(1 / 0.6, 2))
        for line in ("--help", "list", "check tree", "run tree --json"):
            _compare(line, [partial(_command, each, folder, *line.split()) for each in checkouts], 15, "s", least=1)
        pictures = [partial(_command, each, folder, "run", "tree", "-o", folder / "tree.png") for each in checkouts]
        _compare("run tree -o tree.png", pictures, 7, "s", least=1.5)


def _step_time(stepper, source, count):
    print(json.dumps([source, count]), file=stepper.stdin, flush=True)
    return float(stepper.stdout.readline())


def _compare_steps(folder, checkouts, label, cases, **environment):
    line = [sys.executable, str(ROOT / "benchmarks" / "stepper.py")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        steppers = [
            stack.enter_context(subprocess.Popen(line, **pipes, **_settings(each, folder, **environment)))
            for each in checkouts
        ]
        for work, source, count, turns in cases:
            timers = [partial(_step_time, each, source, count) for each in steppers]
            for timer in timers:  # which loads the kernels
                timer()
            _compare(f"{work}, {label}", timers, turns, "ms", least=1.5)


def steps():
    large = ("100,000 agents", box(100_000), 5, 31)
    cases = [large, ("400 agents", plane(400, 150, 15), 100, 41), ("ants-trails", "ants-trails", 3000, 7)]
    processors = {"native": {}} | ({"AVX2": AVX2} if platform.machine() == "x86_64" else {})
    with _both() as (folder, checkouts):
        for name, environment in processors.items():
            _compile_all(folder, **environment)
            _compare_steps(folder, checkouts, name, cases, **environment)
            _compare_steps(folder, checkouts, f"{name}, one thread", [large], **environment, NUMBA_NUM_THREADS="1")
