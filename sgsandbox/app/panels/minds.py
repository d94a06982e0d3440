"""The Mind tab: what an ant thinks and sees, its settings, and its script."""

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import button, icon, paragraph
from sgsandbox.app.panels.forms import Form, choice, row
from sgsandbox.app.state import AppState
from sgsandbox.engine.minds.base import Thoughts
from sgsandbox.grammar.edit.naming import free_name
from sgsandbox.grammar.edit.rewriting import REMOVE
from sgsandbox.grammar.explain import explain_lines
from sgsandbox.grammar.schema import Template
from sgsandbox.grammar.schema.kinds import KeyPath, Section
from sgsandbox.grammar.schema.minds import ACTIONS, MIND, MINDS, Script, Trails
from sgsandbox.kernels.jit import Table

# By arrow key: degrees to the left, and a fraction of a step forward.
STEERING = {"left": (10.0, 0.0), "up": (0.0, 1.0), "right": (-10.0, 0.0), "down": (180.0, 0.0)}
_SKY = (0.9, 0.93, 0.96)


def is_steerable(app: AppState) -> bool:
    thing = app.session.frame.inspection
    return app.panel == "thing" and bool(thing and thing.thoughts and thing.thoughts.views)


def steer(app: AppState, arrow: str) -> None:
    if thing := app.session.frame.inspection:
        app.session.steer(thing.id, *STEERING[arrow])


def draw(app: AppState, form: Form, name: str, template: Template) -> None:
    assert template.mind
    path, kind = ("templates", name, "mind"), template.mind.kind
    thing = app.session.frame.inspection
    if thing and thing.thoughts and app.inspected:
        _thoughts(app, thing.thoughts)
        imgui.separator()
    row("mind", "How it decides where to go.")
    chosen = choice("##mind", kind, ((each, MIND.settings[each].help) for each in MINDS))
    if chosen and chosen != kind:
        scents = (Trails.to_home, Trails.to_food) if chosen == "trails" else ()
        missing: dict[KeyPath, object] = {("scents", each): {} for each in scents if each not in app.grammar.scents}
        app.change("Change mind", {**missing, path: chosen})
    elif template.mind.script:
        _script(app, form, (*path, kind), template.mind.script)
    else:
        settings = MIND.part(kind)
        assert isinstance(settings, Section)
        given = [key for key, entry in settings.settings.items() if entry.default is not None]
        form.fields((*path, kind), *given)
        form.other_fields((*path, kind), besides=given)


def _thoughts(app: AppState, thoughts: Thoughts) -> None:
    for label, fact in (({"goal": " > ".join(thoughts.goals)} if thoughts.goals else {}) | thoughts.facts).items():
        paragraph(label, theme.MUTED)
        imgui.same_line(px(80))
        paragraph(fact)
    if views := thoughts.views:
        width = (imgui.get_content_region_avail().x - px(8)) / 2
        _view("It sees", views.seen, views.bars, width)
        imgui.same_line(spacing=px(8))
        _view("It remembers", views.remembered, views.bars, width)
        row("steer it", "Each press is one step. The arrow keys do the same.")
        for arrow, meaning in zip(STEERING, ("Turn left.", "Walk on.", "Turn right.", "Turn round."), strict=True):
            if button(f"{icon(f'arrow_{arrow}')}##{arrow}", meaning):
                app.attempt(lambda arrow=arrow: steer(app, arrow))  # type: ignore[misc]
            imgui.same_line()
        imgui.new_line()


def _view(title: str, objects: Table, bars: int, width: float) -> None:
    imgui.begin_group()
    imgui.text_disabled(title)
    (left, top), height, draw = imgui.get_cursor_screen_pos(), px(64), imgui.get_window_draw_list()
    imgui.dummy((width, height))
    draw.push_clip_rect((left, top), (left + width, top + height), True)
    draw.add_rect_filled((left, top), (left + width, top + height), pack_color(_SKY))
    for code, tallness, first, last in objects.tolist():
        red, green, blue = (channel / 255 for channel in int(code).to_bytes(3))
        for turn in (0, bars):  # an object may straddle the seam
            corner = (left + width * (first - turn) / bars, top + height * (1 - tallness / (tallness + 0.5)))
            draw.add_rect_filled(
                corner, (left + width * (last + 1 - turn) / bars, top + height), pack_color((red, green, blue))
            )
    draw.pop_clip_rect()
    imgui.end_group()


def _script(app: AppState, form: Form, path: KeyPath, script: Script) -> None:
    paragraph("In each situation, the first line that applies decides.", theme.MUTED)
    for subpath, lines in script.lists().items():
        imgui.push_id("/".join(subpath))
        imgui.separator()
        paragraph(explain_lines(script, subpath))
        for index, line in enumerate(lines):
            _line(form, (*path, *subpath, str(index)), script.action_of(line) or line.do, script)
        if imgui.small_button(f"{icon('plus')} line##{subpath[-1]}"):
            form.set((*path, *subpath, str(len(lines))), "go")
        if subpath[0] == "routines":
            imgui.same_line()
            if imgui.small_button(f"{icon('trash')} routine"):
                form.set((*path, *subpath), REMOVE)
        imgui.pop_id()
    imgui.spacing()
    if button(f"{icon('plus')} New routine", "Lines that any situation can call by name."):
        form.set((*path, "routines", free_name("routine", list(script.routines))), ["go"])


def _line(form: Form, path: KeyPath, selected: str, script: Script) -> None:
    imgui.push_id(path[-1])
    imgui.set_next_item_width(px(130))
    options = [*((action, "") for action in ACTIONS), *((name, "Calls this routine.") for name in script.routines)]
    if chosen := choice(f"##do {path[-2]} {path[-1]}", selected, options):
        form.set((*path, "do"), chosen)
    imgui.same_line()
    removed = button(f"{icon('trash')}##{path[-2]} {path[-1]}", "Remove this line.")
    imgui.same_line()
    imgui.begin_disabled(path[-1] == "0")
    raised = button(f"{icon('arrow_up')}##raise {path[-2]} {path[-1]}", "Try this line before the one above.")
    imgui.end_disabled()
    imgui.same_line()
    if imgui.tree_node_ex("only if", imgui.TreeNodeFlags_.no_tree_push_on_open):
        form.other_fields(path, besides=["do"])
    if removed:
        form.set(path, REMOVE)
    elif raised:
        form.move_up(path)
    imgui.pop_id()
