"""Making, copying, saving and deleting templates."""

import colorsys
from pathlib import Path

from sgsandbox.app.backend.widgets import color_of
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.grammar.edit import copying
from sgsandbox.grammar.edit.embedded_files import snippet_of, with_snippet
from sgsandbox.grammar.edit.naming import free_name, taken_names
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.loading import Grammar, load
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.grammar.schema.scalars import color_code

NEW_AGENT = {"lifespan": 60, "view": {"min_distance": 2}, "flight": {"preset": "plain", "random": 0.05}}


def create(app: AppState, wanted: str, definition: object) -> None:
    name = free_name(wanted, taken_names(app.grammar, "templates"))
    if app.change(f"New template {name}", {("templates", name): definition}):
        app.edit_template(name)
        app.cursor_item, app.erasing = CursorItem(name), False
        app.notify(f"{name} is a new template. Click in the scene to place one.")


def copy(app: AppState, name: str, wanted: str, **changes: object) -> None:
    new_name = free_name(wanted, taken_names(app.grammar, "templates"))
    same_color = {} if app.grammar.templates[name].color else {"color": color_code(color_of(app.grammar, name))}
    create(app, new_name, copying.copy_of(app.grammar, name, new_name) | same_color | changes)


def color_variant(app: AppState, name: str) -> None:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*color_of(app.grammar, name))
    hue += 0.382 * (1 + sum(other.startswith(f"{name} ") for other in app.grammar.templates))
    color = colorsys.hsv_to_rgb(hue % 1, max(saturation, 0.55), max(brightness, 0.7))
    copy(app, name, name, color=color_code(color))


def size_variant(app: AppState, name: str, factor: float) -> None:
    def scaled(text: object) -> str:
        try:
            return f"{float(str(text)) * factor:.3g}"
        except ValueError:
            return f"{factor} * ({text})"

    node = node_at(app.grammar.effective, ("templates", name, "size"))
    size = to_plain(node) if node else "1"
    new_size = [scaled(part) for part in size] if isinstance(size, list) else scaled(size)
    copy(app, name, f"{'big' if factor > 1 else 'small'} {name}", size=new_size)


def save(app: AppState, name: str) -> None:
    if app.attempt(lambda: app.user_data.save_snippet(name, snippet_of(app.grammar, name))):
        app.notify(f"{name} is now under New, in every scene.")


def import_template(app: AppState, path: Path, name: str | None = None) -> None:
    """Adds a saved template to the scene, or with `name` one template of a whole grammar."""
    app.attempt(lambda: add_snippet(app, load(path) if name is None else snippet_of(load(path), name)))


def add_snippet(app: AppState, snippet: Grammar) -> str:
    first, grammar = with_snippet(app.grammar, snippet)
    app.session.set_grammar(f"Add {first}", grammar)
    app.cursor_item, app.erasing = CursorItem(first), False
    return first


def delete(app: AppState, name: str) -> None:
    grammar = app.grammar
    users = [other for other in grammar.templates if other != name and name in copying.dependencies_of(grammar, other)]
    if users:
        app.notify(f"{users[0]} still uses {name}. Take it out of its rules, flight and lets first.", is_error=True)
        return
    placed = [index for index, entry in enumerate(grammar.start) if entry.template == name]
    paths = [*(("start", str(index)) for index in reversed(placed)), ("templates", name)]
    app.change(f"Delete {name}", dict.fromkeys(paths, REMOVE))
