"""The kinds of setting that hold one value: numbers, vectors, words, names and colours."""

import keyword
import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from decimal import Decimal
from typing import Any

from PIL import ImageColor

from sgsandbox import arithmetic
from sgsandbox.errors import suggest
from sgsandbox.grammar import formula, limits
from sgsandbox.grammar.formula import Formula, Value, VectorFormula
from sgsandbox.grammar.parse.formula_names import Scope
from sgsandbox.grammar.parse.formulas import parse_any, vector_formula
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.problems import InvalidValue, ProblemCode, Report, quote
from sgsandbox.grammar.schema.kinds import (
    FAILED,
    NO,
    YES,
    JsonSchema,
    KeyPath,
    Kind,
    ListOf,
    Reader,
    label,
    normalize_key,
)

Vector = tuple[Value, Value, Value]
Srgb = tuple[float, float, float]

IN_PRODUCT = tuple(formula.VARIABLES)
IN_THING = tuple(name for name in IN_PRODUCT if name not in ("index", "count"))
AT_BIRTH = tuple(name for name in IN_THING if name not in ("age", "step", "speed", "laden"))
IN_START = ("index", "count", "step")

_READING_LINKS = "a kind of link", "test: sees({0}) > 1"
_READING_FORMS = "a form", "vector: -distance_to({0}) * normal_of({0})"
_LITERAL = re.compile(r"[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d{1,4})?")
_UNIT = re.compile(r"(?<=[\d\s.)])(rad|radians?|deg|degrees?|°)$", re.IGNORECASE)


def _text_of(node: Node, path: KeyPath, wanted: str) -> str:
    if not isinstance(node.value, str):
        raise InvalidValue(f"{label(path)} takes {wanted}, not a list or settings. Write one value.")
    if not node.text:
        raise InvalidValue(f"{label(path)} has no value. Write {wanted} after the colon.")
    return node.text


def _spend(reader: Reader, node: Node, characters: int) -> None:
    reader.formula_characters += characters
    if reader.formula_characters > limits.FORMULA_CHARACTERS:
        most = f"{limits.FORMULA_CHARACTERS:,}"
        raise reader.report.fatal(
            node.location, f"the formulas have over {most} characters in all. Use fewer.", ProblemCode.TOO_LARGE
        )


