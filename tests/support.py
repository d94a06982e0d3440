"""What many tests share."""

import csv
import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.geometry.solids import rotation_matrices

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "samples"


def grow(text, steps=0, *, seed=None, overrides=None):
    world = sg.World(sg.loads(text, overrides=overrides), seed)
    world.step(steps)
    return world


@cache
def grown(name, **parameters):
    """Shared between tests, so it must not be changed."""
    world = sg.World(sg.load(name, overrides=parameters))
    world.step(world.grammar.steps)
    return world


def fingerprint(world):
    things = world.things()
    digest = hashlib.sha256("\n".join(things.template).encode())
    columns = (things.id, things.parent, things.age, things.generation, things.position, things.velocity)
    for column in (*columns, things.orientation, things.size, things.color, *things.counters.values(), world.links()):
        digest.update(np.ascontiguousarray(column, "<f8").tobytes())
    return digest.hexdigest()[:16]


def errors_of(text, **options):
    with pytest.raises(sg.GrammarError) as caught:
        sg.loads(text, **options)
    return str(caught.value).splitlines()


def cells(world, template):
    return sorted((int(x), int(y)) for x, y, _ in world.things(template).position)


def headings(things):
    return rotation_matrices(things.orientation)[:, :, 2]


def assert_close(actual, expected, tolerance=1e-5):
    np.testing.assert_allclose(actual, np.broadcast_to(expected, np.shape(actual)), atol=tolerance)
    assert np.size(actual) > 0


def python(*arguments, folder=None, **environment):
    """Runs with no display unless one is given."""
    left_out = ("SGSANDBOX_DEBUG", *["DISPLAY"] * (sys.platform == "linux"))
    inherited = {name: value for name, value in os.environ.items() if name not in left_out} | {"PYTHONUTF8": "1"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(
        command, cwd=folder, env=inherited | environment, input="", capture_output=True, encoding="utf-8"
    )


def needs(*programs):
    """Skips a test where they are missing, but never in CI."""
    is_missing = not all(map(shutil.which, programs)) and not os.environ.get("CI")
    return pytest.mark.skipif(is_missing, reason=f"needs {' and '.join(programs)}")


def not_under_wine(reason):
    """For what the run under Wine lacks, and a checkout on Windows has."""
    is_wine = sys.platform == "win32" and hasattr(ctypes.windll.ntdll, "wine_get_version")
    return pytest.mark.skipif(is_wine, reason=reason)


def command(*arguments, **options):
    return python("-m", "sgsandbox", *arguments, **options)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


@contextmanager
def started(patch, *arguments, folder, **options):
    """The command line, after the Python in `patch` has run in it. Its standard error is a pipe."""
    script = f"import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n{textwrap.dedent(patch)}\n"
    script += "from sgsandbox.cli import main; main()"
    with subprocess.Popen(
        [sys.executable, "-c", script, *map(str, arguments)], cwd=folder, stderr=subprocess.PIPE, text=True, **options
    ) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise
