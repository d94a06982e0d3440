"""The panel of one template, and of the thing that was right-clicked."""

from collections import Counter

from imgui_bundle import imgui

from sgsandbox.app import template_actions
from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import px
from sgsandbox.app.backend.widgets import button, color_of, escape_label, icon, paragraph, same_line_if_fits, tooltip
from sgsandbox.app.model.session import PickedThing
from sgsandbox.app.panels import flight, lets, minds
from sgsandbox.app.panels.forms import Form, color_field, row, text_field
from sgsandbox.app.state import AppState
from sgsandbox.engine.inspection import NEVER_AGAIN
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.explain import outline_rule
from sgsandbox.grammar.schema import Rule, Template

_MOST_LINKS = 8
_LONGEST_REPEATED = 60  # characters


def draw(app: AppState) -> None:
    name, template = app.template, app.grammar.templates[app.template]
    row("name", "Typing another name makes a new template. The old one stays as it is.")
    if (typed := text_field("##name", name)) and typed.strip():
        template_actions.copy(app, name, typed.strip())
    _thing(app)
    name, template = app.template, app.grammar.templates[app.template]  # a link may have led to another
    width = (imgui.get_content_region_avail().x - px(6) * (len(app.tabs) - 1)) / len(app.tabs)
    for index, tab in enumerate(app.tabs):
        if index:
            imgui.same_line()
        if button(tab, on=app.tab == tab, width=width):
            app.show_tab(tab)
    imgui.separator()
    imgui.begin_child("tab")
    app.marked_formula, app.pointed_formula = app.lit_formula, None
    _TABS[app.tab](app, Form(app), name, template)
    imgui.end_child()


def _without_a_thing(app: AppState) -> None:
    template, count = app.grammar.templates[app.template], app.session.frame.counts.get(app.template, 0)
    is_drawn = template.drawn_shape != "none"
    advice = " There is none in the scene now." if not count else " Right-click one to edit it in the scene." * is_drawn
    paragraph(f"Changes apply to every {app.template}.{advice}", theme.MUTED)
    if count and (template.is_agent or template.rules) and button(f"{icon('crosshairs')}  Go to the oldest"):
        app.inspect_oldest()


def _thing(app: AppState) -> None:
    thing, session = app.inspected, app.session
    if thing is None:
        _without_a_thing(app)
        return
    if session.frame.inspection is None:
        paragraph(f"This one is gone. Changes apply to every {app.template}.", theme.MUTED)
        return
    app.following = imgui.checkbox("Follow", app.following)[1]
    imgui.same_line(px(122))
    app.fades_the_rest = imgui.checkbox("Fade the rest", app.fades_the_rest)[1]
    tooltip("Show only what is round it. Whatever stands in front of it is always faded.")
    template = app.grammar.templates.get(thing.template)
    own = {name: value for name, value in thing.counters.items() if value or (template and name in template.counters)}
    facts = {"age": thing.variables["age"], "generation": thing.variables["generation"], **own}
    paragraph(", ".join(f"{key} {value:.6g}" for key, value in facts.items()), theme.MUTED)
    _links(app)


def _links(app: AppState) -> None:
    links = app.session.frame.own_links
    if not links:
        return
    counts = ", ".join(f"{count:,} {kind}" for kind, count in Counter(link.kind for link in links).items())
    if imgui.collapsing_header(f"{icon('link')} Links: {escape_label(counts)}###own links"):
        for link in links[:_MOST_LINKS]:
            words = (
                f"{link.kind} {'to' if link.is_outgoing else 'from'} {link.template} {link.id}, {link.length:.3g} long"
            )
            if imgui.selectable(f"{escape_label(words)}###link {link[:3]}", False)[0]:
                app.inspect(PickedThing(link.id, link.template, link.position, 0))
            tooltip("Go to that one.")
        if len(links) > _MOST_LINKS:
            paragraph(f"and {len(links) - _MOST_LINKS:,} more", theme.MUTED)


