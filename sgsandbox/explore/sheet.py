"""The contact sheet: labelled pictures in a grid."""

import math
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from sgsandbox.explore.folder import Folder
from sgsandbox.explore.grid import Axis, RunGrid, Thumbnail
from sgsandbox.explore.runs import PICTURE_SIZE

PAPER, BLANK, INK, FAINT, DANGER = "#f6f4f0", "#ebe8e1", "#2b2f36", "#6f747c", "#c0392b"
_MOST_TILES = 240  # on one sheet
_WIDEST = 2400  # pixels of pictures in a row
_MARGIN, _GAP, _LINE, _HEAD = 28, 12, 20, 76
_MOST_LINES = 6


def write_sheets(folder: Folder, run_grid: RunGrid, name: str) -> None:
    """What does not fit on one sheet continues on numbered ones."""
    length = len(run_grid.tiles) if run_grid.axes else _MOST_TILES // run_grid.columns * run_grid.columns
    for number, first in enumerate(range(0, len(run_grid.tiles), length), 1):
        tiles, stream = run_grid.tiles[first : first + length], BytesIO()
        if any(tiles):
            _ContactSheet(folder, run_grid._replace(tiles=tiles)).image.save(stream, "PNG", compress_level=3)
            folder.write_summary(f"{name}.png" if number == 1 else f"{name}-{number}.png", stream.getvalue())


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """The window's, which has more letters than Pillow's own."""
    bundle = find_spec("imgui_bundle")
    assert bundle and bundle.origin
    return ImageFont.truetype(Path(bundle.origin).parent / "assets/fonts/Roboto/Roboto-Regular.ttf", size)


def _fitted(text: str, size: int, width: float) -> str:
    text = " ".join(text.split())[:300]
    while len(text) > 2 and _font(size).getlength(text) > width:
        text = text[:-2] + "…"
    return text


def _wrapped(phrases: Sequence[str], between: str, width: float) -> list[str]:
    lines: list[str] = []
    for phrase in phrases:
        if lines and _font(15).getlength(lines[-1] + between + phrase) <= width:
            lines[-1] += between + phrase
        else:
            lines.append(phrase)
    return lines if len(lines) <= _MOST_LINES else [*lines[: _MOST_LINES - 1], "…"]


class _ContactSheet:
    def __init__(self, folder: Folder, run_grid: RunGrid) -> None:
        self._folder, columns = folder, run_grid.columns
        self._width = min(PICTURE_SIZE[0], _WIDEST // columns)
        self._height = self._width * PICTURE_SIZE[1] // PICTURE_SIZE[0]
        caption = max(len(self._caption(tile)) for tile in run_grid.tiles if tile)
        self._pitch = (self._width + _GAP, self._height + (caption + 1) * _LINE + _GAP + 4)
        self._corner = (_MARGIN + 120, _MARGIN + _HEAD + 54) if run_grid.axes else (_MARGIN, _MARGIN + _HEAD)
        right, bottom = self._corner_of(columns, math.ceil(len(run_grid.tiles) / columns))
        self.image = Image.new("RGB", (max(right - _GAP, 640) + _MARGIN, bottom - _GAP + _MARGIN), PAPER)
        self._draw = ImageDraw.Draw(self.image)
        self._write(run_grid.title, (_MARGIN, _MARGIN), 30, INK, self.image.width - 2 * _MARGIN)
        self._write(run_grid.subtitle, (_MARGIN, _MARGIN + 40), 17, FAINT, self.image.width - 2 * _MARGIN)
        for index, tile in enumerate(run_grid.tiles):
            self._draw_tile(tile, *self._corner_of(index % columns, index // columns))
        if run_grid.axes:
            self._draw_axes(*run_grid.axes)

    def _corner_of(self, column: int, row: int) -> tuple[int, int]:
        return self._corner[0] + column * self._pitch[0], self._corner[1] + row * self._pitch[1]

    def _caption(self, tile: Thumbnail) -> list[str]:
        return _wrapped(tile.lines, " · ", self._width)

    def _write(self, text: str, at: tuple[float, float], size: int, color: str, room: int, anchor: str = "la") -> None:
        self._draw.text(at, _fitted(text, size, room), color, _font(size), anchor)

    def _draw_tile(self, tile: Thumbnail | None, x: int, y: int) -> None:
        self._draw.rectangle((x, y, x + self._width - 1, y + self._height - 1), BLANK)
        if tile is None:
            return
        if link := self._folder.link(tile.run.number, ".png"):
            with Image.open(self._folder.path / link) as picture:
                self.image.paste(picture.resize((self._width, self._height), Image.Resampling.LANCZOS), (x, y))
        for index, line in enumerate(_wrapped(tile.run.error.split(), " ", self._width - 2 * _GAP)):
            self._write(line, (x + _GAP, y + _GAP + index * _LINE), 15, DANGER, self._width - 2 * _GAP)
        caption = self._caption(tile)
        for index, line in enumerate([*caption, tile.title]):
            color = INK if index < len(caption) else FAINT
            self._write(line, (x, y + self._height + 4 + index * _LINE), 15, color, self._width)

    def _draw_axes(self, across: Axis, down: Axis) -> None:
        left, top = self._corner
        self._write(across.name, ((left + self.image.width - _MARGIN) / 2, top - 34), 21, INK, 600, "md")
        self._write(down.name, (left - _GAP, top - 8), 21, INK, left - 2 * _GAP, "rd")
        for column, label in enumerate(across.labels):
            self._write(label, (self._corner_of(column, 0)[0] + self._width / 2, top - 8), 17, INK, self._width, "md")
        for row, label in enumerate(down.labels):
            self._write(label, (left - _GAP, self._corner_of(0, row)[1] + self._height / 2), 17, INK, left - _GAP, "rm")
