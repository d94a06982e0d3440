"""Making, reading, cutting and splitting links."""

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.lint.checks import warnings_for
from tests.support import SAMPLES, assert_close, errors_of, fingerprint, grow

KINDS = "links: {tie: , cord: }\n"


def linked(templates, start, steps=0, more=""):
    return grow(f"{KINDS}templates: {{{templates}}}\nstart: {start}\n{more}", steps)


def pairs(world, kind=None):
    return [tuple(pair) for pair in world.links(kind).tolist()]


ROW = "{template: a, count: 3, line: [4, 0, 0], link: tie}"


@pytest.mark.parametrize(
    ("arrangement", "expected"),
    [
        ("count: 3, line: [4, 0, 0]", [(0, 1), (1, 2)]),
        ("count: 3, ring: 4", [(0, 1), (1, 2), (2, 0)]),
        ("count: 2, ring: 4", [(0, 1)]),
        ("count: 1, ring: 4", []),
        ("grid: [3, 2, 1]", [(0, 1), (0, 3), (1, 2), (1, 4), (2, 5), (3, 4), (4, 5)]),
    ],
)
def test_a_start_entry_links_its_things_as_they_are_arranged(arrangement, expected):
    assert pairs(linked("a: ", f"{{template: a, {arrangement}, link: tie}}")) == expected


def test_a_product_is_linked_from_its_producer_or_from_the_previous_one():
    rules = "[{produce: {template: b, link: tie}}, {produce: {template: b, link: {kind: cord, from: previous}}}]"
    world = linked(f"a: {{rules: {rules}}}, b: ", "a", 3)
    assert pairs(world, "tie") == [(0, 1), (0, 3), (0, 5)] and pairs(world, "cord") == [(2, 4), (4, 6)]


def test_a_fork_goes_on_from_the_last_product_of_its_parent():
    rules = "[{produce: {template: b, link: {kind: tie, from: previous}}}, "
    rules += "{when: {step: 2}, produce: {template: a, count: 2}, die: true}]"
    assert pairs(linked(f"a: {{flight: , rules: {rules}}}, b: ", "a", 3)) == [(1, 2), (2, 5), (2, 6)]


def test_a_rule_links_to_the_nearest_that_it_has_no_such_link_with():
    start = "[a, {template: b, points: [[3, 0, 0], [1, 0, 0], [-2, 0, 0], [9, 0, 0]]}]"
    world = linked("a: {rules: {link: {kind: tie, from: b, within: 5, where: offset.x > -1}}}, b: ", start, 1)
    assert pairs(world) == [(2, 0)]
    world.step(5)
    assert pairs(world) == [(1, 0), (2, 0)]


def test_of_two_that_want_a_link_with_the_same_thing_the_older_gets_it_and_only_its_rule_fires():
    start = "[{template: a, points: [[-2, 0, 0], [1, 0, 0]]}, b]"
    world = linked("a: {rules: {link: {kind: tie, to: b}, become: done}}, b: , done: ", start, 1)
    assert pairs(world) == [(0, 2)] and list(world.things().template) == ["done", "a", "b"]


def test_a_count_of_links_that_both_ends_check_is_never_passed():
    linking = "{when: {test: step % 2 and sees(tie) < 2}, link: {kind: tie, to: a, where: other.ties < 2}}"
    rules = f"[{linking}, {{set: {{ties: sees(tie)}}}}]"
    world = linked(f"a: {{counters: {{ties: 0}}, rules: {rules}}}", "{template: a, count: 200, box: 9}", 60)
    assert np.bincount(world.links().ravel()).max() == 2 and len(world.links()) > 180


def test_a_split_keeps_the_direction_and_happens_once_though_both_ends_ask():
    world = linked("a: {rules: {split: {link: tie, longer_than: 1.5, with: b}}}, b: ", ROW, 4)
    assert pairs(world) == [(0, 3), (1, 4), (3, 1), (4, 2)]
    assert_close(world.things("b").position, [[1, 0, 0], [3, 0, 0]])


def test_a_split_in_a_wrapping_world_lies_on_the_short_way():
    start = "{template: a, points: [[9, 5, 5], [2, 5, 5]], link: tie}"
    bounds = "world: {bounds: {min: [0, 0, 0], max: [10, 10, 10], edge: wrap}}"
    world = linked("a: {rules: {when: {age: 1}, split: {link: tie, with: b}}}, b: ", start, 1, bounds)
    assert_close(world.things("b").position % 10, [[0.5, 5, 5]])


