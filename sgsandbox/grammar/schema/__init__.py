"""Every key of a grammar: its kind, default and meaning.

Validation, the window's forms, the reference page and the JSON Schema all come from these declarations.
"""

from sgsandbox.grammar.schema.common import ZERO
from sgsandbox.grammar.schema.document import DOCUMENT, Document, Limits, Start, World
from sgsandbox.grammar.schema.rules import Count, Effects, Pattern, Product, Rule, Span, Turn, When
from sgsandbox.grammar.schema.templates import URGES, Color, Flight, Template, Urge, View

__all__ = [
    "DOCUMENT",
    "URGES",
    "ZERO",
    "Color",
    "Count",
    "Document",
    "Effects",
    "Flight",
    "Limits",
    "Pattern",
    "Product",
    "Rule",
    "Span",
    "Start",
    "Template",
    "Turn",
    "Urge",
    "View",
    "When",
    "World",
]
