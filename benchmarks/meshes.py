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


def basket(count: int) -> ExportSource:
    """A hundred wavering fibres of curved links, which wind both ways round a vase and leave it open."""
    random, along = np.random.default_rng(1), np.linspace(0, 1, count // 100 + 1)
    fibres = np.arange(100)[:, None]
    angles = 2 * np.pi * fibres / 100 + (-1) ** fibres * 2 * along
    reach = 45 + 15 * np.sin(3 * along)
    points = np.stack(np.broadcast_arrays(reach * np.cos(angles), reach * np.sin(angles), 120 * along), axis=-1)
    points = (points + random.normal(0, 0.03, points.shape)).reshape(-1, 3)
    starts = np.arange(len(points)).reshape(100, -1)[:, :-1].ravel()
    colors = np.tile(along[:, None] * (1, 0.6, 0.3), (100, 1))
    strands = Strands(points, np.full(len(points), 0.8), colors, np.stack([starts, starts + 1], axis=1))
    grammar = sg.loads("{templates: {node: {shape: none}}, links: {fibre: }}")
    return ExportSource(grammar, lambda: joined([]), dict, strands=lambda: {"fibre": strands})


def measure(count: int, shape: str, suffix: str, options: dict[str, float]) -> str:
    subject = basket(count) if shape == "link" else thicket(count, shape)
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
