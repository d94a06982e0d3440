"""Measures the ant colonies over many seeds, and prints the figures of docs/colony.md."""

from statistics import median

import sgsandbox as sg
from devtools.colony_trials import gets_home, metrics_at, share_of_near_branch


def spread(values):
    return f"{median(values):,.1f} [{min(values):,.1f} to {max(values):,.1f}]"


def trails(name):
    halves, ends = zip(*(metrics_at(name, seed, 5000, 10_000) for seed in range(10)), strict=True)
    print(f"{name}: shortest path {ends[0]['shortest_path']}")
    print("  first found", spread([each["first_found"] for each in ends]))
    print("  delivered by 5,000", spread([each["delivered"] for each in halves]))
    print("  delivered by 10,000", spread([each["delivered"] for each in ends]))
    print("  late trip", spread([each["trip_length"] for each in ends]))


def wall():
    """Ants that were past the wall still arrive, so deliveries count only from 200 steps after it."""
    before, pauses, after = [], [], []
    for seed in range(10):
        steps = (4999, *range(5200, 7001, 10), 10_000)
        first, *later, last = metrics_at("ants-trails-best", seed, *steps)
        pauses.append(200 + 10 * sum(each["delivered"] == later[0]["delivered"] for each in later))
        before.append(first["trip_length"])
        after.append(last["trip_length"])
    print(f"ants-trails-best: shortest path {first['shortest_path']}, then {last['shortest_path']}")
    print("  trip before the wall", spread(before))
    print("  delivers again after", spread(pauses))
    print("  trip at 10,000", spread(after))


def goals():
    totals = {
        mark: [next(metrics_at("ants-goals", seed, 6000, mark=mark))["delivered"] for seed in range(20)]
        for mark in (10, 0)
    }
    wins = sum(with_scent > without for with_scent, without in zip(totals[10], totals[0], strict=True))
    print(f"ants-goals by step 6,000: with scent {spread(totals[10])}, without {spread(totals[0])}; more in {wins}/20")


def snapshots():
    for method in ("panoramic", "keer", "blind"):
        for colors in (20, 4):
            changes = {"colors": colors, "templates.ant.mind.snapshots.method": method}
            grammar = sg.load("ants-snapshots", overrides=changes)
            print(f"ants-snapshots, {method}, {colors} colours: {sum(gets_home(grammar, s) for s in range(100))}/100")


def bridge():
    for parameters in ({"ratio": 1}, {"ratio": 2}, {"ratio": 2, "marking": 0}):
        shares = [share_of_near_branch(seed, **parameters) for seed in range(40)]
        near, far = sum(share > 0.8 for share in shares), sum(share < 0.2 for share in shares)
        print(f"double-bridge {parameters}: of 40 colonies {near} settle on the near branch, {far} on the far one")


if __name__ == "__main__":
    snapshots()
    bridge()
    goals()
    wall()
    trails("ants-trails")
    trails("ants-trails-large")
