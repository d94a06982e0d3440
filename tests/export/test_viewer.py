"""Pages in a headless Chromium, used as a visitor would."""

import io
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image

import sgsandbox as sg
from devtools.browser import PHONE, chromium
from sgsandbox.export.web.shaders import shader_sources
from tests.export.growing import GARDEN
from tests.support import fingerprint, grow, needs, not_under_wine

pytestmark = [needs("chromium"), not_under_wine("Chromium is driven through a shell")]

DESKTOP, SMALL = (640, 330), (240, 330)  # software draws them, so they are no larger than their layouts need
MARKUP = '</script></code></title><img src="x.png" onerror="throw 1"> $script &amp; <!--'
COLORS = {"tip": (0, 0, 1), "stalk": (0, 1, 0), "stone": (1, 0, 0), "ice": (1, 0, 1), "brick": (1, 1, 0)}
FLAT = {"look": "pixel"}  # by far the quickest to draw


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a world's page, and sees to it that the page logs nothing and asks for nothing."""
    path = tmp_path / "a.html"

    def opened(world, size=SMALL, *, is_phone=False, **options):
        world.export(path, **options)
        browser.open(path, size, is_phone=is_phone)
        return browser

    yield opened
    assert (browser.problems, browser.requests) == ([], [path.as_uri()])


def places(picture):
    """For each thing of the garden that shows, the middle of its pixels and their number."""
    pixels, found = np.asarray(picture, int), {}
    for name, color in COLORS.items():
        is_lit = np.array(color, bool)
        rows, columns = np.nonzero(pixels[..., is_lit].min(axis=2) > 1.6 * pixels[..., ~is_lit].max(axis=2) + 20)
        if len(rows) > 8:
            found[name] = np.array([columns.mean(), rows.mean(), len(rows)])
    return found


def text_of(page, selector):
    return page.value(f"document.querySelector({selector!r}).textContent")


def difference(one, other):
    return np.abs(np.asarray(one, int) - np.asarray(other, int)[..., :3]).mean()


def test_a_page_looks_like_the_picture_on_a_desktop(visit):
    world = grow(GARDEN, 12)
    shown = visit(world, DESKTOP).picture()
    expected = world.picture(size=shown.size)
    assert difference(shown, expected) < 1.5
    found, wanted = places(shown), places(expected[..., :3])
    assert set(found) == set(wanted) == {"tip", "stalk", "stone", "brick"}
    for name, (x, y, area) in wanted.items():
        assert found[name][:2] == pytest.approx([x, y], abs=1.5) and found[name][2] == pytest.approx(area, rel=0.1)
    shadow = np.ptp(expected[..., :3], axis=2) < 40
    shadow &= expected[..., 0] < 0.8 * np.median(expected[..., 0])
    assert shadow.sum() > 500 and difference(np.asarray(shown)[shadow], expected[shadow]) < 6


def test_on_a_phone_everything_fits_and_fingers_turn_and_zoom(visit):
    page = visit(grow(GARDEN, 12), PHONE, is_phone=True, **FLAT)
    for selector in ("h1", "canvas", "#play", "#time", "#show-grammar", "#reset"):
        box = page.box(selector)
        assert 0 <= box["left"] < box["right"] <= PHONE[0] and 0 <= box["top"] < box["bottom"] <= PHONE[1]
    first = places(page.picture())
    page.touch([(100, 400), (300, 400)], [(150, 400), (250, 400)])
    assert places(page.picture())["stone"][2] == pytest.approx(first["stone"][2] / 4, rel=0.3)
    page.touch([(5, 400)], [(385, 400)])
    turned = places(page.picture())
    assert first["stone"][0] < first["brick"][0] and turned["stone"][0] > turned["brick"][0]


