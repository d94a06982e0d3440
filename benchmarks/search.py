"""Prints the figures of docs/exploring.md: evolve against random search with the same number of runs.

A search's first batch is pure chance, so one batch of all the runs is a random search.
Name words to run only the cases that have them all: `python -m benchmarks.search tree map`.
"""

import sys
import tempfile
from statistics import median

import sgsandbox as sg
from sgsandbox.explore import evolve

RUNS, SEEDS = 160, range(1, 6)
SHOOT, SEARCHER = "templates.shoot", "templates.searcher"
TREE = {
    "angle": None,
    "taper": None,
    f"{SHOOT}.flight.random": "0..0.3",
    f"{SHOOT}.flight.direction": "0..0.1",
    f"{SHOOT}.flight.separation": "0..0.1",
    f"{SHOOT}.flight.urges.0.pace": "0.1..1.2",
}
TRAILS = {
    "evaporation": None,
    **{f"templates.ant.mind.trails.{key}": "0..1" for key in ("cut_down", "momentum", "stray", "laden_stray")},
}
BOIDS = {
    "trust": None,
    "lasting": "10..200",
    f"{SEARCHER}.flight.random": "0..0.5",
    f"{SEARCHER}.view.max_angle": "10..180",
    f"{SEARCHER}.view.max_distance": "2..12",
    "templates.carrier.flight.cohesion": "0..0.05",
}
CASES = {
    "tree, best height / blocks": ("tree", {"forks": 5}, TREE, {"maximise": "height / blocks"}),
    "ants-trails, best delivered": ("ants-trails", {"ants": 200, "steps": 1500}, TRAILS, {"maximise": "delivered"}),
    "ants-boids, best count_crumb": ("ants-boids", {}, BOIDS, {"maximise": "count_crumb"}),
    "tree, cells of a map": ("tree", {"forks": 5}, TREE, {"map": ["width=0..100", "height=0..100"], "cells": 12}),
}


def found(name, overrides, vary, aim, seed, batch):
    grammar = sg.load(name, overrides=overrides | {"seed": seed})
    with tempfile.TemporaryDirectory() as out:
        rows = evolve(grammar, vary, out=out, runs=RUNS, batch=batch, pictures=False, **aim)
    return len(rows) if "map" in aim else rows[0]["score"]


for title, case in CASES.items():
    if all(word in title for word in sys.argv[1:]):
        searched, by_chance = ([found(*case, seed, batch) for seed in SEEDS] for batch in (8, RUNS))
        wins = sum(first > second for first, second in zip(searched, by_chance, strict=True))
        print(f"{title}: evolve wins with {wins} of {len(SEEDS)} seeds")
        for method, results in (("evolve", searched), ("random", by_chance)):
            print(f"  {method}: median {median(results):.4g} of", *(f"{each:.4g}" for each in results), flush=True)
