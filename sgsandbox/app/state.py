"""The state that all parts of the window share: the open document, the view, and what the user is doing."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple

from sgsandbox.app.backend.system_dialog import SystemDialog
from sgsandbox.app.model.breeder import Breeder
from sgsandbox.app.model.document import EMPTY_GROUND, Document
from sgsandbox.app.model.export_job import ExportJob
from sgsandbox.app.model.frames import PREVIEW, Focus
from sgsandbox.app.model.session import PickedThing, Session
from sgsandbox.app.model.user_data import UserData
from sgsandbox.app.view.fading import Subject, free_distance, is_crowded
from sgsandbox.app.view.viewport import Viewport
from sgsandbox.engine.inspection import Inspection
from sgsandbox.engine.model import NONE
from sgsandbox.engine.probing import Probed, formulas_of
from sgsandbox.errors import InputError, SetupError, described
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.formula import estimate
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.problems import GrammarError
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

INSPECTING_DISTANCE = 36.0
_LETTERS_A_SECOND = 8  # a child's reading speed
_NOTICE_SECONDS = 6.0
_FULL = "The world is full, so rules make no more of these. Make fewer, or shorten their life."

Dialog = Callable[["AppState"], None]  # draws it


class CursorItem(NamedTuple):
    """What the next click in the scene places: a template, one of the rule editor's badges, or a curve."""

    template: str = ""
    badge: str = ""
    curve: str = ""  # the name of the form that a drag draws, or draws again


class Notice(NamedTuple):
    text: str
    is_error: bool
    until: float  # on `AppState.clock`


def _inspecting_distance(template: Template, *, has_links: bool) -> float:
    """The usual one, unless the thing and its view would be far too small or too large from there."""
    size = max(
        estimate(part, {"scale": 1}) or 1.0
        for part in (template.size if isinstance(template.size, tuple) else [template.size])
    )
    reach = min(max(estimate(template.view.max_distance, {}) or 0.0, 3 * size), 10 * size)
    if has_links and template.drawn_shape == "none":  # a point of a strand, whose links are mostly short
        return 5 * reach
    return INSPECTING_DISTANCE if template.mind else min(max(INSPECTING_DISTANCE, 3.6 * reach), 7 * reach)


