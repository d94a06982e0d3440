"""The docs are true of today's product."""

import json
import re

import numpy as np
import pytest
import yaml

from sgsandbox.cli import reference as option_reference
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.grammar.reference import generated_files
from sgsandbox.resources import gallery
from tests.support import ROOT, grow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GENERATED = generated_files() | option_reference.generated_files()


def blocks(language):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S))
    ]


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_current(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == GENERATED[name]


def test_the_json_schema_accepts_grammars_and_catches_a_slip():
    import jsonschema

    validator = jsonschema.Draft202012Validator(json.loads(generated_files()["grammar.schema.json"]))
    for path in gallery().values():
        validator.validate(yaml.safe_load(path.read_bytes()))
    for block in blocks("yaml"):
        validator.validate(yaml.safe_load(block.values[0]))
    lets = {"n": 1, "v": [1, "age", 0], "w": "mean(a, offset)"}
    validator.validate({"templates": {"a": {"let": lets, "flight": {"urges": [{"vector": "w"}, {"toward": "v + w"}]}}}})
    assert not validator.is_valid({"templates": {"a": {"let": ["age"]}}})
    assert not validator.is_valid({"templates": {"a": {"flight": {"velocity": [1, 2]}}}})
    assert not validator.is_valid({"templates": {"a": {"flight": {"cohesoin": 1}}}})
    assert not validator.is_valid({"templates": {"a": {"rules": [{"when": {"chance": 2}}]}}})


@pytest.mark.parametrize("text", blocks("yaml"))
def test_yaml_examples_grow(text):
    world = grow(text, 60)
    assert world.count() > 0 and warnings_for(world.grammar) == []


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(code, names)
    assert names["world"].step_count > 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, heading in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text(encoding="utf-8")):
        target = page.parent / (name or page.name)
        assert target.exists()
        if heading:
            titles = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_tutorial_on_forces_ends_in_a_torus():
    orders = []
    for text in re.findall("```yaml\n(.*?)```", (ROOT / "docs" / "forces.md").read_text(encoding="utf-8"), re.S)[2:]:
        world = grow(text)
        world.step(world.grammar.steps)
        orders.append([value > 0.65 for value in world.metrics("polarisation", "rotation").values()])
    assert orders == [[False, False], [True, False], [False, True]]


def test_a_few_leaders_steer_the_flock_of_the_example():
    [code] = [block.values[0] for block in blocks("python") if "leaders" in block.values[0]]
    led, unled = {}, {}
    exec(code, led)
    exec(code.replace("[:15]", "[:0]"), unled)
    gaps = [np.linalg.norm(np.median(each["world"].things().position, axis=0) - each["goal"]) for each in (led, unled)]
    assert gaps[0] < 30 < 100 < gaps[1]
