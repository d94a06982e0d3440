"""Prints the figures of docs/meshes.md. Each case has a process of its own, so that its peak memory can be told.

Name words to run only the cases that have them all: `python -m benchmarks.meshes cubes glb`.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import sgsandbox as sg
from sgsandbox.export import writing
from sgsandbox.export.output import resolve
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import unit_vectors
from sgsandbox.geometry.solids import Solids, joined
from sgsandbox.geometry.strands import Strands

PLAIN, SOLID = {}, {"solid": True, "height": 100}
PRINTABLE = {"solid": True, "height": 100, "base": 3, "thickness": 1, "drop_loose": True}
SKIN = {"solid": True, "height": 120, "smooth": 1.5}
CASES = [
    *((1_000_000, "cube", suffix, "plain", PLAIN) for suffix in (".glb", ".ply", ".stl")),
    *((100_000, "cube", suffix, "plain", PLAIN) for suffix in (".obj", ".3mf")),
    (10_000, "cube", ".stl", "solid", SOLID),
    (100_000, "cube", ".stl", "solid", SOLID),
    (100_000, "sphere", ".stl", "solid", SOLID),
    (100_000, "cube", ".stl", "solid with base and thickness", PRINTABLE),
    (100_000, "link", ".stl", "smooth", SKIN),
    (100_000, "link", ".stl", "smooth in 200,000 triangles", SKIN | {"triangles": 200_000, "drop_loose": True}),
]


def thicket(count: int, shape: str) -> ExportSource:
    """Winding chains of 500 overlapping blocks from one root, each block turned and coloured at random."""
    random = np.random.default_rng(1)
    headings = unit_vectors(random.normal(size=(count // 500, 500, 3)).cumsum(axis=1) + np.array([0, 0, 8]))
    solids = Solids(
        np.full(count, SHAPES.index(shape)),
        np.zeros(count, int),
        (0.5 * headings).cumsum(axis=1).reshape(-1, 3),
        unit_vectors(random.normal(size=(count, 4))),
        random.uniform(1, 2, (count, 1)).repeat(3, axis=1),
        random.random((count, 3)),
    )
    return ExportSource(sg.loads(f"templates: {{block: {{shape: {shape}}}}}"), lambda: solids, dict)


def linked(count: int) -> ExportSource:
    """The thicket's chains as curved links, which taper towards their tips."""
    blocks = thicket(count, "cube").solids()
    rows = np.arange(count)
    before = np.where(rows % 500, rows, 0)
    points, colors = np.vstack([np.zeros(3), blocks.center]), np.vstack([np.ones(3), blocks.color])
    strands = Strands(points, np.r_[1.5, 1.5 - rows % 500 / 500], colors, np.stack([before, rows + 1], axis=1))
    grammar = sg.loads("{templates: {node: {shape: none}}, links: {limb: }}")
    return ExportSource(grammar, lambda: joined([]), dict, strands=lambda: {"limb": strands})


def measure(count: int, shape: str, suffix: str, options: dict[str, float]) -> str:
    subject = linked(count) if shape == "link" else thicket(count, shape)
    with tempfile.TemporaryDirectory() as folder:
        path, start = Path(folder, "mesh" + suffix), time.perf_counter()
        writing.write(subject, resolve(path, options))
        seconds, size = time.perf_counter() - start, path.stat().st_size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{seconds:.1f} s | {peak / 1e6:,.0f} MB | {size / 1e6:,.0f} MB"


if __name__ == "__main__":
    print("| Work | Time | Peak memory | File |\n| --- | --- | --- | --- |")
    for count, shape, suffix, kind, options in CASES:
        work = f"{count:,} {shape}s to {suffix}, {kind}"
        if all(word in work for word in sys.argv[1:]):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(f"| {work} | {pool.apply(measure, (count, shape, suffix, options))} |", flush=True)
