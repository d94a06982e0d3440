"""The functions of vectors, written out as operations on numbers. So the engine needs to know only numbers."""

from typing import NamedTuple

from sgsandbox import arithmetic as op
from sgsandbox.grammar.formula import Code, Instruction, Shared, code_of, constant_in


class Term:
    """A number in a formula. However often it is used, it is evaluated once, and makes its draws once."""

    def __init__(self, code: Code) -> None:
        self.code = code if len(code) == 1 else (Instruction(op.SHARED, Shared(code)),)
        self.constant = constant_in(code)

    def __add__(self, other: "Term") -> "Term":
        return other if self.constant == 0 else self if other.constant == 0 else operation(op.ADD, self, other)

    def __sub__(self, other: "Term") -> "Term":
        return self if other.constant == 0 else operation(op.SUBTRACT, self, other)

    def __neg__(self) -> "Term":
        return operation(op.NEGATE, self)

    def __mul__(self, other: "Term") -> "Term":
        if 0 in (self.constant, other.constant):
            return ZERO
        return other if self.constant == 1 else self if other.constant == 1 else operation(op.MULTIPLY, self, other)

    def __truediv__(self, other: "Term") -> "Term":
        return self if self.constant == 0 or other.constant == 1 else operation(op.DIVIDE, self, other)


def number(value: float) -> Term:
    return Term(code_of(value))


def read(operator: int, name: str) -> Term:
    return Term((Instruction(operator, name),))


ZERO, ONE = number(0), number(1)


def operation(operator: int, *operands: Term) -> Term:
    known = [each.constant for each in operands if each.constant is not None]
    if operator == op.SELECT and operands[0].constant is not None:
        return operands[1] if operands[0].constant else operands[2]
    if len(known) == len(operands) and operator != op.NOISE:
        result = op.operate_on_three(operator, *known) if len(known) == 3 else op.operate(operator, known[0], known[-1])
        return number(result + 0.0)
    return Term((*(each.code[0] for each in operands), Instruction(operator)))


class VectorTerm(NamedTuple):
    x: Term
    y: Term
    z: Term


def plus(first: VectorTerm, second: VectorTerm) -> VectorTerm:
    return VectorTerm(*map(Term.__add__, first, second))


def minus(first: VectorTerm, second: VectorTerm) -> VectorTerm:
    return VectorTerm(*map(Term.__sub__, first, second))


def times(vector: VectorTerm, factor: Term) -> VectorTerm:
    return VectorTerm(*(part * factor for part in vector))


def divided(vector: VectorTerm, divisor: Term) -> VectorTerm:
    return VectorTerm(*(part / divisor for part in vector))


def select(test: Term, then: VectorTerm, otherwise: VectorTerm) -> VectorTerm:
    return VectorTerm(*(operation(op.SELECT, test, *parts) for parts in zip(then, otherwise, strict=True)))


def length(vector: VectorTerm) -> Term:
    return operation(op.LENGTH, *vector)


def unit(vector: VectorTerm) -> VectorTerm:
    return divided(vector, length(vector))


def dot(first: VectorTerm, second: VectorTerm) -> Term:
    return first.x * second.x + first.y * second.y + first.z * second.z


def cross(first: VectorTerm, second: VectorTerm) -> VectorTerm:
    (x, y, z), (other_x, other_y, other_z) = first, second
    return VectorTerm(y * other_z - z * other_y, z * other_x - x * other_z, x * other_y - y * other_x)


def limit(vector: VectorTerm, most: Term) -> VectorTerm:
    size = length(vector)
    return times(vector, operation(op.MIN, size, operation(op.MAX, most, ZERO)) / size)


def rotated(vector: VectorTerm, axis: VectorTerm, degrees: Term) -> VectorTerm:
    """Rodrigues's formula. About no axis there is no turn."""
    axis, degrees = unit(axis), operation(op.SELECT, length(axis), degrees, ZERO)
    along = times(axis, dot(axis, vector))
    across = times(minus(vector, along), operation(op.COS, degrees))
    return plus(along, plus(across, times(cross(axis, vector), operation(op.SIN, degrees))))


def turned(vector: VectorTerm, goal: VectorTerm, most: Term) -> VectorTerm:
    ahead, wanted = unit(vector), unit(goal)
    axis = cross(ahead, wanted)
    sine = length(axis)
    degrees = operation(op.MIN, operation(op.ATAN2, sine, dot(ahead, wanted)), operation(op.MAX, most, ZERO))
    # From straight behind any side will do. The level one keeps a flat flock flat.
    level = VectorTerm(-ahead.y, ahead.x, ZERO)
    any_side = select(length(level), level, VectorTerm(ONE, ZERO, ZERO))
    side = unit(select(operation(op.LESS, number(1e-12), sine), cross(axis, ahead), any_side))
    return plus(times(vector, operation(op.COS, degrees)), times(side, length(vector) * operation(op.SIN, degrees)))


def mix(first: Term, second: Term, part: Term) -> Term:
    return first + (second - first) * part


def noise(point: VectorTerm) -> Term:
    return operation(op.NOISE, *point)


def normal(mean: Term, deviation: Term, first_draw: Term, second_draw: Term) -> Term:
    """Box and Muller's method."""
    radius = operation(op.SQRT, number(-2) * operation(op.LOG, ONE - first_draw))
    return mean + deviation * radius * operation(op.COS, number(360) * second_draw)


def random_direction(first_draw: Term, second_draw: Term) -> VectorTerm:
    height, degrees = number(2) * first_draw - ONE, number(360) * second_draw
    radius = operation(op.SQRT, ONE - height * height)
    return VectorTerm(radius * operation(op.COS, degrees), radius * operation(op.SIN, degrees), height)


def z_axis(x: Term, y: Term, z: Term, w: Term) -> VectorTerm:
    """Of a quaternion."""
    two = number(2)
    return unit(VectorTerm(two * (x * z + w * y), two * (y * z - w * x), w * w + z * z - x * x - y * y))
