"""Other graphics drivers: what they give, and how they fail."""

import ctypes
import re
import subprocess
import sys
from itertools import combinations

import pytest
from panda3d.core import ConfigVariableString

from sgsandbox.cli.known_scene import check_pixels
from sgsandbox.errors import SetupError
from sgsandbox.render import passes, shaders
from sgsandbox.render.device import ScreenRect, fit_window, offscreen_device
from sgsandbox.resources import ASSETS
from tests.support import command, grow, needs, started

BALL = "templates: {a: {shape: sphere}}\nstart: a"
on_mesa = pytest.mark.skipif(sys.platform != "linux", reason="needs Mesa and EGL")


@pytest.fixture
def alter_shader(monkeypatch):
    def alter(name, change):
        source = shaders._source  # noqa: SLF001
        monkeypatch.setattr(shaders, "_source", lambda each: change(source(each)) if each == name else source(each))
        monkeypatch.setattr(shaders, "_programs", {})

    return alter


@on_mesa
def test_a_driver_that_gives_just_the_version_that_is_asked_for_draws(tmp_path):
    asked = ".".join(ConfigVariableString("gl-version").value.split())
    result = command("run", "wall", "-o", "a.png", "--size", "64x48", folder=tmp_path, MESA_GL_VERSION_OVERRIDE=asked)
    assert result.returncode == 0, result.stderr


def subsets(names):
    return [some for count in range(len(names) + 1) for some in combinations(names, count)]


