"""From a formula's text to its code, against a list of what is allowed. Whether it is a vector is known here."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Collection
from functools import reduce
from typing import Any

from sgsandbox import arithmetic as op
from sgsandbox.errors import suggest
from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import (
    AGGREGATES,
    INCOMING,
    OUTGOING,
    Code,
    FormReference,
    Instruction,
    LinkEnds,
    NeighbourFilter,
    Query,
    Value,
    VectorFormula,
    code_of,
    combine,
    constant_in,
    linked,
    value_of,
    walk,
)
from sgsandbox.grammar.parse import vector_math
from sgsandbox.grammar.parse.formula_names import FORM_IN_A_FORM, Scope, Translated, look_up, of_other, spelled_as
from sgsandbox.grammar.parse.vector_math import Term, VectorTerm
from sgsandbox.grammar.problems import InvalidValue, quote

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
    "tanh": op.TANH,
}
# How each is written, and its function. A parameter called v, w, axis or goal is a vector.
_OF_TERMS: dict[str, tuple[str, Callable[..., Term | VectorTerm]]] = {
    "vector": ("a, b, c", VectorTerm),
    "length": ("v", vector_math.length),
    "unit": ("v", vector_math.unit),
    "dot": ("v, w", vector_math.dot),
    "cross": ("v, w", vector_math.cross),
    "limit": ("v, length", vector_math.limit),
    "rotated": ("v, axis, degrees", vector_math.rotated),
    "turned": ("v, goal, degrees", vector_math.turned),
    "noise": ("v", vector_math.noise),
    "normal": ("mean, deviation", vector_math.normal),
    "random_direction": ("", vector_math.random_direction),
}
_OF_FORMS = {"distance_to": "distance", "normal_of": "normal", "along": "along"}
WAYS = {"outgoing": OUTGOING, "incoming": INCOMING}
_DRAWING = ("random", "normal", "random_direction", "noise")
FUNCTIONS = {
    **{name: f"{name}(a)" for name in _ONE_OPERAND},
    "atan2": "atan2(y, x)",
    "min": "min(a, b)",
    "max": "max(a, b)",
    "clamp": "clamp(a, low, high)",
    "mix": "mix(a, b, t)",
    "random": "random(low, high)",
    **{name: f"{name}({parameters})" for name, (parameters, _) in _OF_TERMS.items()},
    **{name: f"{name}(template, value)" for name in AGGREGATES},
    "sees": "sees(template)",
    "near": "near(template)",
    "scent": "scent(name)",
    "linked": "linked(kind)",
    **{name: f"{name}(form)" for name in _OF_FORMS},
}
# What other languages call a function, and functions whose names suggest another.
_ELSEWHERE = {"normalize": "unit", "normalise": "unit", "count": "sees", "norm": "length", "lerp": "mix"}
_MISTAKEN_FOR = {"min": "least", "max": "most", "normal": "normal_of"}
KEYWORDS = ("within", "beyond", "angle", "where", "nearest")
_COUNTS = {"atan2": (2,), "clamp": (3,), "mix": (3,), "random": (0, 2)}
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
_BRACKETS_AND_EQUALS = re.compile(r"""'[^']*'|"[^"]*"|(\w*)\s*([(\[])|([)\]])|(,\s*\w+\s*)?(?<![<>=!])(=)(?!=)""")


def _as_python(text: str) -> str:
    """A lone = compares, unless it gives a keyword of a query."""
    calls: list[str] = []

    def replaced(found: re.Match[str]) -> str:
        function, opening, closing, keyword, equals = found.groups()
        if opening:
            calls.append(function.lower())
        elif closing and calls:
            calls.pop()
        is_keyword = keyword and calls and calls[-1] in (*AGGREGATES, *_SENSES)
        return found[0] + "=" * bool(equals and not is_keyword)

    source = _BRACKETS_AND_EQUALS.sub(replaced, text.translate(_SIGNS))
    return re.sub(r"(?i)\b(and|or|not|if|else)\b", lambda word: word[0].lower(), source).strip()


