"""Ctrl-C at any moment is raised, and leaves the world as it is between two steps or edits."""

import contextlib
import gc
import inspect
import signal
import sys
import warnings
from random import Random

import pytest

import sgsandbox as sg
from sgsandbox.interrupts import Uninterrupted
from tests.random_grammars import Generator
from tests.support import fingerprint, grow, started

pytestmark = pytest.mark.filterwarnings("ignore::sgsandbox.errors.WorldWarning")
LATE = "templates: [b]\nstart: [" + "{template: b, count: 2, spread: 9, step: 2}, " * 5 + "]"


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@contextlib.contextmanager
def ctrl_c_at(moment):
    """A moment is the start or the return of a call, of which numba's own are many. Gives how many there were."""
    seen = [0]

    def count(frame, event, argument):
        if frame.f_code.co_flags & inspect.CO_GENERATOR:  # Python checks for no signal as it throws one away
            return
        seen[0] += 1
        if seen[0] == moment:
            signal.raise_signal(signal.SIGINT)

    gc.disable()  # the finalisers of other tests' objects would swallow it
    sys.setprofile(count)
    try:
        yield seen
    finally:
        try:
            sys.setprofile(None)
        finally:
            gc.enable()


def actions_for(seed):
    generator = Generator(seed)
    grammar = sg.loads(generator.text())
    world, actions = sg.World(grammar), []
    for _ in range(3):
        edit = generator.edit(world)
        for action in (edit, lambda world: world.step(3), lambda world: world.restore(world.snapshot())):
            with contextlib.suppress(ValueError):  # the world may be full
                action(world)
                actions.append(action)
    return grammar, actions, world


@pytest.mark.parametrize("seed", range(8))
def test_at_seeded_moments_of_steps_and_edits(seed):
    grammar, actions, unbroken = actions_for(seed)
    world, random, interrupted = sg.World(grammar), Random(seed), 0
    for action in actions:
        before = world.snapshot()
        with ctrl_c_at(0) as moments:
            action(world)
        after = world.snapshot()
        expected = fingerprint(world), world.metrics("made", "dropped"), len(after.history.log)
        for moment in [random.randint(1, moments[0]) for _ in range(7)]:
            world.restore(before)
            try:
                with ctrl_c_at(moment) as seen:
                    action(world)
                assert seen[0] < moment, "it was swallowed"
            except KeyboardInterrupt:
                interrupted += 1
            world.step(after.contents.step - world.step_count)
            if len(world.snapshot().history.log) < len(after.history.log):
                action(world)
            assert (fingerprint(world), world.metrics("made", "dropped"), len(world.snapshot().history.log)) == expected
    assert fingerprint(world) == fingerprint(unbroken) and interrupted >= 30


def test_at_every_moment_of_a_step_that_has_start_entries():
    expected, world = fingerprint(grow(LATE, 2)), grow(LATE, 1)
    with ctrl_c_at(0) as moments:
        world.step()
    for moment in range(1, moments[0] - 5):
        world = grow(LATE, 1)
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(moment):
            world.step()
        world.step(2 - world.step_count)
        assert fingerprint(world) == expected


def test_no_python_runs_within_the_call_of_a_kernel_so_none_can_be_interrupted_there():
    text = "templates: {b: {}, a: {flight: {}, rules: {produce: b}}}\nstart: a"
    grow(text, 3)
    world, called = grow(text), set()
    sys.setprofile(lambda frame, event, argument: called.add(frame.f_code.co_name))
    world.step()
    sys.setprofile(None)
    assert "take" in called and not called & {"__get__", "typeof_pyval", "typeof", "__getattr__"}


def test_a_long_run_ends_after_the_step_that_was_interrupted():
    world = grow("templates: {a: {flight: }}\nstart: a", 1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(5000):
        world.step(10**9 - 1)
    assert 1 < world.step_count < 5000


def test_a_warning_that_is_set_to_raise_loses_no_start_entry():
    world = grow(LATE.replace("[b]", "{b: , a: {flight: }}").replace("2}, ]", "2}, {template: a, step: 2}]"))
    world.set("world.limits.blocks", 3)
    with warnings.catch_warnings(action="error"), pytest.raises(sg.WorldWarning):
        world.step(5)
    assert (world.step_count, world.count("a")) == (2, 1)


def test_other_handlers_are_held_too_and_each_is_called():
    calls = []
    before = signal.signal(signal.SIGTERM, lambda *details: calls.append("handler"))
    with pytest.raises(KeyboardInterrupt), Uninterrupted():
        with Uninterrupted():
            signal.raise_signal(signal.SIGINT)
            signal.raise_signal(signal.SIGTERM)
        calls.append("work")
    signal.signal(signal.SIGTERM, before)
    assert calls == ["work", "handler"]


def test_the_command_line_does_not_wait_for_the_compiler(tmp_path):
    patch = """
    from numba.core.dispatcher import Dispatcher
    def compile(dispatcher, signature, compile=Dispatcher.compile):
        if dispatcher.py_func.__name__ == "move":
            signal.raise_signal(signal.SIGINT)
            print("went on compiling", file=__import__("sys").stderr)
        return compile(dispatcher, signature)
    Dispatcher.compile = compile
    """
    with started(patch, "run", "wall", "--record", "a.csv", "--measures", "agents", folder=tmp_path) as process:
        told = process.stderr.read()
    assert told.endswith("Stopped.\n") and "went on" not in told
    assert process.returncode == 1 and (sys.platform == "win32" or list(tmp_path.iterdir()) == [])
