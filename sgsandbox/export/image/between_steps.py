"""A world between two of its steps, for a film with more frames than steps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgsandbox.export.source import ExportSource, Identities
from sgsandbox.geometry.solids import Floats, GroundOverlay, Integers, Solids, joined
from sgsandbox.geometry.strands import Strands


class Moment(NamedTuple):
    """What a source shows, kept while its world goes on."""

    source: ExportSource
    solids: Solids
    strands: dict[str, Strands]
    ground_overlays: list[GroundOverlay]
    identities: Identities

    @classmethod
    def of(cls, source: ExportSource) -> "Moment":
        assert source.identities
        return cls(source, source.solids(), source.strands(), source.ground_overlays(), source.identities())


def _rows_in(keys: Integers, wanted: Integers) -> tuple[Integers, NDArray[np.bool_]]:
    """The row of each wanted key that is there, and which of them are."""
    order = np.argsort(keys)
    is_there = np.isin(wanted, keys)
    return order[np.searchsorted(keys, wanted[is_there], sorter=order)], is_there


def _mixed(first: Floats, last: Floats, part: float) -> Floats:
    mixed: Floats = first + (last - first) * part
    return mixed


def _glided(first: Floats, last: Floats, part: float, source: ExportSource) -> Floats:
    """What has wrapped round the world does not cross it."""
    world = source.grammar.world
    if world.wraps and world.bounds:
        period = np.subtract(world.bounds.max, world.bounds.min)
        laps = np.round((last - first) / period) * period
        first, last = (first, last - laps) if part < 0.5 else (first + laps, last)
    return _mixed(first, last, part)


def _solids_between(before: Moment, after: Moment, part: float) -> Solids:
    """A new solid swells on its way from its producer, and one that goes shrinks where it is."""
    old, new = before.solids, after.solids
    rows, stays = _rows_in(before.identities.of_solids, after.identities.of_solids)
    center, orientation, size, color = new.center.copy(), new.orientation.copy(), 0 * new.size, new.color.copy()
    producers, has_producer = _rows_in(before.identities.ids, after.identities.parents)
    has_own_producer = has_producer & (after.identities.of_solids % 2 == 0)
    center[has_own_producer] = before.identities.positions[producers[has_own_producer[has_producer]]]
    for start, column in zip((center, orientation, size, color), old[2:], strict=True):
        start[stays] = column[rows]
    orientation *= np.where((orientation * new.orientation).sum(axis=1, keepdims=True) < 0, -1, 1)
    orientation = _mixed(orientation, new.orientation, part)
    moving = new._replace(
        center=_glided(center, new.center, part, after.source),
        orientation=orientation / np.linalg.norm(orientation, axis=1, keepdims=True),
        size=_mixed(size, new.size, part),
        color=_mixed(color, new.color, part),
    )
    gone = old.select(~np.isin(before.identities.of_solids, after.identities.of_solids))
    is_alike = before.source.grammar is after.source.grammar  # an edit may have renumbered shapes and templates
    return joined([moving, gone._replace(size=gone.size * (1 - part))]) if is_alike else moving


def _strands_between(before: Moment, after: Moment, kind: str, part: float) -> Strands:
    """They have the later step's links. A new point moves out from an older one that it is linked to."""
    new, ids = after.strands[kind], after.identities.of_strands[kind]
    points, radius, color = new.points.copy(), 0 * new.radius, new.color.copy()
    if old := before.strands.get(kind):
        rows, stays = _rows_in(before.identities.of_strands[kind], ids)
        points[stays], radius[stays], color[stays] = old.points[rows], old.radius[rows], old.color[rows]
        for first, last in (new.segments.T, new.segments.T[::-1]):
            sprouts = stays[first] & ~stays[last]
            points[last[sprouts]], radius[last[sprouts]] = points[first[sprouts]], new.radius[last[sprouts]]
    return Strands(
        _mixed(points, new.points, part), _mixed(radius, new.radius, part), _mixed(color, new.color, part), new.segments
    )


def source_between(before: Moment, after: Moment, part: float) -> ExportSource:
    """`part` runs from 0 to 1. The recipe is that of the nearer step."""
    overlays = after.ground_overlays
    if [each.cover.shape for each in before.ground_overlays] == [each.cover.shape for each in overlays]:
        pairs = zip(before.ground_overlays, overlays, strict=True)
        overlays = [new._replace(cover=_mixed(old.cover, new.cover, part)) for old, new in pairs]

    def strands() -> dict[str, Strands]:
        if any(each.source.grammar.world.wraps for each in (before, after)):  # they are cut anew at each step
            return after.strands if part >= 0.5 or before.source.grammar is not after.source.grammar else before.strands
        return {kind: _strands_between(before, after, kind, part) for kind in after.strands}

    return after.source._replace(
        solids=lambda: _solids_between(before, after, part),
        strands=strands,
        ground_overlays=lambda: overlays,
        styled_recipe=(before if part < 0.5 else after).source.styled_recipe,
    )
