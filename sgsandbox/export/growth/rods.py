"""Recorded strands as balls and rods, for readers that cannot colour a curve."""

from collections.abc import Callable

import numpy as np

from sgsandbox.export.growth import recording as columns
from sgsandbox.export.growth.recording import GrowthRecording, SolidGroup
from sgsandbox.export.growth.states import StateRecorder, concatenated
from sgsandbox.geometry.solids import Floats, Solids
from sgsandbox.geometry.strands import Strands, balls_and_rods


def _values(solids: Solids, group: int) -> Floats:
    """In place of their colours, the solids have all that follows a point's radius."""
    color, numbers = np.hsplit(solids.color, [3])
    return np.column_stack([solids.center, solids.orientation, solids.size, color, np.full(len(color), group), numbers])


def with_rods(recording: GrowthRecording, report: Callable[[], None]) -> GrowthRecording:
    """Two more groups of solids take the place of each kind of strand."""
    groups, parts = [*recording.groups], [recording.solids]
    for kind, (material, all_points, all_segments) in recording.strands.items():
        recorders = [StateRecorder(recording.solids.values[:0]) for _ in range(2)]
        for step in recording.steps:
            report()
            points, segments = all_points.at(step), all_segments.at(step)
            center, radius = points.values[:, columns.CENTER], points.values[:, columns.RADIUS]
            rest, ends = points.values[:, columns.RADIUS + 1 :], np.searchsorted(points.key, segments.values)
            pairs = zip((points.key, segments.key), balls_and_rods(Strands(center, radius, rest, ends)), strict=True)
            for number, (keys, solids) in enumerate(pairs):
                recorders[number].add(step, keys, _values(solids, len(groups) + number), is_exact=True)
        groups += [SolidGroup(kind, shape, material, are_things=False) for shape in ("sphere", "cylinder")]
        parts += [each.states() for each in recorders]
    return recording._replace(solids=concatenated(parts), groups=groups, strands={})
