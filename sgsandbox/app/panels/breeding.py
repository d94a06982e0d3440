"""Breeding: a grid of variants to pick from. It covers the window while it is open."""

import math
from io import BytesIO

from imgui_bundle import imgui
from PIL import Image

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.canvas import Canvas
from sgsandbox.app.backend.theme import packed, px
from sgsandbox.app.backend.widgets import Box, button, heading, icon, panel, tooltip
from sgsandbox.app.model.nursery import MOST_FAVOURITES, SIZE, Cradle, Nursery
from sgsandbox.app.studio import Studio
from sgsandbox.errors import InputError
from sgsandbox.explore.runs import PICTURE_SIZE
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import Source

_ASPECT = PICTURE_SIZE[1] / PICTURE_SIZE[0]
_CAPTION_LINES = 2


def begin(studio: Studio) -> None:
    """Goes on with the last generations, if the scene is still one of them."""
    session, nursery = studio.session, studio.nursery
    session.refuse_beside_a_draft()
    if not studio.grammar.start and not studio.grammar.terrain:
        raise InputError("There is nothing to breed from yet. First place an agent, or open something.")
    session.running = False
    if not (nursery and nursery.knows(studio.grammar.source)):
        studio.nursery = Nursery(studio.grammar, session.step, session.frame.counts)
    studio.is_breeding = True


def _open(studio: Studio, source: Source) -> None:
    """As an edit of the scene, so that undo brings back what was there."""
    session = studio.session
    session.end_gesture()
    session.regrow("Open a variant", from_source(source))
    session.go_to(session.grammar.steps)
    session.furthest = session.step
    studio.close_panel()
    studio.viewport.keeps_framing = True
    studio.stop_breeding()


class BreedingView:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._pictures: dict[Cradle, imgui.ImTextureRef] = {}

    def draw(self, studio: Studio, box: Box) -> None:
        nursery = studio.nursery
        assert nursery
        for cradle in self._pictures.keys() - nursery.generation.cradles:
            self._canvas.forget(self._pictures.pop(cradle))
        imgui.push_style_var(imgui.StyleVar_.window_padding, (px(20), px(12)))
        with panel("breeding", box, scrolls=False):
            imgui.pop_style_var()
            _header(studio, nursery)
            self._grid(studio, nursery)
        if imgui.is_key_pressed(imgui.Key.escape, False) and studio.dialog is None:
            studio.stop_breeding()

    def _grid(self, studio: Studio, nursery: Nursery) -> None:
        (left, top), room = imgui.get_cursor_screen_pos(), imgui.get_content_region_avail()
        gap, caption = px(10), _CAPTION_LINES * imgui.get_text_line_height() + px(6)

        def width_with(columns: int) -> float:
            width, height = (room.x + gap) / columns - gap, (room.y + gap) / math.ceil(SIZE / columns) - gap - caption
            return max(min(width, height / _ASPECT), 1)

        columns = max((2, 3, 4, 6), key=width_with)
        width = width_with(columns)
        height, pitch = width * _ASPECT, (room.x + gap) / columns
        for index, cradle in enumerate(nursery.generation.cradles):
            row, column = divmod(index, columns)
            x, y = left + column * pitch + (pitch - gap - width) / 2, top + row * (height + caption + gap)
            self._tile(studio, nursery, cradle, index, Box(x, y, width, height), (pitch + width - gap) / 2)

    def _picture(self, cradle: Cradle) -> imgui.ImTextureRef | None:
        if cradle not in self._pictures and cradle.variant and (content := cradle.variant.outcome.picture):
            self._pictures[cradle] = self._canvas.picture(Image.open(BytesIO(content)))
        return self._pictures.get(cradle)

    def _tile(self, studio: Studio, nursery: Nursery, cradle: Cradle, index: int, box: Box, text_room: float) -> None:
        (x, y, width, height), draw = box, imgui.get_window_draw_list()
        corner, variant = (x + width, y + height), cradle.variant
        lines = _caption(nursery, cradle)
        imgui.set_cursor_screen_pos((x, y))
        imgui.set_next_item_allow_overlap()
        if imgui.invisible_button(f"variant {index + 1}", (width, height)):
            nursery.toggle(cradle)
        tooltip("\n".join(lines) if variant or cradle.problem else "")
        if picture := self._picture(cradle):
            draw.add_image_rounded(picture, (x, y), corner, (0, 0), (1, 1), packed(theme.WHITE), px(9))
        else:
            draw.add_rect_filled((x, y), corner, packed(theme.FAINT, 0.12), px(9))
        if cradle in nursery.generation.favourites:
            draw.add_rect((x, y), corner, packed(theme.ACCENT), px(9), px(4))
            draw.add_circle_filled((x + px(21), y + px(21)), px(14), packed(theme.ACCENT))
            heart = imgui.calc_text_size(icon("heart"))
            draw.add_text((x + px(21) - heart.x / 2, y + px(21) - heart.y / 2), packed(theme.WHITE), icon("heart"))
        for row, line in enumerate(lines[:_CAPTION_LINES]):
            color = theme.DANGER if line == cradle.problem else theme.FAINT
            more = f" (+{len(lines) - _CAPTION_LINES})" if row + 1 == _CAPTION_LINES < len(lines) else ""
            spot = (x + px(2), corner[1] + px(4) + row * imgui.get_text_line_height())
            draw.add_text(spot, packed(color), _fitted(line, more, text_room))
        if variant and (source := variant.outcome.source):
            imgui.set_cursor_screen_pos((corner[0] - px(58), corner[1] - px(32)))
            if button(f"Open##{index + 1}", "Take this one into the sandbox.", width=px(52)):
                studio.attempt(lambda: _open(studio, source))


