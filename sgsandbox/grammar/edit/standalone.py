"""A grammar as one text that can be kept and opened anywhere."""

from collections.abc import Mapping
from dataclasses import replace

from sgsandbox.errors import InputError
from sgsandbox.grammar.edit import writing
from sgsandbox.grammar.edit.rewriting import REMOVE, rewritten
from sgsandbox.grammar.loading import Grammar, from_source
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.grammar.schema import DOCUMENT
from sgsandbox.grammar.schema.kinds import KeyPath


def standalone(grammar: Grammar, changes: Mapping[KeyPath, object]) -> Grammar:
    """With the changes, its overrides and what it includes written in. Comments stay, unless anchors are in the way."""
    try:
        return rewritten(grammar, {**changes, ("include",): REMOVE})
    except InputError:
        document = {key: to_plain(node) for key, node in grammar.written.entries.items() if key != "include"}
        text = writing.block(writing.shortened(DOCUMENT, document), 0) + "\n"
        return rewritten(from_source(replace(grammar.source, text=text, overrides=())), changes)
