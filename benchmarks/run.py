"""Prints the figures of docs/speed.md, or of the parts that are named. Run it on an otherwise idle machine."""

import argparse
from importlib import import_module

from sgsandbox.world.kernel_examples import compile_all

# Each part is a function of that name in its module.
USUAL = {
    "large": "flocks",
    "small": "flocks",
    "uneven": "flocks",
    "ants": "flocks",
    "queries": "queries",
    "updates": "queries",
    "links": "structures",
    "forms": "structures",
    "blocks": "blocks",
    "commands": "commands",
    "window": "window",
    "tenfold": "tenfold",
}
ON_REQUEST = {"drawing": "drawing", "hour": "window", "starts": "release", "steps": "release"}

if __name__ == "__main__":
    parts = USUAL | ON_REQUEST
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="*", choices=[*parts, []], metavar="PART", help=", ".join(parts))
    chosen = parser.parse_args().part or USUAL
    compile_all()  # or the rest of the engine would be compiled in the background, while the times are taken
    for part in chosen:
        getattr(import_module(f"benchmarks.{parts[part]}"), part)()