class AppState:
    def __init__(self, device: Device, viewport: Viewport, user_data: UserData, document: Document | None) -> None:
        self.device = device
        self.viewport = viewport
        self.user_data = user_data
        self._dialog: Dialog | None = None
        self.system_dialog: SystemDialog | None = None  # that `dialog` is waiting for
        self.notice: Notice | None = None
        self.tasks: list[tuple[Future[Any], str, Callable[[], object] | None]] = []  # with a message and a callback
        self.export: ExportJob | None = None
        self.forms: dict[str, Callable[[AppState], None]] = {}  # the export dialogs, which keep what was entered
        self.clock = 0.0  # the sum of the seconds given to `tick`
        self.quitting = False
        self.aiming = False
        self.draws_upright = False  # curves lie on a sheet that faces the camera
        self.breeder: Breeder | None = None
        self.is_breeding = False
        self.gallery_search = self.gallery_group = ""  # what narrows the gallery
        viewport.refinement.goes_to_fine = user_data.get("fine_view", viewport.refinement.goes_to_fine)
        self._begin(document or Document.open(EMPTY_GROUND))
        self.in_gallery = document is None

    def _begin(self, document: Document) -> None:
        self.document = document
        self.in_gallery = False
        self.shows_guidance = self.sliders_regrow = True
        self.cursor_item: CursorItem | None = None
        self.is_dragging_item = False  # the mouse button that chose the item is still down
        self.erasing = False
        self.disabled_flights: dict[str, object] = {}  # the flights that were switched off, by template
        self.unused_steering: dict[tuple[str, bool], dict[str, Plain]] = {}  # by template, and whether it is urges
        self.panel: str | None = None  # thing, links, forms, world, look or yaml
        self.entry = ""  # the kind of link or the form in its panel
        self.template = ""  # the one in the thing panel
        self.tab = "Rules"
        self.rule = 0
        self.inspected: Inspection | None = None  # as last seen; it may have died since
        self.pointed_formula: KeyPath | None = None  # these three are paths in the template
        self.clicked_formula: KeyPath | None = None
        self.marked_formula: KeyPath | None = None  # the lit one, kept while the rows find the next pointed one
        self.following = self.fades_the_rest = False
        self._camera_before: Camera | None = None
        self._auto_framed_before = False
        self.viewport.reset(self.grammar)
        if document.path:
            self.user_data.add_recent(document.path)

    def show(self, document: Document) -> None:
        self.session.runner.close()
        self.stop_breeding()
        self._begin(document)

    def stop_breeding(self) -> None:
        self.is_breeding = False
        if self.breeder:
            self.breeder.stop_workers()

    @property
    def dialog(self) -> Dialog | None:
        return self._dialog

    @dialog.setter
    def dialog(self, dialog: Dialog | None) -> None:
        if self.system_dialog:
            self.system_dialog.close()
        self._dialog, self.system_dialog = dialog, None

    @property
    def hides_scene(self) -> bool:
        return self.in_gallery or self.is_breeding

    @property
    def session(self) -> Session:
        return self.document.session

    @property
    def grammar(self) -> Grammar:
        return self.session.grammar

    @property
    def editing_rules(self) -> bool:
        return self.panel == "thing" and self.tab == "Rules" and self.inspected is not None

    @property
    def tabs(self) -> tuple[str, ...]:
        return "Body", "Mind" if self.grammar.templates[self.template].mind else "Flight", "Let", "Rules"

    @property
    def probed(self) -> dict[KeyPath, Probed]:
        """Of the inspected thing while it lives, for the formulas in the open tab."""
        if self.inspected is None or self.session.frame.inspection is None or self.tab not in ("Let", "Flight"):
            return {}
        paths = [path for path in formulas_of(self.grammar.templates[self.template]) if path in self.inspected.probed]
        return {path: self.inspected.probed[path] for path in paths if self.tab == "Let" or path[0] == "flight"}

    @property
    def lit_formula(self) -> KeyPath | None:
        """The formula whose neighbours are lit: the one pointed at or clicked, or else the first with a query."""
        probed = self.probed
        choosing = (path for path, each in probed.items() if each.chosen)
        return next((path for path in (self.pointed_formula, self.clicked_formula, *choosing) if path in probed), None)

    @property
    def camera_to_save(self) -> Camera:
        """The view of the scene, not the close-up of an inspected agent."""
        return self._camera_before or self.viewport.goal or self.viewport.camera

    def notify(self, text: str, *, is_error: bool = False) -> None:
        seconds = max(_NOTICE_SECONDS * (1 + is_error), len(text) / _LETTERS_A_SECOND)
        self.notice = Notice(text, is_error, self.clock + seconds)

    def attempt(self, action: Callable[[], object]) -> bool:
        """Runs the action and returns whether it succeeded. An expected error is shown as a notice."""
        try:
            action()
        except GrammarError as error:
            self.notify(error.problems[0].message, is_error=True)
        except (InputError, SetupError, OSError) as error:
            self.notify(described(error), is_error=True)
        else:
            return True
        return False

    def change(self, label: str, changes: Mapping[KeyPath, object], *, regrow: bool = False) -> bool:
        return self.attempt(lambda: self.session.change(label, changes, regrow=regrow))

    def set_cursor_item(self, cursor_item: CursorItem | None) -> None:
        self.cursor_item, self.is_dragging_item, self.erasing = cursor_item, cursor_item is not None, False

    def mark_hint_done(self, hint: str) -> None:
        hints = self.user_data.get("learned", [])
        if hint not in hints:
            self.user_data.set("learned", [*hints, hint])

    def inspect(self, thing: PickedThing) -> None:
        if thing.template not in self.grammar.templates:
            return
        self.edit_template(thing.template)
        self.session.focus = Focus(thing.id, thing.template)
        self.set_cursor_item(None)
        self.mark_hint_done("inspect")
        if self.grammar.templates[thing.template].is_agent or self.tab != "Body":
            self._zoom_to(thing.position)

    def inspect_oldest(self) -> None:
        """Of the template in the panel. This reaches things that have no shape to click on."""
        self.session.focus = Focus(NONE, self.template)
        self.mark_hint_done("inspect")

    def _zoom_to(self, position: Floats) -> None:
        if self._camera_before is None:
            self._camera_before, self._auto_framed_before = self.viewport.camera, self.viewport.auto_frames
        self.following = True
        x, y, z = position.tolist()
        distance = _inspecting_distance(self.grammar.templates[self.template], has_links=bool(self.grammar.links))
        close_up = replace(self.viewport.camera, target=(x, y, z), distance=distance)
        groups = [group for name, group in self.viewport.groups.items() if name != PREVIEW]
        self.fades_the_rest = is_crowded(close_up, groups)
        self.viewport.animate_to(replace(close_up, distance=free_distance(close_up, groups)))

    def show_tab(self, tab: str) -> None:
        """The camera zooms in on a block only for the tabs that have handles to drag."""
        self.tab = tab
        if tab != "Body" and self.inspected and self._camera_before is None:
            self._zoom_to(self.inspected.position)

    def edit_template(self, name: str) -> None:
        template = self.grammar.templates[name]
        self.rule = self.rule if name == self.template else 0
        if name != self.template:
            self.clicked_formula = None
            self.tab = "Let" if template.let else "Rules" if self.tab == "Let" else self.tab
        self.tab = (
            "Mind" if template.mind else self.tab if template.is_agent or template.rules or template.let else "Body"
        )
        self.panel, self.template = "thing", name
        self.inspected, self.session.focus, self.following, self.fades_the_rest = None, None, False, False
        self.drop_stale_selection()

    def edit_entry(self, table: str, name: str) -> None:
        """Opens the panel of a kind of link or a form."""
        self.close_panel()
        self.panel, self.entry = table, name

    def close_panel(self) -> None:
        if self._camera_before and self._auto_framed_before:
            self.viewport.resume_framing()  # the scene may have grown or swum away meanwhile
        elif self._camera_before:
            self.viewport.animate_to(self._camera_before)
        self.panel, self.inspected, self.session.focus, self.following = None, None, None, False
        self._camera_before = None
        if self.cursor_item and self.cursor_item.badge:
            self.set_cursor_item(None)

    def toggle_panel(self, name: str) -> None:
        wanted = None if self.panel == name else name
        self.close_panel()
        self.panel = wanted

    def tick(self, seconds: float) -> bool:
        """Advances the clock and collects results. Returns whether the window needs redrawing."""
        self.clock += seconds
        self.drop_stale_selection()
        session = self.session
        if session.focus:
            session.focus = Focus(session.focus.id, self.template, self.rule if self.editing_rules else None)
        if frame := session.tick(seconds):
            self.viewport.receive(frame)
            self._update_inspected(frame.inspection, frame.focus)
        self.viewport.apply_grammar(self.grammar)
        self.viewport.subject = self._subject()
        if export := self.export:
            export.advance()
            self.export = None if export.outcome.done() else export
        has_grown = self.is_breeding and self.breeder is not None and self.breeder.poll()
        is_answered = self.system_dialog is not None and not self.system_dialog.is_open
        return self._update_notice() or frame is not None or export is not None or has_grown or is_answered

    def _subject(self) -> Subject | None:
        if (thing := self.inspected) is None or self.session.frame.inspection is None:
            return None
        x, y, z = thing.position.tolist()
        is_close = self._camera_before is not None or self.fades_the_rest
        return Subject(thing.id, (x, y, z), thing.size, is_close, self.fades_the_rest)

    def drop_stale_selection(self) -> None:
        """Undo, a reload or the YAML pane can delete the template, rule, kind of link or form that is selected."""
        templates = self.grammar.templates
        if self.cursor_item and self.cursor_item.template and self.cursor_item.template not in templates:
            self.set_cursor_item(None)
        if self.panel in ("links", "forms") and self.entry not in getattr(self.grammar, self.panel):
            self.close_panel()
        if self.panel == "thing" and self.template not in templates:
            self.close_panel()
        elif self.panel == "thing":
            self.rule = max(0, min(self.rule, len(templates[self.template].rules) - 1))
            self.tab = self.tab if self.tab in self.tabs else self.tabs[1]

    def _update_inspected(self, inspection: Inspection | None, asked: Focus | None) -> None:
        focus = self.session.focus
        if not (inspection and focus and asked):
            return
        # A frame that was asked for a thing since gone is about its successor, which may be in focus already.
        if focus.id in (asked.id, inspection.id) and inspection.template in self.grammar.templates:
            self.inspected, self.template = inspection, inspection.template
            self.drop_stale_selection()
            self.session.focus = focus._replace(id=inspection.id)
            if focus.id == NONE:
                self._zoom_to(inspection.position)
            if self.following:
                x, y, z = inspection.position.tolist()
                self.viewport.animate_to(replace(self.viewport.goal or self.viewport.camera, target=(x, y, z)))

    def _update_notice(self) -> bool:
        notice, runner = self.notice, self.session.runner
        if notice and self.clock > notice.until:
            self.notice = None
        if self.session.ended:
            self.session.ended = False
            self.notify(f"It is grown: this grammar has {self.grammar.steps:,} steps. Space goes on.")
        if runner.replayer.warnings:
            warning = runner.replayer.warnings[-1]
            runner.replayer.warnings.clear()
            self.notify(_FULL if "reached the limit" in warning else warning, is_error=True)
        if failure := runner.failure:
            runner.failure, self.session.running = None, False
            self.notify(
                f"The world could not go on ({failure or type(failure).__name__}). Undo, or restart.", is_error=True
            )
        for task in [task for task in self.tasks if task[0].done()]:
            self.tasks.remove(task)
            error = task[0].exception()
            self.notify(described(error) if error else task[1], is_error=error is not None)
            if task[2] and not error:
                self.attempt(task[2])
        return self.notice is not notice
