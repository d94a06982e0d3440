"""The Python interface: changing a live world, and saving it."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sgsandbox as sg
from sgsandbox.engine import simulation
from sgsandbox.engine.stages.calling import Stage
from sgsandbox.engine.stepping import Stepper
from sgsandbox.history.edits import Rewrite
from sgsandbox.world import logged_of
from tests.support import assert_close, fingerprint, grow, python

TRAIL = """
templates:
  a: {flight: {random: 0.2}, counters: {n: 3}, rules: [{produce: b}, {when: {near: b}, add: {n: 1}}]}
  b: {pose: joined}
start: {template: a, count: 2, position: [0, 0, 5]}
"""


def test_the_public_surface():
    assert set(sg.__all__) == {
        *("Grammar", "Neighbours", "Snapshot", "Things", "World", "__version__", "load", "loads"),
        *("GrammarError", "InputError", "Location", "Problem", "ProblemCode", "SetupError", "WorldWarning"),
    }
    public = {name for name in dir(sg.World) if not name.startswith("_")}
    assert public == {
        *("grammar", "seed", "step_count", "step", "count", "things", "scent", "metrics"),
        *("add", "remove", "set", "snapshot", "restore", "export", "save", "open"),
        *("update", "set_scent", "neighbours", "links", "add_links", "remove_links", "picture"),
    }


def test_stepping_loads_no_panda3d():
    script = "import sys, sgsandbox as sg; sg.World(sg.load('wall')).step(5); print('panda3d' in sys.modules)"
    assert python("-c", script).stdout.strip() == "False"


def test_things_are_copies():
    world = grow(TRAIL, 3)
    before = fingerprint(world)
    things = world.things()
    things.position[:] = things.id[:] = things.counters["n"][:] = 0
    assert fingerprint(world) == before


def test_metrics_are_plain_numbers():
    counts = '{"agents": 2, "blocks": 6, "made": 8, "dropped": 0}'
    assert {type(value) for value in grow(TRAIL, 3).metrics().values()} == {int, float}
    assert json.dumps(grow(TRAIL, 3).metrics("agents", "blocks", "made", "dropped")) == counts


def test_add_and_remove():
    world = grow(TRAIL, 1)
    assert world.add("a", [[9, 9, 9], [1, 2, 3]], velocities=[1, 0, 0]).tolist() == [4, 5]
    assert world.add("b", []).tolist() == []
    world.remove([0, 2, 4, 4, 99])
    things = world.things()
    assert things.id.tolist() == [1, 3, 5]
    assert_close([things.position[2], things.velocity[2]], [[1, 2, 3], [1, 0, 0]])
    world.step()
    assert world.things("b").parent.tolist() == [1, 1, 5]


@pytest.mark.parametrize(
    "misuse",
    [
        lambda world: world.add("a", [1, 2]),
        lambda world: world.add("a", [0, 0, float("nan")]),
        lambda world: world.add("a", np.zeros((200_000, 3))),
        lambda world: world.add("c", [0, 0, 0]),
        lambda world: world.count("c"),
        lambda world: world.remove([0.5]),
        lambda world: world.step(-1),
        lambda world: world.set("seed", 5),
        lambda world: world.set("templates.a.lifespan", -1),
        lambda world: sg.World(world.grammar, seed=-1),
    ],
)
def test_misuse_is_refused_and_changes_nothing(misuse):
    world = grow(TRAIL, 2)
    with pytest.raises(ValueError, match=r"\. [A-Z]|Give|Ids"):
        misuse(world)
    assert fingerprint(world) == fingerprint(grow(TRAIL, 2))
    assert world.snapshot().history.log == ()


def test_set_applies_to_the_things_that_are_there():
    world = grow(TRAIL, 10)
    world.set("templates.b.color", "red")
    assert_close(world.things("b").color, [1, 0, 0])
    world.set("templates.b.lifespan", 4)
    world.step()
    assert world.things("b").age.max() == 3
    world.set("templates.b.flight", {"preset": "plain"})
    world.set("templates.a.flight", False)
    before = world.things()
    world.step()
    moved = np.abs(world.things().position[:4] - before.position[[0, 1, 4, 5]]).sum(axis=1) > 0
    assert moved.tolist() == [False, False, True, True]
    assert (world.metrics()["agents"], world.metrics()["blocks"]) == (8, 2)


def test_a_rewritten_grammar_matches_things_and_counters_by_name():
    world, twin = grow(TRAIL, 5), grow(TRAIL, 10)
    logged_of(world).apply(Rewrite(sg.loads(TRAIL.replace("templates:", "templates:\n  c: {counters: m}")).source))
    world.step(5)
    for column in ("template", "position", "size"):
        np.testing.assert_array_equal(getattr(world.things(), column), getattr(twin.things(), column))
    np.testing.assert_array_equal(world.things().counters["n"], twin.things().counters["n"])
    logged_of(world).apply(Rewrite(sg.loads("templates: [b]").source))
    assert world.count() == 20


def test_the_saved_log_grows_the_world_again(tmp_path):
    world = grow(TRAIL, 2)
    world.add("a", [3, 3, 3])
    world.step(2)
    world.remove([0, 5])
    world.set("templates.a.flight.random", 1)
    world.step(2)
    logged_of(world).apply(Rewrite(sg.loads(TRAIL.replace("0.2", "0.7")).source))
    world.step(2)
    world.save(tmp_path / "w.sgworld")
    origin, seed, log = sg.World.open(tmp_path / "w.sgworld").snapshot().history
    again = sg.World(origin.parsed(), seed)
    for step, edit in log:
        again.step(step - again.step_count)
        logged_of(again).apply(edit)
    again.step(2)
    assert fingerprint(again) == fingerprint(world)


def test_an_interrupted_step_leaves_the_world_whole(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    world = grow(TRAIL, 3)
    inner = logged_of(world).simulation
    stages = [*inner._stepper._stages[:-1], Stage(None, interrupt)]  # noqa: SLF001  in place of `commit`
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(inner, "_stepper", Stepper(stages, [inner.given[3]]))
        world.step()
    world.step(3)
    assert fingerprint(world) == fingerprint(grow(TRAIL, 6))


def test_worlds_step_side_by_side_in_threads():
    text = "templates: {a: {flight: }}\nstart: {template: a, count: 2000, spread: 40}"
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: fingerprint(grow(text, 5)), range(3)))) == 1


def test_a_saved_world_holds_what_its_grammar_includes_and_no_folder_names(tmp_path):
    (tmp_path / "parts.yaml").write_text(TRAIL)
    (tmp_path / "main.yaml").write_text("include: parts.yaml\nstart: a")
    world = sg.World(sg.load(tmp_path / "main.yaml", overrides={"templates.b.size": 3}), seed=5)
    world.export(tmp_path / "w.sgworld")
    (tmp_path / "parts.yaml").unlink()
    opened = sg.World.open(tmp_path / "w.sgworld")
    assert (opened.grammar, opened.seed) == (world.grammar, 5)
    assert tmp_path.name not in zipfile.ZipFile(tmp_path / "w.sgworld").read("world.json").decode()


def tampered(tmp_path, name, change):
    path = tmp_path / "w.sgworld"
    grow(TRAIL, 3).save(path)
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    if name == "world.json":
        members[name] = json.dumps(json.loads(members[name]) | change)
    else:
        stream = io.BytesIO()
        np.save(stream, change(np.load(io.BytesIO(members[name]))))
        members[name] = stream.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("world.json", {"format": 99}, "newer than this sgsandbox"),
        ("world.json", {"things": 10**12}, "out of range"),
        ("world.json", {"things": 10**7}, "too small"),
        ("world.json", {"things": 5}, "wrong type or shape"),
        ("world.json", {"next_id": 2}, "things.id is out of range"),
        ("world.json", {"step": "soon"}, "not a whole number"),
        ("world.json", {"edits": [{"step": 0, "kind": "add", "count": 10**10}]}, "wrong type or shape"),
        ("things.template.npy", lambda array: array + 1, "things.template is out of range"),
        ("things.id.npy", lambda array: array[::-1], "the order of ids"),
        ("things.position.npy", lambda array: array * np.nan, "things.position is out of range"),
        ("things.orientation.npy", lambda array: array * 0, "an orientation"),
        ("things.born.npy", lambda array: array.astype(object), "wrong type or shape"),
        ("actors.row.npy", lambda array: array + 10**6, "actors.row is out of range"),
        ("actors.row.npy", lambda array: array + 1, "actors do not match"),
    ],
)
def test_a_damaged_world_is_refused(tmp_path, name, change, message):
    with pytest.raises(ValueError, match=message):
        sg.World.open(tampered(tmp_path, name, change))


def test_a_cut_or_scratched_file_is_refused_or_opens_unchanged(tmp_path):
    path, world = tmp_path / "w.sgworld", grow(TRAIL, 3)
    world.save(path)
    content = path.read_bytes()
    for place in range(0, len(content), 23):
        for damaged in (content[:place], content[:place] + b"\xa5" + content[place + 1 :]):
            path.write_bytes(damaged)
            try:
                assert fingerprint(sg.World.open(path)) == fingerprint(world)
            except ValueError as error:
                assert str(error).startswith("Cannot open")


def test_another_engine_version_warns(tmp_path):
    with pytest.warns(sg.WorldWarning, match="engine version 7"):
        assert sg.World.open(tampered(tmp_path, "world.json", {"engine": 7})).count() == 8


def test_removing_and_adding_one_at_a_time_touches_no_other_agent(monkeypatch):
    world, calls = grow("templates: {a: {flight: }}\nstart: {template: a, count: 300, spread: 30}"), []
    at_once = grow("templates: {a: {flight: }}\nstart: {template: a, count: 300, spread: 30}")
    monkeypatch.setattr(simulation, "close_gaps", lambda state, close=simulation.close_gaps: calls.append(close(state)))
    for number in range(0, 100, 2):
        world.remove([number])
        world.add("a", [number, 0, 0])
        assert world.count() == 300
    world.step(2)
    assert len(calls) == 1
    at_once.add("a", [[number, 0, 0] for number in range(0, 100, 2)])
    at_once.remove(range(0, 100, 2))
    at_once.step(2)
    assert fingerprint(world) == fingerprint(at_once)


def test_more_snapshot_ants_than_albums_are_saved_and_go_on(tmp_path):
    text = "templates: {nest: {role: nest}, food: {role: food}, ant: {mind: snapshots}}\n"
    world = grow(text + "terrain: {map: 'N....F', shapes: {template: ant, at: nest, count: 270}}", 1)
    world.save(tmp_path / "w.sgworld")
    opened = sg.World.open(tmp_path / "w.sgworld")
    world.step(9), opened.step(9)
    assert fingerprint(opened) == fingerprint(world)
