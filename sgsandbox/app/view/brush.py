"""Painting templates on the terrain."""

import numpy as np

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color
from sgsandbox.app.backend.widgets import color_of
from sgsandbox.app.model.cells import cell_of, cells_along
from sgsandbox.app.state import AppState
from sgsandbox.app.view.overlay import UP, Overlay, pointer
from sgsandbox.grammar.schema.terrain import BLOCKING, TerrainCell

_CORNERS = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])


def pointed_cell(app: AppState) -> TerrainCell | None:
    """The cell may be outside the terrain."""
    ground = app.viewport.on_plane(pointer(), np.zeros(3), UP)
    return None if ground is None else cell_of(ground)


class Brush:
    """One stroke of a template that lives on the terrain."""

    def __init__(self, app: AppState, template: str) -> None:
        self._app, self._template = app, template
        self._cells: dict[TerrainCell, None] = {}
        self._last: TerrainCell | None = None
        self._extend()

    def _extend(self) -> None:
        terrain, cell = self._app.grammar.terrain, pointed_cell(self._app)
        if terrain and cell:
            width, height = terrain.sides
            near = min(max(cell[0], -1), width), min(max(cell[1], -1), height)
            crossed = cells_along(self._last, near) if self._last else [near]
            self._cells |= {(x, y): None for x, y in crossed if 0 <= x < width and 0 <= y < height}
            self._last = near

    def draw(self, overlay: Overlay) -> None:
        """Extends the stroke to the pointer, and draws it."""
        self._extend()
        packed_color = pack_color(color_of(self._app.grammar, self._template), 0.75)
        for cell in self._cells:
            corners = _CORNERS + np.array([*cell, 0.0])
            if overlay.viewport.depth_of(corners).min() > 0:
                overlay.draw.add_convex_poly_filled(overlay.viewport.project(corners[::-1]).tolist(), packed_color)
                overlay.curve(corners[[0, 1, 2, 3, 0]], theme.WHITE, 0.5, 1)

    def _blocked_cells(self) -> set[TerrainCell]:
        """The cells that the stroke skips. An obstacle never covers a nest, so a stray stroke cannot end a colony."""
        templates = self._app.grammar.templates
        own = templates[self._template]
        in_the_way = [
            name
            for name, other in templates.items()
            if other.role not in (None, "trail")
            and (other.rank >= own.rank or (other.role == "nest" and own.role in BLOCKING))
        ]
        cells: set[TerrainCell] = set()
        for group in self._app.viewport.things:
            positions = group.positions[np.isin(group.names, in_the_way)[group.solids.template]]
            cells.update(map(tuple, np.floor(positions[:, :2]).astype(int).tolist()))
        return cells

    def paint(self) -> None:
        if not self._cells:
            self._app.notify(f"A {self._template} needs the terrain. Click on that.")
            return
        taken = self._blocked_cells()
        if not (cells := [cell for cell in self._cells if cell not in taken]):
            self._app.notify("That place is taken. Erase what is there, or choose another.")
            return
        self._app.session.paint(self._template, cells)
        self._app.mark_hint_done("place")
        self._app.viewport.auto_frames = False
