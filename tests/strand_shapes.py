"""Small strands of known form."""

import numpy as np

import sgsandbox as sg
from sgsandbox.export.source import ExportSource
from sgsandbox.geometry.solids import joined
from sgsandbox.geometry.strands import Strands

RED, BLUE = (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)


def graph(points, segments, radius=0.2, color=RED):
    points = np.array(points, float)
    return Strands(points, np.ones(len(points)) * radius, np.ones_like(points) * color, np.array(segments))


def chain(points, radius=0.2, color=RED):
    return graph(points, [(row, row + 1) for row in range(len(points) - 1)], radius, color)


def ring(count, radius=0.2):
    """On a circle of radius 4 that stands in the plane y = 0. Every second segment runs backward."""
    angles = np.arange(count) * 2 * np.pi / count
    segments = [(row, (row + 1) % count)[:: 1 - row % 2 * 2] for row in range(count)]
    return graph(np.c_[4 * np.cos(angles), 0 * angles, 4 * np.sin(angles) + 5], segments, radius)


# A trunk that bends at a fork, where a thin twig goes straight on.
FORK = graph(
    [(0, 0, 1), (0, 0, 4), (2, 0, 6), (0, 0, 8)], [(0, 1), (1, 2), (1, 3)], [0.6, 0.6, 0.5, 0.1], [RED, RED, RED, BLUE]
)


def source_of(strands, kind="{}", more=""):
    grammar = sg.loads(f"templates: [a]\nlinks: {{vein: {kind}}}\n{more}")
    return ExportSource(grammar, lambda: joined([]), dict, strands=lambda: {"vein": strands})
