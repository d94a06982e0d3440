"""Formulas: arithmetic that is parsed against an allow-list and kept as data, never executed."""

import ast
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sgsandbox import arithmetic as op
from sgsandbox.errors import suggest
from sgsandbox.grammar import limits
from sgsandbox.grammar.problems import InvalidValue, quote

VARIABLES = {
    "age": "steps since the thing was made, or last became another",
    "generation": "0 for a started thing, its producer's + 1 for a product",
    "step": "the world's step",
    "born": "the step at which its age was 0",
    "parent_age": "how old its producer was then",
    "x": "its position along x",
    "y": "its position along y",
    "height": "its position along z",
    "scale": "its scale",
    "speed": "the length of its velocity",
    "laden": "1 if it carries something, else 0",
    "index": "in a product or start entry: which copy this is, from 0",
    "count": "in a product or start entry: how many copies there are",
}
_ONE_OPERAND = {
    "abs": op.ABS,
    "floor": op.FLOOR,
    "ceil": op.CEIL,
    "round": op.ROUND,
    "sqrt": op.SQRT,
    "sin": op.SIN,
    "cos": op.COS,
    "exp": op.EXP,
    "log": op.LOG,
}
FUNCTIONS = {
    **{name: f"{name}(a)" for name in _ONE_OPERAND},
    "min": "min(a, b)",
    "max": "max(a, b)",
    "clamp": "clamp(a, low, high)",
    "random": "random(low, high)",
    "sees": "sees(template)",
    "near": "near(template)",
    "scent": "scent(name)",
}
_SENSES = {"sees": op.SEES, "near": op.NEAR, "scent": op.SCENT}
_OPERATORS: dict[type, int] = {
    ast.Add: op.ADD,
    ast.Sub: op.SUBTRACT,
    ast.Mult: op.MULTIPLY,
    ast.Div: op.DIVIDE,
    ast.Mod: op.MODULO,
    ast.Pow: op.POWER,
    ast.And: op.AND,
    ast.Or: op.OR,
    ast.USub: op.NEGATE,
    ast.Not: op.NOT,
}
# Operator, whether the operands swap, whether the result is negated.
_COMPARISONS: dict[type, tuple[int, bool, bool]] = {
    ast.Lt: (op.LESS, False, False),
    ast.LtE: (op.AT_MOST, False, False),
    ast.Gt: (op.LESS, True, False),
    ast.GtE: (op.AT_MOST, True, False),
    ast.Eq: (op.EQUAL, False, False),
    ast.NotEq: (op.EQUAL, False, True),
}
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "\n": " "}
)


class Instruction(NamedTuple):
    """One step of a stack machine. The argument is a number, or the name of what it reads."""

    operator: int
    argument: float | str = 0.0


Code = tuple[Instruction, ...]


@dataclass(frozen=True, slots=True)
class Formula:
    """A value that differs between things or steps."""

    text: str
    code: Code

    def __str__(self) -> str:
        return self.text


Value = float | Formula


class Scope(NamedTuple):
    """What a formula may name. The grammar's own names hide built-in ones, so new built-ins break nothing."""

    parameters: Mapping[str, float]
    counters: Collection[str] = ()
    variables: Collection[str] = ()
    templates: Collection[str] | None = None  # None where nothing can be sensed
    scents: Collection[str] = ()
    noun: str = "parameter, counter or built-in name"  # what messages call these names


def uses(value: object, *variables: str) -> bool:
    """Whether a value, or any that a vector or section holds, reads one of the variables."""
    if isinstance(value, Formula):
        return any(Instruction(op.VARIABLE, name) in value.code for name in variables)
    parts = value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()
    return any(uses(part, *variables) for part in parts)


def instructions_in(value: object) -> int:
    """Of a formula, or of all those that a vector or section holds."""
    if isinstance(value, Formula):
        return len(value.code)
    return sum(map(instructions_in, value if isinstance(value, tuple) else getattr(value, "__dict__", {}).values()))


def readings_in(value: Value) -> set[Instruction]:
    return {instruction for instruction in code_of(value) if instruction.operator in _SENSES.values()}


def draws(value: Value | None) -> bool:
    return isinstance(value, Formula) and Instruction(op.RANDOM) in value.code


def code_of(value: Value) -> Code:
    return value.code if isinstance(value, Formula) else (Instruction(op.NUMBER, float(value)),)


def value_of(code: Code, text: str) -> Value:
    return float(code[0].argument) if _is_constant(code) else Formula(text, code)


