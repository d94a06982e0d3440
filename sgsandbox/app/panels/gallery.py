"""The first screen: pictures to start from, in groups."""

from collections.abc import Sequence
from functools import cache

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
from sgsandbox.grammar.gallery import GalleryEntry, gallery_entry, gallery_groups

_MIN_TILE_WIDTH = 170.0
_LINE_SIZE = 14.0  # of the font under a picture


@cache
def _empty_ground() -> GalleryEntry:
    return gallery_entry(EMPTY_GROUND)


@cache
def _picture(canvas: Canvas, entry: GalleryEntry) -> imgui.ImTextureRef:
    if not entry.thumbnail.exists():
        return canvas.picture(Image.new("RGB", (4, 3), "lightgray"))
    with Image.open(entry.thumbnail) as image:
        return canvas.picture(image)


def draw(app: AppState, canvas: Canvas, rect: Rect) -> None:
    imgui.push_style_var(imgui.StyleVar_.window_padding, (px(36), px(20)))
    with panel("gallery", rect, scrolls=False):
        imgui.pop_style_var()
        _header(app)
        groups = gallery_groups(app.gallery_search)
        if app.gallery_group:
            groups = [group for group in groups if group.name == app.gallery_group]
        imgui.begin_child(f"groups {app.gallery_group} {bool(app.gallery_search)}")
        for index, group in enumerate(groups):
            imgui.spacing()
            heading(group.name.capitalize(), 22)
            paragraph(group.description, theme.MUTED)
            is_first = index == 0 and not app.gallery_search and group.name == gallery_groups()[0].name
            _tiles(app, canvas, [*[_empty_ground()] * is_first, *group.entries])
        if not groups:
            paragraph(f'Nothing matches "{app.gallery_search}". Try one word, such as fish, scent or print.')
        imgui.end_child()


def _header(app: AppState) -> None:
    heading("sgsandbox", 32)
    paragraph(
        "Agents flock, follow rules and build. Watch one of these grow, or start from the empty ground.", theme.MUTED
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
    imgui.separator()
    imgui.set_next_item_width(px(230))
    is_typed, app.gallery_search = imgui.input_text_with_hint(
        "##search", f"{icon('magnifying_glass')}  Search", app.gallery_search
    )
    if is_typed:
        app.gallery_group = ""
    for name in ("", *(group.name for group in gallery_groups())):
        same_line_if_fits(label := name.capitalize() or "All")
        if button(label, on=name == app.gallery_group):
            app.gallery_group, app.gallery_search = name, ""


def _tiles(app: AppState, canvas: Canvas, entries: Sequence[GalleryEntry]) -> None:
    gap, available = px(14), imgui.get_content_region_avail().x
    columns = max(1, min(6, int((available + gap) // (px(_MIN_TILE_WIDTH) + gap))))
    width = (available + gap) / columns - gap
    for index, entry in enumerate(entries):
        if index % columns:
            imgui.same_line(spacing=gap)
        if _tile(canvas, entry, width):
            file_dialogs.open_source(app, entry.path)
        tooltip(entry.shows)


def _tile(canvas: Canvas, entry: GalleryEntry, width: float) -> bool:
    is_empty_ground = entry.path == EMPTY_GROUND
    title = f"{icon('plus')}  {entry.title}" if is_empty_ground else entry.title
    (x, y), draw = imgui.get_cursor_screen_pos(), imgui.get_window_draw_list()
    corner, wrap = (x + width, y + width * 0.75), width - px(6)
    imgui.push_font(None, _LINE_SIZE)
    height = width * 0.75 + px(36) + imgui.calc_text_size(entry.description, wrap_width=wrap).y
    line = (x + px(3), corner[1] + px(26))
    draw.add_text(imgui.get_font(), imgui.get_font_size(), line, pack_color(theme.MUTED), entry.description, wrap)
    imgui.pop_font()
    pressed = imgui.invisible_button(title, (width, height))
    if imgui.is_item_visible():
        draw.add_image_rounded(_picture(canvas, entry), (x, y), corner, (0, 0), (1, 1), pack_color(theme.WHITE), px(9))
    if is_empty_ground or imgui.is_item_hovered():
        draw.add_rect((x, y), corner, pack_color(theme.ACCENT), px(9), px(2.5))
    draw.add_text((x + px(3), corner[1] + px(6)), pack_color(theme.ACCENT if is_empty_ground else theme.TEXT), title)
    return pressed
