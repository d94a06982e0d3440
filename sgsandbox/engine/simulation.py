"""A model and its state, and all that changes them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from sgsandbox.engine import arrangements, memory
from sgsandbox.engine.compile.compiler import Compiled, compile_grammar
from sgsandbox.engine.contents import Contents, extract, translate
from sgsandbox.engine.minds.colony import ColonyRuntime, ColonyState
from sgsandbox.engine.model import NONE, REGISTER_COUNT, Model
from sgsandbox.engine.needed_kernels import wait_for_kernels
from sgsandbox.engine.stages.births import COUNTERS, SCALE, VELOCITY, enter
from sgsandbox.engine.stages.bookkeeping import close_gaps, find_actors, find_rows, index_rows, retire_rows
from sgsandbox.engine.stages.calling import Given, Stage
from sgsandbox.engine.stages.commit import HAS_MANY_GAPS, WANTS_ROOM, commit
from sgsandbox.engine.stages.forms import sense_forms
from sgsandbox.engine.stages.links import change_links
from sgsandbox.engine.stages.rules import evaluate_rules
from sgsandbox.engine.stages.sensing import sense, sense_copies
from sgsandbox.engine.stages.tree_building import update_trees
from sgsandbox.engine.state import State, ThreadScratch
from sgsandbox.engine.step_order import SHARED, step_order
from sgsandbox.engine.stepping import MOST_STEPS, Stepper, run_part
from sgsandbox.errors import warn_at_caller
from sgsandbox.grammar.lint.checks import rule_name
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import Location
from sgsandbox.grammar.terrain.layout import placements_for
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.kernels import threads
from sgsandbox.kernels.jit import Table

_EPOCHS = count()


def counter_key(name: str) -> str:
    """Among the values of things, where a counter may be called `scale` too."""
    return f"counters.{name}"


class Simulation:
    """`epoch` changes whenever rows or looks may all have changed; see `State.revisions` for the rest."""

    def __init__(self, compiled: Compiled, state: State, colony: ColonyState | None = None) -> None:
        self._scratches = [memory.new_scratch() for _ in range(threads.thread_count())]
        self.warn: Callable[[str], None] = warn_at_caller
        self._registers = np.zeros((2, REGISTER_COUNT))
        self._warnings: list[str] = []
        self._adopt(compiled, state, colony)

    @classmethod
    def started(cls, grammar: Grammar, seed: int, *, warn: Callable[[str], None] | None = None) -> "Simulation":
        compiled = compile_grammar(grammar)
        wait_for_kernels(compiled)
        simulation = cls(compiled, memory.empty_state(compiled, seed))
        simulation.warn = warn or simulation.warn
        simulation._admit_arrivals(0)
        simulation._lay_out_terrain()
        simulation.tell_warnings()
        return simulation

    @classmethod
    def restored(cls, compiled: Compiled, contents: Contents) -> "Simulation":
        wait_for_kernels(compiled)
        return cls(compiled, memory.install(compiled, contents), contents.colony)

    def _adopt(self, compiled: Compiled, state: State, colony: ColonyState | None) -> None:
        self.compiled, self._state, self.buffers = compiled, state, memory.new_buffers(compiled, state)
        self._has_gaps = False
        self.epoch = next(_EPOCHS)
        self.colony = ColonyRuntime(compiled, colony) if compiled.minds else None
        self._order = order = step_order(compiled)
        before = [*order.indexing, *order.sensing, *order.deciding]
        of_minds = self.colony.stages() if self.colony else []
        self._stepper = Stepper([*_stages(before), *of_minds, *_stages(order.applying)], self._scratches)

    def _colony_state(self) -> ColonyState | None:
        return self.colony.snapshot(self.given) if self.colony else None

    def contents(self) -> Contents:
        return extract(self.state, self._colony_state())

    @property
    def state(self) -> State:
        """Removing things leaves gaps among the actors, which are closed only when they are next needed."""
        if self._has_gaps:
            with Uninterrupted():
                close_gaps(self._state)
                self._has_gaps = False
        return self._state

    @property
    def given(self) -> Given:
        """What every stage is given."""
        return self.compiled.model, self.state, self.buffers, self._scratches[0]

    @property
    def population(self) -> Table:
        return self._state.population

    def read(self, name: str) -> int:
        return int((self.state if name == "actors" else self._state).header[name][0])

    def step(self, steps: int = 1) -> None:
        """Ctrl-C and the warning of a limit, which may be set to raise, both come between two steps."""
        while steps > 0:
            with Uninterrupted() as hold:
                most = 1  # at first and after it has outgrown its tables, a step may cost far more than the last
                while steps > 0 and not hold.pending and not self._warnings:
                    before = self._state
                    taken = self._take_steps(min(steps, most))
                    steps, most = steps - taken, 2 * taken if self._state is before else 1
            self.tell_warnings()

    def tell_warnings(self) -> None:
        while self._warnings:
            self.warn(self._warnings.pop(0))

    def _take_steps(self, most: int) -> int:
        arrivals = self.compiled.arrivals
        step = self.read("step") if len(arrivals) > (0 in arrivals) else None
        if step is not None:
            most = next((ahead for ahead in range(1, min(most, MOST_STEPS)) if step + ahead in arrivals), most)
        if self.colony:
            self.colony.prepare(self.given)
        steps = self._stepper.take(self, most)
        if step is not None:
            self._admit_arrivals(step + steps)
        return steps

    def _index_around(self, actor: int) -> tuple[int, int]:
        """Returns the range of that one actor, for a stage."""
        if self._order.indexing:
            Stepper(_stages(self._order.indexing), self._scratches).take(self, 1)
        order_index = int(np.argmax(self.buffers.order == actor))
        return order_index, order_index + 1

    def verdicts_for(self, actor: int) -> Table:
        """What its rules would do in the next step. This changes nothing but its readings."""
        span = self._index_around(actor)
        for stage in (*self._order.sensing, evaluate_rules):
            run_part(self._scratches, stage, self.given, 0, *span)
        return self.buffers.verdicts[actor].copy()

    def sense_with(self, actor: int, models: Iterable[Model]) -> Iterator[ThreadScratch]:
        """Takes its readings under each of these variants of the model, and yields the scratch space after each."""
        span = self._index_around(actor)
        if sense_forms in self._order.sensing:
            run_part(self._scratches, sense_forms, self.given, 0, *span)
        for model in models:
            run_part(self._scratches, sense, (model, *self.given[1:]), 0, *span)
            yield self._scratches[0]

    def attend_to_trees(self, request: int) -> bool:
        self._state = memory.with_empty_trees(self.compiled, self._state)
        return True

    def attend_to_copies(self, request: int) -> bool:
        self.buffers = self.buffers.replaced(copy_readings=np.zeros(2 * self.read("copy_cursor")))
        return True

    def attend_to_commit(self, request: int) -> bool:
        if request == WANTS_ROOM:
            self._make_room(self.read("wanted_rows"), self.read("wanted_actors"), self.read("wanted_links"))
        elif request == HAS_MANY_GAPS:
            self._rebuild()
        elif self.read("dropped_by") == NONE:
            name = self.compiled.names[self.read("dropped_template")]
            place = self.compiled.grammar.place("templates", name)
            self._warn_of_limit(place, "a load that an ant put down", self.limit_of(name)[0])
        else:
            (name, number), made = self.compiled.rules[self.read("dropped_by")], self.read("dropped_template")
            kind = "links" if made == NONE else self.limit_of(self.compiled.names[made])[0]
            place = self.compiled.grammar.place("templates", name, "rules", number)
            self._warn_of_limit(place, rule_name(name, number), kind)
        return request == WANTS_ROOM

    def _admit_arrivals(self, step: int) -> None:
        self.admit(self.compiled.arrivals.get(step, ()))

    def admit(self, start_entries: Iterable[int]) -> None:
        grammar = self.compiled.grammar
        for index in start_entries:
            entry = grammar.start[index]
            place = grammar.place("start", index)
            starts = arrangements.starts_of(self.compiled, self.state, self._scratches[0], index)
            if len(starts) < entry.copies:
                self._warnings.append(f"{place}: {arrangements.NOT_FOUND.format(entry.form)}")
            rows = self._start(index, entry.template, starts, place, "this start entry")
            if entry.link is not None and len(rows):
                ends = rows[arrangements.pairs_of(grammar, entry)]
                dropped = self.change_links(entry.link, ends[(ends != NONE).all(axis=1)], adds=True)
                self._note_dropped(dropped, place, "this start entry", "links")

    def _lay_out_terrain(self) -> None:
        compiled = self.compiled
        for patch in placements_for(compiled.grammar, self.read("seed")):
            spawn = compiled.plain_spawn(patch.template) if patch.shape is None else compiled.shape_spawn(patch.shape)
            most = self.limit_of(patch.template)[1] + 1
            cells = np.repeat(patch.cells, min(patch.copies, most // max(len(patch.cells), 1) + 1), axis=0)
            starts = arrangements.starts_at(np.pad(cells + 0.5, ((0, 0), (0, 1))))
            self._start(spawn, patch.template, starts, compiled.grammar.place("terrain"), "the terrain")

    def _start(self, spawn: int, template: str, starts: Table, place: Location, cause: str) -> Table:
        rows, dropped = self._enter(spawn, template, starts)
        self._note_dropped(dropped, place, cause, self.limit_of(template)[0])
        return rows

    def _note_dropped(self, dropped: int, place: Location, cause: str, kind: str) -> None:
        self._state.header["dropped"] += dropped
        if self.read("dropped") == dropped > 0:
            self._warn_of_limit(place, cause, kind)

    def _enter(self, spawn: int, template: str, starts: Table) -> tuple[Table, int]:
        """The row of each, or NONE, and how many did not fit."""
        acts = self.compiled.model.templates["is_actor"][self.compiled.names.index(template)]
        self._make_room(len(starts), len(starts) if acts else 0)
        rows = np.full(len(starts), NONE, np.int64)
        return rows, enter(self.compiled.model, self._state, self._registers, spawn, starts, rows)

    def _make_room(self, rows: int, actors: int, links: int = 0) -> None:
        is_full = self._state.header["actors"][0] + actors > len(self._state.actors)
        state = memory.with_room(self.state if is_full else self._state, rows, actors, links)
        self._state, self.buffers = state, memory.grown_buffers(self.compiled, state, self.buffers)

    def _warn_of_limit(self, place: Location, cause: str, kind: str) -> None:
        limit = getattr(self.compiled.grammar.world.limits, kind)
        self._warnings.append(
            f"{place}: at step {self.read('step')}, {cause} reached the limit of {limit:,} {kind}. "
            f"What does not fit is dropped. Make fewer, or raise world.limits.{kind}."
        )

    def limit_of(self, template: str) -> tuple[str, int]:
        grammar = self.compiled.grammar
        kind = "agents" if grammar.templates[template].is_agent else "blocks"
        return kind, getattr(grammar.world.limits, kind)

    def add(self, template: str, positions: Table, velocities: Table, values: Mapping[str, Table]) -> None:
        """`values` may have scales and counters, as for `update`."""
        starts = arrangements.starts_at(positions, len(self.compiled.counters))
        starts[:, VELOCITY : VELOCITY + 3], starts[:, SCALE] = velocities, values.get("scale", 1.0)
        for column, name in enumerate(self.compiled.counters):
            starts[:, COUNTERS + column] = values.get(counter_key(name), np.nan)
        self._enter(self.compiled.plain_spawn(template), template, starts)

    def rows_of(self, ids: Table) -> Table:
        """NONE where no living thing has the id."""
        rows = np.array(ids, np.int64)
        find_rows(self._state, rows)
        return rows

    def remove(self, rows: Table) -> None:
        retire_rows(self.compiled.model, self._state, self._registers[0], rows)
        self._has_gaps = True

    def change_links(self, kind: str, ends: Table, *, adds: bool) -> int:
        """Between these pairs of rows. Returns how many did not fit."""
        grammar = self.compiled.grammar
        self._make_room(0, 0, min(len(ends), grammar.world.limits.links) * adds)
        kinds = np.full(len(ends), list(grammar.links).index(kind), np.int64)
        return change_links(self._state, kinds, np.ascontiguousarray(ends, np.int64), adds, grammar.world.limits.links)

    def update(self, rows: Table, values: Mapping[str, Table]) -> None:
        """Gives living things a new `position`, `velocity`, `scale` or counter. Blocks leave the indexes meanwhile."""
        model, templates = self.compiled.model, self.compiled.model.templates
        blocks = rows[templates["is_agent"][self.state.things["template"][rows]] == 0]
        self._make_room(len(blocks), 0)
        state, registers = self.state, self._registers[0]
        index_rows(model, state, registers, blocks, -1)
        for name in values.keys() & {"position", "scale"}:
            state.things[name][rows] = values[name]
        for column, name in enumerate(self.compiled.counters):
            if counter_key(name) in values:
                state.counters[rows, column] = values[counter_key(name)]
        if "velocity" in values:
            flying = templates["is_agent"][state.things["template"][rows]] != 0
            actors = rows[flying]
            find_actors(state, actors)
            state.actors["velocity"][actors] = np.broadcast_to(values["velocity"], (len(rows), 3))[flying]
        resting = state.things["template"][blocks][templates["is_actor"][state.things["template"][blocks]] == 0]
        if (templates["lifespan"][resting] != NONE).any():  # an entry cannot be taken out of the expiry queue
            self._rebuild()
            return
        index_rows(model, state, registers, blocks, 1)
        if "position" in values and model.tree_members[:, resting].any():
            state.trees["capacity"] = 0  # so that they are sorted anew

    def _rebuild(self) -> None:
        contents = self.contents()
        self._adopt(self.compiled, memory.install(self.compiled, contents), contents.colony)

    def change_grammar(self, grammar: Grammar) -> None:
        compiled = compile_grammar(grammar)
        wait_for_kernels(compiled)
        if compiled.layout == self.compiled.layout:
            self._adopt(compiled, self.state, self._colony_state())
        else:
            contents = translate(self.contents(), self.compiled, compiled)
            self._adopt(compiled, memory.install(compiled, contents), contents.colony)


def _stages(kernels: Iterable[Any]) -> list[Stage]:
    attending: dict[Any, Callable[[Simulation, int], bool]] = {
        update_trees: Simulation.attend_to_trees,
        sense_copies: Simulation.attend_to_copies,
        commit: Simulation.attend_to_commit,
    }
    return [Stage(kernel, attending.get(kernel), is_shared=kernel in SHARED) for kernel in kernels]
