"""Small random changes of a grammar's values, colours and rules. Each knows how to tell what it did."""

import colorsys
import math
from collections.abc import Callable, Mapping
from random import Random
from typing import NamedTuple

from sgsandbox.explore.formula_numbers import numbers_in, other_whole, rounded
from sgsandbox.explore.genes import looks_whole
from sgsandbox.explore.traits import Trait, traits_of, used_templates
from sgsandbox.geometry import SHAPES
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.presets import distinct_color
from sgsandbox.grammar.schema.scalars import Angle, Number, Paint, color_code, parse_color

_SHORT_FORMULA = 24  # characters; of a longer one, only the changed number is told
_ZERO_WEIGHT_REACH = 0.03  # how far a weight may get from 0, where no factor would move it


class Mutation(NamedTuple):
    description: str
    changes: Mapping[KeyPath, object]


def mutation_of(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    """None if the kind that was drawn finds nothing to change. The result may still be no valid grammar."""
    [mutate] = rng.choices(list(_SHARES), list(_SHARES.values()))
    return mutate(grammar, rng, boldness) if used_templates(grammar) else None


def _written(number: float) -> str:
    return f"{rounded(number):.12g}"


def _scaled(number: float, rng: Random, boldness: float) -> float:
    return number * math.exp(rng.choice((-1, 1)) * rng.uniform(0.2, 0.7) * boldness)


def _parameter(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    if not grammar.parameters:
        return None
    name, parameter = rng.choice(list(grammar.parameters.items()))
    old = parameter.default
    low, high = (
        -math.inf if parameter.min is None else parameter.min,
        math.inf if parameter.max is None else parameter.max,
    )
    if math.isfinite(high - low):
        new = old + rng.choice((-1, 1)) * rng.uniform(0.1, 0.35) * boldness * (high - low)
        is_whole = looks_whole(low, high, old)
    else:
        new, is_whole = _scaled(old, rng, boldness), looks_whole(0, old)
    text = f"{min(max(other_whole(old, new) if is_whole else float(_written(new)), low), high):.12g}"
    description = f"{name} {old:g} to {text}"
    return None if float(text) == old else Mutation(description, {("parameters", name, "default"): text})


def _is_tunable(trait: Trait) -> bool:
    if not isinstance(trait.kind, Number) or "color" in trait.path[2:]:
        return False
    if trait.number == 0:  # elsewhere 0 means none, or for ever
        return trait.path[2:3] == ("flight",) and len(trait.path) == 4
    return bool(numbers_in(trait.text))


def _value(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    traits = [trait for trait in traits_of(grammar) if _is_tunable(trait)]
    if not traits:
        return None
    path, kind, text = trait = rng.choice(traits)
    assert isinstance(kind, Number)
    if (old := trait.number) is None:
        number = rng.choice(numbers_in(text))
        new = number.scaled(_scaled(1, rng, boldness))
        changed = text if new == number.value else number.written(new)
        change = f"has {new:g} for {number.value:g}" if len(text) > _SHORT_FORMULA else f"{text} to {changed}"
    else:
        new = _scaled(old, rng, boldness) if old else rng.uniform(0.2, 1) * _ZERO_WEIGHT_REACH * boldness
        new = max(1, other_whole(old, new)) if kind.whole else float(_written(new))
        changed = f"{min(max(new, kind.low), kind.high):.12g}" + (" deg" if isinstance(kind, Angle) and new < 7 else "")
        change = f"{text} to {changed}"
    changes = {path: changed}
    if path[-1] in ("min", "max"):  # a bare number is both ends, and stays so
        twin = (*path[:-1], "max" if path[-1] == "min" else "min")
        changes |= {twin: changed} if Trait(twin, kind, text) in traits else {}
    keys = [key for key in path[2:] if not key.isdecimal() and key not in ("min", "max")]
    label = " ".join(keys[-2:] if keys[-1] in grammar.templates else keys[-1:]).replace("_", " ")
    owner = path[1] if path[0] == "templates" else "start"
    return None if changed == text else Mutation(f"{owner}: {label} {change}", changes)


def _colors(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    """All the colours of a template turn together, so that a ramp stays in tune."""
    name = rng.choice(_blocks(grammar) or used_templates(grammar))
    paints = {trait.path: trait.text for trait in traits_of(grammar) if isinstance(trait.kind, Paint)}
    paints = {path: text for path, text in paints.items() if path[1] == name}
    paints = paints or {("templates", name, "color"): distinct_color(list(grammar.templates).index(name))}
    turn = rng.choice((-1, 1)) * rng.uniform(0.05, 0.3) * boldness
    vividness, brightness = rng.uniform(-0.1, 0.2), rng.uniform(0.85, 1.2)

    def turned(text: str) -> str:
        hue, saturation, value = colorsys.rgb_to_hsv(*parse_color(text))
        saturation, value = min(max(saturation + vividness, 0), 1), min(value * brightness, 1)
        return color_code(colorsys.hsv_to_rgb((hue + turn) % 1, saturation, value))

    return Mutation(f"{name}: new colour", {path: turned(text) for path, text in paints.items()})


def _shape(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    name = rng.choice(_blocks(grammar) or used_templates(grammar))
    shapes = [shape for shape in SHAPES if shape != "ant"]
    if (old := grammar.templates[name].drawn_shape) not in shapes:
        return None
    new = rng.choice([shape for shape in shapes if shape != old])
    return Mutation(f"{name}: {old} to {new}", {("templates", name, "shape"): new})


def _blocks(grammar: Grammar) -> list[str]:
    return [name for name in used_templates(grammar) if not grammar.templates[name].is_agent]


def _urge(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    flights = [(name, flight) for name in used_templates(grammar) if (flight := grammar.templates[name].flight)]
    flights = [(name, flight) for name, flight in flights if flight.velocity is None]
    if not flights:
        return None
    name, flight = rng.choice(flights)
    urges: dict[str, dict[str, object]] = {
        "swirls": {"noise": rng.randint(4, 30)},
        "circles": {"around": "z"},
        "droops": {"toward": [0, 0, -1000]},
    }
    description, urge = rng.choice(list(urges.items()))
    weight = _written(rng.uniform(0.02, 0.08) * boldness)
    path = ("templates", name, "flight", "urges", str(len(flight.urges)))
    return Mutation(f"{name}: {description}", {path: {**urge, "weight": weight}})


def _new_rule(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    actors = [name for name in used_templates(grammar) if (each := grammar.templates[name]).flight or each.rules]
    if not actors:
        return None
    name, every = rng.choice(actors), rng.randint(4, 24)
    fork = {"template": name, "turn": {"roll": rng.randint(30, 180), "pitch": rng.randint(20, 70)}, "scale": 0.8}
    rules: dict[str, dict[str, object]] = {
        "branches": {"when": {"age": every, "generation": {"max": rng.randint(1, 4)}}, "produce": fork},
        "turns": {"when": {"every": every}, "turn": {rng.choice(("yaw", "pitch")): rng.randint(10, 60)}},
    }
    if blocks := [block for block in _blocks(grammar) if not grammar.templates[block].rules]:
        scattered = {"template": (block := rng.choice(blocks)), "spread": rng.randint(1, 4)}
        rules[f"scatters {block}"] = {"when": {"chance": _written(rng.uniform(0.05, 0.4))}, "produce": scattered}
    description, rule = rng.choice(list(rules.items()))
    return Mutation(f"{name}: {description}", {(*_rules_of(name), str(len(grammar.templates[name].rules))): rule})


def _rules_of(name: str) -> KeyPath:
    return "templates", name, "rules"


def _changed_rule(grammar: Grammar, rng: Random, boldness: float) -> Mutation | None:
    rules = [(name, index) for name in used_templates(grammar) for index in range(len(grammar.templates[name].rules))]
    if not rules:
        return None
    name, index = rng.choice(rules)
    path, rule = (*_rules_of(name), str(index)), grammar.templates[name].rules[index]
    options: dict[str, Mapping[KeyPath, object]] = {}
    if len(rules) > 2:
        options["is dropped"] = {path: REMOVE}
    if rule.when.chance is None:
        options["is left to chance"] = {(*path, "when", "chance"): _written(rng.uniform(0.6, 0.95))}
    for place, product in enumerate(rule.produce):
        if product.template in (blocks := _blocks(grammar)):
            for other in (block for block in blocks if block != product.template):
                options[f"makes {other}"] = {(*path, "produce", str(place), "template"): other}
        if product.jitter == 0:
            options["tilts at random"] = {(*path, "produce", str(place), "jitter"): rng.randint(8, 40)}
    if not options:
        return None
    description, changes = rng.choice(list(options.items()))
    return Mutation(f"{name}: rule {index + 1} {description}", changes)


_SHARES: dict[Callable[[Grammar, Random, float], Mutation | None], float] = {
    _parameter: 5,
    _value: 7,
    _colors: 3,
    _shape: 1,
    _urge: 1,
    _new_rule: 1.5,
    _changed_rule: 1.5,
}
