"""The GLSL programs in assets/shaders."""

import re
from functools import cache
from typing import Any

from panda3d.core import Shader

from sgsandbox.resources import ASSETS


def _source(name: str) -> str:
    """Puts the file that an #include line names in its place, since GLSL itself cannot."""
    text = (ASSETS / "shaders" / name).read_text(encoding="utf-8")
    return re.sub(r'^#include "(.+)"$', lambda line: _source(line[1]), text, flags=re.MULTILINE)


@cache
def program(vertex: str, fragment: str, *switches: str) -> Any:
    """Switches are macros, not uniforms, because a software driver runs both sides of every branch."""
    start = "".join(["#version 330\n", *(f"#define {switch}\n" for switch in switches), _source("common.glsl")])
    return Shader.make(Shader.SL_GLSL, start + _source(vertex), start + _source(fragment))