class Number(Kind):
    """A number, or a formula over parameters and `variables`. With no variables it is fixed on loading."""

    def __init__(
        self,
        low: float = -limits.MAGNITUDE,
        high: float = limits.MAGNITUDE,
        *,
        variables: Collection[str] = IN_THING,
        whole: bool = False,
    ) -> None:
        self.low = low
        self.high = high
        self.variables = variables
        self.whole = whole

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        value = self.read_number_or_vector(node, path, reader)
        if isinstance(value, VectorFormula):
            raise InvalidValue(
                f"{label(path)} {quote(node.text)} is a vector, where a number belongs. "
                "Take its length(...), or a part such as .z."
            )
        return value

    def read_number_or_vector(self, node: Node, path: KeyPath, reader: Reader) -> Value | VectorFormula:
        text = _text_of(node, path, "a number")
        literal = bool(_LITERAL.fullmatch(text[: limits.FORMULA_LENGTH]))
        _spend(reader, node, 0 if literal else min(len(text), limits.FORMULA_LENGTH))
        try:
            value = self._parse(text, path, reader)
            if not literal:  # a short formula of vectors can stand for much
                _spend(
                    reader,
                    node,
                    sum(operator == arithmetic.SHARED for operator, _ in formula.instructions_of(value)) // 2,
                )
            if isinstance(value, VectorFormula):
                return vector_formula([self._limit(part, literal=False) for part in value], text)
            return self._limit(value, literal=literal)
        except InvalidValue as problem:
            raise InvalidValue(f"{label(path)} {quote(text)} {problem}", problem.code) from problem

    def _parse(self, text: str, path: KeyPath, reader: Reader) -> Value | VectorFormula:
        if len(text) <= limits.FORMULA_LENGTH:
            if _LITERAL.fullmatch(text):
                # A seed needs all its 64 bits.
                exact = self.whole and abs(float(text)) < 1e20 and Decimal(text) % 1 == 0
                return int(Decimal(text)) if exact else float(text) + 0.0
            if text.endswith("%") and _LITERAL.fullmatch(text[:-1].strip()):
                return float(text[:-1]) / 100
        if re.fullmatch(r"[-+]?\.?(nan|inf|infinity)", text, re.IGNORECASE):
            raise InvalidValue("is not a finite number. Write one like 0.5.")
        if re.search(r"\d,\d", text) and not re.search(r"[(\[]", text):
            raise InvalidValue("has a comma. Write a decimal point, as in 0.5, and thousands as in 1000.")
        value = parse_any(text, self._scope(path, reader))
        for instruction in formula.instructions_of(value):
            if instruction.operator == arithmetic.QUERY:
                reader.queries.setdefault(path[1], set()).add(instruction)
                if len(reader.queries[path[1]]) > limits.QUERIES:
                    raise InvalidValue(f"makes the template's queries give over {limits.QUERIES} numbers. Use fewer.")
            elif instruction.operator in (arithmetic.SEES, arithmetic.NEAR, arithmetic.SCENT, arithmetic.FORM):
                reader.readings.add(instruction)
                if len(reader.readings) > limits.READINGS:
                    raise InvalidValue(f"makes more than {limits.READINGS} different things to sense. Use fewer.")
        return value

    def _scope(self, path: KeyPath, reader: Reader) -> Scope:
        in_template = path[0] == "templates"
        acts = in_template and path[2] in ("let", "rules", "flight", "mind") and bool(self.variables)
        lets = reader.lets.get(path[1], {}) if in_template else {}
        if not acts:
            lets = dict.fromkeys(lets, "which only rules and flight can use. Keep it in a counter, with a rule's set.")
        # What decides how far a thing senses cannot itself depend on what it senses, unless through a let.
        senses = acts and (path[2] == "let" or path[-1] not in ("within", "ahead"))
        return Scope(
            parameters=reader.parameters,
            counters=reader.counters if "scale" in self.variables else (),
            variables=self.variables,
            templates=reader.templates if senses else None,
            scents=reader.scents,
            links=reader.links,
            forms=reader.forms,
            lets=lets,
            path=".".join(path[2:]),
            warn=lambda doubt: reader.report.warn(
                reader.locations[path], f"{label(path)} {doubt}", ProblemCode.SUSPICIOUS
            ),
        )

    def _limit(self, value: Value, *, literal: bool) -> Value:
        if isinstance(value, Formula):
            held = formula.apply(arithmetic.MIN, formula.apply(arithmetic.MAX, value, self.low), self.high)
            held = formula.apply(arithmetic.ROUND, held) if self.whole else held
            return replace(value, code=formula.code_of(held))
        if not self.low <= value <= self.high:
            raise InvalidValue(f"is out of range. Use a number {self._range()}.")
        if self.whole and literal and value % 1:
            raise InvalidValue(
                f"is not a whole number. Write {math.floor(value)} or {math.ceil(value)}.", ProblemCode.NOT_WHOLE
            )
        if self.whole:
            return value if isinstance(value, int) else math.floor(value + 0.5)
        return value

    def _range(self) -> str:
        low, high = (f"{int(end):,}" if end % 1 == 0 else f"{end:g}" for end in (self.low, self.high))
        return f"from {low} to {high}"

    def describe(self) -> str:
        noun = "whole number" if self.whole else "number"
        return f"{'' if self.variables else 'fixed '}{noun} {self._range()}"

    def json_schema(self) -> JsonSchema:
        number = {"type": "integer" if self.whole else "number", "minimum": self.low, "maximum": self.high}
        return {"anyOf": [number, {"type": "string"}]}


class NeighbourTest(Number):
    """A formula that may speak of `other`, `offset` and `distance`."""

    def _scope(self, path: KeyPath, reader: Reader) -> Scope:
        return super()._scope(path, reader)._replace(has_other=True)

    def describe(self) -> str:
        return "formula over `other`, `offset` and `distance`"


