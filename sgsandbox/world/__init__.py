"""The World: what programs step, read, change and save."""

import operator
import os
from collections.abc import Mapping
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sgsandbox.engine import readout
from sgsandbox.engine.contents import living_links
from sgsandbox.engine.readout import Things
from sgsandbox.engine.simulation import Simulation
from sgsandbox.errors import InputError, SetupError, warn_at_caller
from sgsandbox.export import formats, writing
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import resolve
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.export.source import written_view
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import from_python, to_plain
from sgsandbox.grammar.parse.overrides import location_of
from sgsandbox.grammar.schema.scalars import unknown_template
from sgsandbox.history import replay
from sgsandbox.history.edits import (
    Add,
    ChangeLinks,
    Remove,
    SetScent,
    Update,
    edit_to_set,
    known_link_kind,
    known_scent,
)
from sgsandbox.history.log import History, LoggedSimulation, Snapshot
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.measures.metrics import measured, names_for
from sgsandbox.options import with_keywords
from sgsandbox.storage import saved_world
from sgsandbox.world import arguments
from sgsandbox.world.export_source import export_source, notes_on_emptiness
from sgsandbox.world.neighbours import Neighbours, neighbours_of
from sgsandbox.world.recipes import read_recipe


class World:
    """The things that a grammar grows. The same grammar and seed always grow the same world."""

    def __init__(self, grammar: Grammar, seed: int | None = None) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("World takes a Grammar. Get one from sgsandbox.load or sgsandbox.loads.")
        seed = grammar.seed if seed is None else operator.index(seed)
        if not 0 <= seed <= limits.SEED:
            raise InputError(f"The seed {seed} is out of range. Use a whole number from 0 to {limits.SEED}.")
        self._logged = LoggedSimulation.started(History.beginning_with(grammar, seed))

    def __repr__(self) -> str:
        return f"<World {self.grammar.title!r} at step {self.step_count} with {self.count():,} things>"

    @property
    def grammar(self) -> Grammar:
        """As it is now, with every `set` applied."""
        return self._simulation.compiled.grammar

    @property
    def seed(self) -> int:
        """The seed that it began with."""
        return self._simulation.read("seed")

    @property
    def step_count(self) -> int:
        """How many steps it has taken."""
        return self._simulation.read("step")

    def step(self, steps: int = 1) -> None:
        """Takes so many steps. Ctrl-C takes effect between two of them."""
        if not 0 <= steps <= limits.STEPS - self.step_count:
            raise InputError(f"Cannot take {steps} steps. A world goes forward, up to step {limits.STEPS:,}.")
        self._simulation.step(operator.index(steps))

    def count(self, template: str | None = None) -> int:
        """How many things there are of this template, or of all."""
        return int(self._simulation.population[self._which(template)].sum())

    def things(self, template: str | None = None) -> Things:
        """Copies of the values of this template's things, or of all, as arrays in id order."""
        return readout.things_of(self._simulation, readout.living_rows(self._simulation, self._which(template)))

    def scent(self, name: str) -> NDArray[np.float32]:
        """A copy of a scent's cells, indexed [y, x] if it is flat, [way, y, x] if on edges, and else [z, y, x]."""
        cells, scent = readout.scent_of(self._simulation, known_scent(self.grammar, name)), self.grammar.scents[name]
        return np.array(cells[0] if scent.flat and not scent.edges else cells)

    def metrics(self, *names: str) -> dict[str, float]:
        """The measures with these names, such as `height` or `height_wood`, or else all of the whole world."""
        return measured(self._simulation, names or names_for(self.grammar))

    def neighbours(self, within: float, template: str | None = None, other: str | None = None) -> Neighbours:
        """Each thing of `template` with each thing of `other` that is at most so far from it. None is any template."""
        rows, other_rows = (readout.living_rows(self._simulation, self._which(name)) for name in (template, other))
        return neighbours_of(self._simulation, rows, other_rows, within)

    def links(self, kind: str | None = None) -> NDArray[np.int64]:
        """The links of this kind, or all, as rows of two ids: from and to. Sorted by kind, and then by ids."""
        links = living_links(self._simulation.state)
        if kind is not None:
            links = links[links["kind"] == list(self.grammar.links).index(known_link_kind(self.grammar, kind))]
        return np.array(self._simulation.state.things["id"][links["ends"]])

    def picture(self, **options: Any) -> NDArray[np.uint8]:
        """The pixels of a PNG with these options, indexed [row, column, channel]."""
        with Uninterrupted():
            from sgsandbox.export.image.picture import render_image

        output = resolve("picture.png", options)
        shown, _ = writing.as_shown(export_source(self._logged), output.options)
        return np.array(render_image(None, shown, output.size, None, output.options))

    def add(
        self,
        template: str,
        positions: ArrayLike,
        *,
        velocities: ArrayLike = (0, 0, 0),
        scales: ArrayLike | None = None,
        counters: Mapping[str, ArrayLike] | None = None,
    ) -> NDArray[np.int64]:
        """Starts a thing at each of the positions, and returns their ids."""
        self._which(template)
        points = arguments.column_of("position", positions)
        speeds = arguments.column_of("velocity", velocities, len(points), "positions")
        values = arguments.columns_of({"scale": scales}, counters, len(points), "positions")
        first = self._simulation.read("next_id")
        self._logged.apply(Add(template, points, np.broadcast_to(speeds, points.shape).copy(), values))
        return np.arange(first, self._simulation.read("next_id"))

    def update(
        self,
        ids: ArrayLike,
        *,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        counters: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Changes living things. One value serves all, or there is one for each id. Bad input changes nothing."""
        numbers = arguments.ids_of(ids)
        own = {"position": position, "velocity": velocity, "scale": scale}
        values = arguments.columns_of(own, counters, len(numbers), "ids")
        for _, edit in self._logged.log[-4:]:  # a loop that steers the same things logs their ids once
            if isinstance(edit, Update) and np.array_equal(edit.ids, numbers):
                numbers = edit.ids
        self._logged.apply(Update(numbers, values))

    def remove(self, ids: ArrayLike | AbstractSet[int]) -> None:
        """Ids of things that are gone already are passed over."""
        self._logged.apply(Remove(arguments.ids_of(ids)))

    def add_links(self, kind: str, pairs: ArrayLike) -> None:
        """From the first id of each pair to the second. Two things that have a link of this kind get no other."""
        self._logged.apply(ChangeLinks(kind, arguments.pairs_of(pairs), adds=True))

    def remove_links(self, kind: str, pairs: ArrayLike) -> None:
        """Between the ids of each pair, either way round. A pair that has none is passed over."""
        self._logged.apply(ChangeLinks(kind, arguments.pairs_of(pairs), adds=False))

    def set_scent(self, name: str, amounts: ArrayLike) -> None:
        """Replaces a scent's cells, with an array like that of `scent` or with one amount for all."""
        self._logged.apply(SetScent(name, arguments.amounts_of(amounts, self.scent(name).shape)))

    def set(self, path: str, value: object) -> None:
        """Changes a value of the grammar from now on, also for the things that are there."""
        self._logged.apply(edit_to_set(self.grammar, {path: to_plain(from_python(value, location_of(path)))}))

    def snapshot(self) -> Snapshot:
        """The whole world as it is now, in memory. Later steps and edits leave it as it is."""
        return self._logged.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to the things and the grammar of a snapshot."""
        self._logged = LoggedSimulation.restored(snapshot)

    @with_keywords(ExportOptions)
    def export(self, path: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any) -> list[str]:
        """Writes the format that the suffix names, and returns notes, such as on a solid's loose pieces.

        `progress` is told the task and the part that is done. If it raises, nothing is written.
        """
        output = resolve(path, options)
        if output.format.kind == "world":
            self.save(output.path)
            return []
        look, camera = output.options.look or "", written_view(self.grammar, output.options.view)
        source = export_source(self._logged, progress or unreported, look=look, camera=camera)
        return writing.write(source, output) + notes_on_emptiness(self._logged, output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a saved world, which needs no other file and goes on exactly as this one would."""
        if formats.is_exported(os.fspath(path)):
            raise InputError(f"A saved world cannot be named {path}. End it in {formats.SAVED_WORLD}, or use export.")
        saved_world.save(Path(path), self.snapshot())

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, progress: Progress | None = None) -> "World":
        """A saved world, or one grown again from the recipe in a PNG, a GLB or a page."""
        world = cls.__new__(cls)
        if formats.is_exported(os.fspath(path)):
            recipe = read_recipe(Path(path))
            for logged in replay.replay(recipe.history, recipe.step):
                (progress or unreported)(replay.TASK, logged.step_count / max(recipe.step, 1))
            world.restore(logged.snapshot())
        else:
            world.restore(saved_world.read(Path(path)))
        return world

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        """How a notebook shows it: in the viewer of pages, with the still picture to fall back on."""
        with Uninterrupted():
            from sgsandbox.export.web.notebook import notebook_outputs

        return notebook_outputs(export_source(self._logged), self._repr_png_())

    def _repr_png_(self) -> bytes | None:
        """The still picture, or None without graphics."""
        with Uninterrupted():
            from sgsandbox.export.image.picture import png_bytes

        try:
            return png_bytes(export_source(self._logged))
        except SetupError as error:
            warn_at_caller(str(error))
            return None

    @property
    def _simulation(self) -> Simulation:
        return self._logged.simulation

    def _which(self, template: str | None) -> NDArray[np.bool_]:
        names = self._simulation.compiled.names
        if template is not None and template not in names:
            raise InputError(unknown_template(str(template), names))
        return np.array([template in (None, name) for name in names], bool)


def logged_of(world: World) -> LoggedSimulation:
    """For the rest of the package, which needs more than the public interface."""
    return world._logged  # noqa: SLF001


def world_around(logged: LoggedSimulation) -> World:
    world = World.__new__(World)
    world._logged = logged  # noqa: SLF001
    return world
