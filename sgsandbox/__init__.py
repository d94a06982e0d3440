"""A 3D swarm-grammar sandbox. The names in `__all__` are the public interface; the rest may change."""

from typing import TYPE_CHECKING

from sgsandbox.errors import WorldWarning
from sgsandbox.grammar.loading import Grammar, load, loads
from sgsandbox.grammar.problems import GrammarError

if TYPE_CHECKING:
    from sgsandbox.world import World

__all__ = ["Grammar", "GrammarError", "World", "WorldWarning", "load", "loads"]


def __getattr__(name: str) -> object:
    # World brings numba with it, which checking a grammar should not wait for.
    if name == "World":
        from sgsandbox.world import World

        return World
    raise AttributeError(f"module 'sgsandbox' has no attribute {name!r}")
