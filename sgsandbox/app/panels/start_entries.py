"""The start entries, each folded up under a line that says what it places."""

from collections.abc import Iterable

from imgui_bundle import imgui

from sgsandbox.app.backend.widgets import button, escape_label, icon
from sgsandbox.app.panels.forms import Form
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.schema import Start

_MOST_LISTED = 200


def _title(entry: Start) -> str:
    things = f"{entry.copies:,} {entry.template}" if entry.copies != 1 else entry.template
    return things + (f" {'in' if entry.fill else 'on'} {entry.form}" if entry.form else "")


def draw(form: Form, indices: Iterable[int], *, unfolded: bool = False) -> None:
    indices = list(indices)
    for index in indices[:_MOST_LISTED]:
        path, flags = ("start", str(index)), imgui.TreeNodeFlags_.default_open * unfolded
        if imgui.collapsing_header(f"{escape_label(_title(form.grammar.start[index]))}###start {index}", flags):
            imgui.push_id(index)
            form.other_fields(path, besides=[] if form.grammar.start[index].surface else ["surface"])
            if button(f"{icon('trash')} Remove them", "Takes this entry out of the start."):
                form.set(path, REMOVE)
            imgui.pop_id()
    if len(indices) > _MOST_LISTED:
        imgui.text_disabled(f"The other {len(indices) - _MOST_LISTED:,} are in the YAML.")