def test_a_cut_takes_one_link_of_its_kind_and_way():
    world = linked("a: {rules: {when: {test: id == 1}, cut: outgoing(tie)}}", ROW)
    world.add_links("cord", [[1, 2]])
    world.step(3)
    assert pairs(world, "tie") == [(0, 1)] and pairs(world, "cord") == [(1, 2)]


@pytest.mark.parametrize("ending", ["lifespan: 1 + 9 * (id != 1)", "rules: {when: {test: id == 1}, die: true}"])
def test_a_link_goes_with_either_end(ending):
    assert pairs(linked(f"a: {{{ending}}}", "{template: a, count: 4, ring: 3, link: tie}", 2)) == [(2, 3), (3, 0)]


def test_links_outlast_the_closing_of_gaps_among_things():
    rules = "{produce: [{template: b, link: {kind: tie, from: previous}}, {template: c, count: 50}]}"
    world = linked(f"a: {{rules: {rules}}}, b: {{lifespan: 100}}, c: {{lifespan: 1}}", "a", 400)
    beads = world.things("b").id
    assert world.links().tolist() == np.column_stack([beads[:-1], beads[1:]]).tolist() and len(beads) == 100


@pytest.mark.parametrize("seed", range(4))
def test_queries_over_links_agree_with_plain_sums(seed):
    queries = {
        "both": "sum(tie, distance * other.id)",
        "out": "mean(outgoing(tie), offset.x)",
        "into": "most([incoming(tie), cord], distance, within=12)",
        "few": "sum(tie, distance, nearest=2, where=other.id % 3)",
    }
    settings = ", ".join(f'{name}: "{query}"' for name, query in queries.items())
    counters = ", ".join(f"{name}: 0" for name in queries)
    world = linked(
        f"a: {{counters: {{{counters}}}, rules: {{set: {{{settings}}}}}}}", "{template: a, count: 40, box: 20}"
    )
    random = np.random.default_rng(seed)
    for kind in ("tie", "cord"):
        world.add_links(kind, [random.choice(40, 2, replace=False) for _ in range(90)])
        world.remove_links(kind, world.links(kind)[::5, ::-1])
    world.step()
    things, ties, cords = world.things(), pairs(world, "tie"), pairs(world, "cord")
    for me, here in enumerate(things.position):
        far = np.linalg.norm(things.position - here, axis=1)
        out, into = [b for a, b in ties if a == me], [a for a, b in ties if b == me]
        corded = [a + b - me for a, b in cords if me in (a, b)]
        expected = {
            "both": sum(far[other] * other for other in out + into),
            "out": np.mean(things.position[out, 0] - here[0]) if out else 0,
            "into": max((far[other] for other in into + corded if far[other] <= 12), default=0),
            "few": sum(sorted(far[other] for other in out + into if other % 3)[:2]),
        }
        assert {name: things.counters[name][me] for name in queries} == pytest.approx(expected)


def test_a_hub_reads_all_of_thousands_of_links():
    world = linked("a: {counters: {n: 0}, rules: {set: {n: sees(tie)}}}, b: ", "[a, {template: b, count: 5000}]")
    world.add_links("tie", [(0, other) for other in range(1, 5001)])
    world.step()
    assert world.things("a").counters["n"][0] == 5000


def test_links_past_the_limit_are_dropped_with_a_warning():
    with pytest.warns(sg.WorldWarning, match="limit of 5 links"):
        world = linked("a: {rules: {produce: {template: b, link: tie}}}, b: ", "a", 9, "world: {limits: {links: 5}}")
    assert (len(world.links()), world.count("b"), world.metrics("dropped")["dropped"]) == (5, 9, 4)


def test_a_split_that_runs_away_is_foreseen():
    grammar = sg.loads(f"{KINDS}templates: {{a: {{rules: {{split: {{link: tie, with: a}}}}}}}}\nstart: {ROW}")
    assert "limit" in " ".join(problem.message for problem in warnings_for(grammar))


@pytest.mark.parametrize(
    ("kind", "given", "message"),
    [
        ("tye", [[0, 2]], "Did you mean 'tie'"),
        ("tie", [[0, 2], [1, 9]], "No living thing has the id 9"),
        ("tie", [[0, 2], [1, 1]], "linked to itself"),
        ("tie", [[0, 1, 2]], "from, to"),
        ("tie", [[0, 2], [2, 0], [0, 2]], "limit of 4"),
    ],
)
def test_bad_links_from_python_change_nothing(kind, given, message):
    world = linked("a: ", ROW, 0, "world: {limits: {links: 4}}")
    with pytest.raises(sg.InputError, match=message):
        world.add_links(kind, given)
    assert pairs(world) == [(0, 1), (1, 2)]


