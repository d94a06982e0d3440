"""What a writer is given."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sgsandbox.export.progress import Progress, unreported
from sgsandbox.geometry.curves import as_drawn
from sgsandbox.geometry.solids import Floats, GroundOverlay, Solids
from sgsandbox.geometry.strands import Strands
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain


class Growth(NamedTuple):
    """Each call of `sources` replays the world and yields it at every step. Each is valid only until the next."""

    sources: Callable[[], Iterator["ExportSource"]]
    last_step: int


class Track(NamedTuple):
    """The trajectory of one agent."""

    template: int
    points: Floats  # (n, 3), at least two
    width: Floats  # (n,)
    color: Floats  # (n, 3) sRGB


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
    progress: Progress = unreported


def drawn_strands(grammar: Grammar, strands: Mapping[str, Strands]) -> dict[str, Strands]:
    """Curved where their kind asks for it, and without the kinds of which nothing shows."""
    drawn = {kind: as_drawn(each, is_curved=grammar.links[kind].curved) for kind, each in strands.items()}
    return {kind: each for kind, each in drawn.items() if len(each.segments)}
