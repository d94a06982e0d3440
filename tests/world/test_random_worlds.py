"""However a random world is stepped, kept and grown again, it has the same bits.

For a longer run that also checks every index: NUMBA_BOUNDSCHECK=1 RANDOM_WORLDS=2000 uv run pytest -k random_worlds
"""

import os

import pytest

import sgsandbox as sg
from sgsandbox.errors import InputError
from sgsandbox.grammar.reference import _sections
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import ListOf, Named, Section, heading_of, settings_of
from sgsandbox.world import logged_of
from sgsandbox.world.export_source import export_source
from tests.random_grammars import Generator
from tests.support import fingerprint

pytestmark = pytest.mark.filterwarnings("ignore::sgsandbox.errors.WorldWarning")
SEEDS = range(int(os.environ.get("RANDOM_WORLDS", "40")))


def state_of(world):
    scents = [world.scent(name).tobytes() for name in world.grammar.scents]
    return world.step_count, fingerprint(world), world.things().load.tolist(), scents, world.metrics()


@pytest.mark.parametrize("seed", SEEDS)
def test_singly_in_bulk_restored_saved_and_from_its_recipe(seed, tmp_path, monkeypatch):
    generator = Generator(seed)
    grammar = sg.loads(generator.text())
    bulk, single, kept = (sg.World(grammar) for _ in range(3))
    for _ in range(5):
        steps = generator.one(0, 1, 4, 11)
        bulk.step(steps)
        for _ in range(steps):
            single.step()
            state_of(single) if generator.chance(0.2) else single.things()
        kept.step(steps)
        for edit in generator.several(lambda: generator.edit(single), 1) * generator.one(1, 1, 2):
            refusals = set()
            for world in (bulk, single, kept):
                try:
                    edit(world)
                    refusals.add(None)
                except InputError as error:  # the world may be full
                    refusals.add(str(error).partition(": ")[2])
            assert len(refusals) == 1
        if generator.chance(0.5):
            kept.save(tmp_path / "kept.sgworld")
            kept = sg.World.open(tmp_path / "kept.sgworld")
        else:
            snapshot = kept.snapshot()
            kept.step(2)
            kept.restore(snapshot)

    monkeypatch.setattr("sgsandbox.export.formats.recipe_in", lambda path: export_source(logged_of(kept)).recipe())
    regrown = sg.World.open("any.png")
    for world in (bulk, single, kept, regrown):
        world.step(3)
    assert state_of(bulk) == state_of(single) == state_of(kept) == state_of(regrown)


def keys_in(kind, value):
    if isinstance(kind, Section) and isinstance(value, dict):
        for key, part in value.items():
            yield f"{heading_of(kind.section)}.{key}"
            yield from keys_in(kind.settings[key].kind, part)
    elif isinstance(kind, ListOf | Named):
        for part in value.values() if isinstance(value, dict) else value:
            yield from keys_in(kind.item, part)


def test_the_generator_uses_every_key_that_bears_on_a_world():
    used = {key for seed in range(200) for key in keys_in(DOCUMENT, Generator(seed).document())}
    declared = {f"{heading_of(section)}.{key}" for section in _sections(DOCUMENT, {}) for key in settings_of(section)}
    assert {key for key in declared - used if not key.startswith(("Camera.", "Look.", "Light.", "Sky.", "Mark."))} == {
        *(f"{section}.{key}" for section in ("Template", "LinkKind") for key in ("roughness", "opacity")),
        "Scent.visible",
        *(f"Document.{key}" for key in ("format", "steps", "include", "camera", "look")),
        *(f"Document.{key}" for key in ("name", "description", "watch", "try")),
        *("Parameter.description", "Template.description", "LinkKind.description", "Form.description", "Terrain.file"),
    }
