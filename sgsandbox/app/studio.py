"""What the parts of the window share: the open document, the view, and what the user is doing."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import Any, NamedTuple

from sgsandbox.app.backend.system_dialog import SystemDialog
from sgsandbox.app.model.document import EMPTY_GROUND, Document
from sgsandbox.app.model.export import Export
from sgsandbox.app.model.frames import Focus
from sgsandbox.app.model.home import Home
from sgsandbox.app.model.nursery import Nursery
from sgsandbox.app.model.session import Session, Thing
from sgsandbox.app.view.viewport import Viewport
from sgsandbox.engine.inspection import Inspection
from sgsandbox.errors import InputError, SetupError, described
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.problems import GrammarError
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.kernels.jit import is_first_use
from sgsandbox.render.camera import Camera
from sgsandbox.render.device import Device

INSPECTING_DISTANCE = 36.0
_LETTERS_A_SECOND = 8  # that a child reads
_NOTICE_SECONDS = 6.0

Dialog = Callable[["Studio"], None]  # draws it


class Held(NamedTuple):
    """What the next click in the scene puts down: a template, or else one of the rule editor's badges."""

    template: str = ""
    badge: str = ""


class Notice(NamedTuple):
    text: str
    is_bad: bool
    until: float  # on the studio's clock


class Studio:
    def __init__(self, device: Device, viewport: Viewport, home: Home, document: Document | None) -> None:
        self.device = device
        self.viewport = viewport
        self.home = home
        self._dialog: Dialog | None = None
        self.system_dialog: SystemDialog | None = None  # that `dialog` is waiting for
        self.notice: Notice | None = None
        self.tasks: list[tuple[Future[Any], str, Callable[[], object] | None]] = []  # with what to say and do next
        self.export: Export | None = None
        self.forms: dict[str, Callable[[Studio], None]] = {}  # of the exports, with what was entered
        self.clock = 0.0  # the seconds that `tick` has let pass
        self.quitting = False
        self.is_first_use = is_first_use()
        self.aiming = False
        self.nursery: Nursery | None = None
        self.is_breeding = False
        self.sliders_regrow = True
        self._begin(document or Document.open(EMPTY_GROUND))
        self.in_gallery = document is None

    def _begin(self, document: Document) -> None:
        self.document = document
        self.in_gallery = False
        self.held: Held | None = None
        self.carrying = False  # the button that took it up is still down
        self.erasing = False
        self.grounded: dict[str, object] = {}  # the flights that were switched off, by template
        self.panel: str | None = None  # thing, world or yaml
        self.template = ""  # the one in the thing panel
        self.tab = "Rules"
        self.rule = 0
        self.inspected: Inspection | None = None  # as last seen; it may have died since
        self.following = False
        self._camera_before: Camera | None = None
        self.viewport.reset(self.grammar)
        if document.path:
            self.home.note_recent(document.path)

    def show(self, document: Document) -> None:
        self.session.runner.close()
        self.stop_breeding()
        self._begin(document)

    def stop_breeding(self) -> None:
        self.is_breeding = False
        if self.nursery:
            self.nursery.rest()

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
        return "Body", "Mind" if self.grammar.templates[self.template].mind else "Flight", "Rules"

    @property
    def camera_to_keep(self) -> Camera:
        """The view of the scene, not the close-up of an inspected agent."""
        return self._camera_before or self.viewport.goal or self.viewport.camera

    def tell(self, text: str, *, is_bad: bool = False) -> None:
        seconds = max(_NOTICE_SECONDS * (1 + is_bad), len(text) / _LETTERS_A_SECOND)
        self.notice = Notice(text, is_bad, self.clock + seconds)

    def attempt(self, action: Callable[[], object]) -> bool:
        """A refusal becomes a notice."""
        try:
            action()
        except GrammarError as error:
            self.tell(error.problems[0].message, is_bad=True)
        except (InputError, SetupError, OSError) as error:
            self.tell(described(error), is_bad=True)
        else:
            return True
        return False

    def change(self, label: str, changes: Mapping[KeyPath, object], *, regrow: bool = False) -> bool:
        return self.attempt(lambda: self.session.change(label, changes, regrow=regrow))

    def hold(self, held: Held | None) -> None:
        self.held, self.carrying, self.erasing = held, held is not None, False

    def learned(self, lesson: str) -> None:
        lessons = self.home.get("learned", [])
        if lesson not in lessons:
            self.home.set("learned", [*lessons, lesson])

    def inspect(self, thing: Thing) -> None:
        if thing.template not in self.grammar.templates:
            return
        self.edit_template(thing.template)
        self.session.focus = Focus(thing.id, thing.template)
        self.hold(None)
        self.learned("inspect")
        if self.grammar.templates[thing.template].is_agent or self.tab != "Body":
            self._close_in_on(thing.position)

    def _close_in_on(self, position: Floats) -> None:
        self._camera_before = self._camera_before or self.viewport.camera
        self.following = True
        x, y, z = position.tolist()
        self.viewport.glide_to(replace(self.viewport.camera, target=(x, y, z), distance=INSPECTING_DISTANCE))

    def show_tab(self, tab: str) -> None:
        """A block is left at a distance until there is something to drag round it."""
        self.tab = tab
        if tab != "Body" and self.inspected and self._camera_before is None:
            self._close_in_on(self.inspected.position)

    def edit_template(self, name: str) -> None:
        template = self.grammar.templates[name]
        self.rule = self.rule if name == self.template else 0
        self.tab = "Mind" if template.mind else self.tab if template.is_agent or template.rules else "Body"
        self.panel, self.template = "thing", name
        self.inspected, self.session.focus, self.following = None, None, False
        self.drop_what_is_gone()

    def close_panel(self) -> None:
        if self._camera_before:
            self.viewport.glide_to(self._camera_before)
        self.panel, self.inspected, self.session.focus, self.following = None, None, None, False
        self._camera_before = None
        if self.held and self.held.badge:
            self.hold(None)

    def toggle_panel(self, name: str) -> None:
        wanted = None if self.panel == name else name
        self.close_panel()
        self.panel = wanted

    def tick(self, seconds: float) -> bool:
        """Lets time pass. Returns whether there is something new to see."""
        self.clock += seconds
        self.drop_what_is_gone()
        session = self.session
        if session.focus:
            session.focus = Focus(session.focus.id, self.template, self.rule if self.editing_rules else None)
        if frame := session.tick(seconds):
            self.viewport.receive(frame)
            self.viewport.restage(self.grammar)
            self._keep_up_with(frame.inspection, frame.focus)
        if export := self.export:
            export.advance()
            self.export = None if export.outcome.done() else export
        has_grown = self.is_breeding and self.nursery is not None and self.nursery.tend()
        is_answered = self.system_dialog is not None and not self.system_dialog.is_open
        return self._report() or frame is not None or export is not None or has_grown or is_answered

    def drop_what_is_gone(self) -> None:
        """Undo, a reload or the YAML pane can take away what is in use."""
        templates = self.grammar.templates
        if self.held and self.held.template and self.held.template not in templates:
            self.hold(None)
        if self.panel == "thing" and self.template not in templates:
            self.close_panel()
        elif self.panel == "thing":
            self.rule = max(0, min(self.rule, len(templates[self.template].rules) - 1))
            self.tab = self.tab if self.tab in self.tabs else self.tabs[1]

    def _keep_up_with(self, inspection: Inspection | None, asked: Focus | None) -> None:
        focus = self.session.focus
        if inspection and focus and asked and asked.id == focus.id and inspection.template in self.grammar.templates:
            self.inspected, self.template = inspection, inspection.template
            self.drop_what_is_gone()
            self.session.focus = focus._replace(id=inspection.id)
            if self.following:
                x, y, z = inspection.position.tolist()
                self.viewport.glide_to(replace(self.viewport.goal or self.viewport.camera, target=(x, y, z)))

    def _report(self) -> bool:
        notice, runner = self.notice, self.session.runner
        if notice and self.clock > notice.until:
            self.notice = None
        if self.session.ended:
            self.session.ended = False
            self.tell(f"It is grown: this grammar has {self.grammar.steps:,} steps. Space goes on.")
        if runner.replayer.warnings:
            runner.replayer.warnings.clear()
            self.tell(
                "The world is full, so rules make no more of these. Make fewer, or shorten their life.", is_bad=True
            )
        if failure := runner.failure:
            runner.failure, self.session.running = None, False
            self.tell(
                f"The world could not go on ({failure or type(failure).__name__}). Undo, or restart.", is_bad=True
            )
        for task in [task for task in self.tasks if task[0].done()]:
            self.tasks.remove(task)
            error = task[0].exception()
            self.tell(described(error) if error else task[1], is_bad=error is not None)
            if task[2] and not error:
                self.attempt(task[2])
        return self.notice is not notice
