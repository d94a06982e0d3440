"""The visual rule editor, with injected events."""

import numpy as np
import pytest

from devtools.window_driver import point_on
from sgsandbox.app.model.frames import PREVIEW
from sgsandbox.app.model.tokens import Token
from sgsandbox.grammar.explain import explain_rule
from tests.support import assert_close

UP = np.array([0, 0, 1.0])


class Editor:
    def __init__(self, window):
        self.window = window
        window.click("template blank")
        window.click(window.at(0, 0, 0))
        self.position = window.world.things().position[0]
        window.click(window.at(*self.position), "mouse3")
        self.right = window.app.viewport.camera.axes[0]

    def screen_point(self, right=0.0, up=0.0):
        return self.window.at(*self.position + right * self.right + up * UP)

    def drop(self, label, right=0.0, up=0.0):
        self.window.drag(label, self.screen_point(right, up))

    @property
    def rules(self):
        return self.window.app.grammar.templates["blank"].rules

    @property
    def words(self):
        return explain_rule(self.rules[self.window.app.rule])


@pytest.fixture
def editor(open_window):
    return Editor(open_window())


def test_where_a_template_is_dropped_decides_what_it_does(editor):
    editor.drop("template wood")
    editor.drop("template gem", 1, 5)
    editor.drop("template gem", -1, 4)
    editor.drop("template bird", 1.5)
    editor.drop("template leaf", 5, 1)
    assert editor.words == (
        "When it sees at least 2 gem and it is near at least 1 bird, "
        "it makes one wood and one leaf (5 to the side and 1 above)."
    )
    assert_close(editor.rules[0].produce[1].offset, 5 * editor.right + UP, 0.06)
    assert editor.window.window.tools.editor.last_change == "It now makes a leaf here."
    assert editor.window.world.count() == 1


def test_dice_and_timers_by_drag_or_by_two_clicks(editor):
    editor.drop(" Dice", -7, 3)
    editor.drop("Looped timer", -7, 0)
    editor.window.click(" Timer")
    editor.window.click(editor.screen_point(-7, -3))
    editor.drop(" Stop", 7, 0)
    assert editor.words == "Every 20 steps, if its age is 20 and a 20% chance comes up, it dies."
    editor.window.click(editor.window.handle(Token("every")))
    editor.window.click(point_on(editor.window.widget_rects, "##every", 0.99))
    assert editor.rules[0].when.every == 100


def test_tokens_are_dragged_switched_and_removed(editor):
    window, made, sought = editor.window, Token("produce", "gem"), Token("sees", "gem")
    editor.drop("template gem", 5)
    window.drag(window.handle(made), editor.screen_point(-4, 2))
    assert editor.words == "Every step, it makes one gem (4 to the side and 2 above)."
    window.drag(window.handle(made), editor.screen_point(0, 5))
    assert editor.words == "When it sees at least 1 gem, it does nothing."
    assert_close(window.handle(sought), editor.screen_point(0, 5), 2)
    window.click(window.handle((sought, "switch")))
    window.drag(window.handle(made), editor.screen_point(0, 4))
    assert editor.words == "Every step, it makes one gem (4 above)."
    window.drag(window.handle(made), editor.screen_point())
    window.click(window.handle((made, "switch")))
    assert editor.words == "When it is near at least 1 gem, it does nothing."
    window.point(window.handle(Token("near", "gem")))
    window.key("delete")
    assert editor.words == "Every step, it does nothing."
    window.key("control", "z")
    window.point(window.handle(Token("near", "gem")))
    window.click(window.handle((Token("near", "gem"), "remove")))
    assert editor.words == "Every step, it does nothing." and window.world.count() == 1


def test_rules_are_browsed_added_and_deleted(editor):
    editor.drop("template wood")
    editor.window.click(" Rule")
    editor.drop("template gem")
    editor.window.click("##previous rule")
    editor.window.click("##delete rule")
    assert [explain_rule(rule) for rule in editor.rules] == ["Every step, it makes one gem."]


def test_parts_without_a_token_are_kept(editor):
    rule = {"when": {"test": "height > 2"}, "produce": {"template": "gem", "fan": 20, "count": 3}, "turn": {"yaw": 5}}
    editor.window.app.change("Typed", {("templates", "blank", "rules"): [rule]})
    editor.window.settle()
    editor.window.drag(editor.window.handle(Token("produce", "gem")), editor.screen_point(4, 0))
    editor.drop(" Dice", -7)
    assert editor.words == (
        "When a 20% chance comes up and height > 2 is true, it makes 3 gem (4 to the side, fanned out by 20) "
        "and turns by yaw 5."
    )


def test_products_are_previewed_and_the_blocking_condition_is_named(editor):
    window = editor.window
    editor.drop("template stone", 5, 2)
    editor.drop("template gem", 0, 5)
    editor.drop("Looped timer", -7)
    ghosts = window.app.viewport.groups[PREVIEW].solids
    assert_close(ghosts.center, editor.position + 5 * editor.right + 2 * UP, 0.06)
    assert_close(ghosts.size, 2)
    assert window.session.frame.inspection.obstacles == ("waits until its age is a multiple of 20",)
    window.run_to(19)
    assert window.session.frame.inspection.obstacles == ("waits until it sees at least 1 gem",)
    assert sum(len(group.ids) for group in window.app.viewport.things) == window.world.count() == 1
    window.key("escape")
    assert PREVIEW not in window.app.viewport.groups


def test_a_runaway_is_warned_of_and_stopped_in_one_click(editor):
    editor.drop("Looped timer", -7)
    editor.drop("template blank", 3)
    assert "will reach the limit of 2,000 agents" in editor.window.session.version.warnings[0].message
    editor.window.click("after 4 generations")
    assert editor.window.session.version.warnings == []


def test_a_trace_survives_a_nudge_and_switching_there_and_back(editor):
    window, trace = editor.window, Token("produce", "wood")
    editor.drop("template wood")
    window.drag(window.handle(trace), window.handle(trace) + 9)
    window.click(window.handle((trace, "switch")))
    window.click(window.handle((Token("near", "wood"), "switch")))
    assert editor.words == "Every step, it makes one wood."
    window.key("control", "z")
    assert window.window.tools.editor.last_change == "Taken back: Edit the rule."


def test_keys_and_other_tokens_work_while_a_tokens_values_are_open(editor):
    window = editor.window
    editor.drop("template gem", 5)
    editor.drop(" Dice", -7)
    window.click(window.handle(Token("produce", "gem")))
    window.click(window.handle(Token("chance")))
    assert "##chance" in window.widget_rects
    window.key("space")
    assert window.session.running and "##chance" not in window.widget_rects


def test_after_a_restart_the_editor_is_back_at_the_agent(editor):
    editor.window.run_to(30)
    editor.window.run_to(80)
    editor.window.click("Restart")
    assert_close(editor.window.app.inspected.position, editor.position)
    assert_close(editor.window.app.viewport.camera.target, editor.position)
