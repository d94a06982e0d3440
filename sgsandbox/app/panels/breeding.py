"""Breeding: a grid of variants to pick from. It covers the window while it is open."""

import math
from io import BytesIO

from imgui_bundle import imgui
from PIL import Image

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.canvas import Canvas
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import Rect, button, heading, icon, panel, tooltip
from sgsandbox.app.model.breeder import MAX_FAVOURITES, SIZE, Breeder, VariantSlot
from sgsandbox.app.state import AppState
from sgsandbox.errors import InputError
from sgsandbox.explore.runs import PICTURE_SIZE
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import Source

_ASPECT = PICTURE_SIZE[1] / PICTURE_SIZE[0]
_CAPTION_LINES = 2


def begin(app: AppState) -> None:
    """Resumes the last breeding, if the scene is still its original or one of its variants."""
    session, breeder = app.session, app.breeder
    session.require_valid_text()
    if not app.grammar.start and not app.grammar.terrain:
        raise InputError("There is nothing to breed from yet. First place an agent, or open something.")
    session.running = False
    if not (breeder and breeder.contains(app.grammar.source)):
        app.breeder = Breeder(app.grammar, session.step, session.frame.counts)
    app.is_breeding = True


def _open(app: AppState, source: Source) -> None:
    """Opens a variant as an edit of the scene, so that undo brings back what was there."""
    session = app.session
    session.end_gesture()
    session.regrow("Open a variant", from_source(source))
    session.go_to(session.grammar.steps)
    session.furthest_step = session.step
    app.close_panel()
    app.viewport.auto_frames, app.shows_guidance = True, False  # which speaks of the original
    app.stop_breeding()


class BreedingView:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._pictures: dict[VariantSlot, imgui.ImTextureRef] = {}

    def draw(self, app: AppState, rect: Rect) -> None:
        breeder = app.breeder
        assert breeder
        for slot in self._pictures.keys() - breeder.generation.slots:
            self._canvas.release(self._pictures.pop(slot))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (px(20), px(12)))
        with panel("breeding", rect, scrolls=False):
            imgui.pop_style_var()
            _header(app, breeder)
            self._grid(app, breeder)
        if imgui.is_key_pressed(imgui.Key.escape, False) and app.dialog is None:
            app.stop_breeding()

    def _grid(self, app: AppState, breeder: Breeder) -> None:
        (left, top), available = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        gap, caption = px(10), _CAPTION_LINES * imgui.get_text_line_height() + px(6)

        def width_with(columns: int) -> float:
            width, height = (
                (available.x + gap) / columns - gap,
                (available.y + gap) / math.ceil(SIZE / columns) - gap - caption,
            )
            return max(min(width, height / _ASPECT), 1)

        columns = max((2, 3, 4, 6), key=width_with)
        width = width_with(columns)
        height, pitch = width * _ASPECT, (available.x + gap) / columns
        for index, slot in enumerate(breeder.generation.slots):
            row, column = divmod(index, columns)
            x, y = left + column * pitch + (pitch - gap - width) / 2, top + row * (height + caption + gap)
            self._tile(app, breeder, slot, index, Rect(x, y, width, height), (pitch + width - gap) / 2)

    def _picture(self, slot: VariantSlot) -> imgui.ImTextureRef | None:
        if slot not in self._pictures and slot.variant and (content := slot.variant.outcome.picture):
            self._pictures[slot] = self._canvas.picture(Image.open(BytesIO(content)))
        return self._pictures.get(slot)

    def _tile(
        self, app: AppState, breeder: Breeder, slot: VariantSlot, index: int, rect: Rect, text_width: float
    ) -> None:
        (x, y, width, height), draw = rect, imgui.get_window_draw_list()
        corner, variant = (x + width, y + height), slot.variant
        lines = _caption(breeder, slot)
        imgui.set_cursor_screen_pos((x, y))
        imgui.set_next_item_allow_overlap()
        if imgui.invisible_button(f"variant {index + 1}", (width, height)):
            breeder.toggle(slot)
        tooltip("\n".join(lines) if variant or slot.problem else "")
        if picture := self._picture(slot):
            draw.add_image_rounded(picture, (x, y), corner, (0, 0), (1, 1), pack_color(theme.WHITE), px(9))
        else:
            draw.add_rect_filled((x, y), corner, pack_color(theme.MUTED, 0.12), px(9))
        if slot in breeder.generation.favourites:
            draw.add_rect((x, y), corner, pack_color(theme.ACCENT), px(9), px(4))
            draw.add_circle_filled((x + px(21), y + px(21)), px(14), pack_color(theme.ACCENT))
            heart = imgui.calc_text_size(icon("heart"))
            draw.add_text((x + px(21) - heart.x / 2, y + px(21) - heart.y / 2), pack_color(theme.WHITE), icon("heart"))
        for row, line in enumerate(lines[:_CAPTION_LINES]):
            color = theme.ERROR if line == slot.problem else theme.MUTED
            more = f" (+{len(lines) - _CAPTION_LINES})" if row + 1 == _CAPTION_LINES < len(lines) else ""
            point = (x + px(2), corner[1] + px(4) + row * imgui.get_text_line_height())
            draw.add_text(point, pack_color(color), _ellipsized(line, more, text_width))
        if variant and (source := variant.outcome.source):
            imgui.set_cursor_screen_pos((corner[0] - px(58), corner[1] - px(32)))
            if button(f"Open##{index + 1}", "Take this one into the sandbox.", width=px(52)):
                app.attempt(lambda: _open(app, source))


