"""Warnings, explanations and copies of templates that have lets and queries."""

import pytest

import sgsandbox as sg
from sgsandbox.grammar.edit import copying
from sgsandbox.grammar.edit.embedded_files import snippet_of, with_snippet
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.lint.checks import warnings_for

HUNT = sg.loads("""
parameters: {fear: 2}
templates:
  a:
    counters: [reach]
    let:
      flee: sum([b, 'big c'], -fear * offset, where=other.age > 3, angle=180)
      mates: sees(a, beyond=1, within=reach)
      both: flee + mean(a, offset, nearest=mates)
    flight: {urges: [{vector: "nearest(d, offset)"}]}
    rules: {when: {age: 1}, produce: {template: b, move: "mean(e, offset)"}}
  b: {}
  big c: {}
  d: {}
  e: {}
  unused: {}
start: a
""")


def warnings_of(templates):
    return [problem.message for problem in warnings_for(sg.loads(f"templates: {templates}\nstart: a"))]


@pytest.mark.parametrize(
    ("templates", "unused"),
    [
        ("{a: {let: {n: age}}, b: {extends: a}}", ["n"]),
        ("{a: {let: {n: 2, m: n * age, weight: 1}, flight: {urges: {vector: ahead, weight: m}}}}", ["weight"]),
        ("{a: {let: {n: 2, nn: 3}, rules: {when: {test: age > nn}, die: true}}}", ["n"]),
        ("{a: {let: {n: age}}, b: {extends: a}, c: {extends: b, flight: {random: n}}}", []),
        ("{a: {let: {n: age}, flight: {random: n}}, b: {extends: a, flight: false}}", []),
        ("{a: {let: {n: age}, flight: {random: n}}, b: {let: {n: 1}, flight: {}}}", ["n"]),
    ],
)
def test_a_let_that_nothing_uses(templates, unused):
    assert [message.split(" of ")[0] for message in warnings_of(templates)] == [
        f"nothing uses the let '{name}'" for name in unused
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "{when: {test: crowd < 3}, produce: a}",
        "{produce: {template: a, count: crowd < 3}}",
        "{choose: [{weight: 1 + crowd, die: true}, {produce: a}]}",
        "{when: {test: 'noise(vector(age / 3, 0, 0)) > 0'}, die: true}",
        "{when: {test: 'noise(vector(step, 0, 0)) == 0'}, produce: a}",
        "{when: {age: 9, test: 'normal(0, 1) < -1'}, produce: {template: a, count: 3}}",
    ],
)
def test_no_false_warning_about_what_only_a_run_can_tell(rule):
    lets = "{crowd: 'sees(a, within=2)'}" if "crowd" in rule else "{}"
    assert not warnings_of(f"{{a: {{lifespan: 9, let: {lets}, rules: [{rule}]}}}}")


def test_a_runaway_that_flies_by_formula_is_still_foreseen():
    (message,) = warnings_of("{a: {flight: {velocity: 'mean(a, offset)'}, rules: {produce: a}}}")
    assert "will reach the limit" in message


def test_explanations_say_whom_each_query_chooses():
    assert [line.partition(". It takes ")[2] for line in explain_grammar(HUNT)][1:5] == [
        "a sum over each b or big c all round for which its where holds.",
        "a count of each a that it sees from 1 to its reach away.",
        "a mean over the nearest few a that it sees.",
        "a value from the nearest d that it sees.",
    ]


def test_copies_and_imports_follow_the_names_in_queries():
    assert set(copying.dependencies_of(HUNT, "a")) == {"a", "b", "big c", "d", "e"}
    assert copying.copy_of(HUNT, "a", "class")["let"]["mates"] == "sees('class', beyond=1, within=reach)"
    scene = sg.loads("templates: {a: {size: 2}, b: {size: 2}, big c: {size: 2}, d: {size: 2}, e: {size: 2}}")
    name, scene = with_snippet(scene, snippet_of(HUNT, "a"))
    assert set(copying.dependencies_of(scene, name)) == {"a 2", "b 2", "big c 2", "d 2", "e 2"}
    assert "fear" in scene.parameters