class Angle(Number):
    """Degrees, unless `rad` follows. `wide` marks an angle that is seldom just a few degrees."""

    def __init__(
        self,
        low: float = -limits.COORDINATE,
        high: float = limits.COORDINATE,
        *,
        variables: Collection[str] = IN_THING,
        wide: bool = False,
    ) -> None:
        super().__init__(low, high, variables=variables)
        self.wide = wide

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        value = super().read(node, path, reader)
        if isinstance(value, float) and not _UNIT.search(node.text) and self._resembles_radians(abs(value)):
            reader.report.warn(
                node.location,
                f"{label(path)} {value:g} looks like radians, but angles are degrees. "
                f"Write '{value:g} rad' if you mean {math.degrees(value):.0f} degrees, or '{value:g} deg'.",
                ProblemCode.SUSPICIOUS,
            )
        return value

    def _range(self) -> str:
        return f"{super()._range()} degrees"

    def _resembles_radians(self, angle: float) -> bool:
        if self.wide:
            return 0 < angle <= 6.3
        usual = (30, 45, 60, 90, 120, 180, 270, 360)
        return any(abs(angle - math.radians(degrees)) < 0.006 for degrees in usual)

    def _parse(self, text: str, path: KeyPath, reader: Reader) -> Value | VectorFormula:
        unit = _UNIT.search(text)
        value = super()._parse(text[: unit.start()].strip() if unit else text, path, reader)
        if not unit or not unit[0].lower().startswith("rad") or isinstance(value, VectorFormula):
            return value
        degrees = formula.apply(arithmetic.MULTIPLY, value, arithmetic.RADIAN)
        if isinstance(degrees, Formula):
            return replace(degrees, text=text)
        # Pi is typed as 3.142 or 3.1416, a hair above the half turn that is meant.
        return self.high if 0 < degrees - self.high < 0.05 else degrees

    def describe(self) -> str:
        return "angle" if self.high == limits.COORDINATE else f"angle {self._range()}"


def _was_lone(node: Node) -> bool:
    """Whether `normalize` made this list of one value, before it was known to be a number or a vector."""
    return [(item.text, item.location) for item in node.items[:-1]] == [("0", node.location)] * 2


def _names_a_vector(name: str, path: KeyPath, reader: Reader) -> bool:
    return name.lower() in ("position", "velocity", "ahead") or name in reader.lets.get(path[1], {})


class Triple(Kind):
    """`[x, y, z]`, or a vector formula. A lone number may stand for `all` three or for `z`, and a word for all."""

    def __init__(
        self, item: Number, *, lone: str | None = None, words: Mapping[str, str] | None = None, axes: str = "xyz"
    ) -> None:
        self.axes = axes
        self.item = item
        self.lone = lone
        self.words = words or {}

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        if normalize_key(node.text) in self.words:
            return node.with_value([node.with_value(part) for part in self.words[normalize_key(node.text)].split()])
        if node.text and self.lone == "z":
            return node.with_value([node.with_value("0"), node.with_value("0"), node])
        axes = {normalize_key(key): child for key, child in node.entries.items()}
        if len(node.entries) == len(self.axes) and set(axes) == set(self.axes):
            return node.with_value([axes[axis] for axis in self.axes])
        return node

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if self.lone == "z" and _was_lone(node):
            reader.locations |= {(*path, axis): node.location for axis in "012"}
            value = self.item.read_number_or_vector(node.items[2], path, reader)
            return value if isinstance(value, tuple) else (0.0, 0.0, value)
        if self.lone == "all" and isinstance(node.value, str):
            return self.item.read_number_or_vector(node, path, reader)
        if "z" in self.axes and re.search(r"[^\W\d]", node.text) and not self._is_a_misspelt_word(node, path, reader):
            value = self.item.read_number_or_vector(node, path, reader)
            if isinstance(value, tuple):
                return value
            raise InvalidValue(
                f"{label(path)} {quote(node.text)} is a number, where a vector belongs. "
                "Write three numbers, as in [0, 0.5, 1], or multiply a vector by it."
            )
        if len(node.items) != len(self.axes):
            remedy = "Write a decimal point, not a decimal comma." if len(node.items) > 3 else ""
            numbers = "three numbers, as in [0, 0.5, 1]" if "z" in self.axes else "two numbers, as in [20, 5]"
            words = f" or one of: {', '.join(self.words)}" if self.words else ""
            raise InvalidValue(f"{label(path)} takes {numbers}{words}. {remedy}".strip())
        parts = [reader.read(self.item, part, (*path, str(axis))) for axis, part in enumerate(node.items)]
        return FAILED if any(part is FAILED for part in parts) else tuple(parts)

    def _is_a_misspelt_word(self, node: Node, path: KeyPath, reader: Reader) -> bool:
        return bool(self.words) and node.text.isidentifier() and not _names_a_vector(node.text, path, reader)

    def describe(self) -> str:
        others = [*(["one number"] if self.lone else []), *(f"`{word}`" for word in self.words)]
        return " or ".join([f"{'' if self.item.variables else 'fixed '}`[{', '.join(self.axes)}]`", *others])

    def json_schema(self) -> JsonSchema:
        number = self.item.json_schema()
        forms = [
            {"type": "array", "items": number, "minItems": len(self.axes), "maxItems": len(self.axes)},
            {"type": "object", "required": list(self.axes)},
        ]
        if self.words:
            forms.append({"enum": list(self.words)})
        if self.lone or "z" in self.axes:
            forms.append(number if self.lone else {"type": "string", "pattern": "[^0-9 .,+-]"})
        return {"anyOf": forms}


