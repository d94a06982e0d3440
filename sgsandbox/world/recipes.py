"""The recipes of worlds, and of the files that were exported from them."""

from dataclasses import replace
from pathlib import Path

from sgsandbox.export import formats
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.history.edits import Set
from sgsandbox.history.log import LoggedSimulation
from sgsandbox.storage.recipe import Recipe, decode_recipe


def recipe_of(logged: LoggedSimulation) -> Recipe:
    return Recipe(logged.history(), logged.step_count, logged.simulation.compiled.grammar.source)


def read_recipe(path: Path) -> Recipe:
    return decode_recipe(formats.recipe_in(path), path)


def with_style(recipe: Recipe, style: dict[str, Plain], grammar: Grammar) -> Recipe:
    """With a picture's look and camera as a last edit, so that it opens as it was taken."""
    # As a path, a parameter's name comes before a key's.
    style = {key: value for key, value in style.items() if value and key not in grammar.parameters}
    if not style:
        return recipe
    return recipe._replace(
        history=recipe.history.followed_by(recipe.step, Set(style)),
        grammar=replace(recipe.grammar, overrides=(*recipe.grammar.overrides, *style.items())),
    )
