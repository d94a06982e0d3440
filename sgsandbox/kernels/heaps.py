"""A binary heap of whole numbers, least first. Callers pack a priority above a payload, and keep the size."""

from sgsandbox.kernels.jit import Table, helper


@helper
def push(heap: Table, size: int, entry: int) -> None:
    """The size is then one more."""
    index = size
    while index > 0 and heap[(index - 1) // 2] > entry:
        heap[index] = heap[(index - 1) // 2]
        index = (index - 1) // 2
    heap[index] = entry


@helper
def pop(heap: Table, size: int) -> int:
    """The size is then one less."""
    least: int = heap[0]
    entry, index = heap[size - 1], 0
    while 2 * index + 1 < size - 1:
        child = 2 * index + 1
        child += child + 1 < size - 1 and heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[index] = heap[child]
        index = child
    heap[index] = entry
    return least
