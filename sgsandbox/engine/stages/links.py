"""The table of links. Each thing has a list of the ends that it holds, so a link comes and goes in constant time.

An end is twice its link's row, plus 0 where the link starts or 1 where it arrives. A list ends with 0.
"""

from sgsandbox.engine.model import NONE
from sgsandbox.engine.state import State
from sgsandbox.kernels.jit import Table, as_int64, helper, inlined, kernel


@inlined
def first_end(state: State, row: int) -> int:
    return as_int64(state.link_heads[row])


@inlined
def next_end(state: State, end: int) -> int:
    return as_int64(state.links[end >> 1].next[end & 1])


@inlined
def opposite_row(state: State, end: int) -> int:
    return as_int64(state.links[end >> 1].ends[1 - (end & 1)])


@helper
def find_link(state: State, kind: int, row: int, other_row: int) -> int:
    """Either way round, or NONE. Both lists are read side by side, so a thing with very many links costs no more."""
    end, other_end = first_end(state, row), first_end(state, other_row)
    while end and other_end:
        if opposite_row(state, end) == other_row and state.links[end >> 1].kind == kind:
            return end >> 1
        if opposite_row(state, other_end) == row and state.links[other_end >> 1].kind == kind:
            return other_end >> 1
        end, other_end = next_end(state, end), next_end(state, other_end)
    return NONE


@helper
def connect(state: State, kind: int, from_row: int, to_row: int) -> None:
    """Does nothing unless they are two living things with no link of this kind between them."""
    if from_row == to_row or not (state.things[from_row].alive and state.things[to_row].alive):
        return
    if find_link(state, kind, from_row, to_row) != NONE:
        return
    header = state.header[0]
    if header.free_link:
        index = header.free_link
        header.free_link = state.links[index].next[0]
    else:
        index = header.link_rows = header.link_rows + 1
    link = state.links[index]
    link.kind, link.alive, link.claimed = kind, True, False
    for side in range(2):
        row = to_row if side else from_row
        head = first_end(state, row)
        link.ends[side], link.next[side], link.before[side] = row, head, 0
        state.link_heads[row] = 2 * index + side
        if head:
            state.links[head >> 1].before[head & 1] = 2 * index + side
    header.links += 1
    header.link_changes += 1


@helper
def disconnect(state: State, index: int) -> None:
    header, link = state.header[0], state.links[index]
    for side in range(2):
        following, before = link.next[side], link.before[side]
        if before:
            state.links[before >> 1].next[before & 1] = following
        else:
            state.link_heads[link.ends[side]] = following
        if following:
            state.links[following >> 1].before[following & 1] = before
    link.alive, link.next[0], header.free_link = False, header.free_link, index
    header.links -= 1
    header.link_changes += 1


@kernel
def change_links(state: State, kinds: Table, ends: Table, adds: bool, most: int) -> int:
    """Adds links between these pairs of rows until there are `most`, or removes them. Returns how many did not fit."""
    for index in range(len(ends)):
        kind, from_row, to_row = kinds[index], ends[index, 0], ends[index, 1]
        found = find_link(state, kind, from_row, to_row)
        if not adds and found != NONE:
            disconnect(state, found)
        if adds and found == NONE:
            if state.header[0].links >= most:
                return len(ends) - index
            connect(state, kind, from_row, to_row)
    return 0
