"""The World: what programs step, read, change and save."""

import operator
import os
import warnings
from collections.abc import Set as AbstractSet
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sgsandbox import storage
from sgsandbox.engine import readout
from sgsandbox.engine.compiler import Compiled
from sgsandbox.engine.contents import Contents
from sgsandbox.engine.edits import Add, Edit, Logged, Remove, Rewrite, Set
from sgsandbox.engine.fields import FARTHEST, FASTEST
from sgsandbox.engine.readout import Things
from sgsandbox.engine.simulation import Simulation
from sgsandbox.errors import InputError, SetupError, WorldWarning, suggest
from sgsandbox.export import formats, writing
from sgsandbox.export.options import ExportOptions
from sgsandbox.export.output import Output, resolve
from sgsandbox.export.progress import Progress, unreported
from sgsandbox.export.source import ExportSource
from sgsandbox.grammar import limits
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain, from_python, to_plain
from sgsandbox.grammar.parse.overrides import location_of
from sgsandbox.grammar.problems import GrammarError
from sgsandbox.grammar.schema.scalars import unknown_template
from sgsandbox.interrupts import Uninterrupted
from sgsandbox.measures.metrics import measured, names_for
from sgsandbox.options import with_keywords
from sgsandbox.storage import replay
from sgsandbox.storage.recipe import styled
from sgsandbox.storage.subjects import subject_of


class Snapshot(NamedTuple):
    """A world at one moment. Only `World.restore` reads it."""

    compiled: Compiled
    contents: Contents
    history: storage.History


