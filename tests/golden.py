"""Hashes of grown worlds, which are the same on every computer. A hash changes only together with the engine version.

As a script it compares them all, which needs nothing but a Python that can import sgsandbox and pytest.
"""

import hashlib
import sys

import sgsandbox as sg
from tests.support import SAMPLES, fingerprint

DEFAULTS = (
    "templates: {a: {flight: , rules: {when: {chance: 0.1}, produce: b}}, b: }\n"
    "start: {template: a, count: 40, spread: 9}"
)
# Source, steps, engine, hash.
WORLDS = [
    ("grammar-1.yaml", 60, 1, "67cccc33c48e1ad6"),
    ("grammar-1.yaml", 60, 2, "6b8b38ee3f9a4689"),
    ("corrected-1.yaml", 24, 2, "c86f59eb31e6e4df"),  # with a GLB surface of nested turns
    (DEFAULTS, 300, 2, "742755328dd9b6ac"),
    ("slime", 60, 2, "a3351440d7676f0c"),
    ("termite-mound", 60, 2, "edd8bfb6f0295ddb"),
    ("couzin", 60, 2, "bd9e58b1c5c547b7"),
    ("starlings", 60, 2, "77352fe8d4a2daee"),
    ("swarm-chemistry", 20, 2, "02ccac0f87f3741e"),
    ("differential-growth", 150, 2, "8172cbeac7976018"),
    ("lampshade", 60, 2, "3b7b14d0fb0c6ada"),
    ("pavilion", 60, 2, "691ff11b6055c89a"),
    ("vines", 60, 2, "3d7f0c26dcf02e8f"),
    ("tree", 60, 2, "6698876a805e0dae"),
]
COLONIES = [
    ("ants-trails", 1200, 2, "98037d627e5e93c8"),
    ("ants-goals", 1800, 2, "a90c1c9abd9524f5"),
    ("ants-scripted", 60, 2, "60082e1f87c68a12"),
    ("ants-snapshots", 240, 2, "6847e361b0cbbbb8"),
]


def hash_of(source, steps, engine):
    overrides = {".engine": engine}
    if source == DEFAULTS:
        grammar = sg.loads(source, overrides=overrides)
    else:
        grammar = sg.load(SAMPLES / source if source.endswith(".yaml") else source, overrides=overrides)
    world = sg.World(grammar)
    world.step(steps)
    if not grammar.terrain:
        return fingerprint(world)
    scents = b"".join(world.scent(name).tobytes() for name in grammar.scents)
    return hashlib.sha256(fingerprint(world).encode() + scents).hexdigest()[:16]


def mismatches(cases):
    return [(*case, found) for *case, expected in cases if (found := hash_of(*case)) != expected]


if __name__ == "__main__":
    wrong = mismatches(WORLDS + COLONIES)
    print(*wrong, f"{len(wrong)} of {len(WORLDS + COLONIES)} hashes differ", sep="\n")
    sys.exit(bool(wrong))
