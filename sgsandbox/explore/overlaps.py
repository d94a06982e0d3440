"""Two varied paths that reach one value. The later would undo the earlier, and the results would not say so."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from sgsandbox.errors import InputError
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse import overrides
from sgsandbox.grammar.parse.nodes import Node, Plain
from sgsandbox.grammar.problems import quote
from sgsandbox.grammar.schema.kinds import KeyPath


def refuse_overlaps(grammar: Grammar, axes: Mapping[str, Sequence[Plain]]) -> None:
    """A part may be varied after the whole, as long as no value of the whole gives that part."""
    targets = {path: overrides.target_of(grammar.written, path, values[0])[0] for path, values in axes.items()}
    for (first, earlier), (second, later) in combinations(targets.items(), 2):
        if earlier == later:
            raise InputError(f"{quote(first)} and {quote(second)} are the same value. Vary it once.")
        is_undone = earlier[: len(later)] == later or (
            later[: len(earlier)] == earlier
            and any(
                _gives(overrides.target_of(grammar.written, first, value)[1], later[len(earlier) :])
                for value in axes[first]
            )
        )
        if is_undone:
            raise InputError(f"{quote(second)} would overwrite what {quote(first)} sets. Vary only one of them.")


def _gives(node: Node | None, inner: KeyPath) -> bool:
    for key in inner:
        if node is None or node.text:  # one number can stand for all of a vector
            break
        node = (node.entries or {str(index): item for index, item in enumerate(node.items)}).get(key)
    return node is not None
