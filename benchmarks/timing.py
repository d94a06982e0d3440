"""Stopwatches, and how a row is printed."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def resident_bytes():
    return psutil.Process().memory_info().rss


def apart(module, call, **environment):
    """The numbers that a call returns in a process of its own."""
    line = [sys.executable, "-c", f"from benchmarks import {module}; print(*{module}.{call})"]
    result = subprocess.run(
        line, cwd=Path(__file__).parents[1], env=os.environ | environment, stdout=subprocess.PIPE, text=True, check=True
    )
    return [float(word) for word in result.stdout.split()]


def row(work, figure, unit, *, least=None, most=None, note=""):
    goal = f"at least {least:,}" if least else f"at most {most:,}" if most else ""
    verdict = "" if not goal else "reached" if (least or 0) <= figure <= (most or figure) else "MISSED"
    shown = f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
    print(f"{work:<62}{shown:>8} {unit:<9}{goal:<15}{verdict:<9}{note}".rstrip(), flush=True)