def _fitted(line: str, ending: str, width: float) -> str:
    line = line[:120]
    while len(line) > 4 and imgui.calc_text_size(line + ending).x > width:
        line = line[:-4] + "..."
    return line + ending


def _caption(nursery: Nursery, cradle: Cradle) -> list[str]:
    if not cradle.variant:
        return [cradle.problem or "Growing..."]
    is_parent = cradle in nursery.generation.parents
    descriptions = ["A parent" if nursery.place else "The original"] if is_parent else cradle.variant.descriptions
    return [*filter(None, [cradle.problem]), *descriptions]


def _header(studio: Studio, nursery: Nursery) -> None:
    place, picked = nursery.place, len(nursery.generation.favourites)
    if button(f"{icon('xmark')}  Back to my scene", "Nothing here is lost until you change the scene. (Esc)"):
        studio.stop_breeding()
    imgui.same_line(spacing=px(24))
    if button(icon("chevron_left") + "##earlier", "The generation before.", enabled=place > 0):
        nursery.place -= 1
    imgui.same_line()
    heading(f"Generation {place + 1} of {len(nursery.generations)}", 17)
    imgui.same_line()
    if button(icon("chevron_right") + "##later", "The next.", enabled=place + 1 < len(nursery.generations)):
        nursery.place += 1
    imgui.same_line(spacing=px(24))
    hints = (f"Click up to {MOST_FAVOURITES} that you like.", "Breed it, or pick another to cross it with.")
    hint = hints[picked] if picked < len(hints) else f"These {picked} will be crossed."
    imgui.text_disabled(_fitted(hint, "", imgui.get_content_region_avail().x - px(350)))
    imgui.same_line()
    imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), imgui.get_window_width() - px(356)))
    imgui.set_next_item_width(px(170))
    words = "gentle" if nursery.boldness < 0.7 else "wild" if nursery.boldness > 1.4 else "lively"
    flags = imgui.SliderFlags_.no_input
    nursery.boldness = imgui.slider_float("##boldness", nursery.boldness, 0.25, 2, f"{words} changes", flags)[1]
    tooltip("How far the next offspring stray from their parents.")
    imgui.same_line()
    if button(f"{icon('dna')}  Breed favourites", on=bool(picked), enabled=bool(picked), width=px(160)):
        nursery.breed()
    imgui.spacing()
