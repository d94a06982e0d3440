"""Curves of force over distance, as formulas and back."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sgsandbox as sg
from sgsandbox.grammar.edit.force_curves import MOST_POINTS, CurvePoint, ForceCurve, curve_in, curve_of
from sgsandbox.grammar.edit.rewriting import rewritten
from sgsandbox.grammar.explain import explain_grammar

CURVE = ForceCurve("b", (CurvePoint(0, -1), CurvePoint(2, 1), CurvePoint(5, 0.5)))


def grammar_with(curve, distance=1, own_names=()):
    grammar = sg.loads("templates: {a: {flight: {preset: coast}}}\nstart: {template: a, position: [0, 0, 5]}")
    changes = {
        **{("parameters", name): {"default": 99} for name in own_names},
        ("templates", curve.other): {},
        ("start", "1"): {"template": curve.other, "position": [distance, 0, 5]},
        ("templates", "a", "flight", "urges", "0"): {"vector": curve.formula(own_names), "weight": 0.1},
    }
    return rewritten(grammar, changes)


def test_it_reads_plainly():
    assert CURVE.formula() == (
        "sum(b, (mix(-1, 1, distance / 2) if distance < 2 else mix(1, 0.5, (distance - 2) / 3)) * unit(offset), "
        "within=5, angle=180)"
    )
    words = "  It is repelled by each b within 1 and attracted by one from 1 to 5 away (weight 0.1)."
    assert words in explain_grammar(grammar_with(CURVE))


@pytest.mark.parametrize("own_names", [(), ("distance", "offset")])
@pytest.mark.parametrize("distance", [0.5, 2, 3.5, 5, 5.1])
def test_the_force_is_that_of_the_curve(distance, own_names):
    world = sg.World(grammar_with(CURVE, distance, own_names))
    before = world.things("a").velocity[0]
    world.step()
    force = np.interp(distance, *zip(*CURVE.points, strict=True), right=0)
    assert world.things("a").velocity[0] - before == pytest.approx([0.1 * force, 0, 0], abs=1e-6)
    assert curve_of(world.grammar.templates["a"].flight.urges[0]) == CURVE


@given(
    st.sampled_from(["b", "big owl", "it's 2", "class", "None", "a, (b)"]),
    st.lists(st.integers(1, 375), min_size=1, max_size=MOST_POINTS - 1, unique=True),
    st.lists(st.integers(-20, 20), min_size=MOST_POINTS, max_size=MOST_POINTS),
    st.sampled_from([1, 10, 100]),
)
def test_any_curve_is_read_back_from_the_text(other, distances, forces, parts):
    points = zip([0, *sorted(distances)], forces, strict=False)
    curve = ForceCurve(other, tuple(CurvePoint(distance / parts, force / 20) for distance, force in points))
    assert curve_of(sg.loads(grammar_with(curve).source.text).templates["a"].flight.urges[0]) == curve


@pytest.mark.parametrize(
    ("old", "new"), [("/ 3", "/ 4"), ("mix(1,", "mix(0.9,"), ("=180", "=90"), ("sum", "mean"), ("180)", "180) * 2")]
)
def test_a_formula_that_means_something_else_is_no_curve(old, new):
    assert curve_in(CURVE.formula().replace(" ", "")) == CURVE
    assert curve_in(CURVE.formula().replace(old, new)) is None