def apply(operator: int, *operands: Value) -> Value:
    """The operator's result, worked out now if it can be."""
    return value_of(_combine(operator, *map(code_of, operands)), "")


def _is_constant(code: Code) -> bool:
    return len(code) == 1 and code[0].operator == op.NUMBER


def _combine(operator: int, *operands: Code) -> Code:
    if operator < op.SELECT and all(map(_is_constant, operands)):
        left, right = float(operands[0][0].argument), float(operands[-1][0].argument)
        if (operator in (op.DIVIDE, op.MODULO) and right == 0) or (operator == op.POWER and left == 0 > right):
            raise InvalidValue("divides by zero. Change the divisor.")
        if (
            (operator == op.SQRT and left < 0)
            or (operator == op.LOG and left <= 0)
            or (operator == op.POWER and left < 0 and right % 1)
        ):
            raise InvalidValue(f"takes a root or logarithm of {left:g}, which has none. Use a positive number.")
        return code_of(op.operate(operator, left, right))
    if operator == op.SELECT and _is_constant(operands[0]):
        return operands[1] if operands[0][0].argument else operands[2]
    return (*(instruction for operand in operands for instruction in operand), Instruction(operator))


def estimate(value: Value, known: Mapping[str, float], draw: Callable[[], float] = lambda: 0.5) -> float | None:
    """The value, by default with every random draw at its middle, or None if it needs a name that is not known."""
    if not isinstance(value, Formula):
        return value
    stack: list[float] = []
    for operator, argument in value.code:
        if isinstance(argument, str):
            if operator != op.VARIABLE or argument not in known:
                return None
            stack.append(known[argument])
        elif operator == op.NUMBER:
            stack.append(argument)
        elif operator == op.RANDOM:
            high = stack.pop()
            stack[-1] += (high - stack[-1]) * draw()
        elif operator == op.SELECT:
            otherwise, then = stack.pop(), stack.pop()
            stack.append(then if stack.pop() else otherwise)
        else:
            right = stack.pop() if operator >= op.ADD else 0.0
            stack.append(op.operate(operator, stack.pop(), right))
    return stack[0]


def parse(text: str, scope: Scope) -> Value:
    """Messages continue a sentence that starts with the setting's name and value."""
    if len(text) > limits.FORMULA_LENGTH:
        raise InvalidValue(f"is longer than {limits.FORMULA_LENGTH} characters. Shorten it.")
    source = re.sub(r"(?<![<>=!])=(?!=)", "==", text.translate(_SIGNS))
    source = re.sub(r"(?i)\b(and|or|not|if|else)\b", lambda word: word[0].lower(), source)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.strip(), mode="eval")
        return value_of(_Translator(scope).code(tree.body), text)
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        if text.lstrip().startswith(("<", ">")):
            raise InvalidValue("is half a comparison. Write a range, as in {min: 6}, or use test: age > 5.") from error
        raise InvalidValue("is not a number or a formula. Write one like 0.5 or 3 * age.") from error


