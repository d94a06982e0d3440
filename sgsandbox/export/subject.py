"""What a writer is given."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from sgsandbox.geometry.solids import Solids, Stain
from sgsandbox.grammar.loading import Grammar


class Subject(NamedTuple):
    """Arrays are made on request, since each format needs only some."""

    grammar: Grammar
    solids: Callable[[], Solids]  # of the things that have a shape
    things: Callable[[], Mapping[str, Any]]  # the columns of `World.things`
    stains: Callable[[], list[Stain]] = list


def artefact(grammar: Grammar, solids: Solids) -> Solids:
    """What was built: the blocks, or the agents where there is nothing else."""
    builds = np.array([not template.is_agent for template in grammar.templates.values()], bool)
    built = builds[solids.template]
    return solids.select(built) if built.any() and not built.all() else solids
