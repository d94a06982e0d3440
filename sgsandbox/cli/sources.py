"""What SOURCE names: a grammar file, a gallery grammar, a saved world or a file with a recipe."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sgsandbox.cli.progress import reporting
from sgsandbox.errors import InputError
from sgsandbox.export.formats import is_exported, is_saved_world, recipe_in
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.loading import Grammar, from_source, load
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.parse.overrides import parse_typed
from sgsandbox.grammar.problems import quote
from sgsandbox.interrupts import Uninterrupted

if TYPE_CHECKING:
    from sgsandbox.world import World

HELP = "A grammar file, a gallery name, a saved world, or a PNG, GLB or page that sgsandbox wrote."


def parse_settings(settings: list[str]) -> dict[str, Plain]:
    overrides: dict[str, Plain] = {}
    for setting in settings:
        path, equals, value = setting.partition("=")
        if not equals or not path.strip():
            raise InputError(f"--set {quote(setting)} is not PATH=VALUE. Write one like --set start.0.count=3.")
        overrides.pop(path, None)  # so that the last one given is the last one applied
        overrides[path] = parse_typed(path, value)
    return overrides


def print_warnings(grammar: Grammar) -> int:
    problems = warnings_for(grammar)
    for location, message in problems:
        print(f"{location}: warning: {message}", file=sys.stderr)
    return len(problems)


def is_grown(source: str) -> bool:
    return is_saved_world(source) or is_exported(source)


def refuse_seed_of_grown_world(source: str, seed: int | None) -> None:
    if seed is not None and is_grown(source):
        what = "is a saved world" if is_saved_world(source) else "holds a grown world"
        raise InputError(f"{source} {what}, and has its seed already. Leave out --seed.")


def world_from(source: str, seed: int | None, settings: list[str]) -> "World":
    overrides = parse_settings(settings)
    if not is_grown(source):
        grammar = load(source, overrides=overrides)
        print_warnings(grammar)
        return _world_class()(grammar, seed)
    refuse_seed_of_grown_world(source, seed)
    if is_exported(source):
        recipe_in(Path(source))  # a file without one should not wait for the engine
    with reporting() as report:
        world = _world_class().open(source, progress=report)
    if overrides:
        with Uninterrupted():
            from sgsandbox.history.edits import edit_to_set
            from sgsandbox.world import logged_of

        logged_of(world).apply(edit_to_set(world.grammar, overrides))
    return world


def grammar_from(source: str) -> Grammar:
    if is_exported(source):
        with Uninterrupted():
            from sgsandbox.world.recipes import read_recipe

        return from_source(read_recipe(Path(source)).grammar)
    return _world_class().open(source).grammar if is_saved_world(source) else load(source)


def report_compiling() -> None:
    with Uninterrupted():
        from sgsandbox.kernels.compilers import Compilers

    Compilers.reporting = staticmethod(reporting)


def _world_class() -> "type[World]":
    """Imported late: numba takes longer to load than a grammar takes to check."""
    with Uninterrupted():
        from sgsandbox.world import World

    report_compiling()
    return World
