"""Draws the gallery's thumbnails and the grown pictures of the docs."""

import re
from pathlib import Path

from PIL import Image

import sgsandbox as sg
from sgsandbox.export.picture import photograph
from sgsandbox.render.device import Device, offscreen_device
from sgsandbox.resources import ASSETS, gallery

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


def picture_of(device: Device, grammar: sg.Grammar, width: int, height: int) -> Image.Image:
    world = sg.World(grammar)
    world.step(grammar.steps)
    return photograph(device, world._subject(), (2 * width, 2 * height) if width < 800 else (width, height)).resize(
        (width, height), Image.Resampling.LANCZOS
    )


def main() -> None:
    with offscreen_device() as device:
        grammars = {name: sg.load(name) for name in gallery()}
        grammars["empty-ground"] = sg.load(ASSETS / "empty-ground.yaml", overrides=FIRST_STEPS)
        for name, grammar in grammars.items():
            picture_of(device, grammar, 400, 300).save(ASSETS / "thumbnails" / f"{name}.jpg", quality=88)
        picture_of(device, sg.load("tree"), 1500, 1000).save(DOCS / "images" / "tree.jpg", quality=90)
        lessons = re.findall("```yaml\n(.*?)```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.S)[1:]
        strip = Image.new("RGB", (360 * len(lessons), 360))
        for index, text in enumerate(lessons):
            strip.paste(picture_of(device, sg.loads(text), 360, 360), (360 * index, 0))
        strip.save(DOCS / "images" / "tutorial.jpg", quality=88)


if __name__ == "__main__":
    main()
