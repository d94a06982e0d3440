"""A message names the real mistake, and suggests only what is near."""

import re

import pytest

import sgsandbox as sg
from sgsandbox.errors import InputError, suggest
from sgsandbox.explore import evolve, sweep
from sgsandbox.grammar.parse.formulas import FUNCTIONS
from tests.support import errors_of

VARIED = """
parameters: {forks: {default: 2, min: 1, max: 9}}
templates: {a: {size: forks, flight: {}, rules: {when: {age: 3}, die: true}}}
start: a
"""


def error_in(formula):
    (error,) = errors_of(
        f"scents: {{air: {{min: [0, 0, 0], max: [9, 9, 9]}}}}\ntemplates:\n  dead-leaf:\n  a:\n"
        f"    rules:\n      when:\n        test: {formula}"
    )
    return error


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_with_the_wrong_number_of_values_shows_how_it_is_written(name):
    right = {"min": [2, 3, 4], "max": [2, 3, 4], "random": [0, 2]}.get(
        name, [len(re.findall(r"\w[,)]", FUNCTIONS[name]))]
    )
    wrong = [", ".join(["a", "1", "2", "3"][:count]) for count in range(5) if count not in right]
    for formula in (name, *(f"{name}({values})" for values in wrong)):
        assert f"gives {name} " in error_in(formula) and f"Write {FUNCTIONS[name]}" in error_in(formula)


@pytest.mark.parametrize(
    ("formula", "remedy"),
    [
        ("sees(a > 3)", "compare outside the brackets."),
        ("near(3)", "It takes one template's name."),
        ("sees(air)", "Write scent(air)."),
        ("scent(a)", "Write sees(a)."),
        ("sees(dead-leaf)", 'Put it in quotes, as in sees("dead-leaf").'),
        ("sqrt(a)", "To count them, write sees(a)."),
        ("air > 1", "For its amount, write scent(air)."),
    ],
)
def test_a_value_of_the_wrong_kind_gets_its_own_remedy(formula, remedy):
    assert remedy in error_in(formula)


@pytest.mark.parametrize("color", ["none", "Transparent", "invisible", "false", '"#ff000080"'])
def test_no_colour_means_no_shape(color):
    (error,) = errors_of(f"templates: {{a: {{color: {color}}}}}")
    assert "give it shape: none" in error and "Did you mean" not in error


@pytest.mark.parametrize(
    ("word", "choices", "meant"),
    [
        ("ornage", "orange orchid", "orange"),
        ("fushia", "fuchsia sienna", "fuchsia"),
        ("velocity", "max_velocity random", "max_velocity"),
        ("sep", "separation step_size", "separation"),
        ("B", "a b", "b"),
        ("none", "orange", None),
        ("brick", "black", None),
        ("speed", "seen spread_out", None),
        ("weight", "flight", None),
        ("c", "a b", None),
    ],
)
def test_only_a_near_word_is_suggested(word, choices, meant):
    expected = f"Did you mean '{meant}'?" if meant else f"Choose from: {', '.join(choices.split())}."
    assert suggest(word, choices.split()) == expected


@pytest.mark.parametrize("explore", [sweep, lambda *given, **options: evolve(*given, maximise="height", **options)])
@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"forks": "1,2", "parameters.forks": "3,4"}, "are the same value"),
        ({"Parameters.forks.default": "1,2", " forks": "3,4"}, "are the same value"),
        ({"start.0.count": "1,2", "start.count": "3,4"}, "are the same value"),
        ({"start.position.x": "1,2", "start.00.position.0": "3,4"}, "are the same value"),
        ({"templates.a.flight.maxVelocity": "1,2", "Templates.a.flight.max_velocity": "3,4"}, "are the same value"),
        ({"templates.a.colour": "red,tan", "templates.a.color": "red,tan"}, "are the same value"),
        ({"start.position.z": "1,2", "start.position": "[0,0,1],[0,0,2]"}, "would overwrite"),
        ({"start.position": "[0,0,1],[0,0,2]", "start.position.z": "1,2"}, "would overwrite"),
        ({"templates.a.size": "1..2", "templates.a.size.z": "1,2"}, "would overwrite"),
        ({"templates.a.rules.when.age": "1,2", "templates.a.rules.0.when.age.min": "1,2"}, "would overwrite"),
        ({"templates.a.flight": [{}, {"Random": 1}], "templates.a.flight.random": "0,2"}, "would overwrite"),
        ({"templates.b.size": "1,2", "templates.b": [{}]}, "would overwrite"),
    ],
)
def test_one_value_is_varied_once(tmp_path, explore, vary, message):
    with pytest.raises(InputError, match=message) as caught:
        explore(sg.loads(VARIED), vary, out=tmp_path / "runs")
    assert all(repr(path) in str(caught.value) for path in vary) and not (tmp_path / "runs").exists()


def test_a_part_may_be_varied_after_a_whole_that_leaves_it_open(tmp_path):
    vary = {"templates.a.flight": [{"cohesion": 0}], "templates.a.flight.random": "0,1", "forks": "3"}
    vary |= {"parameters.forks.max": "5", "start.position.x": "1", "start.position.y": "2"}
    rows = sweep(sg.loads(VARIED), vary, out=tmp_path, steps=1, pictures=False, workers=1)
    assert len(rows) == 2 and not any(row["error"] for row in rows)
