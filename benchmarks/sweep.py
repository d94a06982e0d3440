"""Times one sweep with one worker and with two, from the command to its end. It needs two idle cores."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

SWEEP = ["tree", "--vary", "angle=10..55:5", "--vary", "taper=0.6..0.8:0.05", "--no-pictures"]


def timed(workers, seeds):
    with tempfile.TemporaryDirectory() as out:
        options = ["--seeds", str(seeds), "--workers", str(workers), "--out", out]
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "sgsandbox", "sweep", *SWEEP, *options], check=True, capture_output=True)
        return time.perf_counter() - began, (Path(out) / "results.csv").read_bytes()


timed(2, 1)  # compiles whatever is not yet
(alone, table), (together, same_table) = timed(1, 10), timed(2, 10)
assert table == same_table
print(f"500 runs: {alone:.1f} s with one worker, {together:.1f} s with two, {alone / together:.2f} times as fast")
