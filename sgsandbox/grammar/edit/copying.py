"""Copying templates, with the templates, links, forms and parameters that they need."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.edit.naming import free_name, taken_names, with_names
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath

_TEMPLATE = DOCUMENT.part("templates").part("")
_TABLES = ("links", "forms")


def _written(grammar: Grammar, key: str) -> dict[str, Any]:
    table = grammar.written.entries.get(key)
    return {name: to_plain(node) for name, node in table.entries.items()} if table else {}


def _renamed(template: Plain, names: Mapping[str, Mapping[str, str]]) -> Plain:
    """`names` has the new ones by the old, for each table."""
    for table, new in names.items():
        template = with_names(_TEMPLATE, template, table, lambda used, new=new: new.get(used, used))  # type: ignore[misc]
    return template


def _named_by(templates: Iterable[Plain], table: str) -> list[str]:
    words: list[str] = []

    def note(used: str) -> str:
        words.append(used)
        return used

    for template in templates:
        with_names(_TEMPLATE, template, table, note)
    return list(dict.fromkeys(words))


def copy_of(grammar: Grammar, name: str, new_name: str) -> Any:
    """Where the template speaks of itself, the copy speaks of the copy."""
    return _renamed(_written(grammar, "templates")[name], {"templates": {name: new_name}})


def dependencies_of(grammar: Grammar, name: str) -> list[str]:
    """The template, and all that it names, directly or not."""
    templates, needed = _written(grammar, "templates"), [name]
    for each in needed:
        needed += [used for used in _named_by([templates[each]], "templates") if used in templates.keys() - needed]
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
    named = {table: _named_by(templates.values(), table) for table in _TABLES}
    links, forms = (
        {key: each for key, each in _written(grammar, table).items() if key in named[table]} for table in _TABLES
    )
    words = set(re.findall(r"\w+", writing.inline([templates, links, forms])))
    declared = {counter for each in templates for counter in grammar.templates[each].counters}
    borrowed = [counter for counter in grammar.counters if counter in words - declared]
    if borrowed:  # each keeps what it inherits
        templates[name]["counters"] = templates[name].get("counters", {}) | {counter: counter for counter in borrowed}
    smelled = {scent for each in templates if (mind := grammar.templates[each].mind) for scent in mind.scents}
    smelled |= {name for name in grammar.scents if name in writing.inline(templates)}
    scents = {name: _with_own_corners(grammar, name) for name in grammar.scents if name in smelled}
    words |= set(re.findall(r"\w+", writing.inline(scents)))
    parameters = {key: value for key, value in _written(grammar, "parameters").items() if key in words}
    document: dict[str, Any] = {"parameters": parameters, "templates": templates, "scents": scents}
    document |= {key: table for key, table in (("links", links), ("forms", forms)) if table}
    if grammar.terrain and (scents or any(grammar.templates[each].on_terrain for each in templates)):
        document["terrain"] = {"size": list(map(str, grammar.terrain.sides))}
    return writing.block(writing.shortened(DOCUMENT, document), 0) + "\n"


def _names_for_import(grammar: Grammar, snippet: Grammar, table: str) -> dict[str, str]:
    """A kind of link or a form keeps its name if that is free, or stands for the same."""
    own, offered, taken = _written(grammar, table), _written(snippet, table), taken_names(grammar, table)
    names: dict[str, str] = {}
    for name, value in offered.items():
        twin = next((each for each in (name, *own) if own.get(each) == value and each.startswith(name)), None)
        others = taken_names(snippet, table) if name in taken else ()
        names[name] = twin or free_name(name, [*taken, *names.values(), *others])
    return names


def changes_to_import(grammar: Grammar, snippet: Grammar) -> tuple[str, dict[KeyPath, object]]:
    """The name that the snippet's first template gets, and the changes that add it without replacing anything."""
    declared = {table: _names_for_import(grammar, snippet, table) for table in _TABLES}
    own, taken = _written(grammar, "templates"), [*taken_names(grammar, "templates"), *declared["links"].values()]
    offered = {name: _renamed(template, declared) for name, template in _written(snippet, "templates").items()}
    names: dict[str, str] = {}
    for name in offered:
        same = all(own.get(each) == offered[each] for each in dependencies_of(snippet, name))
        names[name] = name if same else free_name(name, [*taken, *names.values(), *(offered if name in taken else ())])
    changes: dict[KeyPath, object] = {
        (key, new_name): value
        for key in ("parameters", *_TABLES, "scents")
        for name, value in _written(snippet, key).items()
        if (new_name := declared.get(key, {}).get(name, name)) not in getattr(grammar, key)
    }
    if snippet.terrain and not grammar.terrain:
        changes["terrain",] = _written(snippet, "terrain")
    for name, template in offered.items():
        changes["templates", names[name]] = _renamed(template, {"templates": names})
    return next(iter(names.values())), changes