class World:
    """The things that a grammar grows. The same grammar and seed always grow the same world."""

    def __init__(self, grammar: Grammar, seed: int | None = None) -> None:
        if not isinstance(grammar, Grammar):
            raise TypeError("World takes a Grammar. Get one from sgsandbox.load or sgsandbox.loads.")
        seed = grammar.seed if seed is None else operator.index(seed)
        if not 0 <= seed <= limits.SEED:
            raise InputError(f"The seed {seed} is out of range. Use a whole number from 0 to {limits.SEED}.")
        self._simulation = Simulation.started(grammar, seed)
        self._origin = grammar.source
        self._log: list[Logged] = []

    def __repr__(self) -> str:
        return f"<World {self.grammar.title!r} at step {self.step_count} with {self.count():,} things>"

    @property
    def grammar(self) -> Grammar:
        """As it is now, with every `set` applied."""
        return self._simulation.compiled.grammar

    @property
    def seed(self) -> int:
        return self._simulation.read("seed")

    @property
    def step_count(self) -> int:
        return self._simulation.read("step")

    def step(self, steps: int = 1) -> None:
        if not 0 <= steps <= limits.STEPS - self.step_count:
            raise InputError(f"Cannot take {steps} steps. A world goes forward, up to step {limits.STEPS:,}.")
        self._simulation.step(operator.index(steps))

    def count(self, template: str | None = None) -> int:
        return int(self._simulation.population[self._which(template)].sum())

    def things(self, template: str | None = None) -> Things:
        return readout.things_of(self._simulation, readout.living_rows(self._simulation, self._which(template)))

    def scent(self, name: str) -> NDArray[np.float32]:
        """A copy of a scent's cells, indexed [y, x] if it is flat, [way, y, x] if on edges, and else [z, y, x]."""
        if name not in self.grammar.scents:
            raise InputError(f"There is no scent {name!r}. {suggest(str(name), self.grammar.scents)}")
        cells, scent = readout.scent_of(self._simulation, name), self.grammar.scents[name]
        return np.array(cells[0] if scent.flat and not scent.edges else cells)

    def metrics(self, *names: str) -> dict[str, float]:
        """The measures with these names, or else all."""
        return measured(self._simulation, names or names_for(self.grammar))

    def add(self, template: str, positions: ArrayLike, *, velocities: ArrayLike = (0, 0, 0)) -> NDArray[np.int64]:
        """Starts a thing at each of the positions, and returns their ids."""
        self._which(template)
        points, speeds = _points(positions, "positions", FARTHEST), _points(velocities, "velocities", FASTEST)
        if len(speeds) not in (1, len(points)):
            raise InputError(f"There are {len(speeds)} velocities for {len(points)} positions. Give one for each.")
        first = self._simulation.read("next_id")
        self._edit(Add(template, points, np.broadcast_to(speeds, points.shape).copy()))
        return np.arange(first, self._simulation.read("next_id"))

    def remove(self, ids: ArrayLike | AbstractSet[int]) -> None:
        """Ids of things that are gone already are passed over."""
        numbers = np.asarray(list(ids) if isinstance(ids, AbstractSet) else ids).ravel()
        if numbers.size and numbers.dtype.kind not in "iu":
            raise InputError("Ids are whole numbers, as in world.things().id.")
        self._edit(Remove(numbers.astype(np.int64)))

    def set(self, path: str, value: object) -> None:
        """Changes a value of the grammar from now on, also for the things that are there."""
        self._set({path: to_plain(from_python(value, location_of(path)))})

    def snapshot(self) -> Snapshot:
        simulation = self._simulation
        return Snapshot(simulation.compiled, simulation.contents(), storage.History(self._origin, (*self._log,)))

    def restore(self, snapshot: Snapshot) -> None:
        """Goes back to the things and the grammar of a snapshot."""
        with Uninterrupted():
            self._simulation = Simulation.holding(snapshot.compiled, snapshot.contents)
            self._origin, self._log = snapshot.history.origin, list(snapshot.history.log)

    @with_keywords(ExportOptions)
    def export(self, path: str | os.PathLike[str], *, progress: Progress | None = None, **options: Any) -> list[str]:
        """Writes the format that the suffix names, and returns notes, such as on a solid's loose pieces.

        `progress` is told the task and the part that is done. If it raises, nothing is written.
        """
        output = resolve(path, options)
        if output.format.kind == "world":
            self.save(output.path)
            return []
        source = self._subject(progress or unreported, look=output.options.look or "", camera=output.options.view or "")
        return writing.write(source, output) + self._note_if_empty(output)

    def save(self, path: str | os.PathLike[str]) -> None:
        if formats.is_exported(os.fspath(path)):
            raise InputError(f"A saved world cannot be named {path}. End it in {formats.SAVED_WORLD}, or use export.")
        storage.save(Path(path), *self.snapshot())

    @classmethod
    def open(cls, path: str | os.PathLike[str], *, progress: Progress | None = None) -> "World":
        """A saved world, or one grown again from the recipe in a PNG or GLB."""
        if not formats.is_exported(os.fspath(path)):
            return cls._restored(Snapshot(*storage.read(Path(path))))
        recipe = storage.read_recipe(Path(path))
        for step, moment in enumerate(replay.replay(recipe)):  # noqa: B007
            (progress or unreported)(replay.TASK, step / max(recipe.step, 1))
        return cls._restored(Snapshot(moment.simulation.compiled, moment.simulation.contents(), recipe.history))

    @classmethod
    def _restored(cls, snapshot: Snapshot) -> "World":
        world = cls.__new__(cls)
        world.restore(snapshot)
        return world

    def _repr_png_(self) -> bytes | None:
        """How a notebook shows it. Without graphics, that falls back on the text."""
        from sgsandbox.export.image.picture import png_bytes

        try:
            return png_bytes(self._subject())
        except SetupError as error:
            warnings.warn(str(error), WorldWarning, stacklevel=2)
            return None

    def _note_if_empty(self, output: Output) -> list[str]:
        shows_the_past = output.format.kind == "film" and output.options.film != "turntable"
        shown = self.metrics()["made"] if shows_the_past else self.count()
        return [] if shown or output.options.paths else ["The world is empty, so no thing is in this file."]

    def _set(self, values: dict[str, Plain]) -> None:
        """A file that the values bring in is logged with them, since growing again reads nothing from disk."""
        try:
            self._edit(Set(values))
        except GrammarError:
            self._edit(Rewrite(self.grammar.with_overrides(values).source))

    def _edit(self, edit: Edit) -> None:
        with Uninterrupted():
            edit.apply(self._simulation)
            self._log.append(Logged(self.step_count, edit))
        self._simulation.tell_warnings()

    def _which(self, template: str | None) -> NDArray[np.bool_]:
        names = self._simulation.compiled.names
        if template is not None and template not in names:
            raise InputError(unknown_template(str(template), names))
        return np.array([template in (None, name) for name in names], bool)

    def _subject(self, progress: Progress = unreported, *, look: str = "", camera: Plain = "") -> ExportSource:
        """The look and the camera that a picture is taken with go into its recipe."""
        history = storage.History(self._origin, (*self._log,))
        recipe = storage.Recipe(history, self.seed, self.step_count, self.grammar.source)
        recipe = styled(recipe, {"look": look, "camera": camera}, self.grammar)
        return subject_of(self._simulation, lambda: recipe, progress)


def _points(values: ArrayLike, what: str, most: float) -> NDArray[np.float64]:
    remedy = f"Give {what} as [x, y, z] or as a list of those, with finite numbers up to {most:g}."
    try:
        points = np.array(values, float, order="C", ndmin=2)
    except (TypeError, ValueError) as error:
        raise InputError(remedy) from error
    if points.size and (points.shape[1:] != (3,) or not (np.abs(points) <= most).all()):
        raise InputError(remedy)
    return points.reshape(-1, 3)
