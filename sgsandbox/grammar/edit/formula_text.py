"""The names of templates in a formula's text."""

import keyword
import re
from collections.abc import Callable

from sgsandbox.grammar.formula import AGGREGATES

NAME = r"""'[^']*'|"[^"]*"|[^\s,()[\]'"]+"""
# The first value of a call that senses: a template, or a list of them.
WHO = re.compile(rf"(\b(?:near|{'|'.join(AGGREGATES)})\s*\(\s*)([\[(](?:\s|,|(?>{NAME}))*[\])]|{NAME})", re.IGNORECASE)


def spelled(template: str) -> str:
    """In quotes, unless it is one word that means nothing else in a formula."""
    is_plain = template.isidentifier() and not keyword.iskeyword(template) and not keyword.iskeyword(template.lower())
    return template if is_plain else repr(template)


def unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "'\"" else name


def with_templates_renamed(text: str, rename: Callable[[str], str]) -> str:
    def renamed(found: re.Match[str]) -> str:
        new = rename(old := unquoted(found[0]))
        return found[0] if new == old else spelled(new)

    return WHO.sub(lambda call: call[1] + re.sub(NAME, renamed, call[2]), text)
