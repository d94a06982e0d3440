"""A 3D swarm-grammar sandbox. The names in `__all__` are the public interface; the rest may change."""

from typing import TYPE_CHECKING

from sgsandbox.interrupts import import_whole

if TYPE_CHECKING:
    from sgsandbox.engine.readout import Things
    from sgsandbox.errors import InputError, SetupError, WorldWarning
    from sgsandbox.grammar.loading import Grammar, load, loads
    from sgsandbox.grammar.problems import GrammarError, Location, Problem, ProblemCode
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
# Imported on first use: checking a grammar should not wait for numba, nor a command's handling of Ctrl-C for anything.
_LAZY = {
    **dict.fromkeys(("InputError", "SetupError", "WorldWarning"), "errors"),
    **dict.fromkeys(("Grammar", "load", "loads"), "grammar.loading"),
    **dict.fromkeys(("GrammarError", "Location", "Problem", "ProblemCode"), "grammar.problems"),
    "Snapshot": "history.log",
    "Things": "engine.readout",
    "World": "world",
    "Neighbours": "world.neighbours",
}


def __getattr__(name: str) -> object:
    if name in _LAZY:
        return getattr(import_whole(f"{__name__}.{_LAZY[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *_LAZY]
