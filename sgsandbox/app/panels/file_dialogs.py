"""The dialogs for opening, saving and importing, and the confirmations that protect unsaved work."""

import re
from collections.abc import Callable
from pathlib import Path

from sgsandbox.app.model.document import Document
from sgsandbox.app.panels.dialogs import ask
from sgsandbox.app.panels.file_chooser import FileChooser
from sgsandbox.app.state import AppState
from sgsandbox.app.structure_actions import import_form
from sgsandbox.app.template_actions import add_snippet
from sgsandbox.errors import InputError
from sgsandbox.export.formats import SAVED_WORLD, WITH_RECIPES
from sgsandbox.geometry import MESH_SUFFIXES
from sgsandbox.grammar.edit.embedded_files import snippet_of_mesh
from sgsandbox.grammar.parse.source import SUFFIXES

Callback = Callable[[], object] | None


def choose(
    app: AppState, title: str, suffixes: tuple[str, ...], on_chosen: Callable[[Path], object], *, saving: bool = True
) -> None:
    path = app.document.path
    stem = path.stem if path else re.sub(r"\W+", "-", app.grammar.title.lower()).strip("-")
    folder = path.parent if path else Path(app.user_data.get("folder", str(Path.cwd())))
    FileChooser(title, folder, suffixes, stem + suffixes[0] if saving else None, on_chosen).show(app)


def confirm_close(app: AppState, on_done: Callable[[], object]) -> None:
    if not app.document.unsaved:
        app.attempt(on_done)
        return
    buttons = {"Save": lambda: save(app, on_done), "Don't save": on_done, "Cancel": None}
    ask(app, "Save your work?", f"{app.document.title} has changes that are not saved.", buttons)


def open_source(app: AppState, source: str | Path) -> None:
    def open_it() -> None:
        try:
            app.show(Document.open(source))
        except InputError as error:
            ask(app, f"{Path(source).name} cannot be opened", "\n".join(str(error).splitlines()[:8]), {"OK": None})

    confirm_close(app, open_it)


def open_file(app: AppState) -> None:
    choose(app, "Open", (*SUFFIXES, SAVED_WORLD, *WITH_RECIPES), lambda path: open_source(app, path), saving=False)


def save(app: AppState, on_done: Callback = None) -> None:
    document, path = app.document, app.document.path
    if path is None:
        save_as(app, on_done)
    elif document.would_overwrite_outside_changes():
        buttons = {
            "Save under another name": lambda: save_as(app, on_done),
            "Replace the file": lambda: _save_to(app, path, on_done),
            "Cancel": None,
        }
        ask(app, f"{path.name} was changed by another program", "Saving here would replace those changes.", buttons)
    else:
        _save_to(app, path, on_done)


def save_as(app: AppState, on_done: Callback = None) -> None:
    """Defaults to a grammar if that reproduces this exact world, and otherwise to a saved world."""
    exact = app.session.version.is_reproducible_from_text and not app.document.is_world
    suffixes = (*SUFFIXES, SAVED_WORLD) if exact else (SAVED_WORLD, *SUFFIXES)
    title = "Save the grammar" if exact else "Save this exact world (or end the name in .yaml for the grammar)"
    choose(app, title, suffixes, lambda path: _save_to(app, path, on_done))


def _save_to(app: AppState, path: Path, on_done: Callback) -> None:
    if path.suffix.lower() == SAVED_WORLD or app.session.version.is_reproducible_from_text:
        app.attempt(lambda: _write(app, path, on_done))
        return
    buttons = {
        "Save this exact world": lambda: choose(app, "Save", (SAVED_WORLD,), lambda path: _write(app, path, on_done)),
        "Save the grammar and grow it again": lambda: _write(app, path, on_done),
        "Cancel": None,
    }
    text = "A grammar holds only today's rules and what you placed, so from the start it may grow something else."
    ask(app, "You changed things while it was growing", text, buttons)


def _write(app: AppState, path: Path, on_done: Callback) -> None:
    saving = app.document.save(path, app.viewport.changes_to_save(app.camera_to_save))
    app.viewport.apply_grammar(app.grammar, is_saved_view=True)
    app.user_data.add_recent(path)
    app.tasks.append((saving, f"Saved {path.name}.", on_done))


def import_mesh(app: AppState) -> None:
    def import_template(path: Path) -> None:
        name = add_snippet(app, snippet_of_mesh(path))
        app.notify(f"{name} is a template now. Click in the scene to place it.")

    choose(app, "Import a mesh as a template", MESH_SUFFIXES, import_template, saving=False)


def import_mesh_as_form(app: AppState) -> None:
    choose(app, "Import a mesh as a form", MESH_SUFFIXES, lambda path: import_form(app, path), saving=False)


def offer_recovery(app: AppState) -> None:
    for path, work in app.user_data.orphaned_autosaves():

        def recover(path: Path = path, work: dict[str, object] = work) -> None:
            try:
                app.show(Document.recover(work))
            except (KeyError, TypeError, ValueError) as error:
                raise InputError(f"The unsaved work in {path} is damaged, and could not be brought back.") from error
            app.user_data.set_autosave(work)
            app.user_data.delete_autosave(path)

        buttons = {
            "Bring it back": recover,
            "Throw it away": lambda path=path: app.user_data.delete_autosave(path),
            "Later": None,
        }
        text = f"sgsandbox closed before {work.get('title')} was saved."
        ask(app, "There is unsaved work", text, buttons)
        return