class Word(Kind):
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        text = _text_of(node, path, "a word")
        for choice in self.choices:
            if normalize_key(choice) == normalize_key(text):
                return choice
        raise InvalidValue(f"there is no {label(path)} {quote(text)}. {suggest(text, self.choices)}")

    def describe(self) -> str:
        return ", ".join(f"`{choice}`" for choice in self.choices)

    def json_schema(self) -> JsonSchema:
        return {"enum": list(self.choices)}


class Switch(Kind):
    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        text = _text_of(node, path, "true or false")
        if text.lower() not in (*YES, *NO):
            raise InvalidValue(f"{label(path)} cannot be {quote(text)}. Write true or false.")
        return text.lower() in YES

    def describe(self) -> str:
        return "`true`, `false`"

    def json_schema(self) -> JsonSchema:
        return {"type": "boolean"}


class Text(Kind):
    noun = "text"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if not isinstance(node.value, str):
            raise InvalidValue(f"{label(path)} takes text. Put it in quotes.")
        return node.text

    def describe(self) -> str:
        return self.noun

    def json_schema(self) -> JsonSchema:
        return {"type": ["string", "number", "boolean"]}


class NewName(Text):
    """A name being defined. One that formulas use must be a single word."""

    noun = "name"

    def __init__(self, *, in_formulas: bool = False) -> None:
        self.in_formulas = in_formulas

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        name = str(node.value)
        if not name.strip() or len(name) > limits.NAME_LENGTH or re.search(r"[\x00-\x1f\x7f-\x9f]", name):
            raise InvalidValue(f"{quote(name)} cannot be a name. Use 1 to {limits.NAME_LENGTH} characters on one line.")
        if self.in_formulas and (not name.isidentifier() or keyword.iskeyword(name.lower())):
            raise InvalidValue(
                f"formulas could not use the name {quote(name)}. Choose one word of letters, digits and _."
            )
        if self.in_formulas and path[0] != "parameters" and name in reader.parameters:
            raise InvalidValue(f"{quote(name)} is already a parameter. Choose another name.")
        return name


class TemplateName(Text):
    noun = "template"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        _text_of(node, path, "a template's name")
        for names, (noun, example) in ((reader.links, _READING_LINKS), (reader.forms, _READING_FORMS)):
            if node.value in names and node.value not in reader.templates:
                raise InvalidValue(
                    f"{quote(node.text)} is {noun}, where a template belongs. "
                    f"Read it in a formula, as in {example.format(node.text)}."
                )
        if node.value not in reader.templates:
            raise InvalidValue(unknown_template(str(node.value), reader.templates))
        return node.value


def unknown_name(noun: str, key: str, name: str, known: Collection[str]) -> str:
    return f"there is no {noun} {quote(name)}. {suggest(name, known) if known else f'Add it under {key}.'}"


def unknown_template(name: str, known: Collection[str]) -> str:
    return unknown_name("template", "templates", name, known)


class CounterName(Text):
    noun = "counter"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if node.value not in reader.counters:
            remedy = f"Declare it in a template, as in counters: {{{node.text[:40]}: 0}}."
            if reader.counters:
                remedy = f"{suggest(node.text, reader.counters)} {remedy}"
            raise InvalidValue(f"there is no counter {quote(node.text)}. {remedy}")
        return node.value


