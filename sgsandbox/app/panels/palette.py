"""The left panel: tools, templates, kinds of link and forms."""

from collections.abc import Callable
from functools import cache

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app import structure_actions, template_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.events import key_label
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import Rect, button, draw_template, escape_label, icon, link_color_of, panel, tooltip
from sgsandbox.app.model.document import EMPTY_GROUND
from sgsandbox.app.model.frames import FORMS
from sgsandbox.app.panels import file_dialogs
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.loading import Grammar, load

_ROW_HEIGHT = 26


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
        for table in ("links", "forms"):
            if getattr(app.grammar, table):
                imgui.separator_text(table.title())
            for name in list(getattr(app.grammar, table)):
                _entry(app, table, name)
        imgui.spacing()
        if button(
            f"{icon('plus')}  New",
            "Make a template, a kind of link or a form, or fetch a template that you kept.",
            width=-1,
        ):
            imgui.open_popup("new")
        _new_menu(app)
        if button(f"{icon('broom')}  Clear built", "Remove the blocks that rules made. Agents stay.", width=-1):
            app.attempt(app.session.clear_built)


def _tools(app: AppState) -> None:
    width = (imgui.get_content_region_avail().x - px(18)) / 4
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
    imgui.same_line()
    has_pen = bool(app.cursor_item and app.cursor_item.curve)
    if button(
        icon("pen") + "##pen", "Pen: draw a curve for things to follow or start on. (C)", on=has_pen, width=width
    ):
        if has_pen:
            app.set_cursor_item(None)
        else:
            structure_actions.take_pen(app)


def _row(label: str, name: str, count: int, *, chosen: bool) -> Floats:
    """Returns the middle of the space for its icon."""
    corner, width = np.array([*imgui.get_cursor_screen_pos()]), imgui.get_content_region_avail().x
    draw, height = imgui.get_window_draw_list(), px(_ROW_HEIGHT)
    imgui.push_style_color(imgui.Col_.header, (*theme.SELECTED, 1.0))
    imgui.selectable(f"##{label} {escape_label(name)}", chosen, size=(0, height))
    imgui.pop_style_color()
    number, middle = f"{count:,}" if count else "", corner[1] + (height - imgui.get_font_size()) / 2
    right = corner[0] + width - imgui.calc_text_size(number).x
    draw.push_clip_rect(corner.tolist(), (right - px(4), corner[1] + height), True)
    draw.add_text((corner[0] + height + px(6), middle), pack_color(theme.TEXT), name)
    draw.pop_clip_rect()
    draw.add_text((right, middle), pack_color(theme.MUTED), number)
    return np.asarray(corner + height / 2)


def _entry(app: AppState, table: str, name: str) -> None:
    """A kind of link or a form."""
    grammar, is_link = app.grammar, table == "links"
    count = app.session.frame.link_counts.get(name, 0) * is_link
    middle = _row(table, name, count, chosen=(app.panel, app.entry) == (table, name))
    if imgui.is_item_clicked():
        app.edit_entry(table, name)
    tooltip(f"{getattr(grammar, table)[name].description}\nClick to edit it.".strip())
    glyph = icon("link" if is_link else "bezier_curve" if grammar.forms[name].curve else "globe")
    color = link_color_of(grammar, name) if is_link else theme.FORM if FORMS in app.session.layers else theme.MUTED
    color = tuple(0.62 / max(sum(color) / 3, 0.62) * np.array(color))  # or a white one would not show
    corner = middle - np.array([*imgui.calc_text_size(glyph)]) / 2
    imgui.get_window_draw_list().add_text(corner.round().tolist(), pack_color(color), glyph)
    if imgui.begin_popup_context_item():
        if imgui.menu_item_simple("Edit"):
            app.edit_entry(table, name)
        if imgui.menu_item_simple("Delete"):
            structure_actions.delete(app, table, name)
        imgui.end_popup()


def _template(app: AppState, name: str) -> None:
    middle = _row("template", name, app.session.frame.counts.get(name, 0), chosen=app.cursor_item == CursorItem(name))
    if imgui.is_item_clicked():
        app.set_cursor_item(CursorItem(name))
    how = "Click it and then the scene, or drag it there. Right-click for more."
    tooltip(f"{app.grammar.templates[name].description}\n{how}".strip())
    draw_template(imgui.get_window_draw_list(), app.grammar, name, middle, px(11))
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
    if imgui.menu_item_simple("New kind of link"):
        structure_actions.create_link_kind(app)
    imgui.separator_text("New form")
    if imgui.menu_item_simple("Draw a curve"):
        structure_actions.take_pen(app)
    for kind in structure_actions.NEW_FORMS:
        if imgui.menu_item_simple(f"{kind.title()}##form"):
            structure_actions.create_form(app, kind)
    if imgui.menu_item_simple("From a mesh file..."):
        file_dialogs.import_mesh_as_form(app)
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
