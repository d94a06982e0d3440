"""Draws the gallery's thumbnails and the grown pictures of the docs, or only the thumbnails that are named.

They are in fine quality, so each takes up to a minute on a software driver.
"""

import re
import sys
import tempfile
from pathlib import Path

from PIL import Image

import sgsandbox as sg
from sgsandbox.explore import evolve, sweep
from sgsandbox.export.image.picture import render_image
from sgsandbox.export.options import ExportOptions
from sgsandbox.grammar.schema.lighting import in_full
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.resources import ASSETS, gallery
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source

DOCS = Path(__file__).parent
FIRST_STEPS = {
    "steps": 36,
    "camera": {"elevation": 22, "target": [0, 0, 3], "distance": 30},
    "start": [
        {"template": "sprout", "position": [0, 0, 0.7]},
        {"template": "stone", "position": [-5, -1, 1]},
        {"template": "gem", "position": [-5, -1, 2.7]},
        {"template": "leaf", "position": [4.5, 0, 0.8]},
    ],
}
WAKES = {
    "templates.wake": {
        "shape": "cylinder",
        "pose": "joined",
        "size": "0.16 - age / 250",
        "lifespan": 36,
        "color": "teal",
    },
    "templates.fish.rules": {"produce": "wake"},
    "camera": {"azimuth": 100, "elevation": 20},
}
TILE, GAP = 300, 4
# For each grammar of the README's picture: its column, row, width and height, in tiles.
SHOWCASE = {
    "filigree": (0, 0, 2, 2),
    "shell": (2, 0, 1, 1),
    "vortex": (3, 0, 1, 1),
    "snowflake": (2, 1, 1, 1),
    "tree": (3, 1, 1, 1),
    "braid": (0, 2, 1, 1),
    "vault": (1, 2, 1, 1),
    "dandelion": (2, 2, 1, 1),
    "coral": (3, 2, 1, 1),
}


def picture_of(device: Device, grammar: sg.Grammar, width: int, height: int) -> Image.Image:
    world = sg.World(grammar)
    world.step(grammar.steps)
    quality = "standard" if in_full(grammar.look).preset == "pixel" else "fine"
    return render_image(device, export_source(logged_of(world)), (width, height), None, ExportOptions(quality=quality))


def showcase(device: Device) -> Image.Image:
    sheet = Image.new("RGB", (4 * TILE - GAP, 3 * TILE - GAP), "white")
    for name, (column, row, width, height) in SHOWCASE.items():
        picture = picture_of(device, sg.load(name), width * TILE - GAP, height * TILE - GAP)
        sheet.paste(picture, (column * TILE, row * TILE))
    return sheet


def tutorial_strip(device: Device, page: str, skipped: int, overrides: dict[str, object]) -> Image.Image:
    lessons = re.findall("```yaml\n(.*?)```", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.S)[skipped:]
    strip = Image.new("RGB", (360 * len(lessons), 360))
    for index, text in enumerate(lessons):
        strip.paste(picture_of(device, sg.loads(text, overrides=overrides), 360, 360), (360 * index, 0))
    return strip


def beside_its_control(device: Device, name: str, control: dict[str, object]) -> Image.Image:
    pair = Image.new("RGB", (1400, 440))
    for index, overrides in enumerate(({}, control)):
        pair.paste(picture_of(device, sg.load(name, overrides=overrides), 700, 440), (700 * index, 0))
    return pair


def growth_film() -> None:
    world = sg.World(sg.load("branching", overrides={"camera": {"azimuth": "20 + 70 * time", "elevation": 12}}))
    world.step(world.grammar.steps)
    world.export(DOCS / "images" / "growth.gif", size=(360, 270), frames=30, fps=15, ease=True, hold=0.5, loop=True)


def explorations() -> None:
    flight = "templates.shoot.flight"
    shapes = {"angle": None, "taper": None, f"{flight}.direction": "0..0.08", f"{flight}.urges.0.pace": "0.2..1.2"}
    with tempfile.TemporaryDirectory() as folder:
        sheet, chart = Path(folder, "sheet", "contact-sheet.png"), Path(folder, "map", "map.png")
        sweep(sg.load("tree"), {"angle": "10,30,50", "forks": "4..10:2"}, out=sheet.parent)
        evolve(
            sg.load("tree", overrides={"forks": 7}), shapes, map=["width", "height"], cells=4, runs=80, out=chart.parent
        )
        for path in (sheet, chart):
            with Image.open(path) as picture:
                picture.thumbnail((1400, 1400), Image.Resampling.LANCZOS)
                picture.save(DOCS / "images" / f"{path.stem}.jpg", quality=86)


def main(names: list[str]) -> None:
    grammars = {name: sg.load(name) for name in gallery()}
    grammars["empty-ground"] = sg.load(ASSETS / "empty-ground.yaml", overrides=FIRST_STEPS)
    if unknown := [name for name in names if name not in grammars]:
        sys.exit(f"Not in the gallery: {', '.join(unknown)}.")
    with offscreen_device() as device:
        for name in names or grammars:
            picture_of(device, grammars[name], 400, 300).save(ASSETS / "thumbnails" / f"{name}.jpg", quality=88)
        if "pavilion" in (names or grammars):
            beside_its_control(device, "pavilion", {"bundling": 0}).save(DOCS / "images" / "pavilion.jpg", quality=88)
        if not names:
            showcase(device).save(DOCS / "images" / "showcase.jpg", quality=90, subsampling=0)
            for page, *options in (("tutorial", 1, {}), ("forces", 0, WAKES)):
                tutorial_strip(device, page, *options).save(DOCS / "images" / f"{page}.jpg", quality=88)
    if not names:
        growth_film()
        explorations()  # its workers' check opens a device of its own


if __name__ == "__main__":
    main(sys.argv[1:])
