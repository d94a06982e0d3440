"""A 3D swarm-grammar sandbox. The names in `__all__` are the public interface; the rest may change."""

from importlib import import_module
from typing import TYPE_CHECKING

from sgsandbox.errors import InputError, SetupError, WorldWarning
from sgsandbox.grammar.loading import Grammar, load, loads
from sgsandbox.grammar.problems import GrammarError, Location, Problem, ProblemCode

if TYPE_CHECKING:
    from sgsandbox.engine.readout import Things
    from sgsandbox.history.log import Snapshot
    from sgsandbox.world import World
    from sgsandbox.world.neighbours import Neighbours

__version__ = "0.2.0"
__all__ = [
    "Grammar",
    "GrammarError",
    "InputError",
    "Location",
    "Neighbours",
    "Problem",
    "ProblemCode",
    "SetupError",
    "Snapshot",
    "Things",
    "World",
    "WorldWarning",
    "__version__",
    "load",
    "loads",
]
# These bring numba with them, which checking a grammar should not wait for.
_LAZY = {"Snapshot": "history.log", "Things": "engine.readout", "World": "world", "Neighbours": "world.neighbours"}


def __getattr__(name: str) -> object:
    if name in _LAZY:
        return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_LAZY]
