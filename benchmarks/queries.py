"""Formulas over neighbours, beside the built-in flock and beside SciPy; and steering from Python."""

from functools import partial

import numpy as np

import sgsandbox as sg
from benchmarks.flocks import box, settled_step_time, side_for
from benchmarks.peers import scipy_particle_life
from benchmarks.timing import apart, resident_bytes, row, seconds

AGENTS = 100_000
KINDS, CORE, REACH = 5, 1.8, 6
PARTICLES = f"""bird: {{
    counters: {{kind: id % {KINDS}, prey: (id + 1) % {KINDS}}}, view: {{max_angle: 180}},
    let: {{
      push: "sum(bird, (distance / {CORE} - 1) * unit(offset), within={CORE})",
      pull: "sum(bird, (0.8 * (other.kind == kind) + 0.4 * (other.kind == prey) - 0.2 * (other.prey == kind))
        * (1 - abs(distance - {(REACH + CORE) / 2}) / {(REACH - CORE) / 2}) * unit(offset), beyond={CORE})"}},
    flight: {{velocity: 0.7 * velocity + 0.03 * (push + pull)}}}}"""
STARLINGS = """bird: {view: {max_distance: 1e6, max_angle: 180},
    flight: {velocity: "unit(velocity + sum(bird, other.velocity + 0.02 * offset, nearest=7))"}}"""


def _scipy_timer():
    """After checking that it is the same rule."""
    world, side = sg.World(sg.loads(box(AGENTS, PARTICLES))), side_for(AGENTS)
    world.step()
    before = world.things()
    kinds = before.counters["kind"].astype(int)
    pulls = sum(pull * np.roll(np.eye(KINDS), shift, 1) for shift, pull in ((0, 0.8), (1, 0.4), (-1, -0.2)))
    state = before.position % side, before.velocity, kinds, pulls, side, CORE, REACH
    world.step()
    assert np.abs(scipy_particle_life(*state)[1] - world.things().velocity).max() < 1e-6
    return partial(seconds, scipy_particle_life, *state)


def _among_blocks(blocks):
    return f"""
    templates: {{stone: , bird: {{view: {{max_distance: 1e6, max_angle: 180}},
      flight: {{velocity: "0.1 * nearest(stone, unit(offset))"}}}}}}
    world: {{ground: false}}
    start: [{{template: stone, count: {blocks}, box: 200}}, {{template: bird, count: 1000, box: 400}}]
    """


def queries():
    # A shared machine's speed changes from second to second, so a ratio is the median of those of several turns.
    timers = [partial(settled_step_time, box(AGENTS, *each), worlds=1) for each in ((), [PARTICLES], [STARLINGS])]
    timers.insert(2, _scipy_timer())
    flock, life, peer, nearest = np.array([[timer() for timer in timers] for _ in range(21)]).T
    for work, slower, faster, goal in (
        ("Particle Life against the default flock", life, flock, {"most": 3}),
        ("SciPy against that", peer, life, {"least": 10}),
        ("nearest=7 at any distance against the default flock", nearest, flock, {"most": 4}),
    ):
        note = f"{np.median(slower) * 1e3:.0f} and {np.median(faster) * 1e3:.0f} ms"
        row(work, np.median(slower / faster), "×", **goal, note=note)
    few, many = (settled_step_time(_among_blocks(blocks), 20, 2) for blocks in (1000, 1_000_000))
    row("1,000 agents find the nearest of 1,000,000 blocks", many * 1e3, "ms", note=f"{few * 1e3:.2f} ms among 1,000")


def steered(steps):
    """Seconds for each update, and the process's growth in bytes for each velocity."""
    world = sg.World(sg.loads("templates: {a: {flight: {velocity: velocity}}}\nstart: {template: a, count: 1000}"))
    ids, velocities = world.things().id, np.random.default_rng(0).normal(size=(1000, 3))
    world.update(ids, velocity=velocities)
    world.step()
    before, spent = resident_bytes(), 0.0
    for _ in range(steps):
        spent += seconds(world.update, ids, velocity=velocities)
        world.step()
    return spent / steps, (resident_bytes() - before) / steps / len(ids)


def updates():
    for steps in (1000, 10_000):
        each, size = apart("queries", f"steered({steps})")
        row(
            f"updating 1,000 velocities before each of {steps:,} steps", each * 1e6, "µs", note=f"{size:.1f} bytes each"
        )
