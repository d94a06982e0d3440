"""Flocking, beside the peers. Every time is the best of a few fresh worlds, since flocks soon gather into clumps."""

import math
import resource

import numpy as np

import sgsandbox as sg
from benchmarks.peers import mesa_boids, scipy_step
from benchmarks.timing import apart, row, seconds

BIRDS = "bird: {flight: }"


def side_for(agents):
    """Of the box in which 30 are within the default range of each."""
    return (agents * 4 / 3 * math.pi * 6**3 / 30) ** (1 / 3)


def box(agents, templates=BIRDS, *, wraps=True):
    side = side_for(agents)
    bounds = f"bounds: {{min: [0, 0, 0], max: {[side] * 3}, edge: wrap}}" if wraps else "ground: false"
    return f"""
    templates: {{{templates}}}
    world: {{limits: {{agents: 2e6}}, {bounds}}}
    start:
      - {{template: bird, count: {agents}, box: {side}, position: {[side / 2] * 3}}}
    """


def plane(agents, side, reach):
    return f"""
    templates: {{bird: {{view: {{max_distance: {reach}}}, flight: {{plane: xy}}}}}}
    world: {{bounds: {{min: [0, 0, 0], max: {[side] * 3}, edge: wrap}}}}
    start: {{template: bird, count: {agents}, box: [{side}, {side}, 0], position: {[side / 2] * 3}}}
    """


def step_time(text, steps, worlds=5):
    grammar = sg.loads(text)
    sg.World(sg.loads(box(3))).step()  # loads the kernels
    return min(seconds(sg.World(grammar).step, steps) for _ in range(worlds)) / steps


def settled_step_time(text, steps=5, worlds=5):
    """Without the first step, which takes the memory that later ones reuse."""
    times = []
    for _ in range(worlds):
        world = sg.World(sg.loads(text))
        world.step()
        times.append(seconds(world.step, steps) / steps)
    return min(times)


def time_and_peak(agents, worlds=5):
    settled_step_time(box(agents), worlds=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return settled_step_time(box(agents), worlds=worlds), peak


def scipy_time(agents, steps=5):
    """Of the same steps from the same state, after checking that it is the same rule."""
    side, dice = side_for(agents), np.random.default_rng(0)
    world = sg.World(sg.loads(box(agents)))
    world.step()
    birds = world.things()
    world.set("templates.bird.flight.random", 0)
    world.step()
    _, calm = scipy_step(birds.position % side, birds.velocity, side, dice, restlessness=0)
    assert np.quantile(np.abs(calm - world.things().velocity), 0.9999) < 1e-5

    def fly():
        state = birds.position % side, birds.velocity
        for _ in range(steps):
            state = scipy_step(*state, side, dice)

    return min(seconds(fly) for _ in range(2)) / steps


def mesa_time(agents, side, steps):
    def fly(model):
        for _ in range(steps):
            model.step()

    return min(seconds(fly, mesa_boids(agents, side, 6)) for _ in range(2)) / steps


def large():
    times = [apart("flocks", "time_and_peak(100_000)", NUMBA_NUM_THREADS=threads)[0] for threads in "212121"]
    two, one = min(times[::2]), min(times[1::2])
    peer = scipy_time(100_000)
    row("100,000 agents against SciPy", peer / two, "×", least=40, note=f"{two * 1e3:.1f} and {peer * 1e3:.0f} ms")
    row("the same, 2 threads against 1", one / two, "×", least=1.6, note=f"{one * 1e3:.1f} ms on one")
    million, peak = apart("flocks", "time_and_peak(1_000_000, 2)", NUMBA_NUM_THREADS="2")
    row("1,000,000 agents against 100,000", million / two, "×", most=13, note=f"{million * 1e3:.0f} ms")
    row("their peak memory", peak / 1e6, "MB", most=1000)


def small():
    side = math.sqrt(1000 * math.pi * 6**2 / 30)
    ours, peer = step_time(plane(1000, side, 6), 10, 20), mesa_time(1000, side, 10)
    row(
        "1,000 agents in a plane against Mesa",
        peer / ours,
        "×",
        least=500,
        note=f"{ours * 1e3:.2f} and {peer * 1e3:.0f} ms",
    )
    row(
        "400 agents, 150×150, range 15, the first 100 steps",
        step_time(plane(400, 150, 15), 100, 20) * 1e3,
        "ms",
        most=0.1,
    )
    row("3 agents", step_time(box(3), 5000) * 1e6, "µs", most=30)


def uneven():
    flock, hawks = box(100_000, wraps=False), f"{BIRDS}, hawk: {{flight: , view: {{max_distance: 60}}}}"
    usual = settled_step_time(flock)
    stray = settled_step_time(flock + "  - {template: bird, position: [1e6, 0, 0]}")
    row("100,000 agents and one a million units away", stray / usual, "×", most=1.5)
    wide = settled_step_time(
        box(100_000, hawks, wraps=False) + "  - {template: hawk, position: [70, 70, 70], count: 10}"
    )
    row("the same with 10 of a template that sees ten times as far", wide / usual, "×", most=1.5)
    for agents in (2000, 20_000):
        clump = f"templates: {{{BIRDS}}}\nstart: {{template: bird, count: {agents}, spread: 2, position: [0, 0, 50]}}"
        row(
            f"a clump of {agents:,} all in range, for each pair", settled_step_time(clump, 2, 2) / agents**2 * 1e9, "ns"
        )


def ants():
    trails = sg.load("ants-trails")
    sg.World(trails).step()
    row(
        "ants-trails, 10,000 steps",
        1e4 / min(seconds(sg.World(trails).step, 10_000) for _ in range(3)),
        "a second",
        least=9000,
    )
    # A hundred times the area, with a hundred times the piles and rocks.
    changes = {"side": 300, "terrain.shapes.1.scatter": 1000, "terrain.shapes.2.scatter": 3000}
    goals = sg.load("ants-goals", overrides=changes | {"terrain.shapes.3.count": 10_000})
    sg.World(sg.load("ants-goals")).step()
    row(
        "10,000 ants with goals on 300×300, 3,000 steps",
        3000 / seconds(sg.World(goals).step, 3000),
        "a second",
        least=200,
    )
