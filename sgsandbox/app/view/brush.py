"""Painting on the terrain, and what is drawn over it: planned paths, dead ants and the cells of a stroke."""

import numpy as np

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import packed, px
from sgsandbox.app.backend.widgets import color_of
from sgsandbox.app.model.cells import cell_of, cells_along
from sgsandbox.app.studio import Studio
from sgsandbox.app.view.overlay import UP, Overlay, pointer
from sgsandbox.grammar.schema.terrain import BLOCKING, TerrainCell

_CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
_ROUTE = (0.3, 0.75, 0.95)


def pointed_cell(studio: Studio) -> TerrainCell | None:
    """It may lie beside the terrain."""
    ground = studio.viewport.on_plane(pointer(), np.zeros(3), UP)
    return None if ground is None else cell_of(ground)


class Brush:
    """One stroke of a template that lives on the terrain."""

    def __init__(self, studio: Studio, template: str) -> None:
        self._studio, self._template = studio, template
        self._cells: dict[TerrainCell, None] = {}
        self._last: TerrainCell | None = None
        self._reach()

    def _reach(self) -> None:
        terrain, cell = self._studio.grammar.terrain, pointed_cell(self._studio)
        if terrain and cell:
            width, height = terrain.sides
            near = min(max(cell[0], -1), width), min(max(cell[1], -1), height)
            crossed = cells_along(self._last, near) if self._last else [near]
            self._cells |= {(x, y): None for x, y in crossed if 0 <= x < width and 0 <= y < height}
            self._last = near

    def draw(self, overlay: Overlay) -> None:
        """Goes on to the pointer."""
        self._reach()
        ink = packed(color_of(self._studio.grammar, self._template), 0.75)
        for cell in self._cells:
            corners = _CORNERS + np.array([*cell, 0.0])
            if overlay.viewport.depth_of(corners).min() > 0:
                overlay.draw.add_convex_poly_filled(overlay.viewport.project(corners[::-1]).tolist(), ink)
                overlay.curve(corners[[0, 1, 2, 3, 0]], theme.WHITE, 0.5, 1)

    def _taken(self) -> set[TerrainCell]:
        """A rock could cover a nest, but a stray stroke must not end a colony."""
        templates = self._studio.grammar.templates
        own = templates[self._template]
        in_the_way = [
            name
            for name, other in templates.items()
            if other.role not in (None, "trail")
            and (other.rank >= own.rank or (other.role == "nest" and own.role in BLOCKING))
        ]
        cells: set[TerrainCell] = set()
        for group in self._studio.viewport.things:
            spots = group.positions[np.isin(group.names, in_the_way)[group.solids.template]]
            cells.update(map(tuple, np.floor(spots[:, :2]).astype(int).tolist()))
        return cells

    def paint(self) -> None:
        if not self._cells:
            self._studio.tell(f"A {self._template} needs the terrain. Click on that.")
            return
        taken = self._taken()
        if not (cells := [cell for cell in self._cells if cell not in taken]):
            self._studio.tell("That place is taken. Erase what is there, or choose another.")
            return
        self._studio.session.paint(self._template, cells)
        self._studio.learned("place")
        self._studio.viewport.keeps_framing = False


def draw_colony(studio: Studio, overlay: Overlay) -> None:
    frame = studio.session.frame
    if frame.colony is None:
        return
    for route in frame.colony.routes:
        overlay.curve(np.pad(route, ((0, 0), (0, 1))), _ROUTE, 0.55)
    graves = np.pad(frame.colony.graves, ((0, 0), (0, 1)))
    arm, ink = px(4), packed(theme.DANGER)
    for x, y in overlay.viewport.project(graves[overlay.viewport.depth_of(graves) > 0]).tolist():
        overlay.draw.add_line((x - arm, y - arm), (x + arm, y + arm), ink, px(2))
        overlay.draw.add_line((x - arm, y + arm), (x + arm, y - arm), ink, px(2))
    thoughts = frame.inspection.thoughts if frame.inspection and studio.panel == "thing" else None
    for number, (x, y) in enumerate(thoughts.places if thoughts else (), start=1):
        if overlay.viewport.depth_of(place := np.array([x + 0.5, y + 0.5, 0])) > 0:
            overlay.label(overlay.viewport.project(place), f"memory {number}")
