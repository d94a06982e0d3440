"""Calling the stages of several steps one after another, without Python between them."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.state import State, StepBuffers, ThreadScratch
from sgsandbox.kernels.intrinsics import call_kernel_at
from sgsandbox.kernels.jit import Table, kernel

Given = tuple[Model, State, StepBuffers, ThreadScratch]  # to every stage
# A row of `calls` is a kernel's address, or 0, and the arguments that follow the usual four.
FURTHER_ARGUMENTS = 3
ALL_ACTORS = (0, NONE)  # the arguments `first` and `last`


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
