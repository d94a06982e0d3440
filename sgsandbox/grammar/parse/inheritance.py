"""Templates written out in full: presets expanded and `extends` followed."""

from sgsandbox.grammar import limits
from sgsandbox.grammar.parse.nodes import Node, from_python
from sgsandbox.grammar.problems import ProblemCode, Report
from sgsandbox.grammar.schema import presets
from sgsandbox.grammar.schema.kinds import normalize_key

_MERGED_BY_KEY = ("view", "flight", "counters", "let")


def resolve(document: Node, report: Report) -> Node:
    written = document.entries.get("templates")
    if written is None or not 0 < len(written.entries) <= limits.TEMPLATES:
        return document
    templates = written.entries
    resolved: dict[str, Node] = {}
    values = 0
    for name in templates:
        for heir in reversed(_lineage(name, templates, resolved, report)):
            own = _with_preset(templates[heir])
            parent = resolved.get(_parent_name(own))
            resolved[heir] = _over(own, parent) if parent else own
            values += resolved[heir].size()
            if values > limits.VALUES:
                raise report.fatal(
                    own.location,
                    f"with extends written out there are over {limits.VALUES:,} values. Use fewer.",
                    ProblemCode.TOO_LARGE,
                )
    in_order = written.with_value({name: resolved[name] for name in templates})
    return document.with_value({**document.entries, "templates": in_order})


def _parent_name(template: Node) -> str:
    extends = template.entries.get("extends")
    return extends.value if extends and isinstance(extends.value, str) else ""


def _lineage(name: str, templates: dict[str, Node], resolved: dict[str, Node], report: Report) -> list[str]:
    """The template and its ancestors, as far as they are unresolved."""
    lineage: list[str] = []
    while name in templates and name not in resolved:
        if name in lineage:
            cycle = " -> ".join([*lineage[lineage.index(name) :], name])
            location = templates[lineage[-1]].entries["extends"].location
            report.error(
                location, f"extends goes round in a cycle: {cycle}. Remove one of these links.", ProblemCode.CONFLICT
            )
            break
        lineage.append(name)
        name = _parent_name(templates[name])
    return lineage


def _with_preset(template: Node) -> Node:
    flight = template.entries.get("flight")
    choice = flight.entries.get("preset") if flight else None
    if flight is None or choice is None or normalize_key(choice.text) not in presets.FLIGHTS:
        return template
    preset = from_python(presets.FLIGHTS[normalize_key(choice.text)].settings, choice.location)
    return template.with_value({**template.entries, "flight": flight.with_value(preset.entries | flight.entries)})


def _over(own: Node, parent: Node) -> Node:
    entries = parent.entries | own.entries
    for key in _MERGED_BY_KEY:
        if key in own.entries and key in parent.entries and isinstance(own.entries[key].value, dict):
            entries[key] = own.entries[key].with_value(parent.entries[key].entries | own.entries[key].entries)
    if "flight" in own.entries and (written := own.entries["flight"].entries):
        # Steering by urges and by `velocity` exclude each other, so the heir's own way wins.
        ousted = (
            presets.STEERING_KEYS
            if "velocity" in written
            else ("velocity",) * any(key in written for key in presets.STEERING_KEYS)
        )
        kept = {key: node for key, node in entries["flight"].entries.items() if key in written or key not in ousted}
        entries["flight"] = entries["flight"].with_value(kept)
    return own.with_value(entries)
