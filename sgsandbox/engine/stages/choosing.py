"""Choosing the neighbours of a query: all that pass its filter, or the nearest so many of those."""

from sgsandbox.engine.model import NONE, Model
from sgsandbox.engine.stages.link_search import choose_linked
from sgsandbox.engine.stages.pair_formulas import keep_where
from sgsandbox.engine.stages.perception import SLACK
from sgsandbox.engine.stages.regions import Region, choose_in_region, reach_of, region_of, store_neighbours
from sgsandbox.engine.stages.sifting import offsets_to, passed_columns, sift
from sgsandbox.engine.stages.tree_search import choose_nearest
from sgsandbox.engine.state import ROW, State, StepBuffers, ThreadScratch
from sgsandbox.kernels.jit import Record, helper, inlined
from sgsandbox.kernels.lanes import LANES


@inlined
def _pack_candidates(region: Region, scratch: ThreadScratch, found: int) -> None:
    """Copies so many that passed to `neighbours`."""
    for at in range(0, found, LANES):
        rows, x, y, z = passed_columns(scratch, ROW, at)
        store_neighbours(scratch.neighbours, at, offsets_to(region, x, y, z, scratch.cache[0].wraps != 0), rows)


@inlined
def _choose_in_range(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, chooser: Record, region: Region
) -> int:
    """The first query of a search packs the neighbours for all its others too."""
    shared = scratch.query_cache[0]
    if shared.search != chooser.search or shared.radius < region.within:
        radius = max(region.within, reach_of(model, scratch.registers, model.searches[chooser.search].far), 0.0)
        shared.found = sift(model, state, buffers, scratch, chooser.search, region.position, radius * (1.0 + SLACK))
        shared.search, shared.radius = chooser.search, radius
        _pack_candidates(region, scratch, shared.found)
    count = choose_in_region(region, scratch, shared.found, region.within_squared)
    return keep_where(model, state, scratch, chooser.where, count) if chooser.where[0] < chooser.where[1] else count


@helper
def choose(
    model: Model, state: State, buffers: StepBuffers, scratch: ThreadScratch, filter_index: int, actor: Record
) -> int:
    """Makes `scratch.chosen` name the filter's things among `scratch.neighbours`, and returns how many they are."""
    shared, chooser = scratch.query_cache[0], model.filters[filter_index]
    if shared.filter != filter_index:
        region = region_of(model, state, scratch.registers, chooser, actor)
        shared.observer = actor.row
        if chooser.links != NONE:
            shared.chosen = choose_linked(model, state, scratch, chooser, region)
        elif chooser.tree == NONE:
            shared.chosen = _choose_in_range(model, state, buffers, scratch, chooser, region)
        else:
            shared.chosen = choose_nearest(model, state, scratch, filter_index, region)
        shared.filter = filter_index
    return int(shared.chosen)
