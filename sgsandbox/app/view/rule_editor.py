"""The visual rule editor: tokens around the inspected thing."""

from collections.abc import Callable
from functools import partial

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import draw_template, icon
from sgsandbox.app.model import tokens
from sgsandbox.app.model.tokens import BADGES, LINK_ACTIONS, PlainRule, Token
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.app.view.gizmos import Gizmos
from sgsandbox.app.view.overlay import Handle, pointer
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.edit.rewriting import node_at
from sgsandbox.grammar.parse.nodes import to_plain
from sgsandbox.grammar.schema import Rule
from sgsandbox.grammar.schema.kinds import KeyPath

BADGE_ICONS = {"chance": "dice_five", "age": "stopwatch", "every": "repeat", "die": "ban"}
LINK_ICONS = {"link": "link", "cut": "scissors", "split": "circle_nodes"}
_COLORS = {"produce": theme.ACCENT, "sees": theme.FIELD_OF_VIEW, "near": theme.PERSONAL_SPACE}
_THING_RADIUS = 17.0  # pixels
_TOKEN_RADIUS = 17.0


def _cursor_item_of(token: Token) -> CursorItem:
    return CursorItem(badge=token.role) if token.role in BADGES else CursorItem(token.template)


class RuleEditor:
    def __init__(self, app: AppState) -> None:
        self._app = app
        self.path: KeyPath = ()
        self._report: tuple[object, str] = (None, "")  # a version, and the description of the edit that made it
        self.opened: Token | None = None  # whose values are to be shown
        self._dragged: Token | None = None
        # A grammar does not say where a token that looks for something lies, so that is remembered here.
        self._token_offsets: dict[tuple[KeyPath, Token], Floats] = {}

    def draw(self, gizmos: Gizmos) -> None:
        self._gizmos, app = gizmos, gizmos.app
        rules = gizmos.template.rules
        self._rule = rules[app.rule] if app.rule < len(rules) else Rule()
        self.path = ("templates", app.template, "rules", str(min(app.rule, len(rules))))
        if not imgui.is_mouse_down(0) and not imgui.is_mouse_released(0):
            self._dragged = None
        for token in tokens.tokens_of(self._rule):
            if token.role in LINK_ACTIONS:
                self._draw_link_action(token)
            elif token != self._dragged:
                self._draw_token(token)
        if self._dragged:
            self.draw_cursor_item(_cursor_item_of(self._dragged), self._dragged)

    @property
    def last_change(self) -> str:
        session = self._app.session
        if session.version is self._report[0]:
            return self._report[1]
        if session.redos:
            return f"Taken back: {session.redos[-1].label}."
        return f"Last change: {session.undos[-1].label}." if session.undos else ""

    def _offset_of(self, token: Token) -> Floats:
        """From the thing, in the world's axes."""
        gizmos, view_cone = self._gizmos, self._gizmos.view_cone
        if token.role == "produce":
            return tokens.product_offset(self._rule, token, gizmos.thing)
        if token.role in LINK_ACTIONS:
            across = min(px(260), gizmos.viewport.rect.width / 2 - px(90))
            return np.asarray((gizmos.right * across + gizmos.up * px(110)) / gizmos.pixels_per_unit)
        remembered = self._token_offsets.get((self.path, token))
        if remembered is not None and (token.role in BADGES or view_cone.role_at(remembered) == token.role):
            return remembered
        alike = [each for each in tokens.tokens_of(self._rule) if each.role == token.role]
        along = (alike.index(token) + 0.5) / len(alike) * 2 - 1
        if token.role == "sees":
            return gizmos.toward(along * 0.8 * view_cone.angle) * (0.3 * view_cone.near + 0.7 * view_cone.far)
        if token.role == "near":
            return gizmos.toward(along * 150) * 0.85 * view_cone.near
        row = list(BADGES).index(token.role)
        offset: Floats = (gizmos.right * px(-260) + gizmos.up * px(110 - 68 * row)) / gizmos.pixels_per_unit
        return offset

    def _draw_token(self, token: Token) -> None:
        gizmos, overlay = self._gizmos, self._gizmos.overlay
        offset = self._offset_of(token)
        screen_point, color = gizmos.at(offset), _COLORS.get(token.role, theme.TEXT)
        if not offset.any():  # traces hang below the thing, which they would otherwise hide
            traces = [each for each in tokens.tokens_of(self._rule) if not self._offset_of(each).any()]
            across = px(96) * (traces.index(token) - (len(traces) - 1) / 2)
            screen_point = gizmos.center + np.array([across, min(px(92), gizmos.viewport.rect.height / 7)])
        if token.role == "produce":
            overlay.arrow(
                gizmos.center,
                screen_point
                + (gizmos.center - screen_point)
                * px(_TOKEN_RADIUS)
                / max(px(_TOKEN_RADIUS), np.linalg.norm(gizmos.center - screen_point)),
                color,
                px(1.5),
            )
        if token.role == "produce" and offset.any() and (gizmos.thing.position + offset)[2] > 0:
            overlay.draw.add_circle(
                screen_point.tolist(), px(_TOKEN_RADIUS + 2), pack_color(color), 0, px(2)
            )  # around its preview
        else:
            self._draw_icon(_cursor_item_of(token), screen_point, color)
        remove, below = partial(self._remove, token), screen_point + np.array([0, px(_TOKEN_RADIUS + 12)])
        help = f"{BADGES[token.role].meaning if token.role in BADGES else ''} Drag to move it. Click for its values."
        opener = partial(setattr, self, "opened", token)
        grab = partial(setattr, self, "_dragged", token)

        if token.role in BADGES:
            overlay.label(below, self._caption(token.role))
            overlay.handles.append(Handle((token, "value"), below, px(14), "Click to change.", opener))
        elif (
            token.role == "produce"
            or token.number == 0
            or np.linalg.norm(pointer() - screen_point) < px(3 * _TOKEN_RADIUS)
        ):
            makes = token.role == "produce"
            verb = f"{icon('hammer')} make" if makes else f"{icon('eye')} look for"
            overlay.label(below, f"{verb} {token.template}", theme.WHITE, color)
            if makes and (link := self._rule.produce[token.number].link):
                words = f"{icon('link')} {link.kind} from {'it' if link.from_ == 'producer' else 'the last'}"
                overlay.label(below + np.array([0, px(20)]), words, theme.WHITE, theme.LINK)
            switch = f"Click to {'look for' if makes else 'make'} it instead."
            overlay.handles.append(Handle((token, "switch"), below, px(24), switch, partial(self._switch, token)))
        drop = partial(self._drop_token, token)
        overlay.handles.append(
            Handle(token, screen_point, px(_TOKEN_RADIUS + 2), help.strip(), opener, grab, drop, remove)
        )
        self._draw_cross(token, screen_point)

    def _draw_link_action(self, token: Token) -> None:
        """Its place means nothing, so it cannot be dragged."""
        overlay, screen_point = self._gizmos.overlay, self._gizmos.at(self._offset_of(token))
        caption, opener = tokens.link_caption(self._rule), partial(setattr, self, "opened", token)
        overlay.disc(screen_point, px(_TOKEN_RADIUS), theme.LINK, icon(LINK_ICONS[token.role]))
        below = screen_point + np.array([0, px(_TOKEN_RADIUS + 12 + 7 * caption.count("\n"))])
        overlay.label(below, caption, theme.WHITE, theme.LINK)
        help, remove = f"{LINK_ACTIONS[token.role].meaning} Click for its values.", partial(self._remove, token)
        overlay.handles.append(Handle((token, "value"), below, px(24), help, opener))
        overlay.handles.append(Handle(token, screen_point, px(_TOKEN_RADIUS + 2), help, opener, remove=remove))
        self._draw_cross(token, screen_point)

    def _draw_cross(self, token: Token, screen_point: Floats) -> None:
        overlay, remove = self._gizmos.overlay, partial(self._remove, token)
        if np.linalg.norm(pointer() - screen_point) < px(_TOKEN_RADIUS + 16):
            corner = screen_point + np.array([px(_TOKEN_RADIUS), -px(_TOKEN_RADIUS)])
            overlay.disc(corner, px(9), theme.ERROR, icon("xmark"))
            overlay.handles.append(Handle((token, "remove"), corner, px(10), "Remove it.", remove))

    def _draw_icon(self, cursor_item: CursorItem, screen_point: Floats, color: theme.Rgb) -> None:
        overlay = self._gizmos.overlay
        overlay.disc(
            screen_point, px(_TOKEN_RADIUS), color, icon(BADGE_ICONS[cursor_item.badge]) if cursor_item.badge else ""
        )
        if cursor_item.template:
            draw_template(
                overlay.draw, self._gizmos.app.grammar, cursor_item.template, screen_point, px(_TOKEN_RADIUS - 5)
            )

    def _caption(self, role: str) -> str:
        when, number = self._rule.when, self._gizmos.number
        if role == "chance":
            return f"{100 * number(when.chance or 0):.3g}% chance"
        if role == "every":
            return f"every {number(when.every or 0):g} steps"
        if role == "age" and when.age:
            ends = dict.fromkeys("any" if end is None else f"{number(end):g}" for end in (when.age.min, when.age.max))
            return f"at age {' to '.join(ends)}"
        return "then disappears"

    def _drop_target(self, cursor_item: CursorItem, moving: Token | None = None) -> tuple[str, Floats]:
        """The role and offset that a drop at the pointer would have."""
        gizmos = self._gizmos
        on_the_thing = np.linalg.norm(pointer() - gizmos.center) < min(
            px(_THING_RADIUS), 0.6 * gizmos.view_cone.near * gizmos.pixels_per_unit + px(6)
        )
        offset = np.zeros(3) if on_the_thing and not cursor_item.badge else gizmos.pointed_offset()
        role = cursor_item.badge or gizmos.view_cone.role_at(offset)
        if moving and role == gizmos.view_cone.role_at(self._offset_of(moving)):
            role = moving.role  # switched by hand, and still in the same zone
        return role, offset

    def draw_cursor_item(self, cursor_item: CursorItem, moving: Token | None = None) -> None:
        role, offset = self._drop_target(cursor_item, moving)
        color = _COLORS.get(role, theme.TEXT)
        self._draw_icon(cursor_item, pointer(), color)
        words = BADGES[role].name if cursor_item.badge else tokens.described(role, cursor_item.template, offset)
        self._gizmos.overlay.label(pointer() + np.array([0, -px(_TOKEN_RADIUS + 14)]), words, theme.WHITE, color)

    def _edit(self, report: str, change: Callable[[PlainRule], PlainRule]) -> None:
        app = self._gizmos.app
        written = node_at(app.grammar.effective, self.path)
        plain: PlainRule = to_plain(written) if written else {}  # type: ignore[assignment]
        if app.attempt(lambda: app.session.change("Edit the rule", {self.path: change(plain)})):
            self._report = (app.session.version, report)
            app.mark_hint_done("rule")

    def _add(self, rule: PlainRule, role: str, template: str, offset: Floats) -> PlainRule:
        rule, token = tokens.added(rule, role, template, offset / (self._gizmos.thing.variables["scale"] or 1))
        self._token_offsets[self.path, token] = offset
        return rule

    def drop(self, cursor_item: CursorItem) -> None:
        role, offset = self._drop_target(cursor_item)
        report = f"It now {tokens.described(role, cursor_item.template, offset)}."
        self._edit(report, lambda rule: self._add(rule, role, cursor_item.template, offset))

    def _drop_token(self, token: Token) -> None:
        role, offset = self._drop_target(_cursor_item_of(token), token)
        self._dragged = None
        nudged = np.linalg.norm([*imgui.get_mouse_drag_delta(0)]) < px(1.5 * _TOKEN_RADIUS)
        if nudged and not self._offset_of(token).any():
            return  # a trace's token hangs below the thing, so its position is not an offset
        if role != token.role:
            self._change_role(token, role, offset)
        elif role == "produce":
            scaled = offset / (self._gizmos.thing.variables["scale"] or 1)
            self._edit(
                f"It now {tokens.described(role, token.template, offset)}.",
                lambda rule: tokens.moved(rule, token, scaled),
            )
        else:
            self._token_offsets[self.path, token] = offset

    def _switch(self, token: Token) -> None:
        offset = self._offset_of(token)
        if token.role != "produce":
            offset = self._token_offsets.get((self.path, token), offset)  # back to where it was made
        looks = "near" if np.linalg.norm(offset) <= self._gizmos.view_cone.near else "sees"
        self._change_role(token, looks if token.role == "produce" else "produce", offset)

    def _change_role(self, token: Token, role: str, offset: Floats) -> None:
        report = f"It now {tokens.described(role, token.template, offset)} instead."
        self._edit(report, lambda rule: self._add(self._without_token(rule, token), role, token.template, offset))

    def _without_token(self, rule: PlainRule, token: Token) -> PlainRule:
        """A count loses its last token, so that one moves to where the removed one was."""
        if token.role in ("sees", "near"):
            last = max(each for each in tokens.tokens_of(self._rule) if each[:2] == token[:2])
            self._token_offsets[self.path, token] = self._offset_of(last)
        return tokens.removed(rule, token)

    def _remove(self, token: Token) -> None:
        report = f"It no longer {tokens.described(token.role, token.template, self._offset_of(token))}."
        self._edit(report, lambda rule: self._without_token(rule, token))
