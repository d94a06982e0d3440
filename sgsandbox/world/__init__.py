"""The World: what programs step, read, change and save."""

import operator
import os
import warnings
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sgsandbox.engine import readout
from sgsandbox.engine.compile.compiler import Compiled as Compiled
from sgsandbox.engine.contents import Contents as Contents
from sgsandbox.engine.fields import FARTHEST, FASTEST
from sgsandbox.engine.readout import Things
from sgsandbox.engine.simulation import Simulation
from sgsandbox.errors import InputError, SetupError, WorldWarning, suggest
from sgsandbox.export import formats, writing
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output as Output
from sgsandbox.export.output import resolve
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.export.source import ExportSource as ExportSource
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain as Plain
from sgsandbox.grammar.parse.nodes import from_python, to_plain
from sgsandbox.grammar.parse.overrides import location_of
from sgsandbox.grammar.problems import GrammarError as GrammarError
from sgsandbox.grammar.schema.scalars import unknown_template
from sgsandbox.history import replay
from sgsandbox.history.edits import Add, Remove, edit_to_set
from sgsandbox.history.log import History, LoggedSimulation, Snapshot
from sgsandbox.interrupts import Uninterrupted as Uninterrupted
from sgsandbox.measures.metrics import measured, names_for
from sgsandbox.options import with_keywords
from sgsandbox.storage import saved_world
from sgsandbox.world.export_source import export_source, notes_on_emptiness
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
        if name not in self.grammar.scents:
            raise InputError(f"There is no scent {name!r}. {suggest(str(name), self.grammar.scents)}")
        cells, scent = readout.scent_of(self._simulation, name), self.grammar.scents[name]
        return np.array(cells[0] if scent.flat and not scent.edges else cells)

    def metrics(self, *names: str) -> dict[str, float]:
        """The measures with these names, such as `height` or `height_wood`, or else all of the whole world."""
        return measured(self._simulation, names or names_for(self.grammar))

    def add(self, template: str, positions: ArrayLike, *, velocities: ArrayLike = (0, 0, 0)) -> NDArray[np.int64]:
        """Starts a thing at each of the positions, and returns their ids."""
        self._which(template)
        points, speeds = _points(positions, "positions", FARTHEST), _points(velocities, "velocities", FASTEST)
        if len(speeds) not in (1, len(points)):
            raise InputError(f"There are {len(speeds)} velocities for {len(points)} positions. Give one for each.")
        first = self._simulation.read("next_id")
        self._logged.apply(Add(template, points, np.broadcast_to(speeds, points.shape).copy()))
        return np.arange(first, self._simulation.read("next_id"))

    def remove(self, ids: ArrayLike | AbstractSet[int]) -> None:
        """Ids of things that are gone already are passed over."""
        numbers = np.asarray(list(ids) if isinstance(ids, AbstractSet) else ids).ravel()
        if numbers.size and numbers.dtype.kind not in "iu":
            raise InputError("Ids are whole numbers, as in world.things().id.")
        self._logged.apply(Remove(numbers.astype(np.int64)))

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
        look, camera = output.options.look or "", output.options.view or ""
        source = export_source(self._logged, progress or unreported, look=look, camera=camera)
        return writing.write(source, output) + notes_on_emptiness(self._logged, output)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a saved world, which needs no other file and goes on exactly as this one would."""
        if formats.is_exported(os.fspath(path)):
            raise InputError(f"A saved world cannot be named {path}. End it in {formats.SAVED_WORLD}, or use export.")
        saved_world.save(Path(path), self.snapshot())

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, progress: Progress | None = None) -> "World":
        """A saved world, or one grown again from the recipe in a PNG or GLB."""
        world = cls.__new__(cls)
        if formats.is_exported(os.fspath(path)):
            recipe = read_recipe(Path(path))
            for logged in replay.replay(recipe.history, recipe.step):
                (progress or unreported)(replay.TASK, logged.step_count / max(recipe.step, 1))
            world.restore(logged.snapshot())
        else:
            world.restore(saved_world.read(Path(path)))
        return world

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it. Without graphics, that falls back on the text."""
        from sgsandbox.export.image.picture import png_bytes

        try:
            return png_bytes(export_source(self._logged))
        except SetupError as error:
            warnings.warn(str(error), WorldWarning, stacklevel=2)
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


def _points(values: ArrayLike, what: str, most: float) -> NDArray[np.float64]:
    remedy = f"Give {what} as [x, y, z] or as a list of those, with finite numbers up to {most:g}."
    try:
        points = np.array(values, float, order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(remedy) from error
    if points.size and (points.shape[1:] != (3,) or not (np.abs(points) <= most).all()):
        raise InputError(remedy)
    return points.reshape(-1, 3)
