"""Changing a grammar's text keeps what its author wrote."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sgsandbox as sg
from sgsandbox.grammar.edit.embedded_files import snippet_of, with_snippet
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at, rewritten
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.resources import gallery

TEXT = """\
# Größe first
Templates:
  wood: &hard {Colour: brown}  # as in the shed
  plank: *hard
  bare:
  shoot:
    flight:
      maxVelocity: 2   # fast
      # slow would be 1
      random: 0
    rules:
      - when: {every: 5}
        produce: wood
      - die: true  # the end
start: shoot
# the last word
"""
SHOOT = ("templates", "shoot")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("path", "value", "old", "new"),
    [
        ((*SHOOT, "flight", "max_velocity"), 3, "Velocity: 2", "Velocity: 3"),
        ((*SHOOT, "flight", "cohesion"), 1, "random: 0\n", "random: 0\n      cohesion: 1\n"),
        ((*SHOOT, "flight", "random"), REMOVE, "      random: 0\n", ""),
        ((*SHOOT, "rules", "0", "when", "age"), 4, "every: 5", "every: 5, age: 4"),
        ((*SHOOT, "rules", "0", "when"), REMOVE, "when: {every: 5}\n        ", ""),
        ((*SHOOT, "rules", "0", "produce", "1"), "bare", "produce: wood", "produce: [wood, bare]"),
        ((*SHOOT, "rules", "0"), REMOVE, "      - when: {every: 5}\n        produce: wood\n", ""),
        ((*SHOOT, "rules", "2"), {"produce": "bare"}, "the end\n", "the end\n      - produce: bare\n"),
        (("templates", "bare", "size"), 2, "bare:", "bare: {size: 2}"),
        (("templates", "plank", "size"), 2, "*hard", "{color: brown, size: 2}"),
        (("templates", "a: b"), {"color": "#f80"}, "the end\n", 'the end\n  "a: b": {color: "#f80"}\n'),
        (("start", "1"), "wood", "start: shoot", "start:\n  - shoot\n  - wood"),
        (("seed",), 7, "start: shoot", "start: shoot\nseed: 7"),
    ],
)
def test_only_the_value_changes(path, value, old, new, newline):
    grammar = rewritten(sg.loads(TEXT.replace("\n", newline)), {path: value})
    assert grammar.source.text == TEXT.replace(old, new).replace("\n", newline)


def test_changing_an_anchor_leaves_its_other_users_as_they_were():
    templates = rewritten(sg.loads(TEXT), {("templates", "wood", "color"): "red"}).templates
    assert templates["wood"].color.base == (1, 0, 0)
    assert templates["plank"] == sg.loads(TEXT).templates["plank"]


def test_overrides_and_included_templates_are_written_out():
    grammar = rewritten(sg.loads("include: coral\n", overrides={"length": 9}), {("templates", "polyp", "size"): 5})
    again = sg.loads(grammar.source.text)
    assert (again.parameters["length"].default, again.parameters["length"].max) == (9, 70)
    assert (again.templates["polyp"].size, len(again.templates["polyp"].rules)) == (5, 1)
    with pytest.raises(ValueError, match="included file"):
        rewritten(grammar, {("templates", "polyp"): REMOVE})


def paths_in(value, path=()):
    parts = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, part in parts:
        yield (*path, str(key))
        yield from paths_in(part, (*path, str(key)))


@given(st.sampled_from(list(gallery())), st.data())
def test_any_edit_of_a_gallery_grammar_keeps_its_comments_and_means_what_was_asked(name, data):
    grammar = sg.load(name)
    path = data.draw(st.sampled_from([path for path in paths_in(to_plain(grammar.written)) if len(path) > 2]))
    holder = to_plain(node_at(grammar.written, path[:-1]))
    value = data.draw(st.sampled_from([REMOVE, "1", "0.5", "min(1, 2)"]))
    try:
        changed = rewritten(grammar, {path: value})
    except sg.GrammarError as error:
        assert "YAML" not in str(error)
        return
    assert re.findall(r"(?m)^# .*", changed.source.text) == re.findall(r"(?m)^# .*", grammar.source.text)
    if value is REMOVE:
        del holder[int(path[-1]) if isinstance(holder, list) else path[-1]]
        assert to_plain(node_at(changed.written, path[:-1])) == holder
    else:
        assert changed == grammar.with_overrides({".".join(path): value})


@pytest.mark.parametrize("name", gallery())
def test_every_gallery_template_can_be_kept_and_taken_into_another_scene(name):
    grammar, scene = sg.load(name), sg.loads("templates: {wood: {size: 9}, shoot: {size: 9}}")
    for template in grammar.templates:
        first, richer = with_snippet(scene, snippet_of(grammar, template))
        merged = richer.templates
        assert (merged["wood"].size, merged["shoot"].size) == (9, 9)
        assert merged[first].size == grammar.templates[template].size
        assert len(merged[first].rules) == len(grammar.templates[template].rules)
