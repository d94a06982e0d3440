"""Saved worlds, recipes, and growing a world again."""

from sgsandbox.storage.history import History
from sgsandbox.storage.recipe import Recipe, read_recipe
from sgsandbox.storage.saved_world import read, save

__all__ = ["History", "Recipe", "read", "read_recipe", "save"]
