"""Times a command from its start until a tree is growing on the X display, which must show nothing else."""

import subprocess
import sys
import time

import numpy as np
import psutil
from PIL import ImageGrab

_TRUNK = 200  # pixels of wood, which `tree` has within its first steps
_POLL = 0.05  # seconds


def _wood_on_screen() -> int:
    screen = ImageGrab.grab()
    middle = screen.crop((screen.width * 2 // 5, 0, screen.width * 3 // 5, screen.height))
    red, green, blue = np.asarray(middle, np.int16).transpose(2, 0, 1)
    return int(((red < 170) & (red > green + 15) & (green > blue + 10)).sum())


def seconds_to_tree(command: list[str]) -> float:
    if _wood_on_screen() >= _TRUNK:
        sys.exit("The screen must be empty. Use xvfb-run.")
    start = time.perf_counter()
    program = psutil.Popen(command, stdin=subprocess.DEVNULL)
    while _wood_on_screen() < _TRUNK:
        if program.poll() is not None:
            sys.exit("The command ended without showing a tree.")
        time.sleep(_POLL)
    seconds = time.perf_counter() - start
    for process in (*program.children(recursive=True), program)[::-1]:
        process.kill()
    return seconds


if __name__ == "__main__":
    print(f"{seconds_to_tree(sys.argv[1:]):.2f} s")
