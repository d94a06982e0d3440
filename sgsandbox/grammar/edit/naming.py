"""Where a grammar uses the name of a template, a kind of link or a form, and renaming or removing one."""

import re
from collections.abc import Callable, Collection, Iterator

from sgsandbox.errors import InputError
from sgsandbox.grammar.edit.formula_text import with_names_in_formula
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain, to_plain
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath, Kind, Named
from sgsandbox.grammar.schema.scalars import DeclaredName, Number, Target, TemplateName, Triple
from sgsandbox.grammar.schema.templates import KEEPING

_WRAPPED = re.compile(r"""(?i)(edge|outgoing|incoming) ?\(\s*(["']?)(.*?)\2\s*\)""")


def free_name(wanted: str, taken: Collection[str]) -> str:
    stem = re.sub(r" \d+$", "", wanted)
    numbered = (f"{stem} {number}" for number in range(2, len(taken) + 3))
    return next(name for name in (wanted, *numbered) if name not in taken)


def taken_names(grammar: Grammar, table: str) -> list[str]:
    """Templates and kinds of link share theirs, since a query takes either."""
    return [*grammar.forms] if table == "forms" else [*grammar.templates, *grammar.links]


def _with_names_in_text(kind: Kind, text: str, table: str, rename: Callable[[str], str]) -> str:
    if table == "templates" and isinstance(kind, TemplateName | Target) and (name := rename(text)) != text:
        return name
    if isinstance(kind, DeclaredName) and kind.key == table:
        found = _WRAPPED.fullmatch(text)
        return f"{found[1]}({name})" if found and (name := rename(found[3])) != found[3] else rename(text)
    return with_names_in_formula(text, table, rename) if isinstance(kind, Number | Triple | Target) else text


def _kind_of_part(kind: Kind, key: str) -> Kind:
    return Number() if isinstance(kind, Triple | Target) else kind.part(key)


def with_names(kind: Kind, value: Plain, table: str, rename: Callable[[str], str]) -> Plain:
    """`rename` is also given words that are not names of this table, and must return those as they are."""
    if isinstance(value, str):
        return _with_names_in_text(kind, value, table, rename)
    if isinstance(value, list):
        return [with_names(_kind_of_part(kind, str(index)), item, table, rename) for index, item in enumerate(value)]
    by_template = table == "templates" and isinstance(kind, Named) and isinstance(kind.name, TemplateName)
    return {
        rename(key) if by_template else key: with_names(kind.part(key), part, table, rename)
        for key, part in value.items()
    }


def _texts(kind: Kind, value: Plain, path: KeyPath) -> Iterator[tuple[KeyPath, Kind, str]]:
    if isinstance(value, str):
        yield path, kind, value
        return
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _texts(_kind_of_part(kind, str(key)), part, (*path, str(key)))


def _renamed_uses(grammar: Grammar, table: str, old: str, new: str) -> dict[KeyPath, str]:
    uses = {}
    for key in ("templates", "start"):
        node = grammar.written.entries.get(key)
        for path, kind, text in _texts(DOCUMENT.part(key), to_plain(node), (key,)) if node else ():
            if (renamed := _with_names_in_text(kind, text, table, lambda name: new if name == old else name)) != text:
                uses[path] = renamed
    return uses


def uses_of(grammar: Grammar, table: str, name: str) -> list[KeyPath]:
    """The paths of the written values that name this kind of link or form, in the order of the text."""
    return list(_renamed_uses(grammar, table, name, f"{name}?"))


def changes_to_rename(grammar: Grammar, table: str, old: str, new: str) -> dict[KeyPath, object]:
    if new in taken_names(grammar, table):
        raise InputError(f"The name {new} is taken. Choose another.")
    entries = grammar.written.entries[table].entries
    return {(table, new): to_plain(entries[old]), (table, old): REMOVE, **_renamed_uses(grammar, table, old, new)}


def removable_part(use: KeyPath) -> KeyPath | None:
    """The start entry, key or urge that has no purpose without this name, if the rest works without that."""
    if use[0] == "start":
        return use if use[-1] == "link" else use[:2]
    if use[2:4] == ("flight", "urges"):
        return use[:5]
    if use[2] == "flight" and use[3] in KEEPING:
        return use
    is_of_a_product = use[-2:] == ("link", "kind") and use[-4] != "rules"
    return use[:-1] if is_of_a_product else None


def changes_to_remove(grammar: Grammar, table: str, name: str) -> dict[KeyPath, object]:
    parts = []
    for use in uses_of(grammar, table, name):
        if (part := removable_part(use)) is None:
            where = f"rule {int(use[3]) + 1}" if use[2] == "rules" else " ".join(use[2:4])
            raise InputError(f"{use[1]} still uses {name}, in its {where}. Take it out of that first.")
        parts.append(part)
    is_last = len(getattr(grammar, table)) == 1
    return dict.fromkeys([*reversed(parts), (table,) if is_last else (table, name)], REMOVE)
