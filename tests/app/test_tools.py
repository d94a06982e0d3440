"""Placing, moving, removing and looking, with injected events."""

from functools import partial

import numpy as np
import pytest

from devtools.window_driver import point_on
from sgsandbox.grammar.schema.kinds import ListOf, Named, Section
from sgsandbox.resources import gallery
from tests.support import assert_close, fingerprint


def place(window, template, *position):
    window.click(f"template {template}")
    window.click(window.at(*position))


def test_from_the_gallery_one_agent_and_space_draw_something(open_window):
    window = open_window(None)
    window.click("Empty ground")
    place(window, "sprout", 3, 2, 0)
    window.key("space")
    while window.session.step < 30:
        window.frames(1, 0.05)
    window.key("space")
    assert window.world.count("wood") == window.session.step
    assert window.world.things("wood").position[:, 2].max() > 5
    picture = np.asarray(window.screenshot(), float)[50:670, 170:]
    assert (picture[..., 0] > picture[..., 2] + 40).sum() > 300


def test_things_stack_move_and_go_also_while_running(open_window):
    window = open_window()
    place(window, "stone", 5, 0, 0)
    window.key("space")
    window.frames(10, 0.05)
    window.click(window.at(5, 0, 1))
    assert_close(window.world.things().position, [[5, 0, 1], [5, 0, 3]], 0.21)
    assert window.world.things().position[0, 0] == window.world.things().position[1, 0]
    window.drag(window.at(5, 0, 3), window.at(-5, 4, 3))
    assert_close(window.world.things().position[1], [-5, 4, 3], 0.5)
    assert window.world.things().position[1, 2] == 3
    window.type("-")
    assert (window.world.count(), window.session.speed) == (1, 20)
    window.type("-")
    assert (window.world.count(), window.session.speed) == (1, 10)
    window.point(window.at(5, 0, 1))
    window.key("delete")
    assert window.session.running and window.world.count() == 0 and window.app.grammar.start == ()


def test_undo_and_redo_take_a_whole_drag(open_window):
    window = open_window()
    place(window, "stone", 0, 0, 0)
    before = fingerprint(window.world)
    window.drag(window.at(0, 0, 1), window.at(9, 0, 1))
    after = fingerprint(window.world)
    window.key("control", "z")
    assert fingerprint(window.world) == before != after
    window.key("control", "z")
    assert window.world.count() == 0 and not window.app.document.unsaved
    window.click("##Redo")
    window.key("control", "y")
    assert fingerprint(window.world) == after


def test_aiming_erasing_and_clearing(open_window):
    window = open_window()
    place(window, "stone", -15, 0, 0)
    window.click("template bird")
    window.drag(window.at(0, 0, 0), window.at(0, 0, 0) + np.array([90, 0]), holding="control")
    assert window.world.things("bird").velocity[0] @ window.app.viewport.camera.axes[0] > 0.47
    window.run_to(20)
    window.click("##eraser")
    window.click(window.at(*window.world.things("pearl").position[8]))
    assert 0 < window.world.count("pearl") < 17
    window.click("Clear built")
    assert window.world.things().template.tolist() == ["stone", "bird"]


def test_the_timeline_restart_and_a_new_seed(open_window):
    window = open_window("wall")
    window.run_to(30)
    halfway = fingerprint(window.world)
    window.run_to(59)
    window.click(" Step")
    end = fingerprint(window.world)
    window.click("##timeline")
    assert (window.world.step_count, fingerprint(window.world)) == (30, halfway)
    window.click("Restart")
    assert window.world.count() == 1
    window.run_to(60)
    assert fingerprint(window.world) == end
    window.click("New seed")
    assert window.world.step_count == 60 and fingerprint(window.world) != end


def test_the_camera(open_window):
    window = open_window()
    viewport, sky = window.app.viewport, np.array([500.0, 200.0])
    first = viewport.camera
    window.drag(sky, sky + np.array([100, 0]))
    assert (viewport.camera.target, viewport.camera.azimuth) == (
        first.target,
        pytest.approx((first.azimuth - 30) % 360),
    )
    eye = viewport.camera.eye
    window.drag(sky, sky + np.array([0, 50]), "mouse3")
    assert_close(viewport.camera.eye, eye)
    assert viewport.camera.elevation > first.elevation + 3

    middle = np.array(viewport.camera.target)
    window.drag(window.at(*middle), sky, holding="shift")
    assert_close(window.at(*middle), sky, 1)
    window.key("wheel_up")
    assert_close(window.at(*middle), sky, 1)
    assert viewport.camera.distance < first.distance

    before = viewport.camera
    window.events.keys_down.add("w")
    window.frames(10)
    window.events.keys_down.clear()
    assert (before.eye - viewport.camera.eye) @ before.axes[2] > 1

    window.session.place("stone", np.array([900.0, 0, 1]))
    window.settle()
    window.type("f")
    assert viewport.camera.distance < 10 and viewport.pick(np.array([722.0, 360.0])).thing.template == "stone"


