"""The trials of colonies, which the tests judge and benchmarks/colony.py reports."""

import sgsandbox as sg


def metrics_at(name, seed, *steps, **overrides):
    world = sg.World(sg.load(name, overrides=overrides), seed)
    for step in steps:
        world.step(step - world.step_count)
        yield world.metrics()


def at_the_food(grammar, seed):
    world = sg.World(grammar, seed)
    while "first_found" not in world.metrics("first_found"):
        world.step(20)
    return world


def gets_home(grammar, seed):
    """Within three times the steps of the way out."""
    world = at_the_food(grammar, seed)
    world.step(4 * world.metrics("first_found")["first_found"] - world.step_count)
    return "first_delivered" in world.metrics("first_delivered")


def share_of_near_branch(seed, **parameters):
    world = sg.World(sg.load("double-bridge", overrides=parameters), seed)
    world.step(2500)
    sides = []
    for _ in range(10):
        world.step(50)
        ants = world.things("ant").counters
        sides += ants["side"][ants["leg"] == 5].tolist()
    return sides.count(-1) / len(sides)
