"""A rule's `link`, `cut` or `split`, whose other thing is found by a query."""

from typing import Any

from sgsandbox import arithmetic as op
from sgsandbox.engine import model as m
from sgsandbox.engine.compile.assembler import Assembler
from sgsandbox.grammar.formula import (
    Code,
    Formula,
    Instruction,
    NeighbourFilter,
    Query,
    Value,
    code_of,
    combine,
    linked,
)
from sgsandbox.grammar.schema import DocumentSettings, Rule

_ID_PLUS_ONE = combine(op.ADD, (Instruction(op.OTHER, "(id)"),), code_of(1))


def _code(value: Value | None) -> Code | None:
    return None if value is None else code_of(value)


def link_action(grammar: DocumentSettings, assembler: Assembler, rule: Rule, path: str) -> dict[str, Any]:
    """The fields of the rule."""
    if new := rule.link:
        kind, action = new.kind, m.LINK_TO if new.to else m.LINK_FROM
        is_free = combine(op.NOT, (linked(kind),))
        chosen = NeighbourFilter(
            who=tuple(name for name in grammar.templates if name in (new.to or new.from_)),
            within=_code(new.within),
            beyond=_code(new.beyond),
            angle=_code(new.angle),
            where=is_free if new.where is None else combine(op.AND, is_free, code_of(new.where)),
        )
    elif old := rule.cut or rule.split:
        kind, action = old.link.kind, m.CUT if rule.cut else m.SPLIT
        chosen = NeighbourFilter((), beyond=_code(old.longer_than), where=_code(old.where), links=(old.link,))
    else:
        return {}
    query = Query("nearest", chosen._replace(nearest=code_of(1), salt=path), _ID_PLUS_ONE)
    partner = assembler.value(Formula("", (Instruction(op.QUERY, query),)))
    return {"link_action": action, "link_kind": list(grammar.links).index(kind), "partner": partner}
