"""Making, renaming and deleting kinds of link and forms, and putting a form to use."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sgsandbox.app.model.frames import FORMS
from sgsandbox.app.model.session import format_vector
from sgsandbox.app.model.structure_keys import NEW_LINK_KIND, count_to_spread
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit import naming
from sgsandbox.grammar.edit.embedded_files import with_mesh_form
from sgsandbox.grammar.edit.formula_text import spelled
from sgsandbox.grammar.edit.rewriting import node_at
from sgsandbox.grammar.formula import estimate
from sgsandbox.grammar.parse.nodes import to_plain

NEW_FORMS = ("sphere", "box", "cylinder", "torus", "formula")


def _free_name(app: AppState, table: str, wanted: str) -> str:
    return naming.free_name(wanted, naming.taken_names(app.grammar, table))


def _show_form(app: AppState, name: str) -> None:
    app.session.layers |= {FORMS}
    app.edit_entry("forms", name)


def create_link_kind(app: AppState) -> None:
    name = _free_name(app, "links", NEW_LINK_KIND)
    if app.change(f"New kind of link {name}", {("links", name): {}}):
        app.edit_entry("links", name)


def _fitting_radius(app: AppState) -> float:
    return float(f"{app.camera_to_save.distance / 10:.1g}")


def create_form(app: AppState, kind: str) -> None:
    """It stands on the ground in the middle of the view."""
    radius, (x, y, _) = _fitting_radius(app), np.round(app.camera_to_save.target)
    form: dict[str, object] = {kind: f"{2 * radius if kind == 'box' else radius:g}"}
    if kind == "formula":
        form = {
            "formula": f"length(position) - {0.8 * radius:g} + {0.3 * radius:g} * noise(position / {0.6 * radius:g})",
            "min": format_vector([-1.2 * radius] * 3),
            "max": format_vector([1.2 * radius] * 3),
        }
    name = _free_name(app, "forms", "blob" if kind == "formula" else kind)
    form["position"] = format_vector((x, y, radius / 3 if kind == "torus" else radius))
    if app.change(f"New form {name}", {("forms", name): form}):
        _show_form(app, name)


def import_form(app: AppState, path: Path) -> None:
    name = _free_name(app, "forms", path.stem)
    app.session.set_grammar(f"New form {name}", with_mesh_form(app.grammar, name, path, 3 * _fitting_radius(app)))
    _show_form(app, name)


def look_at(app: AppState, name: str) -> None:
    if len(points := app.session.frame.outlines[name].points + app.grammar.forms[name].position):
        x, y, z = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
        distance = 0.6 * float(np.linalg.norm(np.ptp(points, axis=0))) / app.viewport.camera.slope
        app.viewport.animate_to(replace(app.viewport.camera, target=(x, y, z), distance=distance))


def take_pen(app: AppState, name: str = "") -> None:
    """For a new curve, or to draw this one again."""
    app.session.layers |= {FORMS}
    app.cursor_item, app.erasing = CursorItem(curve=name or _free_name(app, "forms", "guide")), False


def set_curve(app: AppState, name: str, points: Floats) -> None:
    path = ("forms", name)
    written = node_at(app.grammar.written, path)
    kept = written.entries if written and app.grammar.forms[name].curve else {}
    form = {key: to_plain(node) for key, node in kept.items() if key != "position"}
    form["curve"] = [[f"{part:.12g}" for part in point] for point in points]
    if app.change(f"Draw {name}", {path: form}, regrow=app.session.needs_regrowing(path)):
        app.set_cursor_item(None)
        _show_form(app, name)


def rename(app: AppState, table: str, old: str, new: str) -> None:
    """A running world knows its links by their kind's name, so it is grown again."""

    def apply() -> None:
        changes = naming.changes_to_rename(app.grammar, table, old, new)
        app.session.change(
            f"Rename {old}", changes, regrow=table == "links" and bool(app.session.frame.link_counts.get(old))
        )
        app.entry = new

    app.attempt(apply)


def delete(app: AppState, table: str, name: str) -> None:
    def apply() -> None:
        changes = naming.changes_to_remove(app.grammar, table, name)
        app.session.change(f"Delete {name}", changes, regrow=app.session.needs_regrowing((table, name)))
        if len(changes) > 1:
            app.notify(f"{name} is deleted, and so is what used it. Undo brings it all back.")

    app.attempt(apply)


def _start_one_if_none(app: AppState, template: str, form: str, key: str, label: str) -> None:
    """So that there is something to watch."""
    grammar = app.grammar
    if app.session.frame.counts.get(template) or key == "keep_outside":
        return
    if curve := grammar.forms[form].curve if form in grammar.forms else None:
        where: dict[str, object] = {"position": format_vector(np.add(curve[0], grammar.forms[form].position))}
    else:
        where = {"fill" if key == "keep_inside" else "cover": form, "count": 1}
    app.attempt(lambda: app.session.add_start_entry(template, where, label))


def keep(app: AppState, template: str, key: str, form: str) -> None:
    label = f"Keep {template} to {form}"
    if app.change(label, {("templates", template, "flight", key): form}):
        _start_one_if_none(app, template, form, key, label)


def follow(app: AppState, template: str, form: str) -> None:
    """The urge asks for a velocity and not for a push, so that it does not swing round the curve."""
    flight, name, label = app.grammar.templates[template].flight, spelled(form), f"Let {template} follow {form}"
    assert flight
    speed = estimate(flight.max_velocity, {}) or 0.5
    way = f"unit({max(4 * speed, 1):g} * along({name}) - distance_to({name}) * normal_of({name}))"
    urge = {"vector": f"{speed:g} * {way} - velocity", "weight": 0.6}
    if app.change(label, {("templates", template, "flight", "urges", str(len(flight.urges))): urge}):
        _start_one_if_none(app, template, form, "follow", label)


def spread(app: AppState, template: str, key: str, form: str) -> None:
    """`key` is `cover` or `fill`."""
    where = {key: form, "count": count_to_spread(app.grammar, template, form, fills=key == "fill")}
    app.attempt(lambda: app.session.add_start_entry(template, where, f"{key.title()} {form} with {template}"))
