"""Every urge, condition and action of the schema reaches the engine and the explanation."""

import json

import pytest

import sgsandbox as sg
from sgsandbox.engine.compile import compiler, conditions
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.schema import URGES, Effects, Rule, Urge, When
from sgsandbox.grammar.schema.kinds import settings_of
from tests.support import fingerprint, grow

# For each key: what is written without it, and the value that is added to that.
EXAMPLES = {
    Urge: {
        "toward": ({}, [9, 0, 5]),
        "away": ({}, [9, 0, 5]),
        "around": ({}, "x"),
        "pace": ({}, 0.9),
        "noise": ({}, 0.9),
        "follow": ({}, "smell"),
        "vector": ({}, "mean(stone, offset, angle=180)"),
        "weight": ({"noise": 3}, 0.2),
        "pick": ({"toward": "stone", "within": 9}, "mean"),
        "within": ({"toward": [9, 0, 5]}, 1),
        "arrive": ({"toward": [9, 0, 5]}, 50),
        "ahead": ({"follow": "smell"}, 2),
        "center": ({"around": "z"}, [4, 4, 0]),
        "radius": ({"around": "z"}, 5),
    },
    When: {
        "chance": ({}, 0.3),
        "every": ({}, 2),
        "age": ({}, 2),
        "step": ({}, 2),
        "generation": ({}, 2),
        "test": ({}, "age > 3"),
        "sees": ({}, {"stone": 5}),
        "near": ({}, {"stone": 5}),
        "carrying": ({}, ["stone"]),
        "pattern": ({}, {"above": "*** *** ***"}),
        "any": ({}, [{"age": 2}, {"age": 4}]),
        "not": ({}, {"age": 2}),
    },
    Rule: {
        "produce": ({}, "mark"),
        "die": ({}, True),
        "become": ({}, "mark"),
        "turn": ({}, {"yaw": 20}),
        "set": ({}, {"energy": 5}),
        "add": ({}, {"energy": 5}),
        "deposit": ({}, {"smell": 5}),
        "when": ({"produce": "mark"}, {"age": 2}),
        "choose": ({}, [{"produce": "mark"}]),
        "consume": ({}, {"template": "stone", "within": 9}),
        "take": ({}, {"template": "stone", "within": 9}),
        "drop": ({}, True),
        "link": ({}, {"kind": "tie", "to": "stone", "within": 9}),
        "cut": ({}, "tie"),
        "split": ({}, {"link": "tie", "with": "mark"}),
    },
}


def grammar_with(section, written):
    """An agent that flies among stones and scent."""
    rules = {Urge: [], When: [{"when": written, "produce": "mark"}], Rule: [written]}[section]
    flight = {"preset": "coast", "urges": [written] if section is Urge and written else []}
    stones = [[2, 1, 5], [-3, 2, 6], [1, -2, 3]]
    return {
        "world": {"bounds": {"min": [-10, -10, 0], "max": [10, 10, 10]}},
        "scents": {"smell": {"cell": 2, "diffusion": 0.5}},
        "links": {"tie": {}},
        "templates": {
            "bird": {"flight": flight, "counters": {"energy": 1}, "rules": rules},
            "stone": {"rules": {"deposit": {"smell": 9}}},
            "mark": {},
        },
        "start": [
            {"template": "bird", "position": [0, 1, 5], "velocity": [0.3, 0.1, 0]},
            *({"template": "stone", "position": position} for position in stones),
        ],
    }


def grown_and_explained(section, written, key=None):
    document = grammar_with(section, written)
    if key == "drop":  # it needs a load
        document["templates"]["bird"]["rules"].append({"take": {"template": "stone", "within": 9}})
    if key in ("cut", "split"):  # they need a link
        document["templates"]["bird"]["rules"].append({"when": {"age": 1}, "link": EXAMPLES[Rule]["link"][1]})
    world = grow(json.dumps(document), 8)
    return (fingerprint(world), world.scent("smell").tobytes()), list(explain_grammar(world.grammar))


@pytest.mark.parametrize(
    ("section", "key"), [(section, key) for section in EXAMPLES for key in settings_of(section)], ids=str
)
def test_a_key_changes_what_grows_and_what_is_explained(section, key):
    assert key in EXAMPLES[section], "Give the new key an example."
    without, value = EXAMPLES[section][key]
    before, after = (grown_and_explained(section, written, key) for written in (without, {**without, key: value}))
    assert before[0] != after[0], "It is not compiled, or no kernel acts on it."
    assert before[1] != after[1], "It has no explanation."


def test_no_urge_acts_or_is_explained_as_another():
    results = [grown_and_explained(Urge, {key: EXAMPLES[Urge][key][1]}) for key in URGES]
    assert len({grown for grown, _ in results}) == len({tuple(words) for _, words in results}) == len(URGES)


@pytest.mark.parametrize("key", settings_of(Effects))
def test_an_action_is_the_same_beside_choose_and_inside_it(key):
    action = {key: EXAMPLES[Rule][key][1]}
    plain, beside, inside = (
        sg.loads(json.dumps(grammar_with(Rule, written))).templates["bird"].rules[0].outcomes()
        for written in (action, {**action, "choose": [{}]}, {"choose": [action]})
    )
    assert plain == beside == inside != Rule().outcomes()


@pytest.mark.parametrize(
    ("module", "kind", "section", "written"),
    [
        (compiler, "AWAY", Urge, {"away": [9, 0, 5]}),
        (conditions, "CHANCE", When, {"chance": 0.5}),
        (conditions, "SENSED", When, {"sees": "stone"}),
    ],
)
def test_a_kernel_refuses_a_kind_that_it_has_no_branch_for(monkeypatch, module, kind, section, written):
    monkeypatch.setattr(module, kind, 99)
    with pytest.raises(NotImplementedError, match="no branch"):
        grown_and_explained(section, written)
