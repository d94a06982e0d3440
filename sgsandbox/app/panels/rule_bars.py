"""The two bars of the visual rule editor: what the rule says, and which rule it is."""

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, card, escape_label, icon, paragraph, same_line_if_fits, tooltip
from sgsandbox.app.model.structure_keys import changes_to_add
from sgsandbox.app.model.tokens import BADGES, LINK_ACTIONS, Token
from sgsandbox.app.panels import inspector
from sgsandbox.app.panels.forms import Form, row, slider
from sgsandbox.app.state import AppState, CursorItem
from sgsandbox.app.view.rule_editor import BADGE_ICONS, LINK_ICONS, RuleEditor
from sgsandbox.grammar.edit.rewriting import REMOVE, node_at
from sgsandbox.grammar.explain import explain_rule
from sgsandbox.grammar.lint.checks import is_runaway
from sgsandbox.grammar.schema import Rule
from sgsandbox.grammar.schema.kinds import KeyPath

_LIMIT_GENERATIONS = "Stop this rule after 4 generations"
_MOST_LETTERS = 200  # two lines; more would cover the scene
_SEE_THE_LIST = "This rule is long. It is laid out as a list on the right."
_HOW_TO = (
    "Drag a template from the left. On the thing, it is left as a trace. In the blue or orange zone, "
    "it is looked for. Anywhere else, it is made there."
)


class RuleBars:
    def __init__(self, editor: RuleEditor) -> None:
        self._editor = editor
        self._token: Token | None = None

    def draw(self, app: AppState) -> None:
        rect, rules = app.viewport.rect, app.grammar.templates[app.template].rules
        rule = rules[app.rule] if app.rule < len(rules) else Rule()
        middle, width = rect.x + rect.width / 2, min(px(750), rect.width - px(16))
        # Both lie below the thing, since most agents look up.
        with card("rule browser", (middle, rect.y + rect.height - px(8)), width, pivot=(0.5, 1)):
            self._browser(app, len(rules))
            self._link_menu(app, rule)
            self._values(app, rule)
            top = imgui.get_window_pos().y
        with card("rule in words", (middle, top - px(5)), width, pivot=(0.5, 1)):
            sentence = _HOW_TO if rule == Rule() else explain_rule(rule)
            paragraph(sentence if len(sentence) <= _MOST_LETTERS else _SEE_THE_LIST)
            if self._editor.last_change:
                paragraph(self._editor.last_change, theme.ACCENT)
            self._warn(app, rule)

    def _warn(self, app: AppState, rule: Rule) -> None:
        for warning in sorted(app.session.version.warnings, key=is_runaway)[-1:]:
            # Only the summary: the remedy is phrased as YAML, which the rule editor does not show.
            paragraph(f"{icon('triangle_exclamation')} Watch out: {warning.summary}", theme.WARNING)
            breeds = any(app.grammar.templates[product.template].rules for product in rule.produce)
            if is_runaway(warning) and breeds and not rule.when.generation and button(_LIMIT_GENERATIONS):
                app.change("Limit the generations", {(*self._editor.path, "when", "generation"): {"max": 3}})

    def _browser(self, app: AppState, count: int) -> None:
        if button(icon("chevron_left") + "##previous rule", "The previous rule.", enabled=app.rule > 0):
            app.rule -= 1
        imgui.same_line()
        imgui.text_unformatted(f"Rule {app.rule + 1} of {max(count, 1)}")
        imgui.same_line()
        if button(icon("chevron_right") + "##next rule", "The next rule.", enabled=app.rule + 1 < count):
            app.rule += 1
        imgui.same_line()
        if button(f"{icon('plus')} Rule", "Add a rule."):
            inspector.add_rule(app)
        imgui.same_line()
        if button(icon("trash") + "##delete rule", "Delete this rule.", enabled=count > 0):
            inspector.delete_rule(app)
        for role, badge in BADGES.items():
            same_line_if_fits(f"{icon(BADGE_ICONS[role])} {badge.name}")
            cursor_item = CursorItem(badge=role)
            button(
                f"{icon(BADGE_ICONS[role])} {badge.name}",
                f"{badge.meaning} Drag it into the scene.",
                on=app.cursor_item == cursor_item,
            )
            if imgui.is_item_clicked():
                app.set_cursor_item(cursor_item)

    def _link_menu(self, app: AppState, rule: Rule) -> None:
        same_line_if_fits(label := f"{icon('link')} Links")
        if button(label, "Let the rule make, cut or split links."):
            imgui.open_popup("links")
        if not imgui.begin_popup("links"):
            return
        for number, product in enumerate(rule.produce):
            words = f"{icon('hammer')} Link each {escape_label(product.template)} that it makes##{number}"
            if imgui.menu_item_simple(words, "", product.link is not None, product.link is None):
                self._add(app, ("produce", str(number), "link"))
        for role, action in LINK_ACTIONS.items():
            is_on = getattr(rule, role) is not None
            if imgui.menu_item_simple(f"{icon(LINK_ICONS[role])} {action.name}", "", is_on, not is_on):
                self._add(app, (role,))
            tooltip(action.meaning)
        imgui.end_popup()

    def _add(self, app: AppState, key: KeyPath) -> None:
        changes = changes_to_add(app.grammar, (*self._editor.path, *key))
        assert changes
        app.change("Edit the rule", changes)

    def _product_link(self, form: Form, path: KeyPath) -> None:
        imgui.separator_text("Link")
        form.fields(path, "kind", "from")
        if button(f"{icon('link_slash')} No link"):
            form.set(path, REMOVE)

    def _values(self, app: AppState, rule: Rule) -> None:
        if self._editor.opened:
            self._token, self._editor.opened = self._editor.opened, None
            if self._token.role != "die":
                imgui.open_popup("token")
        imgui.set_next_window_size((px(300), 0))
        if self._token and imgui.begin_popup("token"):
            token, form, path = self._token, Form(app), self._editor.path
            if token.role == "produce" and token.number < len(rule.produce):
                form.fields((*path, "produce", str(token.number)), "template", "scale", "count", "jitter")
                if rule.produce[token.number].link:
                    self._product_link(form, (*path, "produce", str(token.number), "link"))
            elif token.role in LINK_ACTIONS and getattr(rule, token.role):
                form.other_fields((*path, token.role))
            elif (
                token.role == "age"
                and rule.when.age
                and rule.when.age.min == rule.when.age.max
                and isinstance(rule.when.age.min, int)
            ):
                row("age", BADGES["age"].meaning)
                if age := slider("##age", rule.when.age.min, form.slider_range((*path, "when", "age")), whole=True):
                    form.set((*path, "when", "age"), age)
            elif token.role in BADGES and node_at(app.grammar.effective, (*path, "when", token.role)):
                form.fields((*path, "when"), token.role)
            elif token.template in getattr(rule.when, token.role, {}):
                form.other_fields((*path, "when", token.role, token.template))
            else:
                imgui.close_current_popup()
            imgui.end_popup()
