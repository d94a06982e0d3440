"""How long the command line takes to answer."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import row, seconds


def command(*arguments, runs=5, **environment):
    line = [sys.executable, "-m", "sgsandbox", *map(str, arguments)]
    return min(seconds(subprocess.run, line, capture_output=True, env=os.environ | environment) for _ in range(runs))


def slowest_refusal(folder):
    from devtools.oversized_grammars import OVERSIZED

    for index, text in enumerate(OVERSIZED.values()):
        (folder / f"{index}.yaml").write_text(text)
    return max(command("check", path, runs=2) for path in folder.glob("*.yaml"))


def commands():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        row("run tree --json", command("run", "tree", "--json"), "s", most=1.5)
        first = command("run", "tree", "--json", runs=1, NUMBA_CACHE_DIR=str(folder / "empty"))
        row("the same for the first time ever", first, "s", most=25)
        row("--help", command("--help"), "s", most=0.6)
        row("check tree", command("check", "tree"), "s", most=0.6)
        row("run tree -o tree.png", command("run", "tree", "-o", folder / "tree.png", runs=2), "s")
        row("check of the slowest oversized grammar in the tests", slowest_refusal(folder), "s")
