"""The keys of a kind of link."""

from __future__ import annotations

from sgsandbox.grammar.formula import Value
from sgsandbox.grammar.schema.common import DISTANCE
from sgsandbox.grammar.schema.kinds import Settings, setting
from sgsandbox.grammar.schema.look import MATERIAL, opacity_setting, roughness_setting
from sgsandbox.grammar.schema.scalars import Switch, Text
from sgsandbox.grammar.schema.templates import COLOR, ColorSettings


class LinkKind(Settings):
    """How these links are drawn. A formula here speaks of the thing at each end, and is blended along the link."""

    description: str = setting(Text(), "", "One line on what it is.")
    radius: Value = setting(DISTANCE, 0.15, "Of the strand, times the thing's scale; 0 hides it.", slider=(0, 2))
    color: ColorSettings | None = setting(COLOR, None, "Its colour, in sRGB.", default_text="the thing's")
    material: str = setting(MATERIAL, "matt", "How its surface takes the light.")
    roughness: float | None = roughness_setting()
    opacity: float = opacity_setting()
    curved: bool = setting(Switch(), True, "Bends smoothly through the things, instead of running straight to each.")
