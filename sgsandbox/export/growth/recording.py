"""Grows a world again, and records what shows at some of its steps."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.growth.states import StateRecorder, States
from sgsandbox.export.growth.strand_keys import keyed
from sgsandbox.export.image.scene_setup import extreme_solids
from sgsandbox.export.source import ExportSource, Identities
from sgsandbox.geometry import SHAPES
from sgsandbox.geometry.meshes import Mesh
from sgsandbox.geometry.solids import Floats, GroundOverlay, Solids
from sgsandbox.grammar.schema.look import Material

# The columns of a solid's values, and of those of a strand's point. Counters follow the birth step.
CENTER, ORIENTATION, SIZE, COLOR, GROUP, BIRTH = slice(0, 3), slice(3, 7), slice(7, 10), slice(10, 13), 13, 14
RADIUS, POINT_COLOR, POINT_BIRTH = 3, slice(4, 7), 7

_TASK = "Recording the growth"
_MOST_PAST_STATES = 1_500_000
_MOST_CELLS = 40_000_000  # of scents, over all steps
_MOST_READINGS, _FEWEST_FRAMES = 30_000_000, 24  # solids and links that are read, over all steps
_OVERLAY_SIDES = {2: 1024, 3: 128}
_EXTENTS = 16
_UNSEEN = 0.01  # of a thing's size, or of a colour's range: a smaller change is not recorded
_Item = TypeVar("_Item")


class SolidGroup(NamedTuple):
    """The solids of one template that have one shape. What they carry may have another."""

    template: str
    shape: str
    material: Material
    are_things: bool = True  # or else pieces of strands


class StrandStates(NamedTuple):
    material: Material
    points: States
    segments: States  # their values are the keys of two points


class GrowthRecording(NamedTuple):
    steps: list[int]  # rising, up to the present one
    solids: States
    groups: list[SolidGroup]
    meshes: dict[str, Mesh]  # the users' own shapes
    strands: dict[str, StrandStates]  # as they are drawn, by kind of link
    overlays: dict[int, list[GroundOverlay]]  # at some of the steps; their covers are bytes
    extents: dict[int, Solids]  # at a few steps, the solids that reach farthest

    def thinned(self, count: int) -> "GrowthRecording":
        steps = spread(self.steps, count)
        strands = {
            kind: StrandStates(material, points.at_any(steps), segments.at_any(steps))
            for kind, (material, points, segments) in self.strands.items()
        }
        return self._replace(steps=steps, solids=self.solids.at_any(steps), strands=strands)


def spread(items: Sequence[_Item], count: int) -> list[_Item]:
    """At most so many, evenly, and always the last."""
    return [items[round(at)] for at in np.linspace(len(items) - 1, 0, min(count, len(items)))[::-1].tolist()]


def shown_count(source: ExportSource, names: Collection[str] = ()) -> int:
    """Of solids and links, among these templates and kinds if any are named."""
    is_chosen = np.array([name in (names or [name]) for name in source.grammar.templates], bool)
    links = sum(len(each.segments) for kind, each in source.strands().items() if kind in (names or [kind]))
    return int(is_chosen[source.solids().template].sum()) + links


def _solid_tolerances(values: Floats) -> Floats:
    size, allowed = values[:, SIZE], np.zeros_like(values)
    allowed[:, CENTER] = _UNSEEN * np.minimum(np.minimum(size[:, :1], size[:, 1:2]), size[:, 2:])
    allowed[:, ORIENTATION], allowed[:, SIZE], allowed[:, COLOR] = _UNSEEN / 4, _UNSEEN * size, _UNSEEN
    return allowed


def _point_tolerances(values: Floats) -> Floats:
    allowed = np.zeros_like(values)
    allowed[:, : RADIUS + 1], allowed[:, POINT_COLOR] = 2 * _UNSEEN * values[:, RADIUS, None], _UNSEEN
    return allowed


def _in_bytes(overlay: GroundOverlay) -> GroundOverlay:
    strides = (slice(None, None, 1 + (side - 1) // _OVERLAY_SIDES[overlay.cover.ndim]) for side in overlay.cover.shape)
    return overlay._replace(cover=np.rint(255 * overlay.cover[tuple(strides)]).astype(np.uint8))


class _Recorder:
    def __init__(self, names: Collection[str], counters: Sequence[str]) -> None:
        self._names, self._counters = names, counters
        self._solids = StateRecorder(np.zeros((0, BIRTH + 1 + len(counters)), np.float32), _solid_tolerances)
        self._strands: dict[str, tuple[StateRecorder, StateRecorder]] = {}
        self._materials: dict[str, Material] = {}  # the latest, since an edit may change or drop one
        self._groups: dict[tuple[str, str], int] = {}
        self._meshes: dict[str, Mesh] = {}
        self.steps: list[int] = []

    @property
    def _recorders(self) -> list[StateRecorder]:
        return [self._solids, *(each for pair in self._strands.values() for each in pair)]

    @property
    def past_count(self) -> int:
        return sum(each.past_count for each in self._recorders)

    def keep_only(self, steps: list[int]) -> None:
        self.steps = steps
        for each in self._recorders:
            each.keep_only(steps)

    def add(self, step: int, source: ExportSource, *, is_exact: bool) -> None:
        assert source.identities
        identities = source.identities()
        self.steps.append(step)
        self._materials |= source.grammar.materials
        self._meshes |= source.grammar.shapes
        self._solids.add(step, *self._solid_values(source, identities), is_exact=is_exact)
        present = {kind: each for kind, each in source.strands().items() if kind in (self._names or [kind])}
        for kind in self._strands.keys() - present.keys():
            for recorder in self._strands[kind]:
                recorder.end_all()
        for kind, strands in present.items():
            if kind not in self._strands:
                no_points = np.zeros((0, POINT_BIRTH + 1 + len(self._counters)), np.float32)
                self._strands[kind] = (
                    StateRecorder(no_points, _point_tolerances),
                    StateRecorder(np.zeros((0, 2), np.int64)),
                )
            ids = identities.of_points(kind, strands)
            tagged = strands._replace(color=np.hstack([strands.color, identities.attributes(ids, self._counters)]))
            drawn, point_keys, segment_keys = keyed(tagged, ids, is_curved=source.grammar.links[kind].curved)
            points, segments = self._strands[kind]
            points.add(step, point_keys, np.column_stack(drawn[:3]), is_exact=is_exact)
            segments.add(step, segment_keys, point_keys[drawn.segments], is_exact=True)

    def _solid_values(self, source: ExportSource, identities: Identities) -> tuple[Floats, Floats]:
        solids, templates = source.solids(), [*source.grammar.templates]
        shapes = [*SHAPES, *source.grammar.shapes]
        pairs = solids.template.astype(np.int64) * len(shapes) + solids.shape
        numbers = np.full(len(templates) * len(shapes), -1)
        for pair in np.flatnonzero(np.bincount(pairs)).tolist():
            template, shape = templates[pair // len(shapes)], shapes[pair % len(shapes)]
            if template in (self._names or [template]):
                numbers[pair] = self._groups.setdefault((template, shape), len(self._groups))
        attributes = identities.attributes(identities.of_solids // 2, self._counters)
        values = np.concatenate([*solids[2:], numbers[pairs, None], attributes], axis=1, dtype=np.float32)
        # A ball looks the same however it turns, and a quaternion is the same as its negative.
        is_even = (solids.size[:, 0] == solids.size[:, 1]) & (solids.size[:, 1] == solids.size[:, 2])
        values[is_even & (solids.shape == SHAPES.index("sphere")), ORIENTATION] = 0, 0, 0, 1
        values[values[:, ORIENTATION.stop - 1] < 0, ORIENTATION] *= -1
        is_chosen = values[:, GROUP] >= 0
        return identities.of_solids[is_chosen], values[is_chosen]

    def result(self) -> GrowthRecording:
        groups = [SolidGroup(template, shape, self._materials[template]) for template, shape in self._groups]
        strands = {
            kind: StrandStates(self._materials[kind], points.states(), segments.states())
            for kind, (points, segments) in self._strands.items()
        }
        return GrowthRecording(self.steps, self._solids.states(), groups, self._meshes, strands, {}, {})


def _sources(source: ExportSource, last_step: int, *, only_last: bool) -> Iterator[tuple[int, ExportSource]]:
    if source.growth and not only_last:
        yield from zip(range(last_step), source.growth.sources(), strict=False)
    yield last_step, source


def record_growth(
    source: ExportSource,
    frames: int,
    *,
    most_shown: int,
    names: Collection[str] = (),
    counters: Sequence[str] = (),
    share: float = 1.0,
) -> GrowthRecording:
    """At up to `frames` steps, and fewer if too much changes. The last step is exact.

    `names` are the templates and kinds of link to take, if not all. Progress runs up to `share`.
    """
    if (count := shown_count(source, names)) > most_shown:
        raise InputError(
            f"This world shows {count:,} things and links, and this kind of file ends at {most_shown:,}. "
            "Grow fewer steps, lower world.limits, or write a film or a .glb with instanced."
        )
    last_step = source.growth.last_step if source.growth else 0
    planned = spread(range(last_step + 1), min(frames, max(_MOST_READINGS // max(count, 1), _FEWEST_FRAMES)))
    places, with_extents = {step: place for place, step in enumerate(planned)}, set(spread(planned, _EXTENTS))
    recorder, stride, overlay_stride = _Recorder(names, counters), 1, 1
    overlays: dict[int, list[GroundOverlay]] = {}
    extents = {}
    for step, now in _sources(source, last_step, only_last=len(planned) == 1):
        source.progress(_TASK, share * step / max(last_step, 1))
        if step not in places:
            continue
        place, is_last = places[step], step == last_step
        if step in with_extents:
            extents[step] = extreme_solids(now._replace(grammar=replace(now.grammar, camera=source.grammar.camera)))
        if is_last or place % overlay_stride == 0:
            overlays[step] = [*map(_in_bytes, now.ground_overlays())]
            if not is_last and sum(each.cover.size for layers in overlays.values() for each in layers) > _MOST_CELLS:
                overlays, overlay_stride = dict([*overlays.items()][::2]), 2 * overlay_stride
        if is_last or place % stride == 0:
            recorder.add(step, now, is_exact=is_last)
            if not is_last and recorder.past_count > _MOST_PAST_STATES:
                recorder.keep_only(recorder.steps[::2])
                stride *= 2
    return recorder.result()._replace(overlays=overlays, extents=extents)


def note_on_thinning(kept: int, last_step: int, asked_for: int | None, reason: str) -> list[str]:
    if kept > last_step or kept == asked_for:
        return []
    return [f"The growth is thinned to {kept:,} of its steps, {reason}. The last step is whole."]
