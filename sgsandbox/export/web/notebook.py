"""A world in a notebook: the page in a frame, over the still picture."""

import time
import warnings
from base64 import b64encode
from html import escape
from io import BytesIO

from PIL import Image

from sgsandbox.errors import WorldWarning
from sgsandbox.export.growth.recording import shown_count
from sgsandbox.export.output import resolve
from sgsandbox.export.source import ExportSource
from sgsandbox.export.web.page import page_of

MOST_SHOWN = 200_000
GROWTH_BYTES = 2_000_000  # a notebook keeps a copy for each cell
PATIENCE = 10.0  # seconds for growing the world again
_FILL = "position:absolute;inset:0;width:100%;height:100%;border:0"


class _TooSlow(Exception):
    pass


def _page(source: ExportSource, *, is_over_picture: bool) -> str:
    """With only the last step, if the growth would keep the user waiting."""
    deadline = time.monotonic() + PATIENCE

    def progress(task: str, fraction: float) -> None:
        if time.monotonic() >= deadline:
            raise _TooSlow

    def made(given: ExportSource, frames: int | None) -> str:
        output = resolve("world.html", {"frames": frames})
        return page_of(given, output, budget=GROWTH_BYTES, is_over_picture=is_over_picture)[0]

    try:
        return made(source._replace(progress=progress), None)
    except _TooSlow:
        return made(source, 1)


def _picture_element(png: bytes, title: str) -> str:
    jpeg = BytesIO()
    Image.open(BytesIO(png)).convert("RGB").save(jpeg, "JPEG", quality=88)
    address = f"data:image/jpeg;base64,{b64encode(jpeg.getvalue()).decode()}"
    return f'<img alt="{title}" src="{address}" style="display:block;width:100%">'


def notebook_outputs(source: ExportSource, png: bytes | None) -> dict[str, str]:
    """By media type. The picture is in the HTML too, for notebooks that strip frames or forbid scripts."""
    outputs = {"image/png": b64encode(png).decode()} if png else {}
    if shown_count(source) > MOST_SHOWN:
        return outputs
    with warnings.catch_warnings(action="ignore", category=WorldWarning):  # the picture has given the same
        page = _page(source, is_over_picture=bool(png))
    title = escape(source.grammar.title)
    html = (
        '<div style="position:relative;width:800px;max-width:100%;aspect-ratio:4/3">'
        f"{_picture_element(png, title) if png else ''}"
        f'<iframe title="{title}" sandbox="allow-scripts allow-downloads" allow="fullscreen" style="{_FILL}" '
        f'srcdoc="{escape(page)}"></iframe></div>'
    )
    return outputs | {"text/html": html.encode(errors="replace").decode()}
