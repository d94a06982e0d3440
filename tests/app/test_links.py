"""Links in the panels, the rule editor and the scene, and the names of links and forms in edits."""

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.app import template_actions
from sgsandbox.app.model.structure_keys import changes_to_add, forms_for
from sgsandbox.app.model.tokens import Token, link_caption
from sgsandbox.errors import InputError
from sgsandbox.grammar.edit import copying, naming
from sgsandbox.grammar.edit.embedded_files import snippet_of, with_snippet
from sgsandbox.grammar.edit.rewriting import rewritten

CHAIN = """
links: {rope: {radius: 0.4, color: coral}}
templates:
  knot:
    shape: none
    let: {onward: "sum(outgoing(rope), offset)", both: "sees(rope)"}
    rules: {when: {age: 2}, split: {link: outgoing(rope), longer_than: 5, with: knot}}
  bead: {}
start: {template: knot, points: [[-8, 0, 3], [-4, 0, 3], [4, 0, 3]], link: rope}
camera: {azimuth: 0, elevation: 30, target: [0, 0, 3], distance: 40}
"""
WEB = """
parameters: {thick: 0.2, unused: 1}
links: {silk: {radius: thick * load}, s: {}}
forms: {ball: {sphere: 6}, al: {curve: [[0, 0, 0], [1, 0, 0]]}}
templates:
  spider:
    let:
      pull: sum([outgoing(silk), incoming('silk')], offset) + normal_of(ball)
      free: sees(hub, where=not linked(silk)) + distance_to( ball )
    flight: {keep_inside: ball}
    rules:
      - {produce: {template: hub, link: {kind: silk, from: previous}}}
      - {link: {kind: silk, to: post, where: not linked(silk)}}
      - {split: {link: incoming(silk), longer_than: 3, with: knot}}
  hub: {}
  post: {}
  knot: {}
  outgoing: {counters: {load: 1}}
start: [{template: spider, fill: ball, count: 3, link: silk}, {template: post, cover: ball, count: 9}]
"""


@pytest.fixture
def chain(open_window, tmp_path):
    (tmp_path / "chain.yaml").write_text(CHAIN)
    return open_window(tmp_path / "chain.yaml")


def links(window):
    return window.world.links().tolist()


def grown(grammar):
    world = sg.World(grammar)
    world.step(8)
    return world.links().tolist(), world.things().position.tolist()


def test_a_strand_opens_the_thing_at_its_nearer_end_with_its_links(chain):
    chain.click(chain.at(-2, 0, 3), "mouse3")
    own = [(link.is_outgoing, link.id, link.length) for link in chain.session.frame.own_links]
    assert chain.app.inspected.id == 1 and own == [(False, 0, 4), (True, 2, 8)]
    assert chain.app.probed[chain.app.lit_formula].chosen.ids.tolist() == [2]
    chain.point(" both")
    assert chain.app.probed[chain.app.lit_formula].chosen.ids.tolist() == [0, 2]
    chain.click("###own links")
    chain.click("True, 2)")
    assert chain.app.inspected.id == 2


def test_dragging_erasing_clearing_undo_and_the_timeline_keep_links_right(chain):
    chain.run_to(3)
    split = [[0, 1], [1, 3], [3, 2]]
    assert links(chain) == split and chain.session.frame.link_counts == {"rope": 3}
    chain.drag(chain.at(-7.5, 0, 3), chain.at(-7.5, -6, 3))
    assert chain.app.viewport.strands[0].strands.points[:, 1].min() == pytest.approx(-6, abs=0.5)
    chain.click("Clear built")
    assert links(chain) == [[0, 1]]
    chain.key("control", "z")
    chain.click("##eraser")
    chain.click(chain.at(4, 0, 3))
    assert links(chain) == split[:2]
    chain.run_to(0)
    assert links(chain) == [[0, 1], [1, 2]] and chain.app.viewport.strands[0].strands.points[:, 1].min() == 0


def test_the_rule_editor_shows_changes_and_removes_a_split(chain):
    def rule():
        return chain.app.grammar.templates["knot"].rules[0]

    chain.click(chain.at(-4, 0, 3), "mouse3")
    chain.click("Rules")
    assert link_caption(rule()) == "split outgoing rope with knot\nif longer than 5"
    chain.click(chain.handle(Token("split")))
    chain.click("##link")
    chain.click("incoming(rope)")
    assert str(rule().split.link) == "incoming rope"
    chain.key("escape")
    chain.click(" Links")
    chain.click("Cut a link")
    assert rule().split is None and rule().cut.longer_than == 4
    chain.point(chain.handle(Token("cut")))
    chain.key("delete")
    assert rule().link_action is None and rule().when.age


