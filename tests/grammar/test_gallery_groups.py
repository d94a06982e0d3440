"""The gallery's groups, its search, and the guidance that grammars carry."""

import re

import pytest

import sgsandbox as sg
from sgsandbox.grammar.explain import explain_grammar
from sgsandbox.grammar.gallery import gallery_groups
from sgsandbox.resources import gallery

ENTRIES = [entry for group in gallery_groups() for entry in group.entries]


def found(search):
    return [entry.name for group in gallery_groups(search) for entry in group.entries]


def test_every_grammar_is_in_one_of_the_five_groups():
    assert [group.name for group in gallery_groups()] == ["start here", "plants", "structures", "flocks", "ants"]
    assert sorted(found("")) == list(gallery())


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_the_thing_to_try_is_a_new_value_that_a_slider_reaches(entry):
    grammar = sg.load(entry.name)
    assert (entry.title, entry.watch, entry.try_) == (grammar.title, grammar.watch, grammar.try_)
    assert entry.watch and entry.shows
    verb, name, typed = re.match(r"(Set|Raise|Lower) `(\w+)` to (?:about )?(-?[\d,.]*\d)", entry.try_).groups()
    parameter, value = grammar.parameters[name], float(typed.replace(",", ""))
    assert parameter.min <= value <= parameter.max and value != parameter.default
    assert verb in ("Set", "Raise" if value > parameter.default else "Lower")


def test_the_search_takes_beginnings_of_words_in_any_order_case_and_number():
    assert found("Torus FISH") == found("fish  tor") == ["couzin"]
    assert "tree" in found("trees") and "branching" in found("L-system") and "ants-trails" in found("ants-trails")
    assert "flock" in found("birds") and "willow" in found("plants")
    assert "willow" not in found("ants")
    assert found("zebra") == []


def test_the_search_finds_every_grammar_with_links():
    assert found("links") == [entry.name for entry in ENTRIES if "\nlinks:" in entry.path.read_text(encoding="utf-8")]


def test_a_users_guidance_is_explained_and_is_not_included():
    grammar = sg.loads("include: tree\ntry: Set `angle` to 5.\nstart: shoot")
    assert grammar.watch == "" and next(explain_grammar(grammar)) == "Try: Set angle to 5."