def parse_any(text: str, scope: Scope) -> Value | VectorFormula:
    """Messages continue a sentence that starts with the setting's name and value."""
    if len(text) > limits.FORMULA_LENGTH:
        raise InvalidValue(f"is longer than {limits.FORMULA_LENGTH} characters. Shorten it.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_as_python(text), mode="eval")
        result = _Translator(scope).translate(tree.body)
    except (SyntaxError, ValueError, MemoryError, RecursionError) as error:
        if text.lstrip().startswith(("<", ">")):
            raise InvalidValue("is half a comparison. Write a range, as in {min: 6}, or use test: age > 5.") from error
        if isinstance(error, SyntaxError) and error.msg.startswith("positional argument follows"):
            raise InvalidValue("has a value after a keyword. Put keywords last, and compare with ==.") from error
        raise InvalidValue("is not a number or a formula. Write one like 0.5 or 3 * age.") from error
    codes = [part.code for part in result] if isinstance(result, VectorTerm) else [result]
    if sum(1 for _ in walk(*codes)) > limits.FORMULA_OPERATIONS:
        raise InvalidValue("takes too many operations. Name a part of it under let.")
    if not isinstance(result, VectorTerm):
        return value_of(result, text)
    return vector_formula([value_of(code, f"({text}).{axis}") for code, axis in zip(codes, "xyz", strict=True)], text)


def is_a_test(text: str) -> bool:
    """Whether a valid formula is a comparison, or made of some."""
    node = ast.parse(_as_python(text), mode="eval").body
    return isinstance(node, ast.Compare | ast.BoolOp) or isinstance(getattr(node, "op", None), ast.Not)


def vector_formula(parts: list[Value], text: str) -> VectorFormula:
    vector = VectorFormula(parts)
    vector.text = text
    return vector


def parse(text: str, scope: Scope) -> Value:
    if isinstance(value := parse_any(text, scope), VectorFormula):
        raise InvalidValue("is a vector, where a number belongs. Take its length(...), or a part such as .z.")
    return value


def _typed(node: ast.expr) -> str:
    return quote(ast.unparse(node).replace("**", "^"))


def _makes_draws(*codes: Code) -> bool:
    return any(operator == op.RANDOM for operator, _ in walk(*codes, into_queries=False))


class _Translator:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._draws = 0
        self._in_query = self._has_other = scope.has_other

    def translate(self, node: ast.expr) -> Translated:
        result = self._translate(node)
        if len(result) > limits.FORMULA_INSTRUCTIONS:
            raise InvalidValue(f"has more than {limits.FORMULA_INSTRUCTIONS} parts. Simplify it.")
        return result

    def _number(self, node: ast.expr) -> Code:
        return self._as_number(self.translate(node), node)

    def _as_number(self, value: Translated, node: ast.expr) -> Code:
        if isinstance(value, VectorTerm):
            raise InvalidValue(
                f"has the vector {_typed(node)} where a number belongs. Take its length(...), or a part such as .z."
            )
        return value

    def _vector(self, node: ast.expr) -> VectorTerm:
        return self._as_vector(self.translate(node), node)

    def _as_vector(self, value: Translated, node: ast.expr) -> VectorTerm:
        if not isinstance(value, VectorTerm):
            raise InvalidValue(
                f"has the number {_typed(node)} where a vector belongs. "
                "Write vector(a, b, c), or multiply a vector by it."
            )
        return value

    def _alike(self, first: ast.expr, second: ast.expr) -> tuple[Any, Any]:
        """Two numbers or two vectors."""
        one, other = self.translate(first), self.translate(second)
        if isinstance(one, VectorTerm) or isinstance(other, VectorTerm):
            return self._as_vector(one, first), self._as_vector(other, second)
        return one, other

    def _translate(self, node: ast.expr) -> Translated:
        match node:
            case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
                if abs(number) > op.LARGEST:
                    raise InvalidValue(f"has a number above {op.LARGEST:g}. Use a smaller one.")
                return code_of(number)
            case ast.Name(id=name):
                return self._name(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if self._is_other(owner):
                return of_other(name, self._scope)
            case ast.Attribute(
                value=ast.Name() | ast.Call() | ast.BinOp() | ast.Attribute() | ast.UnaryOp() | ast.IfExp()
            ):
                vector = self._vector(node.value)
                if node.attr.lower() not in ("x", "y", "z"):
                    raise InvalidValue(f"takes {quote(node.attr)} of a vector. Use .x, .y or .z, or length(...).")
                return vector["xyz".index(node.attr.lower())].code
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self.translate(operand)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                value = self.translate(operand)
                return (
                    VectorTerm(*map(Term.__neg__, value))
                    if isinstance(value, VectorTerm)
                    else combine(op.NEGATE, value)
                )
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return combine(op.NOT, self._number(operand))
            case ast.BinOp(left=left, op=ast.FloorDiv(), right=right):
                return combine(op.FLOOR, combine(op.DIVIDE, self._number(left), self._number(right)))
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return self._arithmetic(_OPERATORS[type(sign)], left, right)
            case ast.BoolOp(op=sign, values=values):
                return _chain(_OPERATORS[type(sign)], [self._number(value) for value in values])
            case ast.Compare(ops=signs) if all(type(sign) in _COMPARISONS for sign in signs):
                return self._comparison(node)
            case ast.IfExp():
                test, (then, otherwise) = self._number(node.test), self._alike(node.body, node.orelse)
                if isinstance(then, VectorTerm):
                    return vector_math.select(Term(test), then, otherwise)
                return combine(op.SELECT, test, then, otherwise)
            case ast.Call(func=ast.Name(id=name)):
                return self._call(name.lower(), node)
            case ast.List(elts=[_, _, _]) | ast.Tuple(elts=[_, _, _]):
                raise InvalidValue("has a list inside a formula. For a vector, write vector(a, b, c).")
            case ast.Subscript() if isinstance(self.translate(node.value), VectorTerm):
                raise InvalidValue(f"has an index on the vector {_typed(node.value)}. Write .x, .y or .z.")
        raise InvalidValue("is not plain arithmetic. Use numbers, names, + - * / % ^, comparisons and functions.")

    def _is_other(self, name: str) -> bool:
        return self._has_other and name.lower() == "other" and name not in self._own_names()

    def _own_names(self) -> Collection[str]:
        return (*self._scope.parameters, *self._scope.counters, *self._scope.lets)

    def _name(self, name: str) -> Translated:
        scope = self._scope
        is_known = spelled_as(
            name, (*self._own_names(), *(scope.templates or ()), *scope.scents, *scope.links, *scope.forms)
        )
        if name.lower() in FUNCTIONS and is_known is None:
            raise InvalidValue(f"gives {name.lower()} no values. Write {FUNCTIONS[name.lower()]}.")
        return look_up(name, self._scope, in_query=self._has_other)

    def _arithmetic(self, operator: int, left: ast.expr, right: ast.expr) -> Translated:
        if operator in (op.ADD, op.SUBTRACT):
            first, second = self._alike(left, right)
            if isinstance(first, VectorTerm):
                return (vector_math.plus if operator == op.ADD else vector_math.minus)(first, second)
            return combine(operator, first, second)
        first, second = self.translate(left), self.translate(right)
        if operator == op.MULTIPLY and isinstance(second, VectorTerm):
            if isinstance(first, VectorTerm):
                raise InvalidValue("multiplies two vectors. Write dot(v, w) or cross(v, w).")
            return vector_math.times(second, Term(first))
        second = self._as_number(second, right)
        if operator in (op.MULTIPLY, op.DIVIDE) and isinstance(first, VectorTerm):
            return (vector_math.times if operator == op.MULTIPLY else vector_math.divided)(first, Term(second))
        return combine(operator, self._as_number(first, left), second)

    def _comparison(self, node: ast.Compare) -> Code:
        operands = [self._number(operand) for operand in (node.left, *node.comparators)]
        links = []
        for sign, left, right in zip(node.ops, operands, operands[1:], strict=False):
            operator, swapped, negated = _COMPARISONS[type(sign)]
            link = combine(operator, right, left) if swapped else combine(operator, left, right)
            links.append(combine(op.NOT, link) if negated else link)
        return _chain(op.AND, links)

    def _draw(self, low: Code = vector_math.ZERO.code, high: Code = vector_math.ONE.code) -> Code:
        self._draws += 1
        return (*low, *high, Instruction(op.RANDOM, float(self._draws)))

    def _call(self, name: str, call: ast.Call) -> Translated:
        if name in WAYS or name == "edge":
            example = "distance_to(edge(form))" if name == "edge" else f"mean({name}(kind), offset)"
            raise InvalidValue(f"uses {name} as a value. Put it in the place of a name, as in {example}.")
        if name not in FUNCTIONS:
            remedy = f"Write {FUNCTIONS[_ELSEWHERE[name]]}." if name in _ELSEWHERE else suggest(name, FUNCTIONS)
            raise InvalidValue(f"calls {quote(name)}, which is no function. {remedy}")
        if name in _MISTAKEN_FOR and self._is_mistaken(name, call.args):
            raise InvalidValue(f"gives {name} a name. Write {FUNCTIONS[_MISTAKEN_FOR[name]]}.")
        if name in _OF_FORMS and self._scope.path == "formula":
            raise InvalidValue(FORM_IN_A_FORM)
        if name in (*_SENSES, *AGGREGATES, *_OF_FORMS, "linked") and self._scope.templates is None:
            raise InvalidValue(f"cannot use {name} here. Use it in a rule or in flight, and keep it in a counter.")
        if name in _SENSES or name in AGGREGATES:
            return self._sensing(name, call)
        parameters = re.findall(r"\w+", _OF_TERMS[name][0]) if name in _OF_TERMS else []
        count, allowed = len(call.args), (len(parameters),) if name in _OF_TERMS else _COUNTS.get(name, (1,))
        if call.keywords or (count < 2 if name in ("min", "max") else count not in allowed):
            raise InvalidValue(f"gives {name} the wrong number of values. Write {FUNCTIONS[name]}.")
        if name in _OF_FORMS:
            return self._of_form(_OF_FORMS[name], call.args[0])
        if name == "linked" and not self._has_other:
            raise InvalidValue("uses linked outside a query. Put it in a query's value or its where.")
        if name == "linked":
            return (linked(_named(call.args[0], self._scope.links, "kind of link", "links")),)
        if name in _DRAWING and not self._scope.variables:
            raise InvalidValue("cannot be random: this setting is fixed. Write a number or a parameter.")
        if name in ("sin", "cos", "rotated", "turned"):
            self._doubt_radians(call.args[-1])
        if name in _OF_TERMS:
            terms = [
                self._vector(node) if parameter in ("v", "w", "axis", "goal") else Term(self._number(node))
                for parameter, node in zip(parameters, call.args, strict=True)
            ]
            draws = [Term(self._draw()) for _ in range(2 * (name in ("normal", "random_direction")))]
            result = _OF_TERMS[name][1](*terms, *draws)
            return result if isinstance(result, VectorTerm) else result.code
        if name == "mix":
            (first, second), part = self._alike(*call.args[:2]), Term(self._number(call.args[2]))
            if isinstance(first, VectorTerm):
                return VectorTerm(*map(vector_math.mix, first, second, [part] * 3))
            return vector_math.mix(Term(first), Term(second), part).code
        arguments = [self._number(argument) for argument in call.args]
        if name == "clamp":
            return combine(op.MIN, combine(op.MAX, *arguments[:2]), arguments[2])
        if name == "random":
            return self._draw(*arguments)
        if name in _ONE_OPERAND:
            return combine(_ONE_OPERAND[name], *arguments)
        return _chain({"min": op.MIN, "max": op.MAX, "atan2": op.ATAN2}[name], arguments)

    def _is_mistaken(self, function: str, arguments: list[ast.expr]) -> bool:
        """Whether it is called as the function that it resembles would be."""
        scope = self._scope
        count, names = (1, scope.forms) if function == "normal" else (2, (*(scope.templates or ()), *scope.links))
        return len(arguments) == count and _name_in(arguments[0]) in {*names} - {*self._own_names(), *scope.variables}

    def _doubt_radians(self, angle: ast.expr) -> None:
        words = set(re.findall(r"\w+", ast.unparse(angle).lower()))
        if "pi" in words - set(self._own_names()) and not words & {"180", "360"}:
            self._scope.warn(f"has pi in the angle {_typed(angle)}, but angles are degrees. Write 180 for pi.")

    def _doubt_keywords(self, keywords: dict[str, Code]) -> None:
        known = {key: value for key, code in keywords.items() if (value := constant_in(code)) is not None}
        if known.get("beyond", -math.inf) >= known.get("within", math.inf):
            self._scope.warn("chooses nobody, since beyond is not less than within. Swap them.")
        if known.get("nearest", 1) < 0.5:
            self._scope.warn("chooses nobody, since nearest is 0. Raise it, or leave it out.")
        if 0 < known.get("angle", 0) < 3.2:
            self._scope.warn(f"has an angle that looks like radians. Write {math.degrees(known['angle']):.0f} degrees.")

    def _of_form(self, part: str, node: ast.expr) -> Translated:
        wrapper, inner = _unwrapped(node, ("edge",))
        form = FormReference(_named(inner, self._scope.forms, "form", "forms"), bool(wrapper))
        if part == "distance":
            return (form.reading(part),)
        return VectorTerm(*(Term((form.reading(f"{part}.{axis}"),)) for axis in "xyz"))

    def _link_ends(self, node: ast.expr) -> LinkEnds | None:
        way, inner = _unwrapped(node, WAYS)
        if way:
            return LinkEnds(_named(inner, self._scope.links, "kind of link", "links"), WAYS[way])
        kind = spelled_as(_name_in(node), self._scope.links)
        return None if kind is None else LinkEnds(kind)

    def _sensing(self, name: str, call: ast.Call) -> Translated:
        if name in AGGREGATES and self._in_query:
            raise InvalidValue(f"has {name} inside another query. Give the inner one a name under let.")
        if name in _SENSES and len(call.args) != 1:
            raise InvalidValue(f"gives {name} the wrong number of values. {_one_name(name)}")
        is_plain = name in _SENSES and not call.keywords and not isinstance(call.args[0], ast.List | ast.Tuple)
        if is_plain and name != "scent" and self._link_ends(call.args[0]):
            if name == "near" or self._in_query:
                remedy = "Write sees(kind, within=1)." if name == "near" else "Give it a name under let."
                raise InvalidValue(f"cannot count links with {name} here. {remedy}")
        elif is_plain or (name == "scent" and not call.keywords):
            return (Instruction(_SENSES[name], self._sensed(name, call.args[0])),)
        if name not in AGGREGATES:
            remedy = _one_name(name) if name == "scent" else "Write sees(WHO, within=1, angle=180)."
            raise InvalidValue(f"gives {name} {'keywords' if call.keywords else 'a list'}. {remedy}")
        if name != "sees" and len(call.args) != 2:
            compared = (
                " To compare in the value, write ==." if call.keywords and call.keywords[0].arg not in KEYWORDS else ""
            )
            raise InvalidValue(f"gives {name} the wrong number of values. Write {FUNCTIONS[name]}.{compared}")
        self._in_query = True
        result = self._query(name, call)
        self._in_query = self._has_other = False
        return result

    def _query(self, name: str, call: ast.Call) -> Translated:
        chosen = self._filter(name, call)
        self._has_other = True
        value = code_of(1) if name == "sees" else self.translate(call.args[1])
        value = self._as_number(value, call.args[1]) if name in ("least", "most") else value

        def query(code: Code) -> Code:
            return (Instruction(op.QUERY, Query(name, chosen, code, self._scope.path * _makes_draws(code))),)

        return (
            VectorTerm(*(Term(query(part.code)) for part in value)) if isinstance(value, VectorTerm) else query(value)
        )

    def _filter(self, name: str, call: ast.Call) -> NeighbourFilter:
        listed = call.args[0].elts if isinstance(call.args[0], ast.List | ast.Tuple) else call.args[:1]
        ends = [self._link_ends(each) for each in listed]
        named = {self._sensed(name, each) for each, end in zip(listed, ends, strict=True) if end is None}
        if named and any(ends):
            raise InvalidValue("lists both templates and kinds of link. Make a query of each.")
        keywords: dict[str, Code] = {}
        for keyword in call.keywords:
            key = (keyword.arg or "**").lower()
            if key not in KEYWORDS:
                raise InvalidValue(
                    f"gives {name} the keyword {quote(key)}, which it does not have. {suggest(key, KEYWORDS)}"
                )
            if key in keywords:
                raise InvalidValue(f"gives {name} the keyword {key} twice. Keep one.")
            self._has_other = key == "where"
            keywords[key] = self._number(keyword.value)
        self._doubt_keywords(keywords)
        if name == "nearest":
            keywords["nearest"] = combine(op.MIN, keywords.get("nearest", code_of(1)), code_of(1))
        who = tuple(each for each in self._scope.templates or () if each in named)
        salt = self._scope.path * _makes_draws(*keywords.values())
        return NeighbourFilter(who, **keywords, salt=salt, links=tuple(sorted(set(filter(None, ends)))))

    def _sensed(self, function: str, node: ast.expr) -> str:
        """The name of the template or scent."""
        templates, scents = self._scope.templates or (), self._scope.scents
        known, others, noun = (scents, templates, "scent") if function == "scent" else (templates, scents, "template")
        typed = _name_in(node)
        if (name := spelled_as(typed, known)) is not None:
            return name
        remedy = suggest(typed, [*known, *(self._scope.links if function in AGGREGATES else ())])
        if typed in others:
            remedy = f"Write {'sees' if function == 'scent' else 'scent'}({typed})."
        elif "-" in typed and isinstance(node, ast.BinOp) and typed.replace(" ", "") in known:
            remedy = f'Put it in quotes, as in {function}("{typed.replace(" ", "")}").'
        elif not isinstance(node, ast.Name) and not isinstance(getattr(node, "value", None), str):
            remedy = _one_name(function) if function in _SENSES else f"Write {FUNCTIONS[function]}."
        raise InvalidValue(f"names {quote(typed)}, which is no {noun}. {remedy}")


def _name_in(node: ast.expr) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _unwrapped(node: ast.expr, wrappers: Collection[str]) -> tuple[str, ast.expr]:
    """`outgoing(rim)` as "outgoing" and `rim`. Anything else stays whole, after an empty word."""
    match node:
        case ast.Call(func=ast.Name(id=name), args=[inner], keywords=[]) if name.lower() in wrappers:
            return name.lower(), inner
    return "", node


def _named(node: ast.expr, known: Collection[str], noun: str, key: str) -> str:
    typed = _name_in(node)
    if (name := spelled_as(typed, known)) is not None:
        return name
    remedy = suggest(typed, known) if known else f"Add it under {key}."
    if typed.replace(" ", "") in known:
        remedy = f'Put it in quotes: "{typed.replace(" ", "")}".'
    raise InvalidValue(f"names {quote(typed)}, which is no {noun}. {remedy}")


def _one_name(function: str) -> str:
    noun = "scent" if function == "scent" else "template"
    return f"It takes one {noun}'s name. Write {FUNCTIONS[function]}, and compare outside the brackets."


def _chain(operator: int, operands: list[Code]) -> Code:
    return reduce(lambda code, operand: combine(operator, code, operand), operands)
