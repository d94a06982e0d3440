"""The grammar's text, with its errors at their lines."""

from imgui_bundle import imgui
from imgui_bundle.imgui_color_text_edit import TextEditor

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import button, paragraph
from sgsandbox.app.state import AppState
from sgsandbox.grammar.problems import Problem

_PAUSE = 0.6  # seconds without typing, after which the text is read


class YamlPane:
    def __init__(self, font: imgui.ImFont) -> None:
        self._font = font
        self._editor = editor = TextEditor()
        editor.set_language(TextEditor.Language.python())  # its comments, numbers and strings are YAML's too
        editor.set_palette(TextEditor.get_light_palette())
        editor.set_complete_paired_glyphs(False)
        editor.set_show_whitespaces_enabled(False)
        editor.set_show_scrollbar_mini_map_enabled(False)
        editor.set_tab_size(2)
        editor.set_insert_spaces_on_tabs(True)
        self._known = self._shown = ""  # the document's text, and the editor's, when they were last matched
        self._typed_at: float | None = None
        self._marked: object = None

    @property
    def is_typing(self) -> bool:
        return self._typed_at is not None

    def commit_text(self, app: AppState, *, now: bool = False) -> None:
        """Passes the typed text to the document, once the typing has paused."""
        if self._typed_at is not None and (now or app.clock - self._typed_at > _PAUSE):
            self._typed_at = None
            self._known = self._shown.replace("\n", "\r\n") if "\r\n" in self._known else self._shown
            app.document.type_text(self._known)

    def draw(self, app: AppState) -> None:
        document, editor = app.document, self._editor
        text = app.grammar.source.text if document.invalid_text is None else document.invalid_text
        if text != self._known and not self.is_typing:
            editor.set_text(text.replace("\r\n", "\n"))
            self._known, self._shown, self._marked = text, editor.get_text(), None
        problems = document.problems or tuple(app.session.version.warnings)
        color = theme.ERROR if document.problems else theme.WARNING
        self._mark(app, problems, color)
        imgui.push_font(self._font, 15)
        editor.render("yaml", (0, -px(130) if problems else 0))
        imgui.pop_font()
        if editor.get_text() != self._shown:
            self._shown, self._typed_at = editor.get_text(), app.clock
        if problems:
            imgui.begin_child("problems")
            if document.invalid_text is not None and button("Take back what I typed"):
                document.type_text(app.grammar.source.text)
            for location, message in problems:
                where = f"Line {location.line}" if location.file == app.grammar.source.file else str(location)
                paragraph(f"{where}: {message}", color)
                if imgui.is_item_clicked():
                    editor.scroll_to_line(location.line - 1, TextEditor.Scroll.align_middle)
            imgui.end_child()

    def _mark(self, app: AppState, problems: tuple[Problem, ...], color: theme.Rgb) -> None:
        if problems != self._marked:
            self._marked = problems
            self._editor.clear_markers()
            for location, message in problems:
                if location.file == app.grammar.source.file and 0 < location.line <= self._editor.get_line_count():
                    self._editor.add_marker(
                        location.line - 1, pack_color(color, 0.5), pack_color(color, 0.15), message, message
                    )
