"""Making, copying, keeping and deleting templates."""

import colorsys
from pathlib import Path

from sgsandbox.app.backend.widgets import color_of
from sgsandbox.app.studio import Held, Studio
from sgsandbox.grammar.edit import copying
from sgsandbox.grammar.edit.embedded_files import snippet_of, with_snippet
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.loading import Grammar, load
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.grammar.schema.scalars import color_code

NEW_AGENT = {"lifespan": 60, "view": {"min_distance": 2}, "flight": {"preset": "plain", "random": 0.05}}


def create(studio: Studio, wanted: str, definition: object) -> None:
    name = copying.free_name(wanted, studio.grammar.templates)
    if studio.change(f"New template {name}", {("templates", name): definition}):
        studio.edit_template(name)
        studio.held, studio.erasing = Held(name), False
        studio.tell(f"{name} is a new template. Click in the scene to place one.")


def copy(studio: Studio, name: str, wanted: str, **changes: object) -> None:
    new_name = copying.free_name(wanted, studio.grammar.templates)
    same_color = {} if studio.grammar.templates[name].color else {"color": color_code(color_of(studio.grammar, name))}
    create(studio, new_name, copying.copy_of(studio.grammar, name, new_name) | same_color | changes)


def color_variant(studio: Studio, name: str) -> None:
    hue, saturation, brightness = colorsys.rgb_to_hsv(*color_of(studio.grammar, name))
    hue += 0.382 * (1 + sum(other.startswith(f"{name} ") for other in studio.grammar.templates))
    color = colorsys.hsv_to_rgb(hue % 1, max(saturation, 0.55), max(brightness, 0.7))
    copy(studio, name, name, color=color_code(color))


def size_variant(studio: Studio, name: str, factor: float) -> None:
    def scaled(text: object) -> str:
        try:
            return f"{float(str(text)) * factor:.3g}"
        except ValueError:
            return f"{factor} * ({text})"

    node = node_at(studio.grammar.effective, ("templates", name, "size"))
    size = to_plain(node) if node else "1"
    new_size = [scaled(part) for part in size] if isinstance(size, list) else scaled(size)
    copy(studio, name, f"{'big' if factor > 1 else 'small'} {name}", size=new_size)


def keep(studio: Studio, name: str) -> None:
    if studio.attempt(lambda: studio.home.keep_snippet(name, snippet_of(studio.grammar, name))):
        studio.tell(f"{name} is now under New, in every scene.")


def take_in(studio: Studio, path: Path, name: str | None = None) -> None:
    """A kept template, or with `name` one template of a whole grammar."""
    studio.attempt(lambda: add_snippet(studio, load(path) if name is None else snippet_of(load(path), name)))


def add_snippet(studio: Studio, snippet: Grammar) -> str:
    first, grammar = with_snippet(studio.grammar, snippet)
    studio.session.adopt(f"Add {first}", grammar)
    studio.held, studio.erasing = Held(first), False
    return first


def delete(studio: Studio, name: str) -> None:
    grammar = studio.grammar
    users = [other for other in grammar.templates if other != name and name in copying.dependencies_of(grammar, other)]
    if users:
        studio.tell(f"{users[0]} still uses {name}. Take it out of its rules first.", is_bad=True)
        return
    placed = [index for index, entry in enumerate(grammar.start) if entry.template == name]
    paths = [*(("start", str(index)) for index in reversed(placed)), ("templates", name)]
    studio.change(f"Delete {name}", dict.fromkeys(paths, REMOVE))