@needs("glslangValidator")
@pytest.mark.parametrize("fragment", sorted(path.name for path in (ASSETS / "shaders").glob("*.frag")))
def test_every_variant_of_a_shader_is_valid_glsl_330(fragment, tmp_path):
    own = fragment.replace(".frag", ".vert")
    usual = "solid.vert" if fragment in ("polyhedron.frag", "sphere.frag") else "screen.vert"
    stages = (own if (ASSETS / "shaders" / own).exists() else usual, fragment)
    names = set(re.findall(r"#ifn?def (\w+)", "".join(map(shaders.stage_source, stages))))
    # These only add code, so they are tried together with each set of the others, and apart with all of them.
    adding = [macro for macro in ("MERGED 2", "MIRRORS", "TRANSLUCENT") if macro.split()[0] in names]
    others = sorted(names - {macro.split()[0] for macro in adding})
    variants = {(*some, *adding[: len(adding) if "LAYERS" in some else 1]) for some in subsets(others)}
    for switches in sorted(variants | {(*others, *some) for some in subsets(adding)} | {()}):
        for stage in stages:
            (tmp_path / stage).write_text(shaders.stage_source(stage, *switches))
        result = subprocess.run(["glslangValidator", "-l", "-q", *stages], cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, (switches, result.stdout)
        assert len(re.findall("type (8b5e|8b5f|8dc2),", result.stdout)) <= 16, (
            switches
        )  # the samplers that all drivers have


@pytest.mark.parametrize("output", ["a.png", "a.gif", "a-#.jpg"])
@pytest.mark.parametrize(
    ("name", "change", "logged"),
    [
        ("sphere.frag", lambda text: text + "\nvoid f() { nonsense; }", "nonsense"),
        ("screen.vert", lambda text: text.replace("void main() {", "void absent(); void main() { absent();"), "absent"),
    ],
    ids=["compiling", "linking"],
)
def test_a_rejected_shader_is_an_error_and_writes_nothing(tmp_path, alter_shader, name, change, logged, output):
    alter_shader(name, change)
    with pytest.raises(SetupError, match=rf"(?s)rejected the shader \S*{name}.*Driver: .*OpenGL.*Log: .*{logged}"):
        grow(BALL).export(tmp_path / output, size="32x32")
    assert list(tmp_path.iterdir()) == []


@on_mesa
def test_a_driver_without_the_formats_of_our_framebuffers_is_an_error(tmp_path):
    without_floats = {"MESA_EXTENSION_OVERRIDE": "-GL_ARB_texture_float", "MESA_GL_VERSION_OVERRIDE": "3.3"}
    result = command("run", "wall", "-o", "a.png", folder=tmp_path, **without_floats)
    assert re.search(r"(?s)cannot draw into textures.*Driver: .*OpenGL.*Log: (?!empty)", result.stderr), result.stderr
    assert result.returncode == 1 and list(tmp_path.iterdir()) == []


@on_mesa
def test_drawing_into_an_incomplete_framebuffer_is_an_error(tmp_path, monkeypatch):
    def after_a_framebuffer_with_no_attachments(take_error=passes.take_error):
        gl, name = ctypes.CDLL("libGL.so.1"), ctypes.c_uint()
        gl.glGenFramebuffers(1, ctypes.byref(name))
        gl.glBindFramebuffer(0x8D40, name)
        gl.glClear(0x4000)
        return take_error()

    monkeypatch.setattr(passes, "take_error", after_a_framebuffer_with_no_attachments)
    with pytest.raises(SetupError, match=r"(?s)framebuffer is incomplete.*Driver: .*OpenGL.*Log: OpenGL error 0x506"):
        grow(BALL).export(tmp_path / "a.png", size="32x32")
    assert list(tmp_path.iterdir()) == []


def test_a_framebuffer_beyond_the_drivers_limit_is_an_error(tmp_path, monkeypatch):
    def too_large(drawing, width, height, schedule=passes.Pass.schedule):
        schedule(drawing, 10**6 if "normal" in drawing.textures else width, height)

    monkeypatch.setattr(passes.Pass, "schedule", too_large)
    with pytest.raises(SetupError, match=r"(?s)needs 1000000x96 pixels.*Driver: .*OpenGL"):
        grow(BALL).export(tmp_path / "a.png", size="32x32")
    assert list(tmp_path.iterdir()) == []


@on_mesa
def test_a_context_that_is_lost_during_a_film_is_an_error(tmp_path):
    def lose_it(task, part):
        egl = ctypes.CDLL("libEGL.so.1")
        egl.eglGetCurrentDisplay.restype = egl.eglGetCurrentContext.restype = ctypes.c_void_p
        display, context = ctypes.c_void_p(egl.eglGetCurrentDisplay()), ctypes.c_void_p(egl.eglGetCurrentContext())
        if part > 0.4 and context:
            egl.eglMakeCurrent(display, None, None, None)
            egl.eglDestroyContext(display, context)

    with pytest.raises(SetupError, match=r"(?s)context was lost.*Driver: .*OpenGL"):
        grow(BALL).export(tmp_path / "a.gif", size="32x32", film="turntable", frames=4, progress=lose_it)
    assert list(tmp_path.iterdir()) == []


def test_a_driver_that_silently_draws_nothing_is_an_error(tmp_path, monkeypatch):
    def after_frame(drawing, after_frame=passes.Pass.after_frame):
        drawing.buffer.set_clear_color_active(False)  # as after a reset, when every call is ignored
        return after_frame(drawing)

    monkeypatch.setattr(passes.Pass, "after_frame", after_frame)
    with pytest.raises(SetupError, match="context was lost"):
        grow(BALL).export(tmp_path / "a.gif", size="32x32", film="turntable", frames=2)


def test_a_failed_picture_costs_no_other_output(tmp_path):
    patch = "from sgsandbox.render import shaders; shaders._source = lambda name: 'nonsense'"
    with started(patch, "run", "wall", "-o", "a.png", "-o", "a.csv", folder=tmp_path) as process:
        told = process.stderr.read()
    assert process.returncode == 1 and "a.png was not written. Drawing failed" in told and "Driver: " in told
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@on_mesa
@pytest.mark.parametrize(
    ("others", "written"), [("", []), ("-o a.ply", ["a.ply"]), ("--record a.csv --measures agents", ["a.csv"])]
)
def test_an_old_driver_is_named_and_costs_only_the_pictures(tmp_path, others, written):
    arguments = f"run wall --steps 3 -o a.png -o a.gif {others}".split()
    result = command(*arguments, folder=tmp_path, MESA_GL_VERSION_OVERRIDE="3.2", DISPLAY="none")
    assert re.search(r"a.png, a.gif cannot be written. Drawing needs .*\nDriver: .*OpenGL 3.2", result.stderr)
    assert result.returncode == 1 and [path.name for path in tmp_path.iterdir()] == written
    assert (
        ("step 3" in result.stdout) == (f"goes on, and will write {''.join(written)}" in result.stderr) == bool(written)
    )


def test_the_known_scene_passes():
    with offscreen_device() as device:
        assert check_pixels(device) is None


def test_the_known_scene_shows_a_driver_that_draws_wrongly(alter_shader):
    alter_shader("sphere.frag", lambda text: text.replace("void main() {", "void main() { discard;"))
    with offscreen_device() as device, pytest.raises(SetupError, match="the sphere is #"):
        check_pixels(device)


@pytest.mark.parametrize(
    ("zoom", "area", "size"),
    [
        (1.0, ScreenRect(0, 0, 1920, 1032), (1280, 720)),
        (1.5, ScreenRect(0, 0, 1920, 1008), (1896, 939)),
        (1.0, ScreenRect(0, 0, 1366, 728), (1280, 682)),
        (1.25, ScreenRect(78, 0, 1288, 768), (1268, 710)),  # the taskbar is on the left
        (2.0, ScreenRect(0, 96, 3840, 2064), (2560, 1440)),
    ],
)
def test_the_window_and_its_title_bar_fit_the_work_area(zoom, area, size):
    rect = fit_window((1280, 720), zoom, area)
    assert rect[2:] == size
    assert rect.left >= area.left and rect.left + rect.width <= area.left + area.width
    assert rect.top - 31 * zoom >= area.top and rect.top + rect.height <= area.top + area.height
