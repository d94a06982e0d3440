"""Saved worlds."""

from sgsandbox.storage.history import History
from sgsandbox.storage.saved_world import read, save

__all__ = ["History", "read", "save"]