def _ellipsized(line: str, ending: str, width: float) -> str:
    line = line[:120]
    while len(line) > 4 and imgui.calc_text_size(line + ending).x > width:
        line = line[:-4] + "..."
    return line + ending


def _caption(breeder: Breeder, slot: VariantSlot) -> list[str]:
    if not slot.variant:
        return [slot.problem or "Growing..."]
    is_parent = slot in breeder.generation.parents
    descriptions = (
        ["A parent" if breeder.generation_index else "The original"] if is_parent else slot.variant.descriptions
    )
    return [*filter(None, [slot.problem]), *descriptions]


def _header(app: AppState, breeder: Breeder) -> None:
    generation_index, picked = breeder.generation_index, len(breeder.generation.favourites)
    if button(f"{icon('xmark')}  Back to my scene", "Nothing here is lost until you change the scene. (Esc)"):
        app.stop_breeding()
    imgui.same_line(spacing=px(24))
    if button(icon("chevron_left") + "##earlier", "The generation before.", enabled=generation_index > 0):
        breeder.generation_index -= 1
    imgui.same_line()
    heading(f"Generation {generation_index + 1} of {len(breeder.generations)}", 17)
    imgui.same_line()
    if button(icon("chevron_right") + "##later", "The next.", enabled=generation_index + 1 < len(breeder.generations)):
        breeder.generation_index += 1
    imgui.same_line(spacing=px(24))
    hints = (f"Click up to {MAX_FAVOURITES} that you like.", "Breed it, or pick another to cross it with.")
    hint = hints[picked] if picked < len(hints) else f"These {picked} will be crossed."
    imgui.text_disabled(_ellipsized(hint, "", imgui.get_content_region_avail().x - px(350)))
    imgui.same_line()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), imgui.get_window_width() - px(356)))
    imgui.set_next_item_width(px(170))
    words = "gentle" if breeder.boldness < 0.7 else "wild" if breeder.boldness > 1.4 else "lively"
    flags = imgui.SliderFlags_.no_input
    breeder.boldness = imgui.slider_float("##boldness", breeder.boldness, 0.25, 2, f"{words} changes", flags)[1]
    tooltip("How far the next offspring stray from their parents.")
    imgui.same_line()
    if button(f"{icon('dna')}  Breed favourites", on=bool(picked), enabled=bool(picked), width=px(160)):
        breeder.breed()
    imgui.spacing()
