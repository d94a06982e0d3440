"""Every key of a grammar: its kind, default and meaning.

Validation, the window's forms, the reference page and the JSON Schema all come from these declarations.
"""

from sgsandbox.grammar.schema.common import ZERO
from sgsandbox.grammar.schema.document import DOCUMENT, DocumentSettings, LimitsSettings, Start, WorldSettings
from sgsandbox.grammar.schema.rules import Count, Effects, Pattern, Product, Rule, SpanSettings, Turn, When
from sgsandbox.grammar.schema.templates import URGES, ColorSettings, Flight, Template, Urge, ViewSettings

__all__ = [
    "DOCUMENT",
    "URGES",
    "ZERO",
    "ColorSettings",
    "Count",
    "DocumentSettings",
    "Effects",
    "Flight",
    "LimitsSettings",
    "Pattern",
    "Product",
    "Rule",
    "SpanSettings",
    "Start",
    "Template",
    "Turn",
    "Urge",
    "ViewSettings",
    "When",
    "WorldSettings",
]
