"""The first screen: pictures to start from."""

from functools import cache
from pathlib import Path

from imgui_bundle import imgui
from PIL import Image

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.canvas import Canvas
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import (
    Rect,
    button,
    escape_label,
    heading,
    icon,
    panel,
    paragraph,
    same_line_if_fits,
    tooltip,
)
from sgsandbox.app.model.document import EMPTY_GROUND
from sgsandbox.app.panels import file_dialogs
from sgsandbox.app.state import AppState
from sgsandbox.grammar.parse.source import caption_of
from sgsandbox.resources import ASSETS, gallery

_MIN_TILE_WIDTH = 170.0


@cache
def _tiles(canvas: Canvas) -> list[tuple[Path, str, str, imgui.ImTextureRef]]:
    tiles = []
    for path in (EMPTY_GROUND, *gallery().values()):
        with Image.open(ASSETS / "thumbnails" / f"{path.stem}.jpg") as image:
            tiles.append((path, *caption_of(path), canvas.picture(image)))
    return tiles


def draw(app: AppState, canvas: Canvas, rect: Rect) -> None:
    imgui.push_style_var(imgui.StyleVar_.window_padding, (px(36), px(30)))
    with panel("gallery", rect):
        imgui.pop_style_var()
        heading("sgsandbox", 32)
        paragraph(
            "Agents flock, follow rules and build. Start from the empty ground, or watch one of these grow.",
            theme.MUTED,
        )
        if button(f"{icon('folder_open')}  Open a file..."):
            file_dialogs.open_file(app)
        if app.document.unsaved or app.session.step:
            same_line_if_fits("Back to my scene")
            if button("Back to my scene"):
                app.in_gallery = False
        for index, path in enumerate(app.user_data.recent()):
            same_line_if_fits(path.name)
            if button(f"{escape_label(path.name)}##{index}", str(path)):
                file_dialogs.open_source(app, path)
        imgui.dummy((0, px(10)))
        gap, available = px(14), imgui.get_content_region_avail().x
        columns = max(1, min(6, int((available + gap) // (px(_MIN_TILE_WIDTH) + gap))))
        width = (available + gap) / columns - gap
        for index, (path, title, description, picture) in enumerate(_tiles(canvas)):
            if index % columns:
                imgui.same_line(spacing=gap)
            if _tile(f"{icon('plus')}  {title}" if index == 0 else title, picture, width, highlighted=index == 0):
                file_dialogs.open_source(app, path)
            tooltip(description)


def _tile(title: str, picture: imgui.ImTextureRef, width: float, *, highlighted: bool) -> bool:
    x, y = imgui.get_cursor_screen_pos()
    pressed = imgui.invisible_button(title, (width, width * 0.75 + px(40)))
    draw, corner = imgui.get_window_draw_list(), (x + width, y + width * 0.75)
    draw.add_image_rounded(picture, (x, y), corner, (0, 0), (1, 1), pack_color(theme.WHITE), px(9))
    if highlighted or imgui.is_item_hovered():
        draw.add_rect((x, y), corner, pack_color(theme.ACCENT), px(9), px(2.5))
    draw.add_text((x + px(3), corner[1] + px(7)), pack_color(theme.ACCENT if highlighted else theme.TEXT), title)
    return pressed