@pytest.mark.parametrize("name", ["kept.sgworld", "kept.glb"])
def test_links_from_python_are_saved_and_replayed(name, tmp_path):
    world = linked("a: {flight: {velocity: '0.1 * sum(cord, offset)'}}", ROW, 1)
    world.add_links("cord", [[2, 0]])
    world.remove_links("tie", [[1, 0]])
    world.step(2)
    world.export(tmp_path / name)
    opened = sg.World.open(tmp_path / name)
    assert pairs(opened) == [(1, 2), (2, 0)] and fingerprint(opened) == fingerprint(world)


def test_a_changed_grammar_keeps_the_links_of_the_kinds_that_remain():
    world = linked("a: ", "{template: a, count: 3}")
    world.add_links("tie", [[0, 1]])
    world.add_links("cord", [[1, 2]])
    world.set("links", {"wire": {}, "cord": {}})
    assert pairs(world) == pairs(world, "cord") == [(1, 2)]


@pytest.mark.parametrize("places", ["[[1, 5, 5], [3, 5, 5], [5, 5, 5]]", "[[9, 5, 5], [1, 5, 5], [3, 5, 5]]"])
def test_strands_are_measured_also_across_the_edge_of_a_wrapping_world(places):
    bounds = "world: {bounds: {min: [0, 0, 0], max: [10, 10, 10], edge: wrap}}"
    world = linked("a: {shape: none}", f"{{template: a, points: {places}, link: tie}}", 0, bounds)
    world.set("links.tie.radius", 0.5)
    expected = {"links": 2, "width": 5, "height": 1, "pieces": 1, "volume": np.pi + np.pi / 6}
    assert world.metrics(*expected) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{rules: {cut: tye}}", "Did you mean 'tie'"),
        ("{rules: {link: {kind: tie}}}", "either to or from"),
        ("{rules: {produce: a, link: tie}}", "put link inside it"),
        ("{rules: {link: {kind: tie, from: previous}}}", "put link inside it"),
        ("{rules: {when: {sees: {tie: 2}}, die: true}}", "test: sees(tie)"),
        ("{rules: {cut: tie, consume: a}}", "consume"),
        ("{let: {n: 'sees([tie, a])'}}", "link"),
        ("{let: {n: sees(outgoing(a))}}", "kind of link"),
    ],
)
def test_misused_links_are_errors(template, message):
    assert message in errors_of(f"{KINDS}templates: {{a: {template}}}\nstart: a")[0]


def test_a_query_over_links_is_explained():
    grammar = sg.loads(f"{KINDS}templates: {{a: {{flight: {{velocity: 'sum(outgoing(tie), offset)'}}}}}}\nstart: a")
    assert "a sum over each thing on its outgoing tie links." in " ".join(explain_grammar(grammar))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("{rules: {produce: {template: a, link: tie}, die: true}}", "the link goes at once"),
        ("{counters: {distance: 0}, flight: {velocity: 'sum(tie, distance * offset)'}}", "hides that of the query"),
        ("{flight: {velocity: 'rotated(velocity, ahead, random(-pi, pi))'}}", "angles are degrees"),
        ("{flight: {velocity: 'sum(a, offset, angle=1.5)'}}", "Write 86 degrees"),
        ("{flight: {velocity: 'sum(a, offset, within=2, beyond=5)'}}", "chooses nobody"),
        ("{flight: {velocity: 'sum(a, offset, nearest=0)'}}", "chooses nobody"),
    ],
)
def test_what_is_hardly_meant_draws_a_warning(template, message):
    [warning] = warnings_for(sg.loads(f"{KINDS}templates: {{a: {template}}}\nstart: a"))
    assert message in warning.message


@pytest.mark.parametrize("name", ["linked-2.sgworld", "linked-2.png"])
def test_the_samples_with_links_and_a_form_open_and_grow_on(name):
    """They are never written again."""
    world = sg.World.open(SAMPLES / name)
    world.step(5)
    assert pairs(world, "cord") == [(0, 1), (0, 3), (2, 3)] and fingerprint(world) == "9cb4a36c1bd83057"
