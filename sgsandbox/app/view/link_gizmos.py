"""The inspected thing's links in the scene."""

import numpy as np

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.model.link_reports import OwnLink
from sgsandbox.app.view.gizmos import Gizmos
from sgsandbox.grammar.formula import INCOMING, OUTGOING
from sgsandbox.grammar.schema.linking import Cut

_MOST_SHOWN = 60


def draw_links(gizmos: Gizmos) -> None:
    """Arrows the way that they run. In the rule editor, those that the rule could cut or split have their length."""
    app, rules = gizmos.app, gizmos.template.rules
    action = rules[app.rule].link_action if app.editing_rules and app.rule < len(rules) else None
    for link in app.session.frame.own_links[:_MOST_SHOWN]:
        if gizmos.viewport.depth_of(gizmos.thing.position + link.offset) > 0:
            ends = np.array([gizmos.center, gizmos.at(link.offset)])[:: 1 if link.is_outgoing else -1]
            start, end = ends + (ends[::-1] - ends) * 0.15
            gizmos.overlay.arrow(start, end, theme.WHITE, px(4))
            gizmos.overlay.arrow(start, end, theme.LINK, px(1.5))
            if isinstance(action, Cut) and _is_named(link, action):
                is_long = action.longer_than is None or link.length > gizmos.number(action.longer_than)
                colors = (theme.WHITE, theme.LINK) if is_long else (theme.MUTED, theme.WHITE)
                outward = gizmos.at(link.offset) - gizmos.center
                place = gizmos.center + outward * (1 + px(20) / max(float(np.linalg.norm(outward)), 1))
                gizmos.overlay.label(place, f"{link.length:.3g}", *colors)


def _is_named(link: OwnLink, action: Cut) -> bool:
    return link.kind == action.link.kind and bool(action.link.ways & (OUTGOING if link.is_outgoing else INCOMING))
