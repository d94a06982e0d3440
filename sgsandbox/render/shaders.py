"""The GLSL programs in assets/shaders."""

from functools import cache
from typing import Any

from panda3d.core import Shader

from sgsandbox.resources import ASSETS


def _source(name: str) -> str:
    common, own = ((ASSETS / "shaders" / file).read_text(encoding="utf-8") for file in ("common.glsl", name))
    return f"#version 330\n{common}\n#line 1\n{own}"


@cache
def program(vertex: str, fragment: str) -> Any:
    return Shader.make(Shader.SL_GLSL, _source(vertex), _source(fragment))
