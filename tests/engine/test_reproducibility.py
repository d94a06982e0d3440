"""The same grammar and seed give the same bits."""

import pytest

import sgsandbox as sg
from tests import golden
from tests.golden import DEFAULTS
from tests.support import ROOT, SAMPLES, fingerprint, grow, python

SAMPLE = SAMPLES / "grammar-1.yaml"
SAMPLE_HASH = golden.WORLDS[1][-1]
COLONIES = {name: steps for name, steps, *_ in golden.COLONIES}


def test_the_colonies_grow_their_golden_hashes():
    assert golden.mismatches(golden.COLONIES) == []


@pytest.mark.parametrize(
    "environment",
    [
        {"NUMBA_NUM_THREADS": "1"},
        {"NUMBA_NUM_THREADS": "2"},
        {"NUMBA_NUM_THREADS": "5"},
        {"NUMBA_CPU_NAME": "generic", "OPENBLAS_CORETYPE": "Prescott"},
    ],
    ids=str,
)
def test_on_any_cpu_and_threads(environment):
    script = "from sgsandbox.kernels import threads; threads.WORTH_SHARING = 0; "  # however little the work
    result = python(
        "-c", script + "from tests import golden; print(golden.mismatches(golden.WORLDS))", folder=ROOT, **environment
    )
    assert result.stdout.split() == ["[]"], result.stderr


def test_stepped_singly_and_watched_and_saved_and_restored(tmp_path):
    world = sg.World(sg.load(SAMPLE))
    for step in range(60):
        world.things()
        if step % 7 == 0:
            world.save(tmp_path / "now.sgworld")
            world = sg.World.open(tmp_path / "now.sgworld")
        if step % 11 == 0:
            snapshot = world.snapshot()
            world.set("vigour", 1)
            world.step(3)
            world.restore(snapshot)
        world.step()
    assert fingerprint(world) == SAMPLE_HASH


@pytest.mark.parametrize("name", COLONIES)
def test_a_colony_goes_on_alike_after_saving_and_restoring(name, tmp_path):
    world = sg.World(sg.load(name))
    for _ in range(6):
        world.step(COLONIES[name] // 6)
        world.save(tmp_path / "now.sgworld")
        world = sg.World.open(tmp_path / "now.sgworld")
        snapshot = world.snapshot()
        world.step(5)
        world.restore(snapshot)
    unbroken = sg.World(sg.load(name))
    unbroken.step(COLONIES[name])
    assert (fingerprint(world), world.metrics()) == (fingerprint(unbroken), unbroken.metrics())


def test_a_world_saved_in_format_1_opens_whole_and_grows_on():
    world = sg.World.open(SAMPLES / "world-1.sgworld")
    assert (world.step_count, fingerprint(world)) == (34, "098140836d44a02f")
    assert [step for step, _ in world.snapshot().history.log] == [30, 30, 32]
    world.step(20)
    assert fingerprint(world) == "9f0c18898738e52e"


def test_another_seed_grows_another_world():
    assert len({fingerprint(grow(DEFAULTS, 5, seed=seed)) for seed in (0, 1, 2, 2**53, 2**53 + 1, 2**64 - 1)}) == 6
