"""The GLSL programs in assets/shaders."""

import re
from typing import Any

from panda3d.core import Shader

from sgsandbox.resources import ASSETS

_programs: dict[tuple[str, ...], Any] = {}


def _source(name: str) -> str:
    """Expands #include lines, which GLSL does not support."""
    text = (ASSETS / "shaders" / name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda line: _source(line[1]), text, flags=re.MULTILINE)


def stage_source(name: str, *macros: str) -> str:
    """Variants use macros, not uniforms, because a software driver runs both sides of every branch."""
    defines = (f"#define {macro}\n" for macro in macros)
    return "".join(["#version 330\n", *defines, _source("common.glsl"), _source(name)])


def program(vertex: str, fragment: str, *macros: str) -> Any:
    if (key := (vertex, fragment, *macros)) not in _programs:
        sources = (stage_source(name, *macros) for name in (vertex, fragment))
        _programs[key] = Shader.make(Shader.SL_GLSL, *sources)
    return _programs[key]


def take_rejected() -> list[str]:
    """The names of the programs that a driver could not compile or link, since they were last asked for."""
    rejected = [key for key, shader in _programs.items() if shader.get_error_flag()]
    for key in rejected:
        del _programs[key]
    return ["+".join(key) for key in rejected]
