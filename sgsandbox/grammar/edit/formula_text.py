"""The names of templates, kinds of link and forms in a formula's text."""

import keyword
import re
from collections.abc import Callable

from sgsandbox.grammar.formula import AGGREGATES

NAME = r"""'[^']*'|"[^"]*"|[^\s,()[\]'"]+"""
_WHOLE_NAME = rf"(?>{NAME})(?!\s*\()"  # and not that of a function
_SENSING = rf"\b(?:near|{'|'.join(AGGREGATES)})\s*\(\s*"
# The first value of a call that senses: a template, or a list of them.
WHO = re.compile(rf"({_SENSING})([\[(](?:\s|,|(?>{NAME}))*[\])]|{NAME})", re.IGNORECASE)
_ONE = rf"(?:outgoing|incoming)\s*\(\s*(?>{NAME})\s*\)|{_WHOLE_NAME}"
_CHOSEN = rf"({_SENSING})([\[(](?:\s|,|(?>{_ONE}))*[\])]|{_ONE})"
_CALLS = {
    "templates": (_CHOSEN,),
    "links": (_CHOSEN, rf"(\blinked\s*\(\s*)({_WHOLE_NAME})"),
    "forms": (rf"(\b(?:distance_to|normal_of|along|edge)\s*\(\s*)({_WHOLE_NAME})",),
}


def spelled(name: str) -> str:
    """In quotes, unless it is one word that means nothing else in a formula."""
    is_plain = name.isidentifier() and not keyword.iskeyword(name) and not keyword.iskeyword(name.lower())
    return name if is_plain else repr(name)


def unquoted(name: str) -> str:
    return name[1:-1] if name[0] in "'\"" else name


def with_names_in_formula(text: str, table: str, rename: Callable[[str], str]) -> str:
    """`table` is the top-level key under which the names are declared."""

    def renamed(found: re.Match[str]) -> str:
        new = rename(old := unquoted(found[0]))
        return found[0] if new == old else spelled(new)

    for call in _CALLS[table]:
        text = re.sub(call, lambda found: found[1] + re.sub(_WHOLE_NAME, renamed, found[2]), text, flags=re.IGNORECASE)
    return text
