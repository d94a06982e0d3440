"""An option's flag, keyword and check follow from its one declaration."""

import inspect
from pathlib import Path

import pytest
import typer

import sgsandbox as sg
from sgsandbox import explore
from sgsandbox.cli.commands import commands_for
from sgsandbox.explore.options import EvolveOptions, RunOptions
from sgsandbox.export.formats import FORMATS
from sgsandbox.export.options import EXPORT_OPTIONS, ExportOptions
from sgsandbox.export.output import resolve, resolve_all
from sgsandbox.options import options_of


@pytest.mark.parametrize(
    ("command", "function", "option_set"),
    [
        ("run", sg.World.export, ExportOptions),
        ("sweep", explore.sweep, RunOptions),
        ("evolve", explore.evolve, EvolveOptions),
    ],
)
def test_each_option_has_its_flag_and_keyword(command, function, option_set):
    flags = {each.opts[0]: each for each in typer.main.get_command(commands_for([command])).commands[command].params}
    keywords = inspect.signature(function).parameters
    for name, option in options_of(option_set).items():
        assert keywords[name].default == option.default
        assert option.type.flag_type is None or flags[option.flag(name)].help == option.help


@pytest.mark.parametrize("name", EXPORT_OPTIONS)
def test_an_export_option_names_real_formats_and_checks_its_value(name):
    option = EXPORT_OPTIONS[name]
    assert option.formats and set(option.formats) <= {*FORMATS, *(each.kind for each in FORMATS.values())}
    with pytest.raises(ValueError, match=name):
        option.type.check(name, object())


@pytest.mark.parametrize("suffix", [suffix for suffix, each in FORMATS.items() if each.kind != "world"])
def test_each_format_has_its_writer(suffix):
    writer = FORMATS[suffix].load_writer()
    assert all(map(callable, [writer.size_limit, writer.write] if FORMATS[suffix].kind == "mesh" else [writer]))


def test_an_output_is_resolved_only_once():
    output = resolve("frame-##.png", {"transparent": True, "fps": 12, "look": None})
    assert (output.format.kind, output.size, output.fps) == ("film", (1280, 720), 12)
    assert output.first_file.name == "frame-01.png" and resolve(output, {}) is output


@pytest.mark.parametrize("options", [{"fps": 24}, {"frames": 9}, {"look": "dusk"}, {"view": "top"}])
def test_a_model_for_phones_leaves_growth_look_and_view_to_the_other_outputs(options):
    model, film = resolve_all([Path("a.usdz"), Path("a.gif")], options | {"detail": 2})
    assert (model.options, film.options) == (ExportOptions(detail=2), ExportOptions(**options))
    assert resolve("a.usdz", options | {"instanced": True}).options == ExportOptions(instanced=True, **options)
    with pytest.raises(sg.InputError, match="is for phones"):
        resolve("a.usdz", options)
