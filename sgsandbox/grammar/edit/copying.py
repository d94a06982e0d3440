"""Copying templates, with the templates and parameters that they need."""

import re
from collections.abc import Callable, Collection
from typing import Any

from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.edit.formula_text import with_templates_renamed
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath, Kind, Named
from sgsandbox.grammar.schema.scalars import Number, Target, TemplateName, Triple

_TEMPLATE = DOCUMENT.part("templates").part("")


def _with_names(kind: Kind, value: Plain, rename: Callable[[str], str]) -> Plain:
    """`rename` is also given words that name no template, and must return those as they are."""
    if isinstance(value, str) and isinstance(kind, TemplateName | Target) and (name := rename(value)) != value:
        return name
    if isinstance(value, str):
        return with_templates_renamed(value, rename) if isinstance(kind, Number | Triple | Target) else value
    if isinstance(value, list) and isinstance(kind, Triple | Target):
        return [_with_names(Number(), item, rename) for item in value]
    if isinstance(value, list):
        return [_with_names(kind.part(str(index)), item, rename) for index, item in enumerate(value)]
    by_template = isinstance(kind, Named) and isinstance(kind.name, TemplateName)
    return {
        rename(key) if by_template else key: _with_names(kind.part(key), part, rename) for key, part in value.items()
    }


def _written(grammar: Grammar, key: str) -> dict[str, Any]:
    table = grammar.written.entries.get(key)
    return {name: to_plain(node) for name, node in table.entries.items()} if table else {}


def free_name(wanted: str, taken: Collection[str]) -> str:
    stem = re.sub(r" \d+$", "", wanted)
    numbered = (f"{stem} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (wanted, *numbered) if name not in taken)


def copy_of(grammar: Grammar, name: str, new_name: str) -> Any:
    """Where the template speaks of itself, the copy speaks of the copy."""
    return _with_names(_TEMPLATE, _written(grammar, "templates")[name], lambda used: new_name if used == name else used)


def dependencies_of(grammar: Grammar, name: str) -> list[str]:
    """The template, and all that it names, directly or not."""
    templates, needed = _written(grammar, "templates"), [name]

    def note(used: str) -> str:
        if used in templates and used not in needed:
            needed.append(used)
        return used

    for each in needed:
        _with_names(_TEMPLATE, templates[each], note)
    return needed


def _with_own_corners(grammar: Grammar, name: str) -> Any:
    if grammar.terrain and grammar.scents[name].flat:  # it is to cover the terrain of the scene that takes it in
        return _written(grammar, "scents")[name]
    corners = grammar.scents[name].corners(grammar) or ()
    typed = {key: [f"{part:.12g}" for part in corner] for key, corner in zip(("min", "max"), corners, strict=True)}
    return _written(grammar, "scents")[name] | typed


def snippet_text(grammar: Grammar, name: str) -> str:
    """A grammar that has this template first, and stands on its own."""
    written = _written(grammar, "templates")
    templates = {each: written[each] for each in dependencies_of(grammar, name)}
    words = set(re.findall(r"\w+", writing.inline(templates)))
    declared = {counter for each in templates for counter in grammar.templates[each].counters}
    borrowed = [counter for counter in grammar.counters if counter in words - declared]
    if borrowed:  # each keeps what it inherits
        templates[name]["counters"] = templates[name].get("counters", {}) | {counter: counter for counter in borrowed}
    smelled = {scent for each in templates if (mind := grammar.templates[each].mind) for scent in mind.scents}
    smelled |= {name for name in grammar.scents if name in writing.inline(templates)}
    scents = {name: _with_own_corners(grammar, name) for name in grammar.scents if name in smelled}
    links, forms = (
        {name: value for name, value in _written(grammar, key).items() if name in writing.inline(templates)}
        for key in ("links", "forms")
    )
    words |= set(re.findall(r"\w+", writing.inline([scents, links, forms])))
    parameters = {key: value for key, value in _written(grammar, "parameters").items() if key in words}
    document: dict[str, Any] = {"parameters": parameters, "templates": templates, "scents": scents}
    document |= {key: table for key, table in (("links", links), ("forms", forms)) if table}
    if grammar.terrain and (scents or any(grammar.templates[each].on_terrain for each in templates)):
        document["terrain"] = {"size": list(map(str, grammar.terrain.sides))}
    return writing.block(writing.shortened(DOCUMENT, document), 0) + "\n"


def changes_to_import(grammar: Grammar, snippet: Grammar) -> tuple[str, dict[KeyPath, object]]:
    """The name that the snippet's first template gets, and the changes that add it without replacing anything."""
    own, offered = _written(grammar, "templates"), _written(snippet, "templates")
    names: dict[str, str] = {}
    for name in offered:
        same = all(own.get(each) == offered[each] for each in dependencies_of(snippet, name))
        names[name] = name if same else free_name(name, [*own, *names.values(), *(offered if name in own else ())])
    changes: dict[KeyPath, object] = {
        (key, name): value
        for key in ("parameters", "links", "forms", "scents")
        for name, value in _written(snippet, key).items()
        if name not in getattr(grammar, key)
    }
    if snippet.terrain and not grammar.terrain:
        changes["terrain",] = _written(snippet, "terrain")
    for name, template in offered.items():
        changes["templates", names[name]] = _with_names(_TEMPLATE, template, lambda used: names.get(used, used))
    return next(iter(names.values())), changes