def test_a_trace_is_linked_into_a_strand_in_one_step(open_window):
    window = open_window()
    window.session.place("sprout", np.array([0, 0, 1.0]))
    window.settle()
    window.click(window.at(0, 0, 1), "mouse3")
    window.click(" Links")
    window.click("that it makes##0")
    window.run_to(4)
    assert links(window) == [[1, 2], [2, 3], [3, 4]] and "##links strand" in window.widget_rects
    window.click(window.handle(Token("produce", "wood")))
    window.click("No link")
    assert window.app.grammar.templates["sprout"].rules[0].produce[0].link is None


def test_a_kind_is_added_renamed_restyled_and_deleted(chain):
    chain.run_to(3)
    before = links(chain)
    chain.click("##links rope")
    chain.click("##name")
    chain.key("control", "a")
    chain.type("old rope", enter=True)
    assert list(chain.app.grammar.links) == ["old rope"] and links(chain) == before
    chain.click("as the things have it")
    assert chain.app.grammar.links["old rope"].color is None
    chain.click("Delete##links")
    assert "knot still uses old rope, in its let onward" in chain.app.notice.text
    text = chain.app.grammar.source.text
    chain.click(" New")
    chain.click("New kind of link")
    assert chain.app.entry == "strand"
    chain.click("Delete##links")
    assert chain.app.grammar.source.text == text
    template_actions.copy(chain.app, "bead", "old rope")
    assert "old rope 2" in chain.app.grammar.templates


def test_every_key_of_links_and_forms_has_a_first_value_that_works():
    plain = sg.loads("templates: {a: {flight: {}, rules: {produce: a}}}\nstart: {template: a, ring: 3, count: 5}")
    flight, rule = ("templates", "a", "flight"), ("templates", "a", "rules", "0")
    with pytest.raises(InputError, match="needs a form with an inside"):
        changes_to_add(plain, (*flight, "keep_inside"))
    forms = {"line": {"curve": [[0, 0, 1], [5, 0, 1]]}, "far": {"formula": "z - 1"}, "ball": {"sphere": 4}}
    grammar = rewritten(plain, {("forms",): forms})
    assert [forms_for(grammar, key) for key in ("fill", "vertices")] == [["ball"], ["line"]]
    paths = [
        *((*flight, key) for key in ("keep_on", "keep_inside", "keep_outside")),
        *(("start", "0", key) for key in ("link", "vertices", "cover", "fill")),
        *((*rule, *keys.split()) for keys in ("produce 0 link", "link", "link from", "link to", "link where")),
        *((*rule, *keys.split()) for keys in ("cut", "cut where", "split", "split with link")),
        *(("forms", *keys.split()) for keys in ("line radius", "far min")),
    ]
    for path in paths:
        grammar = rewritten(grammar, changes_to_add(grammar, path))
        assert path in grammar.places
    assert len(sg.World(grammar).links()) == grammar.start[0].count - 1 > 0


@pytest.mark.parametrize(("table", "old"), [("links", "silk"), ("forms", "ball")])
def test_renaming_reaches_every_key_and_formula(table, old):
    web = sg.loads(WEB)
    renamed = rewritten(web, naming.changes_to_rename(web, table, old, "new one"))
    assert old not in renamed.source.text and grown(renamed) == grown(web)


def test_a_kept_template_brings_just_its_links_and_forms_and_replaces_none():
    web = sg.loads(WEB)
    assert set(copying.dependencies_of(web, "spider")) == {"spider", "hub", "post", "knot"}
    snippet = snippet_of(web, "spider")
    assert [list(each) for each in (snippet.links, snippet.forms, snippet.parameters)] == [
        ["silk"],
        ["ball"],
        ["thick"],
    ]
    scene = sg.loads("templates: [silk]\nlinks: [hub]\nforms: {ball: {box: 2}}")
    name, merged = with_snippet(scene, snippet)
    spider = merged.templates[name]
    assert merged.forms["ball"].box == 2 and merged.forms[spider.flight.keep_inside.name].sphere == 6
    assert (spider.rules[0].produce[0].template, spider.rules[1].link.kind) == ("hub 2", "silk 2")
    twice = with_snippet(merged, snippet)[1]
    assert (twice.links, twice.forms) == (merged.links, merged.forms)
