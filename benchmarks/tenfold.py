"""Every gallery grammar against ten of it side by side."""

import json
import time
import warnings
from copy import deepcopy

import sgsandbox as sg
from benchmarks.timing import apart, resident_bytes, row
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.resources import gallery
from sgsandbox.world import logged_of

TIMES = 10
ENDLESS_GAP = 400


def shifted(point, by):
    return [f"({point[0]}) + {by}", *point[1:]] if isinstance(point, list) else point


def copies(entries, width, shift):
    return [shift(deepcopy(entry), copy * width) for copy in range(TIMES) for entry in entries]


def shift_start(entry, by):
    return entry | {key: shifted(entry.get(key, [0, 0, 0]), by) for key in {"position", *({"line"} & entry.keys())}}


def shift_shape(shape, by):
    if by and isinstance(shape.get("at"), str):  # the first of these comes last, and serves all copies
        shape["count"] = 0
    cells = {"cells": [shifted(cell, by) for cell in shape["cells"]]} if "cells" in shape else {}
    return shape | cells | {key: shifted(shape[key], by) for key in ("at", "to") if key in shape}


def widened(name):
    """Its bounds, scents and terrain are ten times as wide, and what it starts with is repeated along them."""
    grammar = sg.load(name)
    tree, bounds, terrain = to_plain(grammar.effective), grammar.world.bounds, grammar.terrain
    width = terrain.sides[0] if terrain else bounds.max[0] - bounds.min[0] if bounds else ENDLESS_GAP
    changes = {"world.limits": {"agents": 2e6, "blocks": 2e7}}
    if bounds:
        changes["world.bounds.max"] = shifted(list(bounds.max), (TIMES - 1) * width)
    for key, scent in grammar.scents.items():
        if scent.max:
            width = width if bounds else scent.max[0] - scent.min[0]
            changes[f"scents.{key}.max"] = shifted(list(scent.max), (TIMES - 1) * width)
    if terrain and terrain.map:
        changes["terrain.map"] = [cells * TIMES for cells in terrain.map.rows]
    elif terrain:
        shapes = copies(tree["terrain"]["shapes"], width, shift_shape)
        changes["terrain.size"] = [width * TIMES, terrain.sides[1]]
        changes["terrain.shapes"] = sorted(shapes, key=lambda shape: isinstance(shape.get("at"), str))
    changes["start"] = copies(tree.get("start", []), width, shift_start)
    return sg.load(name, overrides=json.loads(json.dumps(changes)))


def grown(grammar):
    """Seconds, and the job: the steps of things that move or have rules, and the things that were made."""
    world, job, taken = sg.World(grammar), 0, 0.0
    for _ in range(grammar.steps):
        job += logged_of(world).simulation.read("actors")
        start = time.perf_counter()
        world.step()
        taken += time.perf_counter() - start
    return taken, job + logged_of(world).simulation.read("next_id")


def best_of(grammar):
    """A short run is repeated, since the first one waits mostly for fresh pages of memory."""
    sg.World(grammar).step()  # may compile
    first = grown(grammar)
    return min([first, *(grown(grammar) for _ in range(2 if first[0] < 2 else 0))])


def megabytes(name):
    """What the process gains by growing it once, and ten times over. Both stay, so neither reuses the other's."""
    grammars, worlds, gains = (sg.load(name), sg.load(name), widened(name)), [], []
    for grammar in grammars:
        before = resident_bytes()
        worlds.append(sg.World(grammar))
        worlds[-1].step(grammar.steps)
        gains.append((resident_bytes() - before) / 1e6)
    return gains[1:]  # the first also loads the kernels


def tenfold():
    warnings.simplefilter("error", sg.WorldWarning)
    for name in gallery():
        if (small := sg.load(name)).forms or small.links:  # these speak of fixed places, so a copy cannot be moved
            continue
        large = widened(name)
        (short, job), (long, large_job) = best_of(small), best_of(large)
        growth = large_job / job
        memory = "{:.1f} and {:.1f} MB".format(*apart("tenfold", f"megabytes({name!r})"))
        note = f"job × {growth:.1f}, {short:.2f} and {long:.2f} s, {memory}"
        row(f"{name} ten times over: time against the job", long / short / growth, "×", note=note)
