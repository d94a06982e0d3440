"""One HTML file with the viewer, the recorded growth, the grammar and the recipe."""

import hashlib
import math
import re
from base64 import b64encode
from collections.abc import Callable
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from sgsandbox.errors import InputError
from sgsandbox.export.growth.recording import note_on_thinning, record_growth, spread
from sgsandbox.export.image.scene_setup import SceneSetup, set_up_scene
from sgsandbox.export.output import Output
from sgsandbox.export.source import ExportSource
from sgsandbox.export.web.packing import packed_overlays, packed_things
from sgsandbox.export.web.recipe import recipe_element
from sgsandbox.export.web.staging import packed_staging
from sgsandbox.files import replacing
from sgsandbox.grammar.edit.standalone import standalone
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.render.looks import Look
from sgsandbox.resources import ASSETS

MOST_SHOWN = 1_000_000
GROWTH_BYTES = 8_000_000  # that the earlier steps may add to a page
_FRAMES = 600
_STEPS_A_SECOND, _SECONDS = 30, (4, 20)
_RECORDING_SHARE = 0.85
_OVERLAY_SHARE = 0.5  # of the budget, at most
_SCRIPTS = ("unpacking", "growth", "strands", "webgl", "camera", "scene", "renderer", "gestures", "viewer", "page")


def viewer_file(name: str) -> str:
    return (ASSETS / "viewer" / name).read_text(encoding="utf-8")


def policy_for(script: str) -> str:
    """The browser then runs no other script, and makes no request."""
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; img-src data:"


def _fitted(pack: Callable[[int], bytes], count: int, budget: float) -> tuple[str, int, int]:
    """Packs as many of `count` steps as fit. Returns base64, their number, and what they add to the last step."""
    least, text = len(b64encode(pack(1))), b64encode(pack(count))
    while (added := len(text) - least) > budget:
        count = max(1, math.floor(count * min(0.9 * budget / added, 0.8)))
        text = b64encode(pack(count))
    return text.decode(), count, added


def _is_dark(setup: SceneSetup) -> bool:
    return bool(np.dot(Look(setup.grammar.look).uniforms(transparent=False)["ground"], (0.21, 0.72, 0.07)) < 0.12)


def _grammar_text(source: ExportSource, last_step: int) -> str:
    """With this world's seed and steps, so that it grows the same."""
    grammar = source.grammar
    own = {"seed": source.growth.seed, "steps": last_step} if source.growth else {}
    changes: dict[KeyPath, object] = {(key,): value for key, value in own.items() if getattr(grammar, key) != value}
    try:
        return standalone(grammar, changes).source.text
    except InputError:  # a value is out of the range that a grammar may state
        return grammar.to_yaml()


def page_of(
    source: ExportSource, output: Output, *, budget: int = GROWTH_BYTES, home: str = "", is_over_picture: bool = False
) -> tuple[str, list[str]]:
    """Returns the page, and notes for the user.

    `home` is the address of a gallery that it links back to. Over a picture, it shows only while its viewer works.
    """
    grammar, last_step = source.grammar, source.growth.last_step if source.growth else 0
    frames = min(output.options.frames or _FRAMES, last_step + 1)
    recording = record_growth(source, frames, most_shown=MOST_SHOWN, share=_RECORDING_SHARE)
    setup = set_up_scene(source, output.options, output.size, source.camera)

    def report() -> None:
        source.progress("Packing the page", _RECORDING_SHARE)

    layers = [*recording.overlays.items()]
    overlays, _, added = _fitted(
        lambda count: packed_overlays(dict(spread(layers, count)), report), len(layers), _OVERLAY_SHARE * budget
    )
    things, kept, _ = _fitted(
        lambda count: packed_things(recording.thinned(count), report), len(recording.steps), budget - added
    )
    seconds = float(np.clip(last_step / _STEPS_A_SECOND, *_SECONDS))
    is_view_given = source.camera is not None and not output.options.view
    script = '"use strict";\n' + "\n".join(viewer_file(f"{name}.js") for name in _SCRIPTS)
    title = grammar.title
    page = Template(viewer_file("page.html")).substitute(
        policy=policy_for(script),
        style=viewer_file("page.css"),
        classes=("dark" if _is_dark(setup) else "light") + " over-picture" * is_over_picture,
        title=escape(title),
        description=escape(grammar.description),
        home=f'<a class="home" href="{escape(home)}" aria-label="Back to the gallery" title="Back to the gallery">←</a>'
        if home
        else "",
        file_name=escape(re.sub(r"\W+", "-", title.lower()).strip("-")[:60] or Path(output.path).stem),
        grammar=escape(_grammar_text(source, last_step), quote=False),
        recipe=recipe_element(source.recipe()),
        staging=b64encode(packed_staging(setup, recording, seconds, is_view_given=is_view_given)).decode(),
        things=things,
        overlays=overlays,
        script=script,
    )
    return page, note_on_thinning(kept, last_step, output.options.frames, "so that the page stays light")


def write(source: ExportSource, output: Output) -> list[str]:
    page, notes = page_of(source, output)
    source.progress("Writing the page", 1.0)
    with replacing(output.path) as stream:
        stream.write(page.encode(errors="replace"))
    return notes
