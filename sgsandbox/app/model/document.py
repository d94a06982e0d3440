"""A session and its file: opening, saving, and reloading after an external change."""

import contextlib
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sgsandbox.app.model.session import Session, Version
from sgsandbox.app.model.user_data import write_text
from sgsandbox.export.formats import SAVED_WORLD, is_exported, is_saved_world
from sgsandbox.grammar.edit.embedded_files import with_files_in
from sgsandbox.grammar.edit.rewriting import REMOVE, rewritten
from sgsandbox.grammar.loading import Grammar, from_source, load
from sgsandbox.grammar.parse.source import Source, locate, stored_by
from sgsandbox.grammar.problems import GrammarError, Problem
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.history.edits import Rewrite
from sgsandbox.resources import ASSETS, GALLERY
from sgsandbox.storage import history_codec
from sgsandbox.world import World
from sgsandbox.world.recipes import read_recipe

EMPTY_GROUND = ASSETS / "empty-ground.yaml"
_EMPTY_NAME = "Empty ground"


class Document:
    def __init__(self, session: Session, path: Path | None) -> None:
        self.session = session
        self.path = path
        self.problems: tuple[Problem, ...] = ()
        self.changed_outside = False  # while there were unsaved edits
        self._file_differs = False
        self._saved: Version | None = session.version
        self._stamps = self._file_stamps()

    @classmethod
    def open(cls, source: str | Path, overrides: Mapping[str, Any] | None = None) -> "Document":
        if is_exported(source):
            # It has no path, so that saving never writes over the picture or the mesh.
            recipe = read_recipe(Path(source))
            grammar = from_source(recipe.grammar)
            seed = recipe.history.seed
            version = Version(rewritten(grammar, {} if grammar.seed == seed else {("seed",): seed}), recipe.history)
            document = cls(Session(version, recipe.step), None)
        elif is_saved_world(source):
            snapshot = World.open(source).snapshot()
            version = Version(rewritten(snapshot.compiled.grammar, {}), snapshot.history)
            document = cls(Session(version, snapshot.contents.step, [snapshot]), Path(source))
        else:
            path = locate(source)
            grammar = rewritten(load(path, overrides=overrides), {})
            built_in = path.resolve().parent in (GALLERY.resolve(), ASSETS.resolve())
            session = Session.of(grammar)
            session.running = not grammar.is_empty
            return cls(session, None if built_in else path)
        if overrides:
            changed = rewritten(version.grammar.with_overrides(overrides), {})
            history = version.history.followed_by(document.session.step, Rewrite(changed))
            document.session.version = Version(changed, history)
        return document

    @property
    def title(self) -> str:
        return self.path.name if self.path else self.session.grammar.title

    @property
    def is_unnamed(self) -> bool:
        """It began as the empty ground, whose name and description do not suit what was built."""
        return self.session.grammar.name == _EMPTY_NAME

    @property
    def invalid_text(self) -> str | None:
        return self.session.invalid_text

    @invalid_text.setter
    def invalid_text(self, text: str | None) -> None:
        self.session.invalid_text = text

    @property
    def unsaved(self) -> bool:
        return self.session.version is not self._saved or self.invalid_text is not None

    @property
    def is_world(self) -> bool:
        return self.path is not None and self.path.suffix.lower() == SAVED_WORLD

    def type_text(self, text: str) -> None:
        """Valid text is grown from step 0. Invalid text leaves the world as it is."""
        self.invalid_text, self.problems = None, ()
        source = self.session.grammar.source
        if text != source.text:
            try:
                self.session.regrow("Edit the YAML", self._read(replace(source, text=text)))
            except GrammarError as error:
                self.invalid_text, self.problems = text, error.problems

    def _read(self, source: Source) -> Grammar:
        return from_source(source, self.path.parent if self.path else Path())

    def _file_stamps(self) -> dict[Path, tuple[int, int] | None]:
        if self.path is None or self.is_world:
            return {}
        stamps: dict[Path, tuple[int, int] | None] = {}
        source = self.session.grammar.source
        for path in (self.path, *(self.path.parent / name for name in (*source.includes, *source.meshes))):
            stamps[path] = None
            with contextlib.suppress(OSError):
                stamps[path] = (path.stat().st_mtime_ns, path.stat().st_size)
        return stamps

    def watch(self) -> bool:
        """Reloads after a change on disk, unless that would lose unsaved edits. Returns whether there was one."""
        stamps, known = self._file_stamps(), self._stamps
        self._stamps = stamps
        # Editors remove a file for a moment while they save it.
        if all(stamp is None or stamp == known.get(path, stamp) for path, stamp in stamps.items()):
            return False
        if self.unsaved:
            self.changed_outside = True
        else:
            self.reload()
        return True

    def reload(self) -> None:
        assert self.path
        self.changed_outside = self._file_differs = False
        try:
            grammar = load(self.path)
        except GrammarError as error:
            self.problems = error.problems
            return
        self.invalid_text, self.problems = None, ()
        if grammar.source != self.session.grammar.source:
            self.session.end_gesture()
            self.session.regrow("Reload the file", grammar)
        self._saved = self.session.version

    def keep_mine(self) -> None:
        self.changed_outside, self._file_differs = False, True

    def would_overwrite_outside_changes(self) -> bool:
        self.watch()
        return self.changed_outside or self._file_differs or (bool(self.problems) and self.invalid_text is None)

    def save(self, path: Path, view: Mapping[KeyPath, object]) -> Future[None]:
        """A grammar is saved with the present step as its length, and the window then shows what it grows."""
        session = self.session
        session.require_valid_text()
        if self.is_unnamed:
            session.annotate({("name",): path.stem, ("description",): REMOVE})
        if path.suffix.lower() == SAVED_WORLD:
            session.annotate(view)
            version, step = session.version, session.step
            history = version.history.up_to(step).followed_by(step, Rewrite(version.grammar))
            saving = session.runner.do(session.request._replace(history=history), lambda world: world.save(path))
        else:
            moved = self.path is None or self.is_world or self.path.parent != path.parent
            session.annotate({**view, **({("steps",): session.step} if session.step else {})})
            grammar = with_files_in(path.parent, _self_contained(session.grammar) if moved else session.grammar)
            write_text(path, grammar.source.text)
            session.version = Version(grammar, session.version.history)
            if not session.version.is_reproducible_from_text:
                session.regrow("Grow the saved grammar", grammar)
            version, saving = session.version, Future()
            saving.set_result(None)
        saving.add_done_callback(lambda done: None if done.exception() else self._now_saved(path, version))
        return saving

    def _now_saved(self, path: Path, version: Version) -> None:
        self.path, self._saved, self.changed_outside, self.problems = path, version, False, ()
        self._file_differs = False
        self._stamps = self._file_stamps()

    def unsaved_work(self) -> dict[str, Any]:
        """As JSON. The things themselves are left out, since the history grows them again."""
        session = self.session
        header, arrays = history_codec.encode(session.version.history)
        return header | {
            "arrays": {name: array.tolist() for name, array in arrays.items()},
            "grammar": history_codec.source_to_json(session.grammar.source),
            "step": session.step,
            "title": self.title,
            "path": self.path and str(self.path.resolve()),
            "draft": self.invalid_text,
            "stamps": None
            if self.changed_outside or self._file_differs
            else [stamp and list(stamp) for stamp in self._stamps.values()],
        }

    @classmethod
    def recover(cls, work: Mapping[str, Any]) -> "Document":
        arrays = {name: np.array(rows) for name, rows in work["arrays"].items()}
        history = history_codec.decode(dict(work), arrays)
        source = stored_by(work.get("engine", 1), history_codec.source_from_json(work["grammar"]))
        version = Version(rewritten(from_source(source), {}), history)
        document = cls(Session(version, work["step"]), work["path"] and Path(work["path"]))
        document._saved = None
        is_unchanged = work["stamps"] == [stamp and list(stamp) for stamp in document._stamps.values()]
        document.changed_outside = not is_unchanged and document.path is not None and document.path.exists()
        if work["draft"] is not None:
            document.type_text(work["draft"])
        return document


def _self_contained(grammar: Grammar) -> Grammar:
    """In another folder the included files would be missing, so their templates are written out."""
    if not any(name.lower().endswith((".yaml", ".yml")) for name in grammar.source.includes):
        return grammar
    return rewritten(grammar, {("include",): REMOVE})
