"""From a scene to what each pen draws."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.drawing.bodies import all_of, boxes_of, is_in_view
from sgsandbox.export.drawing.hiding import in_view, lengths_of, visible
from sgsandbox.export.drawing.layers import PenLayer, layers_of
from sgsandbox.export.drawing.occluders import Occluders
from sgsandbox.export.drawing.outlines import Segments
from sgsandbox.export.drawing.parts import parts_of
from sgsandbox.export.drawing.route import routed
from sgsandbox.export.drawing.runs import batches
from sgsandbox.export.drawing.scene import LineScene, nothing_to_draw
from sgsandbox.export.drawing.seams import seams_of
from sgsandbox.export.drawing.sheet import fit
from sgsandbox.export.drawing.strokes import STRAY, Strokes, all_strokes, simplified, strokes_of, without_overdraw
from sgsandbox.export.progress import Progress
from sgsandbox.geometry.fusion.bodies import portion
from sgsandbox.geometry.solids import Floats

MOST_TESTS = 50_000_000  # points along lines, to find which are hidden
_TESTS_AT_ONCE = 60_000
# In pen widths:
_TEST_STEP = 0.6
_GAP = 0.9  # that the pen is not lifted for


class PenPlot(NamedTuple):
    paper: Floats  # the width and the height
    layers: list[tuple[PenLayer, Strokes]]  # from the paper's top left corner


def plot_of(scene: LineScene, progress: Progress) -> PenPlot:
    options, pen = scene.options, scene.options.pen_width
    of_strands, others = _visible_lines(scene, progress)
    ends, inks = map(np.concatenate, zip(of_strands, others, strict=True))
    if not len(inks):
        raise nothing_to_draw(options)
    low, high = ends.min(axis=(0, 1)), ends.max(axis=(0, 1))
    paper, scale = fit(high - low, options)
    ends = (ends - (low + high) / 2) * [scale, -scale] + paper / 2
    layers, layer = layers_of(inks, lengths_of(Segments(ends, inks)), scene.names, options)
    whole, rest = (
        strokes_of(ends[part], layer[part]) for part in np.split(np.arange(len(inks)), [len(of_strands.ink)])
    )
    is_whole = np.arange(len(whole.layer) + len(rest.layer)) < len(whole.layer)
    merging = portion(partial(progress, "Merging lines"), 0.75, 0.9)
    strokes = without_overdraw(all_strokes([whole, rest]), is_whole, pen, merging)
    drawn = []
    for number in np.unique(strokes.layer).tolist():
        ordering = portion(
            partial(progress, "Ordering lines"), *(0.9 + np.array([number, number + 1]) / len(layers) / 10)
        )
        own = routed(strokes.select(np.flatnonzero(strokes.layer == number)), _GAP * pen, ordering)
        drawn.append((layers[number], simplified(own, STRAY * pen)))
    return PenPlot(paper, drawn)


def _visible_lines(scene: LineScene, progress: Progress) -> tuple[Segments, Segments]:
    """Those of strands, and all others."""
    view, pen, parts = scene.view, scene.options.pen_width, parts_of(scene)
    step, tests, area = _TEST_STEP * pen, 0.0, view.frame[::-1].copy()
    # The lines are made twice, since they may not all fit in memory.
    for segments in chain(parts.lines, parts.outlines(view, pen)):
        progress("Measuring lines", 0)
        seen = in_view(segments, view)
        places = np.ascontiguousarray(seen.ends[:, :, :2].reshape(-1, 2).T)
        area = np.array(
            [
                np.minimum(area[0], places.min(axis=1, initial=np.inf)),
                np.maximum(area[1], places.max(axis=1, initial=-np.inf)),
            ]
        )
        if (tests := tests + (lengths_of(seen) / step + 1).sum()) > MOST_TESTS:
            raise InputError(
                "This drawing has too many lines to find the hidden ones. "
                "Use smaller paper or a wider pen, choose fewer templates, or grow fewer steps."
            )
    if not tests:
        raise nothing_to_draw(scene.options)
    bodies = all_of([parts.hiding, parts.ribbons])
    shown = np.flatnonzero(is_in_view(boxes_of(bodies, view), view))
    occluders, done = Occluders(bodies.select(shown), view, area + np.array([[-pen], [pen]])), 0.0

    def without_hidden(lines: Iterable[Segments]) -> Iterator[Segments]:
        nonlocal done
        for segments in lines:
            seen = in_view(segments, view)
            costs = lengths_of(seen) / step + 1
            for rows in batches(costs, _TESTS_AT_ONCE):
                progress("Hiding lines", 0.55 * min(done / tests, 1))
                yield visible(seen.select(rows), occluders, step)
                done += costs[rows].sum()

    of_strands, others = list(without_hidden(parts.lines)), list(without_hidden(parts.outlines(view, pen)))
    for seams, part in seams_of(occluders, shown < len(parts.hiding.kind), pen):
        progress("Finding seams", 0.55 + 0.2 * part)
        others.append(visible(in_view(seams, view), occluders, step))
    return _joined(of_strands), _joined(others)


def _joined(parts: list[Segments]) -> Segments:
    return Segments(*map(np.concatenate, zip((np.zeros((0, 2, 2)), np.zeros(0, int)), *parts, strict=True)))
