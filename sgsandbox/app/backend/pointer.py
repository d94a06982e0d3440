"""Where the pointer was when each button changed.

Panda3D hands over a frame's moves and its buttons as two lists, with nothing that orders one against the other. But X11
reports the pointer's position again with each press and release, and Windows with each press. So a position that is
in the list twice in a row marks a button.
"""

from collections.abc import Sequence
from typing import NamedTuple

_CLICK = 0.2  # seconds from press to release


class Position(NamedTuple):
    x: float
    y: float
    in_window: bool = True


class ButtonChange(NamedTuple):
    is_press: bool
    time: float


def _marks(path: Sequence[Position], wanted: int) -> list[int]:
    """Entering the window and grabbing the pointer also repeat a position. Those repeats are dropped first."""
    repeats = [index for index in range(1, len(path)) if path[index] == path[index - 1]]

    def uncertainty(index: int) -> int:
        return 0 if index < 2 else 2 if not path[index - 2].in_window else int(path[index - 2] == path[index])

    return sorted(sorted(repeats, key=uncertainty)[:wanted])


def positions_at(changes: Sequence[ButtonChange], path: Sequence[Position], platform: str) -> list[Position]:
    """`path` begins where the pointer was before this frame."""
    are_marked = [platform == "linux" or (platform == "win32" and change.is_press) for change in changes]
    marks, index, positions = _marks(path, sum(are_marked)), 0, []
    for number, (change, is_marked) in enumerate(zip(changes, are_marked, strict=True)):
        before = changes[number - 1] if number else None
        if is_marked and marks:
            index = marks.pop(0)
        else:
            # Windows and macOS merge the moves that wait between two buttons, so the last of several came afterward.
            # So did a single one, if the button was let go as soon as in a click.
            end = marks[0] - 1 if marks else len(path) - 1
            moves = [at for at in range(index + 1, end + 1) if path[at] != path[at - 1]]
            is_quick = before and before.is_press and change.time - before.time < _CLICK
            index = [index, *(moves[:-1] if len(moves) > 1 or is_quick else moves)][-1]
        positions.append(path[index])
    return positions
