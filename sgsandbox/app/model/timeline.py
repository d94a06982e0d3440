"""Bringing a world to any step of a story, exactly, from checkpoints in bounded memory."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sgsandbox.engine.edits import Logged
from sgsandbox.grammar.loading import from_source
from sgsandbox.grammar.parse.source import Source
from sgsandbox.world import Snapshot, World

CHECKPOINT_BYTES = 256_000_000
_MOST_CHECKPOINTS = 200
_LEAST_INTERVAL = 0.1  # seconds of stepping


class Story(NamedTuple):
    """All that decides a world. Stories share their parts, which are compared by identity."""

    origin: Source
    seed: int
    log: tuple[Logged, ...] = ()


def _leads_to(past: Story, past_step: int, story: Story, step: int) -> bool:
    """Whether a world with this past can become the story's world at `step` by going on."""
    done = len(past.log)
    return (
        past.origin is story.origin
        and past.seed == story.seed
        and past_step <= step
        and done <= len(story.log)
        and (done == 0 or past.log[-1].edit is story.log[done - 1].edit)  # an edit has only one past
        and (done == len(story.log) or story.log[done].step >= past_step)
    )


def story_of(snapshot: Snapshot) -> Story:
    return Story(snapshot.history.origin, snapshot.contents.seed, snapshot.history.log)


class Timeline:
    def __init__(self, known: Sequence[Snapshot] = (), budget: int = CHECKPOINT_BYTES) -> None:
        self.world: World | None = None
        self.checkpoints = list(known)
        self.warnings: list[str] = []
        self._budget = budget
        self._since_checkpoint = 0.0
        self._interval = _LEAST_INTERVAL

    def toward(self, story: Story, step: int) -> bool:
        """Does one piece of the way, and returns whether the world is there."""
        world = self._nearest(story, step)
        world._simulation.warn = self.warnings.append
        while len(world._log) < len(story.log) and story.log[len(world._log)].step <= world.step_count:
            world._edit(story.log[len(world._log)].edit)
        if world.step_count == step:
            return True
        started = time.perf_counter()
        world.step()
        self._since_checkpoint += time.perf_counter() - started
        if self._since_checkpoint > self._interval:
            self._keep(world)
        return False

    def _nearest(self, story: Story, step: int) -> World:
        world = self.world
        if world and not _leads_to(Story(world._origin, world.seed, world._log), world.step_count, story, step):  # type: ignore[arg-type]
            world = None
        if world is None or step > world.step_count + 1:
            usable = [each for each in self.checkpoints if _leads_to(story_of(each), each.contents.step, story, step)]
            best = max(usable, key=lambda each: (each.contents.step, len(each.history.log)), default=None)
            if best and (world is None or best.contents.step > world.step_count):
                world = World._restored(best)
        if world is None:
            world = World(from_source(story.origin), story.seed)
            world._origin = story.origin
        self.world = world
        return world

    def _keep(self, world: World) -> None:
        started = time.perf_counter()
        snapshot = world.snapshot()
        self._since_checkpoint = 0.0
        self._interval = max(_LEAST_INTERVAL, 20 * (time.perf_counter() - started))
        story, step = story_of(snapshot), snapshot.contents.step
        self.checkpoints.append(snapshot)
        while len(self.checkpoints) > _MOST_CHECKPOINTS or self.size() > self._budget:
            del self.checkpoints[self._least_useful(story, step)]

    def size(self) -> int:
        return sum(each.contents.nbytes for each in self.checkpoints)

    def _least_useful(self, story: Story, step: int) -> int:
        """One of an abandoned story, or else the one whose neighbours are closest together."""
        steps = [each.contents.step for each in self.checkpoints]
        for index, each in enumerate(self.checkpoints):
            if not _leads_to(story_of(each), steps[index], story, step):
                return index
        ordered = sorted(steps)
        gaps = [after - before for before, after in zip([0, *ordered], ordered[1:], strict=False)]
        return steps.index(ordered[gaps.index(min(gaps))]) if gaps else 0
