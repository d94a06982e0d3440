"""The left panel: tools and templates."""

from collections.abc import Callable
from functools import cache

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app import template_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import key_label
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import Rect, button, draw_template, escape_label, icon, panel, tooltip
from sgsandbox.app.model.document import EMPTY_GROUND
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.grammar.loading import Grammar, load


@cache
def _ready_made() -> Grammar:
    return load(EMPTY_GROUND)


def draw(app: AppState, rect: Rect) -> None:
    with panel("palette", rect):
        _tools(app)
        for title, of_agents in (("Agents", True), ("Blocks", False)):
            names = [name for name, each in app.grammar.templates.items() if each.is_agent == of_agents]
            if names:
                imgui.separator_text(title)
            for name in names:
                if name in app.grammar.templates:
                    _template(app, name)
        imgui.spacing()
        if button(f"{icon('plus')}  New", "Make a template, or fetch one that you kept.", width=-1):
            imgui.open_popup("new")
        _new_menu(app)
        if button(f"{icon('broom')}  Clear built", "Remove the blocks that rules made. Agents stay.", width=-1):
            app.attempt(app.session.clear_built)


def _tools(app: AppState) -> None:
    width = (imgui.get_content_region_avail().x - px(12)) / 3
    has_no_tool = app.cursor_item is None and not app.erasing
    if button(icon("hand") + "##hand", "Empty hand: clicks place nothing. (Esc)", on=has_no_tool, width=width):
        app.set_cursor_item(None)
    imgui.same_line()
    if button(icon("eraser") + "##eraser", "Eraser: rub over things to remove them.", on=app.erasing, width=width):
        app.cursor_item, app.erasing = None, not app.erasing
    imgui.same_line()
    aim = key_label("Aim: press where an agent should start, and drag the way that it should fly. (Or hold Ctrl.)")
    if button(icon("location_arrow") + "##aim", aim, on=app.aiming, width=width):
        app.aiming = not app.aiming


def _template(app: AppState, name: str) -> None:
    chosen, height = app.cursor_item == CursorItem(name), px(26)
    corner, width = np.array([*imgui.get_cursor_screen_pos()]), imgui.get_content_region_avail().x
    imgui.push_style_color(imgui.Col_.header, (*theme.SELECTED, 1.0))
    imgui.selectable(f"##template {escape_label(name)}", chosen, size=(0, height))
    imgui.pop_style_color()
    if imgui.is_item_clicked():
        app.set_cursor_item(CursorItem(name))
    how = "Click it and then the scene, or drag it there. Right-click for more."
    tooltip(f"{app.grammar.templates[name].description}\n{how}".strip())
    draw, count = imgui.get_window_draw_list(), app.session.frame.counts.get(name, 0)
    draw_template(draw, app.grammar, name, corner + height / 2, px(11))
    number, middle = f"{count:,}" if count else "", corner[1] + (height - imgui.get_font_size()) / 2
    right = corner[0] + width - imgui.calc_text_size(number).x
    draw.push_clip_rect(corner.tolist(), (right - px(4), corner[1] + height), True)
    draw.add_text((corner[0] + height + px(6), middle), pack_color(theme.TEXT), name)
    draw.pop_clip_rect()
    draw.add_text((right, middle), pack_color(theme.MUTED), number)
    if imgui.begin_popup_context_item():
        actions: dict[str, Callable[[], object]] = {
            "Edit": lambda: app.edit_template(name),
            "Copy in another colour": lambda: template_actions.color_variant(app, name),
            "Bigger copy": lambda: template_actions.size_variant(app, name, 1.5),
            "Smaller copy": lambda: template_actions.size_variant(app, name, 0.6),
            "Keep for other scenes": lambda: template_actions.save(app, name),
            "Delete": lambda: template_actions.delete(app, name),
        }
        for label, action in actions.items():
            if imgui.menu_item_simple(label):
                action()
        imgui.end_popup()


def _new_menu(app: AppState) -> None:
    if not imgui.begin_popup("new"):
        return
    if imgui.menu_item_simple("New agent"):
        template_actions.create(app, "agent", template_actions.NEW_AGENT)
    if imgui.menu_item_simple("New block"):
        template_actions.create(app, "block", {})
    if snippets := app.user_data.snippets():
        imgui.separator_text("Kept")
    for name, path in snippets.items():
        if imgui.menu_item_simple(f"{escape_label(name)}##kept"):
            template_actions.import_template(app, path)
    if missing := [name for name in _ready_made().templates if name not in app.grammar.templates]:
        imgui.separator_text("Ready-made")
    for name in missing:
        if imgui.menu_item_simple(name):
            template_actions.import_template(app, EMPTY_GROUND, name)
    imgui.end_popup()
