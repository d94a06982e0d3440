"""The recipe in a page."""

import mmap
from pathlib import Path

from sgsandbox.errors import InputError

_START, _END = '<script type="application/json" id="sgsandbox-recipe">', "</script>"


def recipe_element(recipe: str) -> str:
    """JSON has a < only in a string, where its escape cannot end the element."""
    return _START + recipe.replace("<", "\\u003c") + _END if recipe else ""


def recipe_of(path: Path) -> str | None:
    try:
        with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as page:
            start = page.find(_START.encode())
            end = page.find(_END.encode(), max(start, 0))
            return page[start + len(_START) : end].decode(errors="replace") if 0 <= start < end else None
    except ValueError:  # an empty file cannot be mapped
        return None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check its name.") from error
