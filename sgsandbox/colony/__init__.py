"""The public name of path finding."""

from sgsandbox.interrupts import Uninterrupted

with Uninterrupted():
    from sgsandbox.spatial.pathfinding import find_path

__all__ = ["find_path"]
