"""Bringing a world to any step of a history, exactly, from checkpoints in bounded memory.

Recipes, films, agents' paths and the window all get their worlds from here, so a world records nothing as it steps.
"""

import time
from collections.abc import Iterator, Sequence

from sgsandbox.history.log import History, LoggedSimulation, Snapshot

TASK = "Growing it again"
CHECKPOINT_BYTES = 256_000_000
MOST_CHECKPOINTS = 200
_LEAST_INTERVAL = 0.1  # seconds of stepping


def _leads_to(past: History | LoggedSimulation, past_step: int, history: History, step: int) -> bool:
    """Whether a world with this past can become the history's world at `step` by going forward."""
    done = len(past.log)
    return (
        past.origin is history.origin
        and past.seed == history.seed
        and past_step <= step
        and done <= len(history.log)
        and (done == 0 or past.log[-1].edit is history.log[done - 1].edit)  # an edit has only one past
        and (done == len(history.log) or history.log[done].step >= past_step)
    )


class Replayer:
    """With a `budget` of 0 bytes it keeps no checkpoints, and going back starts from step 0."""

    def __init__(self, known: Sequence[Snapshot] = (), budget: int = CHECKPOINT_BYTES) -> None:
        self.current: LoggedSimulation | None = None
        self.checkpoints = list(known)
        self.warnings: list[str] = []  # of limits that were reached
        self._budget = budget
        self._since_checkpoint = 0.0
        self._interval = _LEAST_INTERVAL

    def advance(self, history: History, step: int) -> bool:
        """Takes at most one step, and returns whether `current` was already the history's world at `step`."""
        self.current = current = self._nearest(history, step)
        current.simulation.warn = self.warnings.append
        while len(current.log) < len(history.log) and history.log[len(current.log)].step <= current.step_count:
            current.apply(history.log[len(current.log)].edit)
        if current.step_count == step:
            return True
        started = time.perf_counter()
        current.simulation.step()
        self._since_checkpoint += time.perf_counter() - started
        if self._budget and self._since_checkpoint > self._interval:
            self.keep_checkpoint()
        return False

    def _nearest(self, history: History, step: int) -> LoggedSimulation:
        current = self.current
        if current and not _leads_to(current, current.step_count, history, step):
            current = None
        if current is None or step > current.step_count + 1:
            usable = [each for each in self.checkpoints if _leads_to(each.history, each.contents.step, history, step)]
            best = max(usable, key=lambda each: (each.contents.step, len(each.history.log)), default=None)
            if best and (current is None or best.contents.step > current.step_count):
                current = LoggedSimulation.restored(best)
        return current or LoggedSimulation.started(history, warn=self.warnings.append)

    def keep_checkpoint(self) -> None:
        assert self.current
        started = time.perf_counter()
        snapshot = self.current.snapshot()
        self._since_checkpoint = 0.0
        self._interval = max(_LEAST_INTERVAL, 20 * (time.perf_counter() - started))
        self.checkpoints.append(snapshot)
        while len(self.checkpoints) > MOST_CHECKPOINTS or self.size() > self._budget:
            del self.checkpoints[self._least_useful(snapshot.history, snapshot.contents.step)]

    def size(self) -> int:
        return sum(each.contents.nbytes for each in self.checkpoints)

    def _least_useful(self, history: History, step: int) -> int:
        """One of an abandoned history, or else the one whose neighbours are closest together."""
        steps = [each.contents.step for each in self.checkpoints]
        for index, each in enumerate(self.checkpoints):
            if not _leads_to(each.history, steps[index], history, step):
                return index
        ordered = sorted(steps)
        gaps = [after - before for before, after in zip([0, *ordered], ordered[1:], strict=False)]
        return steps.index(ordered[gaps.index(min(gaps))]) if gaps else 0


def replay(history: History, last_step: int) -> Iterator[LoggedSimulation]:
    """The world at every step from 0 on, after that step's edits. Each must be read before the next is asked for."""
    replayer = Replayer(budget=0)
    for step in range(last_step + 1):
        while not replayer.advance(history, step):
            pass
        assert replayer.current
        yield replayer.current
