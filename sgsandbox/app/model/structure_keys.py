"""The keys of links and forms: which names each can take, and a first value with which it works."""

import math

import numpy as np

from sgsandbox.app.model.polylines import length_of
from sgsandbox.errors import InputError
from sgsandbox.geometry.topology import area_vectors
from sgsandbox.grammar.edit.naming import free_name, taken_names
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.formula import VARIABLES, FormReference, estimate
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.forms import FormName
from sgsandbox.grammar.schema.kinds import KeyPath, Kind
from sgsandbox.grammar.schema.linking import LinkName, OwnLinks
from sgsandbox.grammar.schema.scalars import DeclaredName

Changes = dict[KeyPath, object]
NEW_LINK_KIND = "strand"
ARRANGEMENTS = ("box", "ring", "line", "grid", "points", "surface", "cover", "fill", "vertices")
_NEEDS = {
    "vertices": "a mesh or a curve",
    **dict.fromkeys(("fill", "keep_inside", "keep_outside"), "a form with an inside"),
}
_OF_A_FORM = {"size": 20, "height": 10, "radius": 1}
_MOST_SPREAD = 1000


def forms_for(grammar: Grammar, key: str) -> list[str]:
    """The forms and edges that this key of a flight or a start entry can name."""
    names = []
    for name, form in grammar.forms.items():
        figure = grammar.figures.get(FormReference(name))
        has_inside = not figure or bool(form.radius if figure.is_line else figure.is_closed)
        can_be_found = key not in ("cover", "fill") or figure or grammar.box_of(form)
        if can_be_found and (figure if key == "vertices" else has_inside or key not in _NEEDS):
            names.append(name)
        if figure and form.mesh and not has_inside and key in ("keep_on", "cover", "vertices"):
            names += [f"edge({name})"] * bool(len(figure.edge.cells))
    return names


def names_for(grammar: Grammar, kind: DeclaredName, key: str) -> list[str]:
    if isinstance(kind, FormName):
        return forms_for(grammar, key)
    ways = ("{}", "outgoing({})", "incoming({})") if isinstance(kind, OwnLinks) else ("{}",)
    return [way.format(name) for name in getattr(grammar, kind.key) for way in ways]


def count_to_spread(grammar: Grammar, template: str, form: str, *, fills: bool = False) -> int:
    """About as many as lie side by side on it or in it, but no more than the window runs with ease."""
    size, known = grammar.templates[template].size, dict.fromkeys(VARIABLES, 0.0) | {"scale": 1.0}
    spacing = 1.2 * max(estimate(part, known) or 1.0 for part in (size if isinstance(size, tuple) else [size]))
    is_edge = form not in grammar.forms
    name = form.removeprefix("edge(")[:-1] if is_edge else form
    figure, radius = grammar.figures.get(FormReference(name)), grammar.forms[name].radius
    if figure and (is_edge or figure.is_line):
        lines = figure.edge if is_edge else figure
        count = sum(map(length_of, lines.points[lines.cells])) / spacing * max(1, 4 * (radius or 0) / spacing)
    elif figure and not fills:
        count = float(np.linalg.norm(area_vectors(figure.points[figure.cells]), axis=1).sum()) / spacing**2
    else:
        x, y, z = np.ptp(figure.points if figure else np.array(grammar.box_of(grammar.forms[name])), axis=0) / spacing
        count = x * y * z / 4 if fills else x * y + y * z + z * x
    limits = grammar.world.limits
    room = (limits.agents if grammar.templates[template].is_agent else limits.blocks) // 2
    return min(max(math.ceil(count), 3), _MOST_SPREAD, room)


def _first_link(grammar: Grammar, path: KeyPath, kind: Kind) -> Changes:
    name = next(iter(grammar.links), None) or free_name(NEW_LINK_KIND, taken_names(grammar, "links"))
    declared: Changes = {} if grammar.links else {("links", name): {}}
    own = path[1]
    if isinstance(kind, LinkName):
        return declared | {path: name}
    if path[-3] != "rules":
        made = node_at(grammar.effective, (*path[:-1], "template"))
        is_trace = made and grammar.templates[own].is_agent and not grammar.templates[made.text].is_agent
        return declared | {path: {"kind": name, "from": "previous"} if is_trace else name}
    # A cut or split of every link in every step would undo or double the whole structure at once.
    values = {
        "link": {"kind": name, "to": own},
        "cut": {"link": name, "longer_than": 4},
        "split": {"link": name, "longer_than": 2, "with": own},
    }
    others = {(*path[:-1], key): REMOVE for key in values if node_at(grammar.effective, (*path[:-1], key))}
    return declared | others | {path: values[path[-1]]}


def _first_form(grammar: Grammar, path: KeyPath) -> Changes:
    key = path[-1]
    if not (names := forms_for(grammar, key)):
        raise InputError(f"This needs {_NEEDS.get(key, 'a form')}. Draw a curve with the pen, or add a form under New.")
    if path[0] != "start":
        return {path: names[0]}
    entry = grammar.start[int(path[1])]
    ousted = (*ARRANGEMENTS, "position", *["count"] * (key == "vertices"))
    changes: Changes = {(*path[:2], each): REMOVE for each in ousted if node_at(grammar.written, (*path[:2], each))}
    if key != "vertices" and (entry.count or 0) < 2:
        changes[*path[:2], "count"] = count_to_spread(grammar, entry.template, names[0], fills=key == "fill")
    return changes | {path: names[0]}


def kind_at(path: KeyPath) -> Kind:
    kind: Kind = DOCUMENT
    for part in path:
        kind = kind.part(part)
    return kind


def changes_to_add(grammar: Grammar, path: KeyPath) -> Changes | None:
    """Gives this key a first value, adds what that needs and removes what it excludes. None for other keys."""
    kind, key = kind_at(path), path[-1]
    if isinstance(kind, FormName):
        return _first_form(grammar, path)
    if key in ("link", "cut", "split"):
        return _first_link(grammar, path, kind)
    if path[-2:] in (("link", "to"), ("link", "from")) and path[-4] == "rules":
        other = (*path[:-1], "from" if key == "to" else "to")
        written = node_at(grammar.effective, other)
        return {other: REMOVE, path: [item.text for item in written.items] if written else path[1]}
    if key in ("where", "longer_than", "beyond"):
        return {path: "other.age > 10" if key == "where" else 2}
    if path[0] == "forms" and key in ("min", "max"):
        low, high = grammar.box_of(grammar.forms[path[1]]) or ((-20,) * 3, (20,) * 3)
        return {(*path[:2], "min"): low, (*path[:2], "max"): high}
    return {path: _OF_A_FORM[key]} if path[0] == "forms" and key in _OF_A_FORM else None
