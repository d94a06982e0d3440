"""Stepping with a progress bar."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sgsandbox.world import World

_PATIENCE = 1.0  # seconds before a run counts as long
_LINE_EVERY = 5.0  # seconds, where there is no terminal to draw a bar in


def grow(world: "World", steps: int) -> None:
    last = world.step_count + steps
    world.step(min(steps, 1))  # may compile, which says nothing about the run's length
    _step_for(world, last, _PATIENCE)
    if world.step_count == last:
        return
    if not sys.stderr.isatty():
        while world.step_count < last:
            print(f"step {world.step_count:,} of {last:,}, {world.count():,} things", file=sys.stderr)
            _step_for(world, last, _LINE_EVERY)
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("", total=steps)
        while world.step_count < last:
            text = f"step {world.step_count:,} of {last:,}, {world.count():,} things"
            progress.update(task, completed=steps - (last - world.step_count), description=text)
            _step_for(world, last, 0.1)


def _step_for(world: "World", last: int, seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while world.step_count < last and time.monotonic() < deadline:
        world.step()
