"""Grammars as people type them: the same world, or a message that says where and what to do."""

import contextlib
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sgsandbox as sg
from devtools.oversized_grammars import OVERSIZED
from sgsandbox.grammar.explain import explain_rule
from sgsandbox.grammar.lint.checks import warnings_for
from sgsandbox.resources import gallery
from tests.support import ROOT, errors_of, fingerprint, grow, python

CLEAN = """\
steps: 1000
templates:
  wood: {shape: cube, color: gray}
  shoot:
    view: {max_distance: 8, max_angle: 90}
    flight: {random: 0.25, direction: -0.5}
    rules:
      - when: {chance: 0.5}
        produce: wood
      - when: {age: 9}
        die: true
start:
  - {template: shoot, position: [0, 0, 5], count: 3}
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1000", "1e3"),
        ("-0.5", "-.5"),
        ("0.25", '"0.25"'),
        ("0.25", "25E-2"),
        ("count: 3", "count: '03'"),
        ("count: 3", "count: 3.0"),
        ("chance: 0.5", "chance: 50%"),
        ("max_angle: 90", "max_angle: 90°"),
        ("\n", "\r\n"),
        ("\n", "  \n\n"),
        ("steps", "\ufeffsteps"),
        ("steps", "---\nsteps"),
        ("templates", "TEMPLATES"),
        ("cube", "Cube"),
        ("true", "Yes"),
        ("max_distance", "maxDistance"),
        ("color: gray", "Colour: GREY"),
        ("gray", '"#808080"'),
        ("{random: 0.25,", "{<<: [&calm {Random: 9, cohesion: 0.7}, *calm], random: 0.25,"),
        ("[0, 0, 5]", "{x: 0, y: 0, z: 5}"),
    ],
)
def test_the_same_world(tmp_path, old, new):
    (tmp_path / "typed.yaml").write_bytes(CLEAN.replace(old, new).encode())
    grammar = sg.load(tmp_path / "typed.yaml")
    assert grammar == sg.loads(CLEAN)
    world = sg.World(grammar)
    world.step(12)
    assert fingerprint(world) == fingerprint(grow(CLEAN, 12))


def test_encodings(tmp_path):
    text, path = CLEAN.replace("wood", "Größe"), tmp_path / "typed.yaml"
    path.write_bytes(text.encode("utf-16"))
    assert sg.load(path) == sg.loads(text)
    path.write_bytes(text.encode("cp1252"))
    with pytest.raises(sg.GrammarError, match=r"typed.yaml:3:5: .*Save the grammar with the encoding UTF-8"):
        sg.load(path)


@pytest.mark.parametrize("name", ["no", "on", "1", "01", "1.50", "null", "Größe", "红", "Wood", "big oak", "1e3"])
def test_names_are_kept_as_typed(name):
    text = CLEAN.replace("wood", name).replace("{chance: 0.5}", f"{{chance: 0.5, sees: {{{name}: {{max: 99}}}}}}")
    world = grow(text, 12, overrides={f"templates.{name}.size": 2})
    assert world.count(name) == grow(CLEAN, 12).count("wood") > 0
    assert world.things(name).size.min() == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("random", "cohesoin", "6:14: flight has no setting 'cohesoin'. Did you mean 'cohesion'?"),
        ("direction", "random", "6:28: duplicate key 'random': it is already given on line 6."),
        ("direction", "Random", "6:28: duplicate key 'Random'"),
        ("  shoot:", "  wood:\n  shoot:", "4:3: duplicate key 'wood': it is already given on line 3."),
        ("produce: wood", "produce: Wood", "9:18: there is no template 'Wood'. Did you mean 'wood'?"),
        ("gray", "#ff8800", '3:30: YAML takes #ff8800 for a comment. Put it in quotes: "#ff8800".'),
        ("    view:", "    color: #ff8800\n    view:", "5:12: YAML takes #ff8800 for a comment."),
        ("gray", "ff8800", "3:30: 'ff8800' is not a colour. Write \"#ff8800\"."),
        ("0.25", "0,25", "6:24: a decimal comma cuts this number in two. Write a point"),
        ("    view:", "    size: 1,5\n    view:", "5:11: size '1,5' has a comma. Write a decimal point"),
        (
            "[0, 0, 5]",
            "[0, 0, 5,5]",
            "13:33: position takes three numbers, as in [0, 0.5, 1]. Write a decimal point",
        ),
        ("    view:", "\tview:", "5:1: this line is indented with a tab. Use spaces"),
        ("0.25", ".nan", "6:22: random '.nan' is not a finite number."),
        ("0.25", "NaN", "6:22: random 'NaN' is not a finite number."),
        ("0.25", "1e999", "6:22: random '1e999' is out of range."),
        ("0.25", "1 / 0", "6:22: random '1 / 0' divides by zero."),
        (
            "0.25",
            "agee * 2",
            "uses 'agee', which is no parameter, counter or built-in name. Did you mean 'age'?",
        ),
        ("0.25", "", "random has no value."),
        ("chance: 0.5", "chance: 50", "8:24: chance '50' is out of range. Use a number from 0 to 1."),
        ("age: 9", "every: 0", "10:23: every '0' is out of range."),
        ("count: 3", "count: 2.5", "count '2.5' is not a whole number. Write 2 or 3."),
        ("count: 3", "count: age", "count 'age' cannot use age here."),
        ("count: 3", "count: 200001", "13:5: start asks for 200,001 agents, beyond the limit of 200,000."),
        ("die: true", "die: true\n        become: wood", "12:17: a rule cannot both die and become."),
        ("{age: 9}", "age > 9", "For a comparison, write {test: age > 9}."),
        ("{age: 9}", "{any: []}", "any is empty."),
        ("die: true", "every: 3", "a rule has no setting 'every'. It belongs under when."),
        ("gray", "[255, 0, 0]", 'color takes a colour such as teal or "#ff8800"'),
        ("die: true", "add: {energy: 1}", "there is no counter 'energy'. Declare it"),
        ("max_distance: 8", "max_distance: 0.5", "min_distance 1 is above max_distance 0.5."),
        ("shape: cube", "shape: ball", "3:17: there is no shape 'ball'. Choose from: tetrahedron"),
        ("shape: cube", "shape:cube", "Put a plain space after the colon."),
        ("shape: cube", "extends: wood", "3:19: extends goes round in a cycle: wood -> wood."),
        ("template: shoot, ", "", "13:5: a start entry needs 'template'."),
        ("steps: 1000", "format: 2\nnovelty: 1", "1:9: this grammar has format 2, which is newer"),
        ("steps: 1000", "world: {bounds: {min: [0, 0, 0], max: [1, 0, 1]}}", "max must be greater than min"),
        ("steps: 1000", "parameters: {n: {default: 5, max: 4}}", "5 is out of this parameter's range."),
        ("steps: 1000", "include: absent.yaml", "1:10: cannot include 'absent.yaml'."),
        ("5], count: 3}", "5", "Check that the bracket or quote on line 13 is closed."),
        (CLEAN, "# nothing yet\n", "1:1: this file is empty."),
    ],
)
def test_errors(old, new, message):
    (error,) = errors_of(CLEAN.replace(old, new))
    assert re.match(r"<text>:\d+:\d+: ", error)
    assert message in error


def test_all_errors_come_at_once_in_order():
    text = CLEAN.replace("cube", "cub").replace("random", "rnd").replace("0.5}", "5}").replace("e: shoot", "e: shot")
    text = text.replace("{age: 9}", "{age: -1}\n        become: wood")
    assert [error.split(":")[1] for error in errors_of(text)] == ["3", "6", "8", "10", "11", "14"]


def test_a_tab_or_a_bare_color_hides_no_other_error():
    text = CLEAN.replace("gray", "#ff8800").replace("    view:", "\tview:").replace("random", "rnd")
    assert [error.split(":")[1] for error in errors_of(text)] == ["3", "5", "6"]


def test_a_cycle_of_includes(tmp_path):
    (tmp_path / "a.yaml").write_text("include: b.yaml")
    (tmp_path / "b.yaml").write_text("include: ./a.yaml")
    with pytest.raises(
        sg.GrammarError, match=r"b.yaml:1:10: include goes round in a cycle: a.yaml -> b.yaml -> a.yaml"
    ):
        sg.load(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "value",
    [
        "__import__('os').getcwd()",
        "(1).real",
        "age[0]",
        "(lambda: 1)()",
        "open(1)",
        "f'{age}'",
        "9 ** 9 ** 9 ** 9",
    ],
)
def test_a_formula_is_not_code(value):
    assert "size" in errors_of(f'templates: {{a: {{size: "{value}"}}}}')[0]


def test_a_tag_is_not_code():
    assert "has no tags" in errors_of("name: !!python/object/apply:os.getcwd x")[0]


@pytest.mark.parametrize("name", OVERSIZED)
def test_too_much_is_refused_in_little_memory(name, tmp_path):
    (tmp_path / "bomb.yaml").write_text(OVERSIZED[name])
    script = """
