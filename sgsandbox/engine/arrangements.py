"""Where the things of a start entry go, where no formula of their index says so, and which of them are linked."""

from collections.abc import Callable

import numpy as np

from sgsandbox.engine.compile.compiler import Compiled
from sgsandbox.engine.fields import FARTHEST
from sgsandbox.engine.stages.births import COUNTERS, FACING, SCALE
from sgsandbox.engine.stages.forms import probe_form
from sgsandbox.engine.state import State, ThreadScratch
from sgsandbox.geometry.figures import Figure, lengths
from sgsandbox.geometry.scattering import CANDIDATES, thinned
from sgsandbox.geometry.topology import area_vectors
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema import Start
from sgsandbox.kernels.jit import Table

NOT_FOUND = (
    "too little of {} was found, so this start entry makes nothing. "
    "Check that it has an inside, and that its min and max lie close round it."
)
_BATCH = 1 << 16
_LEAST_SHARE = 1e-3  # of the places that are tried
_SHELL = 0.01  # of a box's longest side: from this far, points are moved onto a formula's surface

Sampler = Callable[[Table], Table]  # from (n, 4) numbers between 0 and 1 to points


def starts_at(positions: Table, counters: int = 0) -> Table:
    starts = np.zeros((len(positions), COUNTERS + counters))
    starts[:, :3], starts[:, SCALE], starts[:, COUNTERS:] = positions, 1.0, np.nan
    return starts


def _on_figure(figure: Figure, draws: Table) -> Table:
    """The first draw runs along the cells, by their length or area."""
    corners = figure.points[figure.cells]
    sizes = lengths(corners[:, 1] - corners[:, 0] if figure.is_line else area_vectors(corners))
    ends = np.cumsum(sizes)
    cells = np.searchsorted(ends, draws[:, 0] * ends[-1]).clip(max=len(ends) - 1)
    first, second, last = (corners[cells, corner] for corner in (0, 1, -1))
    if figure.is_line:
        return second + ((ends[cells] - draws[:, 0] * ends[-1]) / sizes[cells].clip(1e-300))[:, None] * (first - second)
    return first + np.sqrt(draws[:, 1:2]) * (second - first + draws[:, 2:3] * (last - second))


def _is_loop(figure: Figure | None) -> bool:
    return bool(figure and figure.is_line and len(figure.points) == len(figure.cells))


class _FormSampler:
    def __init__(self, compiled: Compiled, state: State, scratch: ThreadScratch, entry: Start) -> None:
        assert entry.form
        self.grammar, self.entry = compiled.grammar, entry
        self.form, self.figure = self.grammar.forms[entry.form.name], self.grammar.figures.get(entry.form)
        self._arguments = compiled.model, state, scratch, compiled.forms.index(entry.form)
        # NumPy promises that these raw bits never change.
        self._bits = np.random.PCG64([int(state.header[field][0]) for field in ("seed", "next_id")])

    def probed(self, points: Table, reach: float = 0.0) -> Table:
        """Takes points in the form's own coordinates, and gives rows of world position, facing and distance."""
        probes = np.pad(points + self.form.position, ((0, 0), (0, 4)))
        probe_form(*self._arguments, probes, reach)
        return probes

    def points(self) -> Table:
        figure, count, radius = self.figure, self.entry.copies, self.form.radius or 0.0
        if figure and self.entry.vertices:
            return figure.points
        if figure and figure.is_line and not radius:
            return _on_figure(figure, np.linspace(0, 1, count, endpoint=not _is_loop(figure))[:, None])
        if figure and figure.is_line:
            return self._found(
                lambda draws: _on_figure(figure, draws) + 2.2 * radius * (draws[:, 1:] - 0.5), radius / 10
            )
        if figure and self.entry.cover:
            return thinned(_on_figure(figure, self._draws(count * CANDIDATES)))
        box = (figure.points.min(axis=0), figure.points.max(axis=0)) if figure else self.grammar.box_of(self.form)
        low, high = np.array(box, float)
        shell = _SHELL * (high - low).max()
        margin = 0.0 if self.form.kind == "formula" or self.entry.fill else shell
        return self._found(lambda draws: low - margin + draws[:, 1:] * (high - low + 2 * margin), shell)

    def _draws(self, count: int) -> Table:
        return (self._bits.random_raw((count, 4)) >> np.uint64(11)) * 2.0**-53

    def _found(self, sample: Sampler, shell: float) -> Table:
        """Of points that are tried at random, those inside the form, or else those near it, moved onto it."""
        found, wanted, reach = np.zeros((0, 3)), self.entry.copies * CANDIDATES, 0.0 if self.entry.fill else shell
        batches, total = [found], 0
        while total < wanted:
            if total < (len(batches) - 4) * _BATCH * _LEAST_SHARE:
                return found
            probes = self.probed(sample(self._draws(_BATCH)), reach)
            batches.append(probes[probes[:, 6] < 0 if self.entry.fill else np.abs(probes[:, 6]) < reach, :3])
            total += len(batches[-1])
        return thinned(np.vstack(batches)[:wanted] - self.form.position)


def starts_of(compiled: Compiled, state: State, scratch: ThreadScratch, index: int) -> Table:
    """None at all, if too little of its form is found."""
    entry = compiled.grammar.start[index]
    if not entry.form or not entry.copies:
        return starts_at(np.array(entry.points, float) if entry.points else np.zeros((entry.copies, 3)))
    sampler = _FormSampler(compiled, state, scratch, entry)
    probes = sampler.probed(sampler.points())
    starts = starts_at(probes[:, :3].clip(-FARTHEST, FARTHEST))
    starts[:, FACING : FACING + 3] = 0.0 if entry.fill else probes[:, 3:6]
    return starts


def pairs_of(grammar: Grammar, entry: Start) -> Table:
    """(n, 2) indices of the copies that are linked."""
    if entry.vertices:
        return grammar.figures[entry.vertices].edges
    copies = np.arange(entry.copies)
    if entry.grid:
        grid = copies.reshape(entry.grid[::-1])
        lines = (np.moveaxis(grid, axis, -1) for axis in (2, 1, 0))
        return np.vstack([np.column_stack([each[..., :-1].ravel(), each[..., 1:].ravel()]) for each in lines])
    pairs = np.column_stack([copies, np.roll(copies, -1)])
    is_closed = entry.ring is not None or _is_loop(grammar.figures.get(entry.cover) if entry.cover else None)
    return pairs if is_closed else pairs[:-1]
