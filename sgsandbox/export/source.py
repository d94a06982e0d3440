"""What a writer is given."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from sgsandbox.errors import warn_at_caller
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.geometry.curves import as_drawn
from sgsandbox.geometry.solids import Floats, GroundOverlay, Integers, Solids
from sgsandbox.geometry.strands import Strands
from sgsandbox.grammar.edit.writing import shortened
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.look import OPTICS

if TYPE_CHECKING:
    from sgsandbox.render.camera import Camera


class Growth(NamedTuple):
    """Each call of `sources` replays the world and yields it at every step. Each is valid only until the next."""

    sources: Callable[[], Iterator["ExportSource"]]
    last_step: int
    seed: int = 0


class Track(NamedTuple):
    """The trajectory of one agent."""

    template: int
    points: Floats  # (n, 3), at least two
    width: Floats  # (n,)
    color: Floats  # (n, 3) sRGB
    first_step: int = 0


class Identities(NamedTuple):
    """Which thing each solid and each point of a strand stands for, so that a film can follow it from step to step."""

    ids: Integers  # of all living things, rising
    positions: Floats  # of those
    of_solids: Integers  # twice the id, plus 1 for a load
    parents: Integers  # the id of each solid's producer
    of_strands: dict[str, Integers]  # by kind of link
    births: Integers  # the step at which each living thing began
    counters: dict[str, Floats]  # of the living things

    def of_points(self, kind: str, strands: Strands) -> Integers:
        """The thing at each point. Where a link is cut at the edge of a wrapping world, that is its other end."""
        ids = np.resize(self.of_strands[kind], len(strands.points))
        ends = np.sort(strands.segments, axis=1)
        own, cut = ends[ends[:, 1] >= len(self.of_strands[kind])].T
        ids[cut] = ids[own]
        return ids

    def attributes(self, ids: Integers, counters: Sequence[str] = ()) -> Floats:
        """For each of these things, its birth step and then these counters."""
        rows, unset = np.searchsorted(self.ids, ids), np.zeros(len(self.ids))
        return np.column_stack([self.births[rows], *(self.counters.get(name, unset)[rows] for name in counters)])


def _warn(message: str) -> None:
    warn_at_caller(message)


class ExportSource(NamedTuple):
    """Arrays are made on request, since each format needs only some."""

    grammar: Grammar
    solids: Callable[[], Solids]  # of the things that have a shape
    things: Callable[[], Mapping[str, Any]]  # `Things.columns`
    ground_overlays: Callable[[], list[GroundOverlay]] = list
    strands: Callable[[], dict[str, Strands]] = dict  # by kind of link; only kinds that show
    tracks: Callable[[], list[Track]] = list
    recipe: Callable[[], str] = str  # ASCII text from which the world grows again, or nothing
    growth: Growth | None = None
    styled_recipe: Callable[[dict[str, Plain]], str] = lambda style: ""  # with this `look` and `camera`
    identities: Callable[[], Identities] | None = None
    progress: Progress = unreported
    caution: Callable[[str], None] = _warn  # is told what to know before a file is begun, and may raise to stop it
    camera: "Camera | None" = None  # the window's, if the user has moved it; it overrides the grammar's

    @property
    def shows_scents(self) -> bool:
        return any(overlay.cover.any() for overlay in self.ground_overlays())


def written_style(grammar: Grammar, key: str) -> Plain:
    """The `look` or the `camera` as it is written, or nothing."""
    written = grammar.written.entries.get(key)
    return shortened(DOCUMENT.part(key), to_plain(written)) if written else ""


def written_optics(grammar: Grammar) -> dict[str, Plain]:
    camera = grammar.written.entries.get("camera")
    return {key: to_plain(node) for key, node in camera.entries.items() if key in OPTICS} if camera else {}


def written_view(grammar: Grammar, view: str | None) -> Plain:
    """The `camera` that a picture from this named view has, or nothing."""
    optics = written_optics(grammar)
    return {"view": view, **optics} if view and optics else view or ""


def drawn_strands(grammar: Grammar, strands: Mapping[str, Strands]) -> dict[str, Strands]:
    """Curved where their kind asks for it, and without the kinds of which nothing shows."""
    drawn = {kind: as_drawn(each, is_curved=grammar.links[kind].curved) for kind, each in strands.items()}
    return {kind: each for kind, each in drawn.items() if len(each.segments)}