class _Translator:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def code(self, node: ast.expr) -> Code:
        code = self._translate(node)
        if len(code) > limits.FORMULA_INSTRUCTIONS:
            raise InvalidValue(f"has more than {limits.FORMULA_INSTRUCTIONS} parts. Simplify it.")
        return code

    def _translate(self, node: ast.expr) -> Code:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                if abs(number) > op.LARGEST:
                    raise InvalidValue(f"has a number above {op.LARGEST:g}. Use a smaller one.")
                return code_of(number)
            case ast.Name(id=name):
                return self._name(name)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.code(operand)
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
                return _combine(_OPERATORS[type(sign)], self.code(operand))
            case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
                return _combine(op.FLOOR, _combine(op.DIVIDE, self.code(left), self.code(right)))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return _combine(_OPERATORS[type(sign)], self.code(left), self.code(right))
            case ast.BoolOp(op=sign, values=values):
                return _chain(_OPERATORS[type(sign)], [self.code(value) for value in values])
            case ast.Compare(ops=signs) if all(type(sign) in _COMPARISONS for sign in signs):
                return self._comparison(node)
            case ast.IfExp(test=test, body=then, orelse=otherwise):
                return _combine(op.SELECT, self.code(test), self.code(then), self.code(otherwise))
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name.lower(), node)
        raise InvalidValue("is not plain arithmetic. Use numbers, names, + - * / % ^, comparisons and functions.")

    def _name(self, name: str) -> Code:
        scope = self._scope
        for parameter, number in scope.parameters.items():
            if unicodedata.normalize("NFKC", parameter) == name:
                return code_of(number)
        for counter in scope.counters:
            if unicodedata.normalize("NFKC", counter) == name:
                return (Instruction(op.COUNTER, counter),)
        built_in = "height" if name.lower() == "z" else name.lower()
        if built_in in scope.variables:
            return (Instruction(op.VARIABLE, built_in),)
        if built_in == "pi":
            return code_of(math.pi)
        usable = [*scope.parameters, *scope.counters, *scope.variables]
        if built_in in VARIABLES:
            raise InvalidValue(f"cannot use {name} here. Use {', '.join([*usable, 'a number'])}.")
        if built_in in FUNCTIONS:
            raise InvalidValue(f"gives {built_in} no values. Write {FUNCTIONS[built_in]}.")
        if name in (scope.templates or ()):
            raise InvalidValue(f"uses the template {quote(name)} as a number. To count them, write sees({name}).")
        if scope.templates is not None and name in scope.scents:
            raise InvalidValue(f"uses the scent {quote(name)} as a number. For its amount, write scent({name}).")
        remedy = suggest(name, usable) if usable else "Write a number, or add it under parameters."
        raise InvalidValue(f"uses {quote(name)}, which is no {scope.noun}. {remedy}")

    def _reading(self, sense: str, arguments: list[ast.expr]) -> Code:
        if self._scope.templates is None:
            raise InvalidValue(f"cannot use {sense} here. Use it in a rule or in flight, and keep it in a counter.")
        known = self._scope.scents if sense == "scent" else self._scope.templates
        noun = "scent" if sense == "scent" else "template"
        one_name = f"It takes one {noun}'s name. Write {FUNCTIONS[sense]}, and compare outside the brackets."
        if len(arguments) != 1:
            raise InvalidValue(f"gives {sense} the wrong number of values. {one_name}")
        (sensed,) = arguments
        typed = str(sensed.value) if isinstance(sensed, ast.Constant) else ast.unparse(sensed)
        for name in known:
            if typed in (name, unicodedata.normalize("NFKC", name)):
                return (Instruction(_SENSES[sense], name),)
        remedy = suggest(typed, known)
        if typed in (self._scope.templates if sense == "scent" else self._scope.scents):
            remedy = f"Write {'sees' if sense == 'scent' else 'scent'}({typed})."
        elif "-" in typed and isinstance(sensed, ast.BinOp) and typed.replace(" ", "") in known:
            remedy = f'Put it in quotes, as in {sense}("{typed.replace(" ", "")}").'
        elif not isinstance(sensed, ast.Name) and not isinstance(getattr(sensed, "value", None), str):
            remedy = one_name
        raise InvalidValue(f"names {quote(typed)}, which is no {noun}. {remedy}")

    def _comparison(self, node: ast.Compare) -> Code:
        operands = [self.code(operand) for operand in (node.left, *node.comparators)]
        links = []
        for sign, left, right in zip(node.ops, operands, operands[1:], strict=False):
            operator, swapped, negated = _COMPARISONS[type(sign)]
            link = _combine(operator, right, left) if swapped else _combine(operator, left, right)
            links.append(_combine(op.NOT, link) if negated else link)
        return _chain(op.AND, links)

    def _call(self, name: str, call: ast.Call) -> Code:
        if name not in FUNCTIONS:
            raise InvalidValue(f"calls {quote(name)}, which is no function. {suggest(name, FUNCTIONS)}")
        if name in _SENSES and not call.keywords:
            return self._reading(name, call.args)
        count, allowed = len(call.args), {"clamp": (3,), "random": (0, 2)}.get(name, (1,))
        if call.keywords or (count < 2 if name in ("min", "max") else count not in allowed):
            raise InvalidValue(f"gives {name} the wrong number of values. Write {FUNCTIONS[name]}.")
        arguments = [self.code(argument) for argument in call.args]
        if name in _ONE_OPERAND:
            return _combine(_ONE_OPERAND[name], *arguments)
        if name == "clamp":
            return _combine(op.MIN, _combine(op.MAX, *arguments[:2]), arguments[2])
        if name == "random":
            if not self._scope.variables:
                raise InvalidValue("cannot be random: this setting is fixed. Write a number or a parameter.")
            return _combine(op.RANDOM, *(arguments or [code_of(0), code_of(1)]))
        return _chain(op.MIN if name == "min" else op.MAX, arguments)


def _chain(operator: int, operands: list[Code]) -> Code:
    code = operands[0]
    for operand in operands[1:]:
        code = _combine(operator, code, operand)
    return code
