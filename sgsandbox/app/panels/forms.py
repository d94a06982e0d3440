"""Widgets for any part of a grammar, built from the schema."""

from collections.abc import Iterable, Mapping
from dataclasses import MISSING
from functools import partial
from typing import Any

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, escape_label, icon, paragraph, tooltip
from sgsandbox.app.model import structure_keys
from sgsandbox.app.model.structure_keys import kind_at
from sgsandbox.app.panels.formula_field import formula_field
from sgsandbox.app.state import AppState
from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.edit.formula_text import spelled
from sgsandbox.grammar.edit.naming import free_name
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.parse.nodes import Plain, from_python, to_plain
from sgsandbox.grammar.parse.overrides import parse_typed
from sgsandbox.grammar.problems import Location
from sgsandbox.grammar.schema import URGES, scalars
from sgsandbox.grammar.schema.kinds import YES, KeyPath, Kind, ListOf, Named, Section, Setting

LABEL_WIDTH = 122.0
_LONG_FORMULA = 26  # characters
_INITIAL_VALUES: dict[str, Any] = {
    "let": {"is_old": "age > 10"},
    "when": {},
    "not": {"chance": 0.5},
    "any": [{"chance": 0.5}],
    "test": "age > 10",
    "chance": 0.2,
    "roughness": 0.15,
    "opacity": 0.5,
    "visible": False,
    "every": 20,
    "age": 20,
    "step": 20,
    "generation": {"max": 4},
    "max": 20,
    "urges": [{"noise": 10}],
    "choose": [{"weight": 1}],
    "turn": {"yaw": 10},
    "fan": 30,
    "toward": [0, 0, 10],
    "away": [0, 0, 0],
    "around": "z",
    "plane": "xy",
    "pattern": {"below": "??? ?*? ???"},
    "mind": "script",
    "role": "fixed",
    "terrain": {"size": [40, 40]},
    "cells": [[0, 0]],
    "shapes": [{"scatter": 10}],
    "die": True,
    "drop": True,
    "bounds": {"min": [-25, -25, 0], "max": [25, 25, 50]},
}
_ARRANGEMENTS = {"box": 10, "ring": 5, "line": [10, 0, 0], "grid": [5, 5, 1], "points": [[0, 0, 0], [2, 0, 0]]}
_MOST_ROWS = 40
_pending_texts: dict[int, str] = {}


def text_field(label: str, text: str) -> str | None:
    """The new text, once the user has left the field."""
    identity = imgui.get_id(label)
    changed, typed = imgui.input_text(label, _pending_texts.get(identity, text))
    if changed:
        _pending_texts[identity] = typed
    pending = None if imgui.is_item_active() else _pending_texts.pop(identity, None)
    return None if pending == text else pending


def row(label: str, help: str) -> None:
    imgui.align_text_to_frame_padding()
    imgui.text_unformatted(label)
    tooltip(help)
    imgui.same_line(px(LABEL_WIDTH))
    imgui.set_next_item_width(-1)


def choice(label: str, shown: str, options: Iterable[tuple[str, str]]) -> str | None:
    """Options are a name and its help."""
    chosen = None
    if imgui.begin_combo(label, escape_label(shown), imgui.ComboFlags_.height_large):
        for name, help in options:
            if imgui.selectable(escape_label(name), name == shown)[0]:
                chosen = name
            tooltip(help)
        imgui.end_combo()
    return chosen


def _short_name(path: KeyPath) -> str:
    if path[0] == "start" and len(path) == 2:
        return "them"
    return f"{path[-2].removesuffix('s')} {int(path[-1]) + 1}" if path[-1].isdecimal() and len(path) > 2 else path[-1]


def _numbers(value: Plain) -> list[float] | None:
    try:
        return [float(part) for part in (value if isinstance(value, list) else [value])]  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def _is_long_formula(kind: Kind, written: Plain | None) -> bool:
    """Too long to be read beside its label."""
    short = writing.shortened(kind, written or "")
    takes_formulas = isinstance(kind, scalars.Number | scalars.Triple | scalars.Target)
    return takes_formulas and isinstance(short, str) and len(short) > _LONG_FORMULA and "(" in short