def test_the_mouse_and_the_keys_turn_zoom_and_reset(visit):
    page = visit(grow(GARDEN, 12), **FLAT)
    first = page.picture()
    page.drag((200, 150), (200 - 120, 150))
    dragged = page.picture()
    page.press("r", *["ArrowLeft"] * 7)
    assert difference(page.picture(), dragged) < 0.05 and difference(dragged, first) > 1
    area = places(first)["stone"][2]
    page.press("r", "-", "-")
    assert places(page.picture())["stone"][2] < 0.7 * area
    page.click("#reset")
    assert difference(page.picture(), first) == 0
    page.call("Input.dispatchMouseEvent", type="mouseWheel", x=120, y=150, deltaX=0, deltaY=300)
    page.value("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert places(page.picture())["stone"][2] < 0.7 * area


def test_scrubbing_and_playing_show_things_move_grow_and_expire(visit):
    page = visit(grow(GARDEN, 12), **FLAT)
    last = places(page.picture())
    page.click("#time", along=0.39)
    early = places(page.picture())
    assert text_of(page, "#step") == "4 / 12"
    assert set(early) - set(last) == {"ice"} and set(last) - set(early) == {"brick"}
    assert early["tip"][1] > last["tip"][1] + 30 and early["stalk"][2] < last["stalk"][2] / 2
    page.press("End", ",")
    assert text_of(page, "#step") == "11 / 12"
    page.click("#play")
    assert places(page.picture())["tip"] == pytest.approx(last["tip"]) and text_of(page, "#step") == "12 / 12"


def test_users_text_stays_text_and_the_grammar_can_be_saved(visit, tmp_path):
    text = GARDEN.replace("name: Garden", f"# {MARKUP}\nname: '{MARKUP}'\ndescription: '{MARKUP}'")
    world = grow(text, 12)
    page = visit(world, **FLAT)
    assert [text_of(page, each) for each in ("title", "h1", "header p", "#code")] == [*[MARKUP] * 3, text]
    assert page.value("document.images.length") == 0
    assert fingerprint(sg.World.open(tmp_path / "a.html")) == fingerprint(world)
    page.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path), eventsEnabled=True)
    page.click("#show-grammar")
    page.click("#save-grammar")
    page.wait_for("Browser.downloadProgress", state="completed")
    assert [path.read_text("utf-8") for path in tmp_path.glob("*.yaml")] == [text]


def test_every_shader_compiles_for_webgl_in_an_empty_world(visit):
    """They are those of pictures, and a small world uses only some."""
    page = visit(grow("templates: [a]"), **FLAT)
    macros = "".join(f"#define {each}\n" for each in ("METAL", "BLOOM", "GROUND_OVERLAYS", "BACKGROUND", "LAYERS"))
    sources = [[name, f"#version 300 es\n{macros}{source}"] for name, source in shader_sources().items()]
    logs = page.value(f"""{sources!r}.map(([name, source]) => {{
        const gl = document.querySelector("canvas").getContext("webgl2");
        const shader = gl.createShader(name.endsWith(".vert") ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        return gl.getShaderParameter(shader, gl.COMPILE_STATUS) || name + gl.getShaderInfoLog(shader);
    }})""")
    assert logs == [True] * len(sources)


def test_a_notebook_runs_the_viewer_and_without_scripts_shows_the_picture(browser, tmp_path):
    outputs = grow(GARDEN, 12, overrides=FLAT)._repr_mimebundle_()
    still = Image.open(io.BytesIO(b64decode(outputs["image/png"]))).convert("RGB").resize((320, 240))
    path, html = tmp_path / "a.html", '<body style="margin:0">' + outputs["text/html"]
    path.write_text(html.replace("allow-scripts ", "", 1), "utf-8")
    browser.open(path, (320, 240))
    assert difference(browser.screenshot(), still) < 3
    path.write_text(html, "utf-8")
    browser.open(path, (320, 240))
    browser.enter_frame()
    browser.click("#time", along=0.33)
    assert "ice" in places(browser.screenshot()) and "ice" not in places(still) and browser.problems == []