def test_inspecting_zooms_in_follows_and_zooms_back(open_window):
    window = open_window()
    viewport, first = window.app.viewport, window.app.viewport.camera
    place(window, "sprout", 6, 0, 0)
    window.click(window.at(6, 0, 0.9), "mouse3")
    window.run_to(20)
    assert viewport.camera.distance == 36
    assert_close(viewport.camera.target, window.world.things("sprout").position[0])
    window.key("escape")
    assert viewport.camera == first


def test_a_change_reaches_every_thing_and_a_new_name_makes_a_template(open_window):
    window = open_window()
    place(window, "stone", -6, 0, 0)
    window.click(window.at(6, 0, 0))
    window.run_to(3)
    window.click(window.at(6, 0, 1), "mouse3")
    window.click(point_on(window.widget_rects, "##size", 0.5))
    assert_close(window.world.things().size, 4, 0.1)
    window.click("##name")
    window.key("control", "a")
    window.type("Größe", enter=True)
    window.click("Bigger")
    window.click("Other colour")
    templates = window.app.grammar.templates
    assert [round(templates[name].size) for name in ("stone", "Größe", "big Größe", "big Größe 2")] == [4, 4, 6, 6]
    assert templates["big Größe"].color != templates["big Größe 2"].color
    assert window.world.count("stone") == 2


def test_a_cube_gets_flight_and_presets_are_one_click(open_window):
    window = open_window()
    place(window, "stone", 0, 0, 0)
    window.click(window.at(0, 0, 1), "mouse3")
    window.click("Flight")
    window.click("It flies")
    window.run_to(10)
    assert window.world.things().position[0, 2] > 4 and window.app.grammar.templates["stone"].shape == "cube"
    window.click("##random")
    window.click("gnats")
    flight = window.app.grammar.templates["stone"].flight
    assert (flight.preset, flight.random) == ("gnats", 0.2)
    window.click("It flies")
    assert window.world.metrics()["agents"] == 0


def test_the_field_of_view_and_the_urges_are_dragged(open_window):
    window = open_window()
    place(window, "blank", 0, 0, 0)
    window.click(window.at(0, 0, 0.9), "mouse3")
    window.click("Flight")
    position = window.world.things().position[0]
    right, center = window.app.viewport.camera.axes[0], window.at(*position)
    window.drag(window.handle("max_distance"), window.at(*position - [0, 0, -5]))
    window.drag(window.handle("max_angle"), window.at(*position + 4 * right))
    window.drag(window.handle("min_distance"), window.at(*position - [0, 0, 3]))
    assert np.linalg.norm(window.handle("min_distance") - center) == pytest.approx(3 * 632 / 36 / 0.5735, rel=0.05)
    window.drag(window.handle("cohesion"), center + np.array([70 + 75, 0]))
    window.drag(window.handle("direction"), center - np.array([70 + 150, 0]))
    template = window.app.grammar.templates["blank"]
    assert (template.view.max_distance, template.view.max_angle, template.view.min_distance) == (5, 90, 3)
    assert (template.flight.cohesion, template.flight.direction) == (0.25, 1)
    assert_close(template.flight.heading, -right, 0.06)


def test_a_parameter_slider_grows_the_world_again_and_rules_are_counted(open_window):
    window = open_window("tree")
    window.run_to(60)
    window.click(" World")
    window.click(point_on(window.widget_rects, "##forks", 0.02))
    assert window.app.grammar.parameters["forks"].default == 1
    assert (window.world.step_count, window.world.count("wood")) == (60, 3 * 14)
    frame = window.session.frame
    assert (frame.fired["shoot", 0], frame.fired["shoot", 1]) == (42, 1)
    assert [frame.population[step]["shoot"] for step in (13, 14, 28)] == [1, 2, 0]


