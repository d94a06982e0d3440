"""Breeding and searching the numbers inside formulas."""

from random import Random

import pytest

import sgsandbox as sg
from sgsandbox.explore import evolve
from sgsandbox.explore.breeding import offspring
from sgsandbox.explore.formula_numbers import numbers_in
from sgsandbox.explore.genes import genes_for
from sgsandbox.grammar.edit.force_curves import CurvePoint, ForceCurve, curve_in

FLOCK = sg.loads("""
steps: 3
templates:
  a 2:
    let: {join: "mean('a 2', offset, within=3)", gain: 0.2}
    flight: {velocity: 0.9 * velocity + gain * join}
  b: {flight: {preset: coast, urges: [{toward: "position + vector(0, 0, 5)"}]}}
start: [{template: a 2, count: 9, spread: 2}, b]
""")


@pytest.mark.parametrize(
    ("text", "raised"),
    [
        ("sum('owl 2', offset, within=1)", ["sum('owl 2', offset, within=1.3)"]),
        (
            "sees([1, 2], nearest=1, angle=170)",
            ["sees([1, 2], nearest=2, angle=170)", "sees([1, 2], nearest=1, angle=180)"],
        ),
        ("rotated(v, vector(0, 0, 1), n * 180 / pi)", []),
        ("vector(random(-0.5, 0.5), 0, 0)", ["vector(random(-0.65, 0.65), 0, 0)"]),
        ("offset / distance^2", ["offset / distance^3"]),
        ("0.9 * velocity", ["0.9213 * velocity"]),
        ("1e-3 * position", ["0.0013 * position"]),
    ],
)
def test_which_numbers_change_and_how(text, raised):
    assert [number.written(number.scaled(1.3)) for number in numbers_in(text)] == raised


def test_a_curve_stays_a_curve():
    curve = ForceCurve("b", (CurvePoint(0, -1), CurvePoint(2, 0.5), CurvePoint(5, 0)))
    changed = [curve_in(number.written(number.scaled(0.5))) for number in numbers_in(curve.formula())]
    assert [each.points for each in changed] == [
        ((0, -1), (1, 0.5), (2.5, 0)),
        ((0, -0.5), (2, 0.5), (5, 0)),
        ((0, -1), (2, 0.25), (5, 0)),
    ]


def test_children_differ_in_lets_queries_and_vector_formulas():
    children = [offspring([FLOCK], Random(seed))[0].templates for seed in range(50)]
    assert len({str(each["a 2"].let["join"]) for each in children}) > 2
    assert len({each["a 2"].let["gain"] for each in children}) > 2
    assert len({str(each["a 2"].flight.velocity) for each in children}) > 2
    assert len({str(each["b"].flight.urges[0].toward) for each in children}) > 2


def test_a_search_varies_them_by_itself(tmp_path, jobs):
    genes = {gene.path.removeprefix("templates.a 2."): gene for gene in genes_for(FLOCK, {})}
    assert [genes["let.join"].value(part)[-4:] for part in (0, 0.5, 1)] == ["1.5)", "n=3)", "n=6)"]
    assert genes["let.gain"][1:3] == (0.1, 0.4) and "flight.velocity" in genes
    assert evolve(FLOCK, out=tmp_path, maximise="polarisation", runs=8, pictures=False)
