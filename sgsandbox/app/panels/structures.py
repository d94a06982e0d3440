"""The panels of one kind of link and of one form, and the card of the pen."""

import math
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app import structure_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import (
    Rect,
    button,
    card,
    escape_label,
    icon,
    link_color_of,
    paragraph,
    tooltip,
)
from sgsandbox.app.model.frames import FORMS
from sgsandbox.app.model.polylines import length_of
from sgsandbox.app.model.structure_keys import forms_for
from sgsandbox.app.panels import start_entries
from sgsandbox.app.panels.forms import Form, choice, color_field, row, text_field
from sgsandbox.app.state import AppState
from sgsandbox.grammar.edit import naming
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.formula import estimate
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.grammar.schema.forms import KINDS
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.templates import KEEPING

_OPTIONS = {
    "cylinder": ("height",),
    "torus": ("radius",),
    "curve": ("radius",),
    "formula": ("min", "max"),
}
_UNUSED_KIND = (
    "Nothing makes such links yet. In a template's Rules tab, choose Links, or click a thing that the rule makes. "
    "Things that are there from the start get theirs under World, Start."
)
_uses: tuple[object, list[KeyPath]] = (None, [])


def _name(app: AppState, table: str) -> tuple[Form, str, list[KeyPath]]:
    """Returns the widgets, the name and its uses, as they are after any renaming."""
    row("name", "Everything that uses it gets the new name too.")
    if (typed := text_field("##name", app.entry)) and typed.strip() not in ("", app.entry):
        structure_actions.rename(app, table, app.entry, typed.strip())
    return Form(app), app.entry, _uses_of(app, table)


def _uses_of(app: AppState, table: str) -> list[KeyPath]:
    global _uses
    if _uses[0] != (key := (app.session.version, table, app.entry)):
        _uses = key, naming.uses_of(app.grammar, table, app.entry)
    return _uses[1]


def _users(app: AppState, form: Form, table: str, uses: list[KeyPath]) -> None:
    imgui.separator_text("Used by")
    parts = {use[: 5 if use[3] == "urges" else 4]: use for use in uses if use[0] == "templates"}
    for (_, template, section, key, *_), use in parts.items():
        imgui.push_id(".".join(use))
        words = f"rule {int(key) + 1}" if section == "rules" else "an urge" if key == "urges" else key.replace("_", " ")
        if imgui.selectable(
            escape_label(f"{template}: {words}"), False, size=(imgui.get_content_region_avail().x - px(34), 0)
        )[0]:
            app.edit_template(template)
            app.tab, app.rule = (
                {"rules": "Rules", "let": "Let"}.get(section, "Flight"),
                int(key) if section == "rules" else 0,
            )
        tooltip("Open it.")
        if section == "flight" and (part := naming.removable_part(use)):
            imgui.same_line()
            if imgui.small_button(f"{icon('xmark')}##stop using"):
                form.set(part, REMOVE)
            tooltip("Remove this from its flight.")
            if table == "forms":
                _warn_of_a_short_life(app, form, template)
        imgui.pop_id()
    start_entries.draw(form, (int(use[1]) for use in uses if use[0] == "start"), unfolded=True)
    if not uses:
        paragraph(_UNUSED_KIND if table == "links" else "Nothing yet.", theme.MUTED)


def _delete_button(app: AppState, table: str) -> None:
    if button(f"{icon('trash')} Delete##{table}", "Start entries and urges that need it go too."):
        structure_actions.delete(app, table, app.entry)


def _warn_of_a_short_life(app: AppState, form: Form, name: str) -> None:
    template, curve = form.grammar.templates[name], form.grammar.forms[app.entry].curve
    if curve and template.flight and template.flight.velocity is None and isinstance(template.lifespan, int):
        needed = math.ceil(length_of(np.array(curve)) / (estimate(template.flight.max_velocity, {}) or math.inf))
        if 0 < template.lifespan < needed:
            paragraph(f"It lives {template.lifespan:,} steps, and the whole curve takes {needed:,}.", theme.WARNING)
            if button("Let it live to the end"):
                form.set(("templates", name, "lifespan"), math.ceil(1.05 * needed))


def draw_link_kind(app: AppState) -> None:
    imgui.begin_child("kind of link")
    paragraph(f"Links of this kind now: {app.session.frame.link_counts.get(app.entry, 0):,}.", theme.MUTED)
    form, name, uses = _name(app, "links")
    path, color = ("links", name), app.grammar.links[name].color
    form.fields(path, "radius")
    row("colour", "Of its strands.")
    changed, follows = imgui.checkbox("as the things have it", color is None)
    if changed:
        form.set((*path, "color"), REMOVE if follows else "coral")
    elif color:
        row("", "")
        if code := color_field("##color", link_color_of(form.grammar, name)):
            form.set((*path, "color"), code)
    form.fields(path, "material", "curved")
    form.other_fields(
        path, besides=["radius", "material", "curved", *["color"] * (not color or color.base is not None)]
    )
    _delete_button(app, "links")
    _users(app, form, "links", uses)
    imgui.end_child()


