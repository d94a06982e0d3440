"""The keys of a form: a shape that things can sense, keep to and start on."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sgsandbox.grammar.formula import FormReference, Formula, Value, draws
from sgsandbox.grammar.limits import COORDINATE, MAGNITUDE
from sgsandbox.grammar.parse.formula_names import Scope
from sgsandbox.grammar.parse.formulas import is_a_test, parse
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.schema.common import FIXED, ZERO, Conflicts, Coordinates, one_of, upside_down
from sgsandbox.grammar.schema.kinds import KeyPath, ListOf, Reader, Settings, setting
from sgsandbox.grammar.schema.phrases import format_value
from sgsandbox.grammar.schema.scalars import DeclaredName, Number, Text, Triple
from sgsandbox.grammar.schema.shapes import MeshFile

KINDS = ("mesh", "sphere", "box", "cylinder", "torus", "formula", "curve")
_VARIABLES = ("x", "y", "height", "step")
_LENGTH = Number(1e-3, MAGNITUDE, variables=())
_OWNERS = {"size": ("mesh",), "height": ("cylinder",), "radius": ("torus", "curve"), "min": ("formula",)}
# Signed distances, with `a`, `b` and `c` for half of each side.
_TO_A_BOX = "length(vector(max({0}, 0), max({1}, 0), max({2}, 0))) + min(max({0}, {1}, {2}), 0)"
_FROM_AXIS = "length(vector(x, y, 0))"
_NOT_A_TEST = (
    "a form's formula is a number that is below 0 inside, not a test. "
    "For a < b or a = b, write a - (b). For and, use max(...); for or, min(...)."
)
_SOLIDS = {
    "sphere": "length(position) - a",
    "box": _TO_A_BOX.format("abs(x) - a", "abs(y) - b", "abs(z) - c"),
    "cylinder": _TO_A_BOX.format(f"{_FROM_AXIS} - a", "abs(z) - c", "-a - c"),
    "torus": f"length(vector({_FROM_AXIS} - (a - c), z, 0)) - c",
}


class FormName(DeclaredName):
    noun, key = "form", "forms"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        wrapper, name = self.read_wrapped(("edge",), node, path, reader)
        return FormReference(name, bool(wrapper))

    def describe(self) -> str:
        return "form or `edge(form)`"


class FormSettings(Settings):
    """One of `mesh`, `sphere`, `box`, `cylinder`, `torus`, `formula` and `curve`. It is not exported."""

    description: str = setting(Text(), "", "One line on what it is.")
    mesh: str | None = setting(MeshFile(), None, "The mesh, from this grammar's folder.")
    sphere: float | None = setting(_LENGTH, None, "A ball of this radius.", slider=(0, 30))
    box: float | Coordinates | None = setting(Triple(_LENGTH, lone="all"), None, "A box with these sides.")
    cylinder: float | None = setting(_LENGTH, None, "An upright cylinder of this radius.", slider=(0, 30))
    torus: float | None = setting(_LENGTH, None, "A level ring of this radius.", slider=(0, 30))
    formula: Value | None = setting(
        Number(-COORDINATE, COORDINATE, variables=_VARIABLES), None, "Of `position` and `step`: below 0 inside."
    )
    curve: Sequence[Coordinates] = setting(
        ListOf(Triple(FIXED)), (), "A line through these points. End on the first to close it."
    )
    position: Coordinates = setting(Triple(FIXED), ZERO, "Moves it. For a solid, this is its middle.")
    size: float | None = setting(
        _LENGTH, None, "Centres the mesh, and makes its longest side this long.", default_text="its own coordinates"
    )
    height: float | None = setting(_LENGTH, None, "Of the cylinder.", default_text="its width", slider=(0, 60))
    radius: float | None = setting(
        _LENGTH, None, "Of the tube round a torus or curve.", default_text="a third of a torus's; none", slider=(0, 8)
    )
    min: Coordinates | None = setting(
        Triple(FIXED), None, "Where start entries look for a formula's form.", default_text="`world.bounds`"
    )
    max: Coordinates | None = setting(Triple(FIXED), None, "The opposite corner.")

    def conflicts(self) -> Conflicts:
        yield from one_of(self, KINDS, what="a form", required=True)
        for option, needs in _OWNERS.items():
            if getattr(self, option) is not None and all(getattr(self, key) in (None, ()) for key in needs):
                yield option, f"{option} belongs to {' or '.join(needs)}. Remove it from this form."
        if self.curve and len(set(self.curve)) < 2:
            yield "curve", "a curve needs two different points. Add one."
        if isinstance(self.formula, Formula) and is_a_test(self.formula.text):
            yield "formula", _NOT_A_TEST
        if draws(self.formula):
            yield "formula", "a form cannot be random. For a rough one, use noise(position)."
        if (self.min is None) != (self.max is None):
            yield "min" if self.min else "max", "a form needs both min and max, or neither. Add the other."
        elif self.min and self.max:
            yield from upside_down(self.min, self.max, "xyz")

    @property
    def kind(self) -> str:
        return next(key for key in KINDS if getattr(self, key) not in (None, ()))

    @property
    def half_sides(self) -> Coordinates:
        """Of the box round a solid."""
        if self.torus:
            tube = self.radius or self.torus / 3
            return self.torus + tube, self.torus + tube, tube
        if isinstance(self.box, tuple):
            return self.box[0] / 2, self.box[1] / 2, self.box[2] / 2
        half = self.sphere or self.cylinder or (self.box or 0) / 2
        return half, half, self.height / 2 if self.height else half

    @property
    def field(self) -> Value | None:
        """The formula of a solid too, before `position` moves it."""
        if self.kind not in _SOLIDS:
            return self.formula
        return parse(_SOLIDS[self.kind], Scope(dict(zip("abc", self.half_sides, strict=True)), variables=_VARIABLES))

    def phrase(self) -> str:
        value = getattr(self, self.kind)
        what = {
            "mesh": f"the mesh {value}",
            "box": f"a box with sides of {format_value(value)}",
            "formula": f"all the places where {value} is below 0",
            "curve": f"a curve through {len(self.curve)} points",
        }.get(self.kind) or f"a {self.kind} of radius {format_value(value)}"
        return what + (f", moved to {format_value(self.position)}" if self.position != ZERO else "")
