"""Opening, saving and importing, with the questions that keep work from being lost."""

import re
from collections.abc import Callable
from pathlib import Path

from sgsandbox.app.model.document import Document
from sgsandbox.app.panels.dialogs import ask
from sgsandbox.app.panels.file_chooser import FileChooser
from sgsandbox.app.panels.templates import add_snippet
from sgsandbox.app.studio import Studio
from sgsandbox.errors import InputError
from sgsandbox.export.formats import SAVED_WORLD, WITH_RECIPES
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.grammar.edit.embedded_files import snippet_of_mesh
from sgsandbox.grammar.parse.source import SUFFIXES

Then = Callable[[], object] | None


def choose(
    studio: Studio, title: str, suffixes: tuple[str, ...], chosen: Callable[[Path], object], *, saving: bool = True
) -> None:
    path = studio.document.path
    stem = path.stem if path else re.sub(r"\W+", "-", studio.grammar.title.lower()).strip("-")
    folder = path.parent if path else Path(studio.home.get("folder", str(Path.cwd())))
    FileChooser(title, folder, suffixes, stem + suffixes[0] if saving else None, chosen).show(studio)


def leave(studio: Studio, then: Callable[[], object]) -> None:
    if not studio.document.unsaved:
        studio.attempt(then)
        return
    answers = {"Save": lambda: save(studio, then), "Don't save": then, "Cancel": None}
    ask(studio, "Save your work?", f"{studio.document.title} has changes that are not saved.", answers)


def open_source(studio: Studio, source: str | Path) -> None:
    def open_it() -> None:
        try:
            studio.show(Document.open(source))
        except InputError as error:
            ask(studio, f"{Path(source).name} cannot be opened", "\n".join(str(error).splitlines()[:8]), {"OK": None})

    leave(studio, open_it)


def open_file(studio: Studio) -> None:
    choose(
        studio, "Open", (*SUFFIXES, SAVED_WORLD, *WITH_RECIPES), lambda path: open_source(studio, path), saving=False
    )


def save(studio: Studio, then: Then = None) -> None:
    document, path = studio.document, studio.document.path
    if path is None:
        save_as(studio, then)
    elif document.would_overwrite_outside_changes():
        answers = {
            "Save under another name": lambda: save_as(studio, then),
            "Replace the file": lambda: _save_to(studio, path, then),
            "Cancel": None,
        }
        ask(studio, f"{path.name} was changed by another program", "Saving here would replace those changes.", answers)
    else:
        _save_to(studio, path, then)


def save_as(studio: Studio, then: Then = None) -> None:
    """Offers a grammar where one grows this very world, and otherwise the world itself."""
    exact = studio.session.version.is_all_in_the_text and not studio.document.is_world
    suffixes = (*SUFFIXES, SAVED_WORLD) if exact else (SAVED_WORLD, *SUFFIXES)
    title = "Save the grammar" if exact else "Save this exact world (or end the name in .yaml for the grammar)"
    choose(studio, title, suffixes, lambda path: _save_to(studio, path, then))


def _save_to(studio: Studio, path: Path, then: Then) -> None:
    if path.suffix.lower() == SAVED_WORLD or studio.session.version.is_all_in_the_text:
        studio.attempt(lambda: _write(studio, path, then))
        return
    answers = {
        "Save this exact world": lambda: choose(
            studio, "Save", (SAVED_WORLD,), lambda path: _write(studio, path, then)
        ),
        "Save the grammar and grow it again": lambda: _write(studio, path, then),
        "Cancel": None,
    }
    text = "A grammar holds only today's rules and what you placed, so from the start it may grow something else."
    ask(studio, "You changed things while it was growing", text, answers)


def _write(studio: Studio, path: Path, then: Then) -> None:
    saving = studio.document.save(path, {("camera",): studio.viewport.written(studio.camera_to_keep)})
    studio.home.note_recent(path)
    studio.tasks.append((saving, f"Saved {path.name}.", then))


def import_mesh(studio: Studio) -> None:
    def take_in(path: Path) -> None:
        name = add_snippet(studio, snippet_of_mesh(path))
        studio.tell(f"{name} is a template now. Click in the scene to place it.")

    choose(studio, "Import a mesh as a template", MESH_SUFFIXES, take_in, saving=False)


def offer_crashed_work(studio: Studio) -> None:
    for path, work in studio.home.crashed_work():

        def recover(path: Path = path, work: dict[str, object] = work) -> None:
            try:
                studio.show(Document.recover(work))
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"The unsaved work in {path} is damaged, and could not be brought back.") from error
            studio.home.keep_unsaved(work)
            studio.home.forget(path)

        answers = {"Bring it back": recover, "Throw it away": lambda path=path: studio.home.forget(path), "Later": None}
        text = f"sgsandbox closed before {work.get('title')} was saved."
        ask(studio, "There is unsaved work", text, answers)
        return
