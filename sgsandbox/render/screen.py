"""Where on the screen a window fits."""

import ctypes
import sys
from typing import NamedTuple

# In pixels of an ordinary screen.
_TITLE_BAR, _BORDER = 38, 8
_PANELS = 110  # a Mac's menu bar and Dock, or a desktop's panels

_GET_WORK_AREA = 0x30


class Rectangle(NamedTuple):
    left: int
    top: int
    width: int
    height: int


def work_area(width: int, height: int, zoom: float) -> Rectangle:
    """The main screen without its taskbar. Panda3D knows only its whole size."""
    if sys.platform == "win32":
        sides = (ctypes.c_long * 4)()
        ctypes.windll.user32.SystemParametersInfoW(_GET_WORK_AREA, 0, sides, 0)
        return Rectangle(sides[0], sides[1], sides[2] - sides[0], sides[3] - sides[1])
    return Rectangle(0, 0, width, height - round(_PANELS * zoom))


def fitted(size: tuple[int, int], zoom: float, area: Rectangle) -> Rectangle:
    """The inside of a window in the middle of the area, as near to `size` × `zoom` as its frame leaves room for."""
    title_bar, border = round(_TITLE_BAR * zoom), round(_BORDER * zoom)
    room = area.width - 2 * border, area.height - title_bar - border
    # A screen that does not know its size says 0.
    width, height = (min(round(side * zoom), most) if most > 0 else side for side, most in zip(size, room, strict=True))
    left, top = max(room[0] - width, 0) // 2, max(room[1] - height, 0) // 2
    return Rectangle(area.left + border + left, area.top + title_bar + top, width, height)
