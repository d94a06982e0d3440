"""What a writer is given."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sgsandbox.geometry.solids import Solids
from sgsandbox.grammar.loading import Grammar


class Subject(NamedTuple):
    """Arrays are made on request, since each format needs only some."""

    grammar: Grammar
    solids: Callable[[], Solids]  # of the things that have a shape
    things: Callable[[], Mapping[str, Any]]  # the columns of `World.things`
