"""What a stage is, and calling those of several steps one after another, without Python between them."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.bundles import Bundle
from sgsandbox.kernels.intrinsics import call_kernel_at
from sgsandbox.kernels.jit import Table, kernel

Given = tuple[Model, State, StepBuffers, ThreadScratch]  # to every stage
# A row of `calls` is a kernel's address, or 0, and the arguments that follow the usual four.
FURTHER_ARGUMENTS = 3
ALL_ACTORS = (0, NONE)  # the arguments `first` and `last`


class Stepped(Protocol):
    @property
    def given(self) -> Given: ...


class Stage(NamedTuple):
    """Its kernel takes the model, state, buffers and scratch space, or the first of those, and returns 0 or a request.

    After those it takes its `bundles`, or else a range of the actors. A request above 0 is for so much scratch space.
    """

    kernel: Any  # or None, if `attend` does all
    attend: Callable[[Any, int], bool] | None = None  # to any other request; says whether the stage runs again
    bundles: Callable[[], tuple[Bundle, ...]] | None = None
    is_shared: bool = False  # threads may each take a part of the range


@kernel
def call_stages(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, calls: Table, first: int, last: int
) -> tuple[int, int]:
    """Goes round and round the calls. Returns where it stopped, early if a result is not 0, and that result."""
    for position in range(first, last):
        call = calls[position % len(calls)]
        if not call[0]:
            return position, 0
        end = state.header[0].actors if call[2] == NONE else call[2]
        result = call_kernel_at(call[0], (model, state, buffers, scratch, call[1], end, call[3]))
        if result:
            return position, result
    return last, 0
