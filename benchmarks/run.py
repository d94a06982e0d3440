"""Prints the figures of docs/speed.md. Run it on an otherwise idle machine."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import sgsandbox as sg
from sgsandbox.app.model.frames import Reporter
from sgsandbox.app.view.picking import pick
from sgsandbox.render.camera import Camera


def best_of(runs: int, work: Callable[[], object]) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def step_time(text: str, steps: int) -> float:
    """The best of three, each from a fresh world, since a flock soon gathers into denser clumps."""
    times = []
    for _ in range(3):
        world = sg.World(sg.loads(text))
        world.step()
        times.append(best_of(1, partial(world.step, steps)) / steps)
    return min(times)


def flock(agents: int) -> str:
    side = (agents * 4 / 3 * math.pi * 6**3 / 30) ** (1 / 3)
    return f"""
    templates: {{bird: {{flight: }}}}
    start: {{template: bird, count: {agents}, box: {side}}}
    world: {{bounds: {{min: {[-side / 2] * 3}, max: {[side / 2] * 3}, edge: wrap}}}}
    """


def builders(blocks: int) -> str:
    return f"""
    templates:
      brick:
      builder: {{flight: , rules: {{when: {{sees: {{brick: {{max: 20}}}}}}, produce: brick}}}}
    start:
      - {{template: builder, count: 1000, spread: 100, position: [0, 0, 100]}}
      - {{template: brick, count: {blocks}, box: 200, position: [5000, 0, 100]}}
    """


def command(*arguments: str | Path) -> float:
    line = [sys.executable, "-m", "sgsandbox", *map(str, arguments)]
    return best_of(3, partial(subprocess.run, line, capture_output=True))


def slowest_refusal(folder: Path) -> float:
    sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))
    from test_input import BOMBS

    for index, text in enumerate(BOMBS.values()):
        (folder / f"{index}.yaml").write_text(text)
    return max(command("check", path) for path in folder.glob("*.yaml"))


def picking_time() -> float:
    """The slowest of twenty rays into a million cubes that lie in no order."""
    world = sg.World(sg.loads("templates: [cube]\nstart: {template: cube, count: 1e6, box: 200}"))
    groups = [group for group in Reporter().frame(world._simulation, None, 0).groups.values() if group]
    camera = Camera(target=(0, 0, 50), distance=400)
    rays = [camera.ray(x / 20, 0, 1.5) for x in range(-10, 10)]
    return max(best_of(3, partial(pick, groups, camera.eye, ray, 0.003)) for ray in rays)


def main() -> None:
    print(f"3 agents, a step: {step_time(flock(3), 5000) * 1e6:.0f} µs")
    print(f"100,000 agents, a step: {step_time(flock(100_000), 5) * 1e3:.0f} ms")
    for blocks in (0, 1_000_000):
        print(f"1,000 builders beside {blocks:,} blocks, a step: {step_time(builders(blocks), 50) * 1e3:.2f} ms")
    print(f"picking among 1,000,000 blocks: {picking_time() * 1e3:.0f} ms")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(f"check tree: {command('check', 'tree'):.2f} s")
        print(f"run tree --json: {command('run', 'tree', '--json'):.2f} s")
        print(f"run tree -o tree.png: {command('run', 'tree', '-o', folder / 'tree.png'):.2f} s")
        print(f"slowest refusal of an oversized grammar: {slowest_refusal(folder):.2f} s")


if __name__ == "__main__":
    main()
