"""The next thing for a newcomer to do, in words that fit what is in the scene."""

from collections.abc import Iterable

from sgsandbox.app.state import AppState
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.phrases import with_article


def next_hint(app: AppState) -> str:
    """The first that applies and has not been followed yet, or nothing."""
    learned = app.user_data.get("learned", [])
    return next(filter(None, (hint(app) for name, hint in _HINTS.items() if name not in learned)), "")


def _place(app: AppState) -> str:
    grammar = app.grammar
    if not grammar.is_empty or app.panel == "forms":
        return ""
    if not grammar.templates:
        return "Press New on the left to make an agent or a block."
    what = "an agent" if any(template.is_agent for template in grammar.templates.values()) else "a block"
    return f"Pick {what} on the left, then click {'on the ground' if _has_ground(app) else 'here'} to put it there."


def _run(app: AppState) -> str:
    if app.session.step or app.session.running or app.grammar.is_empty:
        return ""
    return f"Press Space to let it run. Drag the {'ground' if _has_ground(app) else 'sky'} to look from another side."


def _has_ground(app: AppState) -> bool:
    return app.grammar.world.ground and not app.grammar.world.wraps


def _inspect(app: AppState) -> str:
    if app.panel:
        return ""
    templates, frame = app.grammar.templates, app.session.frame
    drawn = [name for name, template in templates.items() if template.drawn_shape != "none"]
    present = [name for name in drawn if frame.counts.get(name)]
    if name := _most_active(app, present):
        return f"Right-click {with_article(name)} to {_offer(templates[name])}."
    if name := _most_active(app, (name for name in drawn if any(each.get(name) for each in frame.population.values()))):
        return f"No {name} is left. Drag the timeline back, and right-click one to {_offer(templates[name])}."
    if app.viewport.strands:
        return "Right-click a strand to see what it links."
    if name := _most_active(app, (name for name in templates if name not in drawn)):
        return f"Right-click {name} in the list on the left, and choose Edit, to {_offer(templates[name])}."
    return f"Right-click {with_article(present[0])} to change its shape and colour." if present else ""


def _most_active(app: AppState, names: Iterable[str]) -> str:
    """The first agent among them, or else the first block with rules, or nothing."""
    templates = app.grammar.templates
    active = [name for name in names if templates[name].is_agent or templates[name].rules]
    return max(active, key=lambda name: templates[name].is_agent, default="")


def _offer(template: Template) -> str:
    if template.mind:
        return "see how it decides"
    if not template.is_agent:
        return f"see and change its rule{'s' * (len(template.rules) > 1)}"
    return "change how it moves" + " and what it does" * bool(template.rules)


_HINTS = {"place": _place, "run": _run, "inspect": _inspect}
NAMES = tuple(_HINTS)