def _body(app: AppState, form: Form, name: str, template: Template) -> None:
    path = ("templates", name)
    form.fields(path, "shape", "size", shown={"shape": template.drawn_shape})
    plain = template.color is None or template.color.base is not None
    row("colour", "Its colour." if plain else "Picking one colour replaces the ramp or palette below.")
    if code := color_field("##color", color_of(app.grammar, name)):
        form.set((*path, "color"), code)
    form.fields(path, "lifespan", "pose", shown={"pose": template.drawn_pose})
    form.other_fields(
        path,
        besides=[
            "shape",
            "size",
            "lifespan",
            "pose",
            "view",
            "let",
            "flight",
            "rules",
            *["color"] * plain,
            *["mind"] * template.is_agent,
        ],
    )
    imgui.separator_text("Make a variant")
    if button("Other colour"):
        template_actions.color_variant(app, name)
    for label, factor in (("Bigger", 1.5), ("Smaller", 0.6)):
        same_line_if_fits(label)
        if button(label):
            template_actions.size_variant(app, name, factor)


def add_rule(app: AppState) -> None:
    count = len(app.grammar.templates[app.template].rules)
    if app.change("Add a rule", {("templates", app.template, "rules", str(count)): {}}):
        app.rule = count


def delete_rule(app: AppState) -> None:
    app.change("Delete a rule", {("templates", app.template, "rules", str(app.rule)): REMOVE})


def _rule(rule: Rule, fired: int, obstacle: str | None) -> None:
    """In a list, the condition that holds it back is marked, which saves repeating a long one."""
    lines = outline_rule(rule)
    marked = [bool(obstacle and line.condition and obstacle == f"waits until {line.condition}") for line in lines]
    imgui.push_style_var_y(imgui.StyleVar_.item_spacing, px(3))
    for line, is_marked in zip(lines, marked, strict=True):
        color = theme.WARNING if is_marked else theme.TEXT
        if line.depth:
            imgui.set_cursor_pos_x(imgui.get_cursor_pos_x() + px(12) * (line.depth - 1))
            imgui.text_colored((*color, 1.0), "•" if line.depth % 2 else "–")
            imgui.same_line()
        paragraph(line.text, color)
    imgui.pop_style_var()
    imgui.spacing()
    paragraph(f"Fired {fired:,} time{'s' * (fired != 1)}.", theme.MUTED)
    if obstacle and any(marked) and len(obstacle) > _LONGEST_REPEATED:
        paragraph("Here it waits for the condition in this colour.", theme.WARNING)
    elif obstacle:
        paragraph(f"Here it {obstacle}.", theme.ERROR if obstacle.startswith(NEVER_AGAIN) else theme.WARNING)
    elif obstacle is not None:
        paragraph("Here it fires in the next step.", theme.ACCENT)


def _scroll_to_newly_chosen(index: int) -> None:
    storage, key = imgui.get_state_storage(), imgui.get_id("chosen rule")
    if storage.get_int(key, 0) != index:
        storage.set_int(key, index)
        imgui.internal.scroll_to_item()


def _rules(app: AppState, form: Form, name: str, template: Template) -> None:
    frame = app.session.frame
    obstacles = frame.inspection.obstacles if frame.inspection and frame.inspection.template == name else ()
    for index, rule in enumerate(template.rules):
        if button(f"{index + 1}##rule", "Edit this rule.", on=index == app.rule, width=px(28)):
            app.rule = index
        imgui.same_line()
        imgui.begin_group()
        _rule(rule, frame.fired.get((name, index), 0), obstacles[index] if index < len(obstacles) else None)
        imgui.end_group()
        if index == app.rule:
            _scroll_to_newly_chosen(index)
    if not template.rules:
        paragraph("It has no rules yet.", theme.MUTED)
    if app.inspected is None:  # otherwise the bar in the scene has these
        if button(f"{icon('plus')} Add a rule"):
            add_rule(app)
        imgui.same_line()
        if button(f"{icon('trash')} Delete it", enabled=bool(template.rules)):
            delete_rule(app)
    if app.rule < len(template.rules):
        imgui.spacing()
        if imgui.collapsing_header(f"All parts of rule {app.rule + 1}###parts"):
            form.other_fields(("templates", name, "rules", str(app.rule)))


_TABS = {"Body": _body, "Flight": flight.draw, "Mind": minds.draw, "Let": lets.draw, "Rules": _rules}