import pathlib, sgsandbox
try:
    sgsandbox.load("bomb.yaml")
except sgsandbox.GrammarError as error:
    status = pathlib.Path("/proc/self/status")
    print(len(str(error)), status.read_text().split("VmHWM:")[1].split()[0] if status.exists() else 0)
"""
    length, kilobytes = map(int, python("-c", script, folder=tmp_path).stdout.split())
    assert 0 < length < 20_000
    assert kilobytes < 300_000


@given(st.sampled_from(list(gallery().values())), st.data())
def test_a_mangled_grammar_loads_or_gets_a_grammar_error(path, data):
    words = re.split(r"(\W)", path.read_text(encoding="utf-8"))
    junk = [
        "",
        "[]",
        "{}",
        "-1",
        "0",
        "~",
        "\t",
        ":",
        ",",
        "(",
        "[a, b]",
        "{a: b}",
        "*x",
        "1e99",
        "\x01",
        *words,
    ]
    for _ in range(data.draw(st.integers(1, 3))):
        words[data.draw(st.integers(0, len(words) - 1))] = data.draw(st.sampled_from(junk))
    with contextlib.suppress(sg.GrammarError):
        grammar = sg.loads("".join(words))
        assert all(problem.place.line > 0 for problem in warnings_for(grammar))


def test_overrides():
    overrides = {
        "templates.shoot.flight.Cohesion": 2,
        "templates.shoot.rules.0.produce.count": "4",
        "templates.shoot.rules.1.when.age.max": 20,
        "templates.wood.flight.heading.x": 1,
        "templates.twig": {"extends": "shoot"},
        "templates.twig.rules.0.when.chance": 1,
        "start.0.position.2": 7,
        "start.1": "twig",
    }
    grammar = sg.loads(CLEAN, overrides=overrides)
    shoot, twig = grammar.templates["shoot"], grammar.templates["twig"]
    assert (shoot.flight.cohesion, shoot.flight.random, shoot.rules[0].produce[0].count) == (2, 0.25, 4)
    assert (shoot.rules[1].when.age.min, shoot.rules[1].when.age.max) == (9, 20)
    assert (shoot.rules[0].when.chance, twig.rules[0].when.chance, len(twig.rules)) == (0.5, 1, 2)
    assert grammar.templates["wood"].flight.heading == (1, 0, 1)
    assert [(entry.template, entry.position[2]) for entry in grammar.start] == [("shoot", 7), ("twig", 0)]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("templates.shot.size", "templates has no 'shot'. Did you mean 'shoot'?"),
        ("templates.shot", "takes settings"),
        ("templates.shoot.flight.randon", "Did you mean 'random'?"),
        ("start.3.count", "start has no entry '3'. Use a number from 0 to 0."),
        ("seed.x", "seed is a single value"),
        ("angel", "Did you mean 'angle'?"),
        ("parameters.angel", "Did you mean 'angle'?"),
        ("angle", "99 is out of this parameter's range. Use 70 or less."),
    ],
)
def test_bad_overrides(path, message):
    with pytest.raises(sg.GrammarError, match=re.escape(f"override '{path}': ") + ".*" + re.escape(message)):
        sg.load("tree", overrides={path: 99})


def warnings_of(template):
    return [str(problem) for problem in warnings_for(sg.loads(f"templates: {{a: {template}, b: }}\nstart: a"))]


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (
            "{lifespan: 5, rules: {when: {age: 6}, die: true}}",
            "can never fire: it waits for age 6, but the lifespan is 5.",
        ),
        ("{lifespan: 5, rules: {when: {every: 6}, die: true}}", "can never fire"),
        ("{rules: {when: {age: 0}, die: true}}", "can never fire: rules first look at age 1."),
        ("{rules: {when: {chance: 0}, die: true}}", "can never fire: its chance is 0."),
        ("{rules: {when: {age: 3, every: 2}, die: true}}", "can never fire: no age in its range"),
        ("{rules: {when: {step: {min: 3, max: 2}}, die: true}}", "can never fire: the min of its step"),
        (
            "{rules: [die: true, produce: b]}",
            "rule 2 of 'a' can never fire: rule 1 always ends the thing first.",
        ),
        ("{rules: [{when: {every: 4}, become: b}, {when: {age: 4}, die: true}]}", "rule 2 of 'a' can never fire"),
        ("{rules: {when: {sees: b}, die: true}}", "can never fire: nothing starts or produces 'b'."),
        ("{lifespan: 5, rules: {when: {test: age > 5}, die: true}}", "can never fire: its test is always false."),
        ("{rules: {when: {generation: 2}, die: true}}", "can never fire: no rule produces 'a'"),
        ("{rules: {choose: {weight: 0, die: true}}}", "can never fire: every option has the weight 0."),
        ("{rules: [{when: {every: 3}}, {produce: b}]}", "rule 1 of 'a' has conditions but does nothing."),
        ("{rules: {when: {chance: 0.02}, produce: a}}", "2,000,000 blocks at about step 733."),
        (
            "{flight: , rules: [{when: {every: 10}, produce: {template: a, scale: 0.9}}, produce: b]}",
            "at about step 176.",
        ),
        ("{view: {max_angle: 1.4}}", "1.4 looks like radians"),
        ("{spin: 1.57}", "1.57 looks like radians"),
        ("{flight: {preset: paper}}", "can fly 40 a step but sees only 6 far"),
        ("{rules: {produce: {template: b, turn: {yaw: 9}}}}", "this turn will not show"),
    ],
)
def test_warnings(template, message):
    (warning,) = warnings_of(template)
    assert message in warning


@pytest.mark.parametrize(
    "template",
    [
        "{view: {max_angle: 1.4 rad}, spin: 3}",
        "{lifespan: 5, rules: {when: {age: 5}, produce: a}}",
        "{rules: [{when: {age: 5}, die: true}, {produce: b}]}",
        "{rules: {when: {every: 2, generation: {max: 9}}, produce: {template: a, count: 2}, die: true}}",
        "{rules: {when: {age: 1, test: scale > 0.01}, produce: {template: a, count: 2, scale: 0.5}}}",
        "{flight: {preset: plain, max_velocity: 40}}",
    ],
)
def test_no_false_warnings(template):
    assert warnings_of(template) == []


@pytest.mark.parametrize(
    "rule", ["{when: {every: 7}, produce: a}", "{when: {chance: 0.2}, produce: {template: a, count: 2}}"]
)
def test_the_forecast_of_a_runaway_is_close(rule):
    text = (
        f"templates: {{a: {{lifespan: 30, rules: {rule}}}}}\n"
        f"start: {{template: a, count: 20}}\n"
        f"world: {{limits: {{blocks: 50000}}}}"
    )
    (warning,) = warnings_for(sg.loads(text))
    with pytest.warns(sg.WorldWarning) as warned:
        grow(text, 100)
    forecast, real = (int(re.search(r"step (\d+)", str(each.message))[1]) for each in (warning, warned[0]))
    assert abs(forecast - real) <= 2


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("{produce: a}", "Every step, it makes one a."),
        (
            "{when: {every: 20, generation: {max: 4}}, produce: {template: a, count: 2, fan: 30}, die: true}",
            "Every 20 steps, if its generation is at most 4, it makes 2 a (fanned out by 30) and dies.",
        ),
        (
            "{when: {chance: 0.25, sees: {a: 0}, near: {a: 2}}, become: a}",
            "When a 25% chance comes up, it sees no a and it is near at least 2 a, it becomes a.",
        ),
    ],
)
def test_rules_in_plain_words(rule, words):
    assert explain_rule(sg.loads(f"templates: {{a: {{rules: {rule}}}}}").templates["a"].rules[0]) == words


def test_a_web_page_is_not_taken_for_faulty_yaml(tmp_path):
    (tmp_path / "downloaded.yaml").write_text("\n\n<!DOCTYPE html>\n<pre>templates: [a]</pre>")
    for path in (tmp_path / "downloaded.yaml", ROOT / "tests/samples/recipe-2.html"):
        with pytest.raises(sg.GrammarError, match=r":1:1: this is a web page\. .*World\.open"):
            sg.load(path)