def test_a_kept_template_comes_back_in_another_scene(open_window):
    window = open_window("tree")
    window.click("template shoot", "mouse3")
    window.click("Keep for other scenes")
    window = open_window()
    window.click(" New")
    window.click("shoot##kept")
    window.click(window.at(0, 0, 0))
    window.run_to(5)
    assert (window.world.count("wood"), window.world.count("wood 2")) == (0, 5)


def test_a_still_scene_is_not_drawn(open_window):
    window = open_window("wall")
    window.run_to(20)
    window.frames(40, 0.1)
    assert not any(window.window.frame(0.1) for _ in range(100))
    window.events.point(5, 5)
    assert window.window.frame(0.1)


def test_the_key_list(open_window):
    window = open_window()
    window.type("?")
    window.key("space")
    assert "Close" in window.widget_rects and not window.session.running
    window.key("escape")
    assert "Close" not in window.widget_rects


@pytest.mark.parametrize("name", gallery())
def test_every_panel_shows_every_gallery_grammar_without_changing_it(open_window, name):
    window = open_window(name)
    window.run_to(3)
    app = window.app
    for panel in ("world", "yaml"):
        app.toggle_panel(panel)
        window.frames(2)
    for template, parts in app.grammar.templates.items():
        app.edit_template(template)
        for tab in app.tabs:
            app.tab = tab
            window.frames(2)
        for app.rule in range(len(parts.rules)):
            window.frames(1)
            if not any(" more for rule" in label for label in window.widget_rects):
                window.click("###parts")
    assert not app.document.unsaved and app.notice is None


def test_every_key_that_a_form_offers_can_be_added(open_window):
    from sgsandbox.app.model.structure_keys import kind_at
    from sgsandbox.app.panels.forms import Form

    window = open_window("predator")
    window.app.change("Add a form", {("forms", "pen"): {"sphere": 40}})
    app, start = window.app, window.session.version
    app.edit_template("hunter")
    hunter = ("templates", "hunter")
    rule = (*hunter, "rules", "0")
    refused = []
    for path in (
        hunter,
        (*hunter, "flight"),
        (*hunter, "flight", "urges", "1"),
        rule,
        (*rule, "when"),
        (*rule, "produce", "0"),
    ):
        for key, setting in kind_at(path).settings.items():
            window.session.version, app.notice = start, None
            form = Form(app)
            if form._value((*path, key)) is None:  # noqa: SLF001
                app.attempt(partial(form._add, path, form._value(path) or {}, setting))  # noqa: SLF001
                refused += [key] if app.notice else []
                assert (
                    isinstance(setting.kind, Section | ListOf | Named) or app.notice or app.grammar is not start.grammar
                )
    # It flies, and by urges; there is no scent; or the key is for another urge.
    assert refused == ["role", "mind", "velocity", "follow", "ahead", "radius", "deposit"]


def test_undo_waits_until_a_drag_is_over(open_window):
    window = open_window()
    window.click(" New")
    window.click("New agent")
    window.point(window.at(0, 0, 0))
    for name in ("control", "mouse1"):
        window.events.press(name, True)
        window.frames()
    window.point(window.at(5, 0, 5))
    window.key("z")
    window.events.press("mouse1", False)
    assert window.world.count("agent") == 1


def test_a_click_low_on_a_stack_lands_on_its_top_and_a_drag_stays_in_bounds(open_window):
    window = open_window()
    place(window, "stone", 0, 0, 0)
    for _ in range(3):
        window.click(window.at(0, 0, 1))
    assert window.world.things().position[:, 2].tolist() == [1, 3, 5, 7]
    window.drag(window.at(0, 0, 1), window.at(35, 0, 1))
    assert window.world.things().position[0, 0] == 22


def test_restart_pauses_and_offers_what_was_placed_later(open_window):
    window = open_window()
    for x in (-9, 0, 9):
        place(window, "bird", x, 0, 0)
    window.run_to(5)
    window.point(window.at(*window.world.things("bird").position[1]))
    window.key("delete")
    place(window, "stone", 0, -15, 0)
    window.key("space")
    window.click("Restart")
    assert not window.session.running and window.world.things().position[:, 0].round().tolist() == [-9, 9]
    window.click("from the start")
    assert window.world.count("stone") == 1


def test_switching_flight_off_and_on_keeps_its_values(open_window):
    window = open_window()
    flight = window.app.grammar.templates["sprout"].flight
    window.app.edit_template("sprout")
    window.frames()
    for label in ("Flight", "It flies", "It flies"):
        window.click(label)
    assert window.app.grammar.templates["sprout"].flight == flight and len(window.session.undos) == 2
