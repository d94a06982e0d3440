"""Problems have codes, so that nothing needs to read their messages."""

import pickle

import pytest

import sgsandbox as sg
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.problems import ProblemCode

EXAMPLES = {
    ProblemCode.SYNTAX: "templates: [",
    ProblemCode.BAD_FILE: "include: missing.yaml",
    ProblemCode.TOO_LARGE: "templates: {a: }\nstart: {template: a, count: 3000000}",
    ProblemCode.UNKNOWN_KEY: "stops: 5",
    ProblemCode.BAD_VALUE: "steps: whole number",
    ProblemCode.NOT_WHOLE: "steps: 2.5",
    ProblemCode.CONFLICT: "templates: {a: {rules: {die: true, become: a}}}",
    ProblemCode.TERRAIN: "templates: {a: {role: food}}",
    ProblemCode.RUNAWAY: "templates: {a: {rules: {produce: a}}}\nstart: a",
    ProblemCode.NO_EFFECT: "templates: {a: {rules: {when: {chance: 0}, die: true}}}\nstart: a",
    ProblemCode.SUSPICIOUS: "templates: {a: {flight: {max_velocity: 50}}}\nstart: a",
}


def problems_of(text):
    try:
        return warnings_for(sg.loads(text))
    except sg.GrammarError as error:
        return pickle.loads(pickle.dumps(error)).problems  # as it comes back from a worker


@pytest.mark.parametrize("code", ProblemCode)
def test_a_problem_has_its_code_and_unpacks_as_a_pair(code):
    (problem,) = problems_of(EXAMPLES[code])
    place, message = problem
    assert problem.code is code and str(problem) == f"{place}: {message}"
