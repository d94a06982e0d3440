"""The left panel: tools and templates."""

from collections.abc import Callable
from functools import cache

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import key_label
from sgsandbox.app.backend.theme import packed, px
from sgsandbox.app.backend.widgets import Box, button, draw_template, icon, literal, panel, tooltip
from sgsandbox.app.model.document import EMPTY_GROUND
from sgsandbox.app.panels import templates
from sgsandbox.app.studio import Held, Studio
from sgsandbox.grammar.loading import Grammar, load


@cache
def _ready_made() -> Grammar:
    return load(EMPTY_GROUND)


def draw(studio: Studio, box: Box) -> None:
    with panel("palette", box):
        _tools(studio)
        for title, of_agents in (("Agents", True), ("Blocks", False)):
            names = [name for name, each in studio.grammar.templates.items() if each.is_agent == of_agents]
            if names:
                imgui.separator_text(title)
            for name in names:
                if name in studio.grammar.templates:
                    _template(studio, name)
        imgui.spacing()
        if button(f"{icon('plus')}  New", "Make a template, or fetch one that you kept.", width=-1):
            imgui.open_popup("new")
        _new_menu(studio)
        if button(f"{icon('broom')}  Clear built", "Remove the blocks that rules made. Agents stay.", width=-1):
            studio.attempt(studio.session.clear_built)


def _tools(studio: Studio) -> None:
    width = (imgui.get_content_region_avail().x - px(12)) / 3
    empty_handed = studio.held is None and not studio.erasing
    if button(icon("hand") + "##hand", "Empty hand: clicks place nothing. (Esc)", on=empty_handed, width=width):
        studio.hold(None)
    imgui.same_line()
    if button(icon("eraser") + "##eraser", "Eraser: rub over things to remove them.", on=studio.erasing, width=width):
        studio.held, studio.erasing = None, not studio.erasing
    imgui.same_line()
    aim = key_label("Aim: press where an agent should start, and drag the way that it should fly. (Or hold Ctrl.)")
    if button(icon("location_arrow") + "##aim", aim, on=studio.aiming, width=width):
        studio.aiming = not studio.aiming


def _template(studio: Studio, name: str) -> None:
    chosen, height = studio.held == Held(name), px(26)
    corner, width = np.array([*imgui.get_cursor_screen_pos()]), imgui.get_content_region_avail().x
    imgui.push_style_color(imgui.Col_.header, (*theme.CHOSEN, 1.0))
    imgui.selectable(f"##template {literal(name)}", chosen, size=(0, height))
    imgui.pop_style_color()
    if imgui.is_item_clicked():
        studio.hold(Held(name))
    how = "Click it and then the scene, or drag it there. Right-click for more."
    tooltip(f"{studio.grammar.templates[name].description}\n{how}".strip())
    draw, count = imgui.get_window_draw_list(), studio.session.frame.counts.get(name, 0)
    draw_template(draw, studio.grammar, name, corner + height / 2, px(11))
    number, middle = f"{count:,}" if count else "", corner[1] + (height - imgui.get_font_size()) / 2
    right = corner[0] + width - imgui.calc_text_size(number).x
    draw.push_clip_rect(corner.tolist(), (right - px(4), corner[1] + height), True)
    draw.add_text((corner[0] + height + px(6), middle), packed(theme.INK), name)
    draw.pop_clip_rect()
    draw.add_text((right, middle), packed(theme.FAINT), number)
    if imgui.begin_popup_context_item():
        actions: dict[str, Callable[[], object]] = {
            "Edit": lambda: studio.edit_template(name),
            "Copy in another colour": lambda: templates.color_variant(studio, name),
            "Bigger copy": lambda: templates.size_variant(studio, name, 1.5),
            "Smaller copy": lambda: templates.size_variant(studio, name, 0.6),
            "Keep for other scenes": lambda: templates.keep(studio, name),
            "Delete": lambda: templates.delete(studio, name),
        }
        for label, action in actions.items():
            if imgui.menu_item_simple(label):
                action()
        imgui.end_popup()


def _new_menu(studio: Studio) -> None:
    if not imgui.begin_popup("new"):
        return
    if imgui.menu_item_simple("New agent"):
        templates.create(studio, "agent", templates.NEW_AGENT)
    if imgui.menu_item_simple("New block"):
        templates.create(studio, "block", {})
    if snippets := studio.home.snippets():
        imgui.separator_text("Kept")
    for name, path in snippets.items():
        if imgui.menu_item_simple(f"{literal(name)}##kept"):
            templates.take_in(studio, path)
    if missing := [name for name in _ready_made().templates if name not in studio.grammar.templates]:
        imgui.separator_text("Ready-made")
    for name in missing:
        if imgui.menu_item_simple(name):
            templates.take_in(studio, EMPTY_GROUND, name)
    imgui.end_popup()
