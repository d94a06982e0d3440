"""What ants need to get about on a grid."""

from sgsandbox.colony.paths import find_path

__all__ = ["find_path"]
