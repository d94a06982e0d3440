"""The timeline and undo, without any drawing."""

import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sgsandbox as sg
from sgsandbox.app.model.document import Document
from sgsandbox.app.model.session import PickedThing, Session
from sgsandbox.engine.simulation import Simulation
from sgsandbox.history.log import History
from sgsandbox.history.replay import MOST_CHECKPOINTS, Replayer
from sgsandbox.world import world_around
from tests.support import fingerprint

TEXT = """
templates:
  moth: {flight: {flocks_with: [moth, dust]}, rules: [{when: {near: {dust: 0}}, produce: dust}]}
  dust: {lifespan: 12 + height}
start: {template: moth, count: 4, spread: 3}
"""


def caught_up(session):
    session.tick(0)
    while session.runner.busy:
        time.sleep(0.001)
        session.tick(0)
    assert session.runner.failure is None
    return world_around(session.runner.replayer.current)


def act(session, action, number):
    things = caught_up(session).things()
    place = number % max(len(things), 1)
    if action == "place":
        session.place(("moth", "dust")[number % 2], np.array([number, 1.0, 2.0]))
    elif action == "change":
        session.change("Change", {("templates", "moth", "flight", "random"): 0.01 + number / 10})
    elif action == "clear":
        session.clear_built()
    elif len(things):
        thing = PickedThing(
            things.id[place].item(), things.template[place], things.position[place], session.step - things.age[place]
        )
        if action == "move":
            session.move(thing, np.array([number, 0.0, 7.0]))
        else:
            session.remove("Remove", things.id[[place]], [thing])
    session.end_gesture()


actions = st.lists(
    st.tuples(st.sampled_from(["place", "change", "clear", "move", "remove"]), st.integers(0, 9), st.integers(0, 4)),
    min_size=1,
    max_size=6,
)


@settings(max_examples=25)
@given(actions, st.booleans())
def test_scrubbing_undo_and_saving_give_back_the_same_worlds(tmp_path_factory, script, checkpoints):
    session, seen, before = Session.of(sg.loads(TEXT)), {}, []
    if not checkpoints:
        session.runner.replayer = Replayer(budget=0)
    for action, number, steps in script:
        for _ in range(steps):
            seen[session.step] = fingerprint(caught_up(session))
            session.runner.replayer.keep_checkpoint()
            session.go_to(session.step + 1)
        state, undos = (session.step, fingerprint(caught_up(session))), len(session.undos)
        act(session, action, number)
        before += [state] * (len(session.undos) - undos)
    end = session.step + 15
    seen[session.step] = fingerprint(caught_up(session))
    session.go_to(end)
    seen[end] = fingerprint(caught_up(session))

    for step in sorted(seen, key=lambda step: step * 7 % 5):
        session.go_to(step)
        assert fingerprint(caught_up(session)) == seen[step]
    for step, expected in reversed(before):
        session.undo()
        session.go_to(step)
        assert fingerprint(caught_up(session)) == expected
    for _ in before:
        session.redo()
    session.go_to(end)
    assert fingerprint(caught_up(session)) == seen[end]

    path, document = tmp_path_factory.mktemp("saved") / "scene.sgworld", Document(session, None)
    document.save(path, {}).result()
    for reopened in (Document.open(path).session, Document.recover(document.unsaved_work()).session):
        for step in (end, min(seen)):
            reopened.go_to(step)
            assert fingerprint(caught_up(reopened)) == seen[step]
        reopened.runner.close()
    document.save(path.with_suffix(".yaml"), {}).result()
    regrown = sg.World(sg.load(path.with_suffix(".yaml")))
    regrown.step(regrown.grammar.steps)
    assert fingerprint(regrown) == fingerprint(caught_up(session))
    session.runner.close()


def test_an_edit_in_the_past_keeps_the_later_changes_of_the_text():
    session = Session.of(sg.loads(TEXT))
    session.go_to(10)
    session.change("Colour", {("templates", "moth", "color"): "red"})
    session.go_to(5)
    assert caught_up(session).things("moth").color[0].tolist() != [1, 0, 0]
    session.clear_built()
    assert caught_up(session).things("moth").color[0].tolist() == [1, 0, 0]
    assert session.furthest_step == 5


def test_checkpoints_stay_within_their_memory_and_spread_out():
    replayer, history = Replayer(budget=600_000), History.beginning_with(sg.loads(TEXT))
    while not replayer.advance(history, 600):
        replayer.keep_checkpoint()
        assert replayer.size() <= 600_000
    steps = [0, *sorted(each.contents.step for each in replayer.checkpoints)]
    assert 3 < len(steps) <= MOST_CHECKPOINTS
    assert np.diff(steps).max() < 3 * 600 / len(steps)


def test_a_slow_step_blocks_neither_time_nor_edits(monkeypatch):
    session, gate = Session.of(sg.loads(TEXT)), threading.Event()
    caught_up(session)
    monkeypatch.setattr(Simulation, "step", lambda self, go=Simulation.step: gate.wait() and go(self))
    session.running = True
    for _ in range(100):
        session.tick(0.05)
    session.place("dust", np.array([50.0, 0, 0]))
    assert (session.frame.step, session.step) == (0, 1)
    session.running = False
    gate.set()
    assert [50, 0, 0] in caught_up(session).things("dust").position.tolist()


def test_growth_is_not_skipped_by_a_wait_for_the_engine_or_by_a_stalled_frame(monkeypatch):
    gate = threading.Event()
    monkeypatch.setattr("sgsandbox.engine.simulation.wait_for_kernels", lambda compiled: gate.wait())
    session = Session.of(sg.loads(TEXT + "steps: 40"))
    session.running = True
    session.tick(0)
    session.tick(9)
    gate.set()
    assert caught_up(session).step_count == 0
    session.runner.steps_per_second = 1000
    session.tick(9)
    assert session.running and session.step == session.speed / 2


@pytest.mark.parametrize(("steps", "end"), [("steps: 7", 7), ("", 30)])
def test_a_run_pauses_at_the_grammars_own_length(steps, end):
    session = Session.of(sg.loads(TEXT + steps))
    caught_up(session)
    session.running = True
    for _ in range(30):
        session.tick(0.05)
        caught_up(session)
    assert session.step == end
