"""Saving, reloading, exporting and never losing work, with injected events."""

import os
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

import sgsandbox as sg
from tests.support import assert_close, fingerprint

TEXT = "# mine\ntemplates:\n  post: {size: 2}  # sturdy\nstart:\n  - {template: post, position: [0, 0, 1]}\n"


@pytest.fixture
def window(open_window, tmp_path):
    (tmp_path / "mine.yaml").write_text(TEXT)
    return open_window("mine.yaml")


def write_outside(window, text):
    path = Path("mine.yaml")
    later = path.stat().st_mtime + 1
    path.write_text(text)
    os.utime(path, (later, later))
    window.frames(3, 0.3)
    window.settle()


def stack_one(window):
    window.click("template post")
    window.click(window.at(0, 0, 1))


def name_file(window, name):
    window.frames(3)
    window.type(name, enter=True)


def test_saving_keeps_comments_the_view_and_what_grows(window, open_window):
    window.run_to(4)
    stack_one(window)
    window.drag(np.array([300.0, 150]), np.array([400.0, 180]))
    window.run_to(9)
    camera, grown = window.app.viewport.camera, fingerprint(window.world)
    window.key("control", "s")
    assert Path("mine.yaml").read_text().startswith(TEXT + "  - {template: post, position: [0, 0, 3], step: 4}\n")
    assert not window.app.document.unsaved
    world = sg.World(sg.load("mine.yaml"))
    world.step(world.grammar.steps)
    assert fingerprint(world) == grown
    window = open_window(None)
    window.click("mine.yaml##0")
    assert_close(window.app.viewport.camera.eye, camera.eye, 0.1)


def test_changes_during_the_run_are_saved_as_a_world(window):
    window.run_to(4)
    window.app.change("Size", {("templates", "post", "size"): 5})
    window.key("control", "s")
    window.click("Save this exact world")
    name_file(window, "exact")
    assert fingerprint(sg.World.open("exact.sgworld")) == fingerprint(window.world)
    assert Path("mine.yaml").read_text() == TEXT and not window.app.document.unsaved


def test_an_outside_editor_reloads_breaks_and_recovers(window):
    window.run_to(5)
    write_outside(window, TEXT.replace("2", "3"))
    assert (window.world.things().size[0, 0], window.world.step_count) == (3, 5)
    write_outside(window, TEXT.replace("size", "sise"))
    assert window.app.document.problems[0].place.line == 3 and window.world.things().size[0, 0] == 3
    write_outside(window, TEXT.replace("2", "4"))
    assert window.app.document.problems == () and window.world.things().size[0, 0] == 4
    assert not window.app.document.unsaved


@pytest.mark.parametrize(("answer", "posts"), [("Keep mine", 2), ("Load the file", 1)])
def test_neither_side_overwrites_the_other_unasked(window, answer, posts):
    stack_one(window)
    write_outside(window, TEXT.replace("2", "3"))
    assert window.world.count() == 2
    window.click(answer)
    assert window.world.count() == posts
    window.key("control", "s")
    assert ("Replace the file" in window.widget_rects) == (answer == "Keep mine")
    assert "size: 3" in Path("mine.yaml").read_text()


def test_the_yaml_pane(window):
    def type_at_the_end(text):
        window.click(np.array([1100.0, 500]))
        window.type(text)
        window.key("control", "k")

    window.click(" YAML")
    type_at_the_end("seed: x")
    assert [problem.place.line for problem in window.app.document.problems] == [6]
    window.key("control", "s")
    assert Path("mine.yaml").read_text() == TEXT and window.app.notice.is_error
    window.key("backspace")
    type_at_the_end("7")
    assert window.world.seed == 7 and window.app.grammar.source.text == f"{TEXT}seed: 7\n".replace("\n", os.linesep)


def export(window, key, name):
    window.key("control", key)
    window.click("Export...")
    name_file(window, name)


def test_exports_have_no_gizmos_and_their_own_size(window):
    window.click(window.at(0, 0, 1), "mouse3")
    window.click("Rules")
    window.click("Body")
    export(window, "p", "plain")
    window.click("Rules")
    window.drag("template post", window.at(9, 0, 1))
    export(window, "p", "editing.png")
    plain, editing = Image.open("plain.png"), Image.open("editing.png")
    assert plain.size == (1920, 1080) and np.array_equal(plain, editing)
    export(window, "e", "mesh")
    assert trimesh.load("mesh.glb").geometry["post"].volume == pytest.approx(8)
    export(window, "e", "mesh")
    assert "Replace it" in window.widget_rects


def test_closing_with_unsaved_work_asks(window):
    stack_one(window)
    for answer, quits in (("Cancel", False), ("Save", True)):
        window.events.close_requested = True
        window.events.point(0, 0)
        window.frames(4)
        window.click(answer)
        assert window.app.quitting == quits
    assert len(sg.load("mine.yaml").start) == 2


def test_a_bad_file_is_explained_and_the_scene_stays(window):
    Path("bad.yaml").write_text("templates: 5: 6")
    window.key("control", "o")
    name_file(window, "bad.yaml")
    window.click("OK")
    assert window.app.document.title == "mine.yaml"


def test_work_is_offered_back_after_a_crash(window, open_window):
    from sgsandbox.app.model.user_data import UserData

    window.run_to(6)
    stack_one(window)
    window.frames(4, 1.0)
    assert list(UserData(window.app.user_data.folder).orphaned_autosaves()) == []  # its window is still open
    before = fingerprint(window.world)
    window = open_window(None)
    window.click("Bring it back")
    assert fingerprint(window.world) == before
    assert window.app.document.unsaved and window.app.document.title == "mine.yaml"


def test_recovered_work_does_not_overwrite_a_newer_file(window, open_window):
    stack_one(window)
    window.frames(4, 1.0)
    Path("mine.yaml").write_text(TEXT + "# newer")
    window = open_window(None)
    window.click("Bring it back")
    window.key("control", "s")
    assert "Replace the file" in window.widget_rects and Path("mine.yaml").read_text().endswith("# newer")


def test_nothing_is_built_beside_a_broken_text_that_would_later_replace_it(window):
    window.app.document.type_text(TEXT + "x")
    stack_one(window)
    window.click("Clear built")
    assert window.app.notice.is_error and window.session.undos == []
