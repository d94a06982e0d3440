"""The queue of resting blocks by the step of their death: a binary heap of `step << 32 | row`."""

from sgsandbox.kernels.jit import Record, Table, helper


@helper
def schedule(heap: Table, header: Record, step: int, row: int) -> None:
    entry, index = step << 32 | row, header.expiring
    header.expiring += 1
    while index > 0 and heap[(index - 1) // 2] > entry:
        heap[index] = heap[(index - 1) // 2]
        index = (index - 1) // 2
    heap[index] = entry


@helper
def is_due(heap: Table, header: Record) -> bool:
    return bool(header.expiring > 0 and heap[0] >> 32 <= header.step)


@helper
def pop(heap: Table, header: Record) -> int:
    row: int = heap[0] & 0xFFFFFFFF
    header.expiring -= 1
    entry, index = heap[header.expiring], 0
    while 2 * index + 1 < header.expiring:
        child = 2 * index + 1
        child += child + 1 < header.expiring and heap[child + 1] < heap[child]
        if heap[child] >= entry:
            break
        heap[index] = heap[child]
        index = child
    heap[index] = entry
    return row
