"""The shaders of pictures, in the dialect of WebGL 2."""

import re

from sgsandbox.render.shaders import stage_source

_NAMES = (
    *("solid.vert", "polyhedron.frag", "sphere.frag", "point_sprite.vert", "point_sprite.frag"),
    *("strand.vert", "strand.frag", "ribbon.vert", "ribbon.frag"),
    *("ground_overlay.vert", "ground_overlay.frag", "volume.frag"),
    *("screen.vert", "emission.frag", "bloom.frag", "ambient_occlusion.frag", "bilateral_blur.frag"),
    *("light.frag", "flat.frag"),
)
TABLE_WIDTH = 2048
# WebGL has no buffer textures, so a table is folded into rows. One table holds all batches, each from its `first` on.
_PRELUDE = f"""
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp sampler3D;
uniform int first;
vec4 table_texel(sampler2D table, int index) {{
    return texelFetch(table, ivec2(index % {TABLE_WIDTH}, index / {TABLE_WIDTH}), 0);
}}
"""
_CHANGES = {
    r"^#version.*|[ \t]*//.*": "",
    r"samplerBuffer": "sampler2D",
    r"texelFetch\((instances|materials),": r"table_texel(\1,",
    r"textureSize\(materials\)": f"{TABLE_WIDTH**2}",
    r"gl_VertexID / \d+": "gl_InstanceID",
    r"gl_InstanceID|gl_VertexID": r"(first + \g<0>)",
}


def _for_webgl(source: str) -> str:
    for pattern, replacement in _CHANGES.items():
        source = re.sub(pattern, replacement, source)
    return _PRELUDE + source


def shader_sources() -> dict[str, str]:
    """Without the version and the macros, which the page puts in front."""
    return {name: _for_webgl(stage_source(name)) for name in _NAMES}