def _rearranged(entry: dict[str, Plain], key: str) -> dict[str, object]:
    """A start entry has one arrangement, and some of those say how many things there are."""
    kept = {name: value for name, value in entry.items() if name not in (*structure_keys.ARRANGEMENTS, "count")}
    count = {} if key in ("grid", "points") else {"count": entry.get("count", 12)}
    return {**kept, key: _ARRANGEMENTS[key], **count}


class Form:
    def __init__(self, app: AppState) -> None:
        self._app = app
        self.grammar = app.grammar

    def slider_range(self, path: KeyPath) -> tuple[float, float] | None:
        parent = kind_at(path[:-1])
        if path[0] == "start" and path[-1] == "count":  # anything from one to thousands is usual
            return None
        return parent.settings[path[-1]].slider if isinstance(parent, Section) else None

    def _value(self, path: KeyPath) -> Plain | None:
        node = node_at(self.grammar.effective, path)
        return to_plain(node) if node else None

    def set(self, path: KeyPath, value: object) -> None:
        self._app.attempt(lambda: self._change(path, {path: value}))

    def _change(self, path: KeyPath, changes: Mapping[KeyPath, object]) -> None:
        named, session = next(part for part in reversed(path) if not part.isdecimal()), self._app.session
        session.change(f"Change {named}", changes, regrow=session.needs_regrowing(path))

    def formula(self, path: KeyPath) -> None:
        """The written value as text, across the whole width."""
        short = writing.shortened(kind_at(path), self._value(path) or "")
        formula_field(
            f"##{path[-1]} formula",
            short if isinstance(short, str) else writing.inline(short),
            lambda text: self._change(path, {path: parse_typed(path[-1], text)}),
        )

    def move_up(self, path: KeyPath) -> None:
        """Swaps an entry of a list with the one before it."""
        before = (*path[:-1], str(int(path[-1]) - 1))
        self._app.change(f"Reorder {path[-2]}", {before: self._value(path), path: self._value(before)})

    def fields(self, path: KeyPath, *keys: str, shown: dict[str, object] | None = None) -> None:
        """These keys of a section, whether or not they are written. `shown` replaces defaults."""
        section = kind_at(path)
        assert isinstance(section, Section)
        for key in keys:
            setting = section.settings[key]
            self.field((*path, key), key.replace("_", " "), setting.help, (shown or {}).get(key, setting.default))

    def other_fields(self, path: KeyPath, *, besides: Iterable[str] = ()) -> None:
        """The other keys that are written, and a menu of those that are not."""
        section, written = kind_at(path), self._value(path)
        assert isinstance(section, Section)
        written = written if isinstance(written, dict) else {}
        self.fields(path, *(key for key in written if key not in besides))
        absent = [entry for key, entry in section.settings.items() if key not in written and key not in besides]
        if absent and imgui.small_button(f"{icon('plus')} more for {escape_label(_short_name(path))}"):
            imgui.open_popup(f"more {path[-1]}")
        if imgui.begin_popup(f"more {path[-1]}"):
            for entry in absent:
                if imgui.menu_item_simple(entry.key.replace("_", " ")):
                    self._app.attempt(partial(self._add, path, written, entry))
                tooltip(entry.help)
            imgui.end_popup()

    def _add(self, path: KeyPath, written: dict[str, Plain], entry: Setting) -> None:
        key = entry.key
        if changes := structure_keys.changes_to_add(self.grammar, (*path, key)):
            self._change((*path, key), changes)
            return
        value = self._initial_value(entry.kind, key, entry.default)
        if path[0] == "start" and len(path) == 2 and key in _ARRANGEMENTS:
            self.set(path, _rearranged(written, key))
        elif "urges" in path and key in URGES and value:  # an urge is of one kind
            self.set(path, {key: value, "weight": written.get("weight", 0.1)})
        elif isinstance(value, str) and not value:
            self._app.notify(
                "This needs a counter (in the Body tab, under more) or a scent (in the World panel, under Settings)."
            )
        elif key in ("mind", "role") and self.grammar.terrain is None:
            self._app.change(f"Change {key}", {("terrain",): _INITIAL_VALUES["terrain"], (*path, key): value})
        else:
            self.set((*path, key), value)

    def _initial_value(self, kind: Kind, key: str, default: Any = None) -> Any:
        if key in _INITIAL_VALUES:
            return _INITIAL_VALUES[key]
        if key == "vector":
            return f"mean({spelled(self._app.template)}, offset)"
        if isinstance(kind, ListOf):
            return [self._initial_value(kind.item, "")]
        if isinstance(kind, Named):
            names = self._names_for(kind.name, ())
            return {names[0]: 1} if names else ""
        if isinstance(kind, Section):
            required = [entry for entry in kind.settings.values() if entry.default is MISSING]
            return {entry.key: self._initial_value(entry.kind, entry.key) for entry in required}
        if isinstance(kind, scalars.TemplateName):
            return next((name for name in self.grammar.templates if name != self._app.template), self._app.template)
        if isinstance(kind, scalars.ScentName):
            return next(iter(self.grammar.scents), "")
        if default not in (None, MISSING, ""):
            return default
        if isinstance(kind, scalars.Number):
            return min(max(5, kind.low), kind.high)
        initial_values = {scalars.Triple: [0, 0, 1], scalars.Paint: "teal"}
        fallback = kind.choices[0] if isinstance(kind, scalars.Word) else "..."
        return next((value for each, value in initial_values.items() if isinstance(kind, each)), fallback)

    def _names_for(self, kind: Kind, taken: Iterable[str]) -> list[str]:
        if isinstance(kind, scalars.NewName):
            return [free_name("energy" if kind.in_formulas else "trail", list(taken)).replace(" ", "_")]
        if isinstance(kind, scalars.ScentName):
            return [name for name in self.grammar.scents if name not in taken]
        names = self.grammar.templates if isinstance(kind, scalars.TemplateName) else self.grammar.counters
        return [name for name in names if name not in taken]

    def field(self, path: KeyPath, label: str, help: str = "", default: Any = None) -> None:
        kind, written = kind_at(path), self._value(path)
        value = (
            to_plain(from_python(default, Location("")))
            if written is None
            and isinstance(kind, scalars.Text | scalars.Number | scalars.Triple | scalars.Word | scalars.Switch)
            else written
        )
        imgui.push_id(path[-1])
        imgui.align_text_to_frame_padding()
        imgui.selectable(
            escape_label(label),
            False,
            imgui.SelectableFlags_.no_auto_close_popups,
            (px(LABEL_WIDTH - 6) - imgui.get_cursor_pos_x(), 0),
        )
        tooltip(f"{help}\nClick to type a value or formula, or to remove it.".strip())
        self._typing_popup(path, kind, value, removable=written is not None)
        if isinstance(kind, Section | ListOf | Named):
            self._nested(path, kind, value)
        elif _is_long_formula(kind, written):
            self.formula(path)
        else:
            imgui.same_line(px(LABEL_WIDTH))
            imgui.set_next_item_width(-1)
            new = self._widget(kind, path, value or "")
            tooltip(help)
            if new is not None:
                self.set(path, new)
        imgui.pop_id()

    def _typing_popup(self, path: KeyPath, kind: Kind, value: Plain | None, *, removable: bool) -> None:
        if imgui.is_item_clicked():
            imgui.open_popup("type")
        if imgui.begin_popup("type"):
            short = writing.shortened(kind, value or "")
            imgui.set_next_item_width(px(300))
            if imgui.is_window_appearing():
                imgui.set_keyboard_focus_here()
            text = short if isinstance(short, str) else writing.inline(short)
            entered, text = imgui.input_text("##typed", text, imgui.InputTextFlags_.enter_returns_true)
            if entered:
                self._app.attempt(lambda: self.set(path, parse_typed(path[-1], text)))
            paragraph("Press Enter to use it. A formula may go where a number does, as in 1 + age / 20.", theme.MUTED)
            removed = removable and button(f"{icon('trash')} Remove")
            if removed:
                self.set(path, REMOVE)
            if entered or removed:
                imgui.close_current_popup()
            imgui.end_popup()

    def _nested(self, path: KeyPath, kind: Section | ListOf | Named, value: Plain | None) -> None:
        imgui.indent()
        if isinstance(kind, Section):
            self.other_fields(path)
        elif isinstance(kind, ListOf):
            items = value if isinstance(value, list) else []
            for index in range(min(len(items), _MOST_ROWS if path[-1] == "points" else len(items))):
                self.field((*path, str(index)), f"{index + 1}.")
            if path[-1] == "points" and len(items) > _MOST_ROWS:
                paragraph(f"The other {len(items) - _MOST_ROWS:,} are in the YAML.", theme.MUTED)
            if imgui.small_button(f"{icon('plus')} another in {path[-1].replace('_', ' ')}"):
                self.set((*path, str(len(items))), self._initial_value(kind, path[-1])[0])
        else:
            entries = value if isinstance(value, dict) else {}
            for name in entries:
                self.field((*path, name), name)
            imgui.set_next_item_width(px(110))
            if added := choice("##another", "another", ((name, "") for name in self._names_for(kind.name, entries))):
                self.set((*path, added), {} if path == ("scents",) else 1)
        imgui.unindent()

    def _widget(self, kind: Kind, path: KeyPath, value: Plain) -> object:
        """Returns the new value, or None."""
        numbers, label = _numbers(value), f"##{path[-1]}"
        if isinstance(kind, scalars.Word):
            words = (*kind.choices, *(self.grammar.shapes if path[-1] == "shape" else ()))
            return choice(label, str(value), ((word, "") for word in words))
        if isinstance(kind, scalars.TemplateName):
            return choice(
                label, str(value), ((name, each.description) for name, each in self.grammar.templates.items())
            )
        if isinstance(kind, scalars.DeclaredName):
            names = structure_keys.names_for(self.grammar, kind, path[-1])
            return choice(label, str(value), ((name, "") for name in names))
        if isinstance(kind, scalars.Switch):
            changed, on = imgui.checkbox(label, str(value).lower() in YES)
            return str(on).lower() if changed else None
        if isinstance(kind, scalars.Paint):
            return color_field(label, scalars.parse_color(str(value)))
        number = kind.item if isinstance(kind, scalars.Triple) else kind
        if isinstance(number, scalars.Number) and numbers and len(numbers) == 1:
            return slider(
                label,
                numbers[0],
                self.slider_range(path),
                whole=number.whole,
                minimum=number.low,
                zero="for ever" * (path[-1] == "lifespan"),
            )
        if numbers and len(numbers) == 3:
            changed, numbers = imgui.drag_float3(label, numbers, 0.05, format="%.4g")
            return [f"{round(part, 2) + 0.0:.7g}" for part in numbers] if changed else None
        value = writing.shortened(kind, value)
        text = text_field(label, value if isinstance(value, str) else writing.inline(value))
        if text is not None:
            self._app.attempt(
                lambda: self.set(path, text if type(kind) is scalars.Text else parse_typed(path[-1], text))
            )
        return None


def color_field(label: str, color: theme.Rgb) -> str | None:
    flags = imgui.ColorEditFlags_.display_hex | imgui.ColorEditFlags_.picker_hue_wheel
    changed, picked = imgui.color_edit3(label, list(color), flags)
    return scalars.color_code(picked) if changed else None


def slider(
    label: str,
    value: float,
    value_range: tuple[float, float] | None,
    *,
    whole: bool = False,
    minimum: float = -1e9,
    zero: str = "",
) -> str | None:
    form = "%.0f" if whole else "%.3g" if abs(value) < 1000 else "%.0f"
    form = zero if zero and value == 0 else form
    if value_range is None:
        changed, value = imgui.drag_float(
            label, value, max(abs(value) / 100, 0.2 if whole else 0.01), minimum, 1e9, form
        )
    else:
        fine = (
            value_range == (0, 1) and not whole and label not in ("##roughness", "##opacity")
        )  # weights matter most near 0
        changed, value = imgui.slider_float(
            label, value, *value_range, "%.3f" if fine else form, imgui.SliderFlags_.logarithmic * fine
        )
    return (f"{value:.0f}" if whole or abs(value) >= 1000 else f"{value:.3g}") if changed else None
