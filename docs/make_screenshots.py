"""Works the window off screen, and saves the screenshots of the docs."""

import tempfile
import time
from pathlib import Path

import numpy as np

from devtools.window_driver import Driver, point_on, record_widgets
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.session import PickedThing
from sgsandbox.app.model.tokens import Token
from sgsandbox.app.model.user_data import UserData
from sgsandbox.render.device import offscreen_device

DOCS = Path(__file__).parent


def shoot(window: Driver, name: str) -> None:
    window.point(np.array([600.0, 20.0]))
    window.screenshot().save(DOCS / "images" / f"window-{name}.jpg", quality=86)


def first_steps(window: Driver) -> None:
    window.click("Empty ground")
    for template, position in (
        ("sprout", (0, 0, 0)),
        ("sprout", (8, 6, 0)),
        ("stone", (-10, 0, 0)),
        ("gem", (-10, 0, 1)),
    ):
        window.click(f"template {template}")
        window.click(window.at(*position))
    window.click("template bird")
    window.drag(window.at(-14, -8, 0), window.at(-4, -8, 6), holding="control")
    window.run_to(44)
    shoot(window, "scene")
    window.click(window.at(*window.world.things("bird").position[0]), "mouse3")
    window.click("Flight")
    shoot(window, "flight")


def hint(window: Driver) -> None:
    window.click("template blank")
    window.click(window.at(0, 0, 0))
    window.click(window.at(0, 0, 0.9), "mouse3")
    agent = window.at(0, 0, 0.9)
    window.drag("template wood", agent)
    window.click(" Rule")
    window.drag(" Timer", agent - [220, 120])
    for side in (-1, 1):
        window.drag("template blank", agent + np.array([90 * side, -50]))
    shoot(window, "rules")
    window.click("after 4 generations")
    for number in (0, 1):
        window.click(window.handle(Token("produce", "blank", number)))
        window.click(point_on(window.widget_rects, "##scale", 0.4))
        window.key("escape")
    window.key("escape")
    window.run_to(135)
    shoot(window, "lesson")


def artists_panels(window: Driver) -> None:
    window.run_to(160)
    shoot(window, "guidance")
    window.click(" World")
    shoot(window, "world")
    window.click(" YAML")
    window.app.document.type_text(window.app.grammar.source.text.replace("lifespan", "lifespam"))
    shoot(window, "yaml")


def formulas(window: Driver) -> None:
    window.app.show(Document.open("couzin"))
    window.run_to(200)
    window.app.inspect(PickedThing(5, "fish", window.world.things().position[5], 0))
    window.settle()
    window.click(" school")
    shoot(window, "let")
    window.app.show(Document.open(DOCS.parent / "assets" / "empty-ground.yaml"))
    gems = {"template": "gem", "count": 16, "position": [0, 0, 9], "box": [26, 14, 14]}
    window.app.change("Place", {("start",): [{"template": "blank", "position": [0, 0, 9]}, gems]})
    window.settle()
    window.app.inspect(PickedThing(0, "blank", window.world.things().position[0], 0))
    window.settle()
    for label in ("Flight", "##attract or repel", "gem"):
        window.click(label)
    shoot(window, "curve")


def structures(window: Driver) -> None:
    window.app.show(Document.open(DOCS.parent / "assets" / "empty-ground.yaml"))
    window.settle()
    window.click("##pen")
    window.stroke([window.at(14 * np.cos(angle), 14 * np.sin(angle), 0.5) for angle in np.linspace(0, 6.25, 50)])
    for label in ("##cover it with", "gem", "##pen", "Upright"):
        window.click(label)
    along = np.linspace(0, 1, 80)
    window.stroke(window.at(-4, 0, 0) + np.column_stack([120 * along + 80 * np.sin(9 * along), -380 * along]))
    for label in ("##followed by", "sprout", "live to the end"):
        window.click(label)
    window.run_to(150)
    shoot(window, "curves")
    window.app.show(Document.open("differential-growth"))
    window.run_to(130)
    window.click(window.at(*window.world.things().position[30]), "mouse3")
    window.click("Rules")
    window.click("###own links")
    shoot(window, "links")


def crowd(window: Driver) -> None:
    window.app.show(Document.open("coral"))
    window.run_to(70)
    window.click(window.at(*np.median(window.world.things().position, axis=0)), "mouse3")
    shoot(window, "inspector")


def exporting(window: Driver) -> None:
    window.app.show(Document.open("vines"))
    window.run_to(300)
    window.key("control", "e")
    window.click("##solid")
    window.click("##height")
    window.type("120")
    shoot(window, "export")


def breeding(window: Driver) -> None:
    window.app.show(Document.open("coral"))
    window.settle()
    window.click("Breed")
    while not all(slot.is_done for slot in window.app.breeder.generation.slots):
        time.sleep(0.1)
        window.frames(1)
    window.click("variant 3")
    window.click("variant 6")
    shoot(window, "breeding")


def main() -> None:
    widget_rects = record_widgets(setattr)
    with offscreen_device((1280, 720)) as device, tempfile.TemporaryDirectory() as folder:
        window = Driver(device, UserData(Path(folder)), None, widget_rects)
        window.app.user_data.set("learned", ["place", "run", "inspect"])
        shoot(window, "gallery")
        first_steps(window)
        window.app.show(Document.open(DOCS.parent / "assets" / "empty-ground.yaml"))
        window.settle()
        hint(window)
        window.app.show(Document.open("tree"))
        window.run_to(0)
        artists_panels(window)
        formulas(window)
        structures(window)
        crowd(window)
        breeding(window)
        exporting(window)
        window.window.close()


if __name__ == "__main__":
    main()