class DeclaredName(Text):
    """One of the names under the top-level `key`."""

    key = ""

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if node.value not in (known := getattr(reader, self.key)):
            raise InvalidValue(unknown_name(self.noun, self.key, node.text, known))
        return node.value

    def read_wrapped(self, wrappers: Iterable[str], node: Node, path: KeyPath, reader: Reader) -> tuple[str, str]:
        """`edge(leaf)` as "edge" and "leaf". A bare name comes after an empty word."""
        text = _text_of(node, path, f"the name of a {self.noun}")
        found = re.fullmatch(
            rf"""(?i)({"|".join(wrappers)}) ?\(\s*(["']?)(.*?)\2\s*\)""", text[: limits.FORMULA_LENGTH]
        )
        if found and text not in getattr(reader, self.key):
            return found[1].lower(), DeclaredName.read(self, node.with_value(found[3]), path, reader)
        return "", DeclaredName.read(self, node, path, reader)


class ScentName(DeclaredName):
    noun, key = "scent", "scents"


class Layer(Kind):
    """Three rows of three characters."""

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        rows = [item.text.replace(" ", "") for item in node.items] or node.text.split()
        if [len(row) for row in rows] != [3, 3, 3]:
            raise InvalidValue(f'{label(path)} takes three rows of three characters, as in ["...", ".*.", "???"].')
        return "".join(rows)

    def describe(self) -> str:
        return "three rows of three characters"

    def json_schema(self) -> JsonSchema:
        return {
            "anyOf": [{"type": "array", "items": {"type": "string"}, "minItems": 3, "maxItems": 3}, {"type": "string"}]
        }


class Target(Kind):
    """A point, or a template's things."""

    def __init__(self, point: Triple) -> None:
        self.point = point

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        return self.point.normalize(node, path, report)

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        is_formula = re.search(r"[(*/+]|- |^-", node.text) or _names_a_vector(node.text, path, reader)
        is_name = isinstance(node.value, str) and (node.value in reader.templates or not is_formula)
        return (TemplateName() if is_name else self.point).read(node, path, reader)

    def describe(self) -> str:
        return f"{self.point.describe()} or template"

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [self.point.json_schema(), Text().json_schema()]}


_CSS_NAMES = tuple(ImageColor.colormap)
_UNSEEN = ("none", "transparent", "invisible", "hidden", "clear", "nothing", "null", "~", *NO)


def parse_color(text: str) -> Srgb:
    word = normalize_key(text)
    if word not in ImageColor.colormap and not re.fullmatch(r"#([0-9a-f]{3}){1,2}", word):
        remedy = suggest(text, _CSS_NAMES)
        if word in _UNSEEN or re.fullmatch(r"#(?:[0-9a-f]{4}){1,2}", word):
            remedy = (
                "Colours are opaque. To hide a thing, give it shape: none, or an opacity; a light, strength: 0; "
                "the background, --transparent. For the default, leave the colour out."
            )
        elif re.fullmatch(r"([0-9a-f]{3}){1,2}", word):
            remedy = f'Write "#{word}".'
        elif not remedy.startswith("Did"):
            remedy = 'Use a CSS name such as teal, or "#rrggbb" in quotes.'
        raise InvalidValue(f"{quote(text)} is not a colour. {remedy}")
    red, green, blue = ImageColor.getrgb(word)[:3]
    return red / 255, green / 255, blue / 255


def color_code(color: Iterable[float]) -> str:
    return "#" + bytes(round(255 * channel) for channel in color).hex()


class Paint(Text):
    noun = 'CSS name, `"#rgb"` or `"#rrggbb"`'

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        return parse_color(_text_of(node, path, 'a colour such as teal or "#ff8800"'))


class Paints(ListOf):
    """A list of colours, or the name of a ready-made one."""

    def __init__(self, palettes: Mapping[str, str]) -> None:
        super().__init__(Paint(), most=256)
        self.palettes = palettes

    def normalize(self, node: Node, path: KeyPath, report: Report) -> Node:
        if normalize_key(node.text) in self.palettes:
            return node.with_value(
                [node.with_value(color) for color in self.palettes[normalize_key(node.text)].split()]
            )
        return super().normalize(node, path, report)

    def describe(self) -> str:
        return "list of colours, or " + ", ".join(f"`{name}`" for name in self.palettes)
