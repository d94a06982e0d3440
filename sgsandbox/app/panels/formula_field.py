"""A text field for a long formula. It wraps, and keeps what was typed until that is valid."""

from collections.abc import Callable
from typing import NamedTuple

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import paragraph
from sgsandbox.errors import InputError, described
from sgsandbox.grammar.problems import GrammarError

_FLAGS = (
    imgui.InputTextFlags_.word_wrap | imgui.InputTextFlags_.ctrl_enter_for_new_line  # so Enter leaves the field
)


class _Draft(NamedTuple):
    original: str
    typed: str
    problem: str | None = None  # None until it has been tried


_drafts: dict[int, _Draft] = {}


def formula_field(label: str, text: str, use: Callable[[str], object]) -> None:
    """Calls `use` once the user has left the field. If that raises an input error, it is shown below."""
    identity = imgui.get_id(label)
    draft = _drafts.pop(identity, None)
    draft = draft if draft and draft.original == text else _Draft(text, text)
    style, width = imgui.get_style(), imgui.get_content_region_avail().x
    wrapped = imgui.calc_text_size(
        draft.typed + " ", wrap_width=width - 2 * style.frame_padding.x - style.scrollbar_size
    )
    size = (width, wrapped.y + 2 * style.frame_padding.y + px(1))
    changed, typed = imgui.input_text_multiline(label, draft.typed, size, _FLAGS)
    draft = _Draft(text, typed) if changed else draft
    if imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.escape):
        draft = _Draft(text, text)
    if draft.typed != text and draft.problem is None and not imgui.is_item_active():
        problem = _problem_with(draft.typed, use)
        draft = draft._replace(problem=problem) if problem else _Draft(text, text)
    if draft.typed != text:
        _drafts[identity] = draft
    if draft.problem:
        paragraph(draft.problem, theme.ERROR)


def _problem_with(typed: str, use: Callable[[str], object]) -> str | None:
    try:
        use(typed.replace("\n", " ").strip())
    except GrammarError as error:
        return error.problems[0].message
    except InputError as error:
        return described(error)
    return None
