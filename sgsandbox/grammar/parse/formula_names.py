"""What a formula may name where it stands, and what each name reads."""

import math
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from sgsandbox import arithmetic as op
from sgsandbox.errors import suggest
from sgsandbox.grammar.formula import HIDDEN_VARIABLES, VARIABLES, Code, Instruction, code_of
from sgsandbox.grammar.parse import vector_math
from sgsandbox.grammar.parse.vector_math import VectorTerm, read
from sgsandbox.grammar.problems import InvalidValue, quote

Translated = Code | VectorTerm

# Each can be used wherever that variable can.
OWN_VALUES = {
    "position": ("x", "where it is, as a vector"),
    "velocity": ("speed", "its velocity, as a vector"),
    "ahead": ("speed", "the unit vector along which it faces"),
    "id": ("born", "its id"),
}
IN_QUERIES = {
    "offset": "in a query: the vector to the other thing, the shortest way round",
    "distance": "in a query: the length of `offset`",
    "other": "in a query: `other.position`, `.velocity`, `.age`, `.generation`, `.scale`, `.id`, or a counter",
}
FORM_IN_A_FORM = "names a form, which a form's formula cannot. Write it out, as length(position) - 5 for a sphere."
_OF_OTHER = ("position", "velocity", "age", "generation", "scale", "id")


class Scope(NamedTuple):
    """The grammar's own names hide built-in ones, so new built-ins break nothing."""

    parameters: Mapping[str, float]
    counters: Collection[str] = ()
    variables: Collection[str] = ()
    templates: Collection[str] | None = None  # None where nothing can be sensed
    scents: Collection[str] = ()
    links: Collection[str] = ()
    forms: Collection[str] = ()
    has_other: bool = False  # it is a test of each neighbour, like a query's `where`
    lets: Mapping[str, Translated | str] = MappingProxyType({})  # a text says why that one cannot be used here
    path: str = ""  # inside its template, which salts the draws in its queries
    noun: str = "parameter, counter or built-in name"  # what messages call these names
    warn: Callable[[str], None] = lambda doubt: None  # its sentence continues, as an error's does


def spelled_as(typed: str, names: Iterable[str]) -> str | None:
    """Python's parser normalizes the names that it reads."""
    return next((name for name in names if typed in (name, unicodedata.normalize("NFKC", name))), None)


def _vector(operator: int, names: Iterable[str]) -> VectorTerm:
    return VectorTerm(*(read(operator, name) for name in names))


def _own_value(name: str) -> Translated:
    if name == "ahead":
        return vector_math.z_axis(*(read(op.VARIABLE, part) for part in HIDDEN_VARIABLES[3:7]))
    if name == "id":
        return (Instruction(op.VARIABLE, "(id)"),)
    return _vector(op.VARIABLE, ("x", "y", "height") if name == "position" else HIDDEN_VARIABLES[:3])


def look_up(name: str, scope: Scope, *, in_query: bool) -> Translated:
    if in_query and name in ("offset", "distance") and name in (*scope.parameters, *scope.counters, *scope.lets):
        scope.warn(f"reads the grammar's own {quote(name)}, which hides that of the query. Rename yours.")
    if (parameter := spelled_as(name, scope.parameters)) is not None:
        return code_of(scope.parameters[parameter])
    if (counter := spelled_as(name, scope.counters)) is not None:
        return (Instruction(op.COUNTER, counter),)
    if (let := spelled_as(name, scope.lets)) is not None:
        if isinstance(value := scope.lets[let], str):
            raise InvalidValue(f"uses {quote(name)}, {value}")
        return value
    built_in = "height" if name.lower() == "z" else name.lower()
    own = [each for each, (variable, _) in OWN_VALUES.items() if variable in scope.variables]
    if built_in in scope.variables:
        return (Instruction(op.VARIABLE, built_in),)
    if built_in in own:
        return _own_value(built_in)
    if built_in == "pi":
        return code_of(math.pi)
    if in_query and built_in in ("offset", "distance"):
        offset = _vector(op.OTHER, (f"(offset.{axis})" for axis in "xyz"))
        return offset if built_in == "offset" else vector_math.length(offset).code
    raise _unknown(name, scope, [*own, *(IN_QUERIES if in_query else ())])


def _unknown(name: str, scope: Scope, further: list[str]) -> InvalidValue:
    lets = [let for let, value in scope.lets.items() if not isinstance(value, str)]
    usable, built_in = [*scope.parameters, *scope.counters, *lets, *scope.variables, *further], name.lower()
    if built_in in (*VARIABLES, *OWN_VALUES, "z"):
        return InvalidValue(f"cannot use {name} here. Use {', '.join([*usable, 'a number'])}.")
    if built_in == "other" and "other" in further:
        return InvalidValue("uses other by itself. Name a part of it, as in other.velocity.")
    if name in (scope.templates or ()):
        return InvalidValue(f"uses the template {quote(name)} as a number. To count them, write sees({name}).")
    if scope.templates is not None and name in scope.scents:
        return InvalidValue(f"uses the scent {quote(name)} as a number. For its amount, write scent({name}).")
    if name in scope.links:
        return InvalidValue(f"uses the kind of link {quote(name)} as a number. To count them, write sees({name}).")
    if name in scope.forms and scope.path == "formula":
        return InvalidValue(FORM_IN_A_FORM)
    if name in scope.forms:
        return InvalidValue(f"uses the form {quote(name)} as a number. Write distance_to({name}).")
    if built_in in IN_QUERIES and scope.variables:
        example = {"other": "other.velocity"}.get(built_in, built_in)
        return InvalidValue(
            f"uses {name} outside a query's value or where. Put it in one of those, as in mean(WHO, {example})."
        )
    remedy = suggest(name, usable) if usable else "Write a number, or add it under parameters."
    return InvalidValue(f"uses {quote(name)}, which is no {scope.noun}. {remedy}")


def of_other(name: str, scope: Scope) -> Translated:
    if (counter := spelled_as(name, scope.counters)) is not None:
        return (Instruction(op.OTHER, counter),)
    if name.lower() in ("position", "velocity"):
        return _vector(op.OTHER, (f"({name.lower()}.{axis})" for axis in "xyz"))
    if name.lower() in _OF_OTHER:
        return (Instruction(op.OTHER, f"({name.lower()})"),)
    remedy = suggest(name, [*scope.counters, *_OF_OTHER])
    if name.lower() in ("x", "y", "z", "height", "speed"):
        remedy = "Write other.position.z, for instance, or length(other.velocity)."
    if name in scope.lets:
        remedy = "Others cannot read a let. Keep it in a counter, with a rule's set."
    raise InvalidValue(f"reads other.{name[:60]}, which is no counter or value of a thing. {remedy}")
