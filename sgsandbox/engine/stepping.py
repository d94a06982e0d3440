"""Running the stages of a step: on all threads if they take long, or else for many steps at a time in compiled code."""

import math
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

import numba
import numpy as np
from numba.core.types.misc import unliteral

from sgsandbox.engine import memory
from sgsandbox.engine.stages.calling import ALL_ACTORS, FURTHER_ARGUMENTS, Given, Stage, Stepped, call_stages
from sgsandbox.engine.state import ThreadScratch
from sgsandbox.kernels import threads
from sgsandbox.kernels.bundles import Bundle, address_of

MOST_STEPS, _MOST_SECONDS = 16, 0.002  # at a time, since Ctrl-C has to wait for them
_ADDRESSES: dict[Any, int] = {}


def _address_for(kernel: Any, arguments: tuple[object, ...]) -> int:
    if kernel not in _ADDRESSES:
        kinds = tuple(map(numba.typeof, arguments[: kernel.py_func.__code__.co_argcount]))
        kernel.compile(kinds)
        compiled = kernel.overloads[kinds]
        assert unliteral(compiled.signature.return_type) == numba.int64
        _ADDRESSES[kernel] = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    return _ADDRESSES[kernel]


def run_part(scratches: list[ThreadScratch], stage: Any, given: Given, thread: int, first: int, last: int) -> None:
    """For this range of the actors, until the thread's scratch space is enough."""
    while wanted := stage(*given[:3], scratches[thread], first, last):
        scratches[thread] = memory.new_scratch(2 * wanted)


class Stepper:
    """It keeps no reference to what it steps, so that a world's memory is freed as soon as the world is dropped."""

    def __init__(self, stages: Sequence[Stage], scratches: list[ThreadScratch]) -> None:
        self._stages, self._scratches = stages, scratches
        self._workloads = [threads.Workload() for _ in stages]
        self._calls = np.zeros((len(stages), 1 + FURTHER_ARGUMENTS), np.int64)
        self._calls[:, 1:3] = ALL_ACTORS
        self._unloaded = [index for index, stage in enumerate(stages) if stage.kernel]
        self._sources = {index: stage.bundles for index, stage in enumerate(stages) if stage.bundles}
        self._bundles: dict[int, tuple[Bundle, ...]] = {}  # kept alive for as long as `_calls` has their addresses
        self._seconds_each = math.inf  # of a step on one thread, for each actor

    def take(self, stepped: Stepped, most: int) -> int:
        """Takes one step or a few, and returns how many. A request of the last stage makes its step the last."""
        actors = int(stepped.given[1].header["actors"][0])
        expected, start = (actors + 1) * self._seconds_each, time.perf_counter()
        shares = actors * self._seconds_each >= threads.WORTH_SHARING and len(self._scratches) > 1
        steps = 1 if shares else max(min(most, MOST_STEPS, int(_MOST_SECONDS / expected)), 1)
        position, last, worked = 0, steps * len(self._stages), 1e-9
        while position < last:
            if shares and self._stages[position].is_shared:
                work = partial(run_part, self._scratches, self._stages[position].kernel, stepped.given)
                worked += self._workloads[position].do(work, actors)
                position += 1
            else:
                position, last = self._call(stepped, position, position + 1 if shares else last, last)
        steps = last // len(self._stages)
        self._seconds_each = max(time.perf_counter() - start, worked) / steps / (actors + 1)
        return steps

    def _call(self, stepped: Stepped, first: int, end: int, last: int) -> tuple[int, int]:
        """Runs stages until one has a request. Returns where to go on, and where to stop."""
        given = stepped.given
        self._update_calls(given)
        position, request = call_stages(*given, self._calls, first, end)
        if position == end:
            return position, last
        stage = self._stages[position % len(self._stages)]
        last = position + 1 if stage is self._stages[-1] else last
        if request > 0:
            self._scratches[0] = memory.new_scratch(2 * request)
            return position, last
        assert stage.attend
        return position + (not stage.attend(stepped, request)), last

    def _update_calls(self, given: tuple[Bundle, ...]) -> None:
        for index, source in self._sources.items():
            if (bundles := source()) != self._bundles.get(index):
                self._bundles[index] = bundles
                self._calls[index, 1 : 1 + len(bundles)] = [address_of(each) for each in bundles]
        while self._unloaded:
            index = self._unloaded[-1]
            arguments = (*given, *self._bundles.get(index, ALL_ACTORS))
            self._calls[index, 0] = _address_for(self._stages[index].kernel, arguments)
            self._unloaded.pop()
