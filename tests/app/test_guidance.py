"""The gallery's screen, a grammar's card, and the hints."""

import pytest
from imgui_bundle import imgui

from devtools.window_driver import point_on
from sgsandbox.app.hints import next_hint
from sgsandbox.app.model.document import Document
from sgsandbox.kernels.compilers import Compilers


def test_the_gallery_narrows_by_group_and_by_search(open_window):
    window = open_window(None)
    assert {"Tree", "Willow", "Couzin"} <= window.widget_rects.keys()
    window.click("Plants")
    assert {"Tree", "Willow", "Couzin"} & window.widget_rects.keys() == {"Willow"}
    window.click("##search")
    window.type("torus")
    assert {"Tree", "Willow", "Couzin"} & window.widget_rects.keys() == {"Couzin"}
    window.click("Couzin")
    assert window.app.grammar.title == "Couzin" and not window.app.in_gallery


def test_the_cards_slider_does_what_is_to_try_and_can_be_undone(open_window):
    window = open_window("coral")
    window.run_to(20)
    before = window.world.count()
    window.click(point_on(window.widget_rects, "##forking", 0.01))
    assert window.world.count() == 7 * 21 < before
    window.key("control", "z")
    assert window.world.count() == before
    window.click("##close guidance")
    assert "##forking" not in window.widget_rects


def test_the_next_grammars_card_grows_it_again_whatever_was_chosen_for_the_last(open_window):
    window = open_window("couzin")
    window.click("World")
    window.click("Grow again from the start")
    assert not window.app.sliders_regrow
    window.app.show(Document.open("coral"))
    window.run_to(20)
    window.click(point_on(window.widget_rects, "##forking", 0.01))
    assert window.world.count() == 7 * 21


def test_a_users_grammar_has_a_card_with_only_the_parameters_that_it_names(open_window, tmp_path):
    (tmp_path / "own.yaml").write_text("try: Change `a`, not `post`.\nparameters: {a: 1, b: 2}\ntemplates: [post]")
    widgets = open_window("own.yaml").widget_rects
    assert "##a" in widgets and "##b" not in widgets and "##post" not in widgets


@pytest.mark.parametrize(
    ("text", "step", "hint"),
    [
        ("templates: {}", 0, "Press New"),
        ("templates: [post]", 0, "Pick a block on the left, then click on the ground"),
        ("templates: [post]\nstart: post\nworld: {ground: false}", 0, "Drag the sky"),
        ("templates: [post]\nstart: post", 1, "Right-click a post to change its shape"),
        ("templates: {a: , elf: {flight: }}\nstart: [a, elf]", 1, "Right-click an elf to change how it moves."),
        ("templates: {bud: {rules: {turn: {yaw: 1}}}}\nstart: bud", 1, "Right-click a bud to see and change its rule."),
        ("templates: {a: , elf: {flight: , lifespan: 2}}\nstart: [a, elf]", 3, "No elf is left. Drag the timeline"),
        ("templates: {elf: {flight: , shape: none}}\nstart: elf", 1, "Right-click elf in the list on the left"),
        ("templates: {a: {shape: none}}\nlinks: [b]\nstart: {template: a, count: 4, ring: 3, link: b}", 1, "a strand"),
    ],
)
def test_a_hint_speaks_only_of_what_is_there(open_window, tmp_path, text, step, hint):
    (tmp_path / "scene.yaml").write_text(text)
    window = open_window("scene.yaml")
    window.run_to(step)
    assert hint in next_hint(window.app)


def test_the_gallery_shows_how_far_compiling_is_and_draws_once_for_each_figure(open_window, monkeypatch):
    window = open_window(None)
    window.frames(12, 0.1)
    for fraction, draws in ((0.2, 1), (0.201, 0), (0.3, 1), (None, 1)):
        monkeypatch.setattr(Compilers, "progress", lambda self, fraction=fraction: fraction)
        assert sum(window.window.frame(0.1) for _ in range(8)) == draws
        assert imgui.internal.find_window_by_name("notice").active == (fraction is not None)
