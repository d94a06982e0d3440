"""Long rules are explained as lists."""

import sgsandbox as sg
from sgsandbox.grammar.explain import explain_grammar, outline_rule, rule_as_text

LONG = """
templates:
  b:
  a:
    rules:
      - when: {age: 1, any: [{generation: 0}, {sees: b, not: {step: 3, near: b}}], not: {chance: 0.5}}
        produce: [b, {template: a, scale: 0.5}]
        choose: [{weight: 3, produce: b, die: true}, {}]
      - produce: b
"""


def test_a_long_rule_is_a_list_and_a_short_one_a_sentence():
    grammar = sg.loads(LONG)
    assert rule_as_text(grammar.templates["a"].rules[0]).splitlines() == [
        "When all of these hold:",
        "- its age is 1",
        "- at least one of these holds:",
        "  - its generation is 0",
        "  - all of these hold:",
        "    - it sees at least 1 b",
        "    - not all of these hold:",
        "      - the step is 3",
        "      - it is near at least 1 b",
        "- it is not so that a 50% chance comes up",
        "Then it:",
        "- makes one b",
        "- makes one a (scaled by 0.5)",
        "And it does one of these:",
        "- 75% of the time: makes one b",
        "  - and dies",
        "- 25% of the time: does nothing",
    ]
    explained = list(explain_grammar(grammar))
    assert explained[2:4] == ["  1. When all of these hold:", "     - its age is 1"]
    assert explained[-1] == "  2. Every step, it makes one b."


def test_each_line_of_a_condition_names_the_whole_of_it():
    rule = sg.loads(LONG).templates["a"].rules[0]
    assert [*dict.fromkeys(line.condition for line in outline_rule(rule) if line.condition)] == rule.when.phrases()