def draw_form(app: AppState) -> None:
    imgui.begin_child("form")
    _visibility(app, app.entry)
    form, name, uses = _name(app, "forms")
    path, kind = ("forms", name), app.grammar.forms[name].kind
    if kind == "curve":
        _curve(app, form, name)
    elif kind == "mesh":
        row("mesh", "Its file.")
        paragraph(str(form.grammar.forms[name].mesh))
        _mesh_size(app, form, name)
    else:
        form.fields(path, kind)
    form.fields(path, "position")
    foreign = {key for keys in _OPTIONS.values() for key in keys} - {*_OPTIONS.get(kind, ())}
    form.other_fields(path, besides=[*KINDS, "position", "size", *foreign])
    if button(f"{icon('expand')} Look at it", enabled=name in app.session.frame.outlines):
        structure_actions.look_at(app, name)
    imgui.same_line()
    _delete_button(app, "forms")
    _put_to_use(app, form, name)
    _users(app, form, "forms", uses)
    imgui.end_child()


def _visibility(app: AppState, name: str) -> None:
    outline = app.session.frame.outlines.get(name)
    if FORMS not in app.session.layers:
        paragraph("Forms are hidden. G shows them.", theme.WARNING)
    elif not outline and app.session.step < app.session.furthest_step and not app.session.runner.busy:
        paragraph("It was added at a later step. Restart has it from the start.", theme.WARNING)
    elif outline and not len(outline.points):
        paragraph("No surface was found between its min and max.", theme.WARNING)
    else:
        paragraph("Its outline is a guide, and is never exported.", theme.MUTED)


def _mesh_size(app: AppState, form: Form, name: str) -> None:
    """Typed and not dragged, since each size of a large mesh takes seconds to prepare."""
    path = ("forms", name, "size")
    written = node_at(form.grammar.written, path)
    row("size", "Centres the mesh, and makes its longest side this long. Empty: it keeps its own coordinates.")
    if (typed := text_field("##size", written.text if written else "")) is not None:
        form.set(path, typed.strip() or REMOVE)


def _curve(app: AppState, form: Form, name: str) -> None:
    path, points = ("forms", name, "curve"), form.grammar.forms[name].curve
    node, is_closed = node_at(form.grammar.written, path), points[0] == points[-1]
    written = [to_plain(item) for item in node.items] if node else []
    row("curve", "Its points are in the YAML.")
    imgui.text_unformatted(f"{len(points) - is_closed} points, {length_of(np.array(points)):.3g} long")
    if button(
        f"{icon('pen')} Draw again",
        "What uses it keeps using it.",
        on=bool(app.cursor_item and app.cursor_item.curve == name),
    ):
        structure_actions.take_pen(app, name)
    imgui.same_line()
    if button("Reverse", "What follows it then goes the other way."):
        form.set(path, written[::-1])
    imgui.same_line()
    imgui.begin_disabled(len(points) < 3)
    if imgui.checkbox("Closed", is_closed)[0]:
        form.set(path, written[:-1] if is_closed else [*written, written[0]])
    imgui.end_disabled()


def _offer(app: AppState, label: str, help: str, templates: Iterable[str], use: Callable[[str], object]) -> None:
    if options := [(name, app.grammar.templates[name].description) for name in templates]:
        row(label, help)
        chosen = choice(f"##{label}", "choose...", options)
        tooltip(help)
        if chosen:
            use(chosen)


def _put_to_use(app: AppState, form: Form, name: str) -> None:
    imgui.separator_text("Use it")
    grammar = form.grammar
    flights = {key: each.flight for key, each in grammar.templates.items() if each.flight and not each.flight.hops}
    if grammar.forms[name].curve:
        steered = (key for key, flight in flights.items() if flight.velocity is None)
        help = "Gives an agent an urge to fly to the curve, and along it."
        _offer(app, "followed by", help, steered, partial(structure_actions.follow, app, form=name))
    for key in (key for key in KEEPING[::-1] if name in forms_for(grammar, key)):
        side = key.removeprefix("keep_")
        use = partial(structure_actions.keep, app, key=key, form=name)
        _offer(app, f"keep {side} it", f"Holds an agent {side} it, wherever else it wants to fly.", flights, use)
    placeable = [key for key, each in grammar.templates.items() if not each.on_terrain]
    for key, side in (("cover", "over"), ("fill", "through")):
        if name in forms_for(grammar, key):
            use = partial(structure_actions.spread, app, key=key, form=name)
            _offer(app, f"{key} it with", f"Starts things evenly {side} it.", placeable, use)


def draw_pen(app: AppState, scene: Rect) -> None:
    if not (app.cursor_item and app.cursor_item.curve):
        return
    with card("pen", (scene.x + scene.width / 2, scene.y + px(10)), min(px(560), scene.width - px(16)), pivot=(0.5, 0)):
        for label, upright, help in (
            ("On the ground", False, "It lies on the ground. Begun on a thing, it runs over the things."),
            ("Upright", True, "It lies on a sheet that faces you, so it can rise."),
        ):
            if button(label, help, on=app.draws_upright == upright):
                app.draws_upright = upright
            imgui.same_line()
        paragraph("Drag to draw. End where you began to close it.")
