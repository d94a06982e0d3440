"""Materials, as the preview surfaces that every reader knows."""

from typing import Any

from pxr import Gf, Sdf, UsdShade

from sgsandbox.export.usd.prims import TYPES, child_path
from sgsandbox.geometry.solids import Floats
from sgsandbox.grammar.schema.look import Material

_GLOWING_ALBEDO = 0.2


def _shader(material: Any, name: str, kind: str, **inputs: tuple[Any, Any]) -> Any:
    shader = UsdShade.Shader.Define(material.GetPrim().GetStage(), material.GetPath().AppendChild(name))
    shader.CreateIdAttr(kind)
    for key, (value_type, value) in inputs.items():
        made = shader.CreateInput(key, value_type)
        made.ConnectToSource(value) if isinstance(value, UsdShade.Output) else made.Set(value)
    return shader


def _with_surface(material: Any, own: Material, diffuse: Any, emitted: Any) -> Any:
    inputs = {
        "diffuseColor": (TYPES.Color3f, diffuse),
        "roughness": (TYPES.Float, own.roughness),
        "metallic": (TYPES.Float, float(own.kind == "metal")),
        "opacity": (TYPES.Float, own.opacity),
    } | ({"emissiveColor": (TYPES.Color3f, emitted)} if own.kind == "glowing" else {})
    surface = _shader(material, "surface", "UsdPreviewSurface", **inputs)
    material.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", TYPES.Token))
    return material


def _varying(material: Any, own: Material, color: Any) -> Any:
    return _with_surface(material, own, Gf.Vec3f(0.05) if own.kind == "glowing" else color, color)


def _new(scope: Any, name: str) -> Any:
    return UsdShade.Material.Define(scope.GetStage(), child_path(scope, name))


def plain_material(scope: Any, name: str, own: Material, color: Floats, glow: float = 1.0) -> Any:
    """Of one linear colour. Dark colours glow brighter, as they do in a picture."""
    diffuse = color * (_GLOWING_ALBEDO if own.kind == "glowing" else 1)
    emitted = 0.6 * glow * color / (color.max() + 0.01) ** 0.5
    return _with_surface(_new(scope, name), own, Gf.Vec3f(*diffuse.tolist()), Gf.Vec3f(*emitted.tolist()))


def vertex_material(scope: Any, name: str, own: Material) -> Any:
    """It takes the display colours of what it is bound to."""
    material = _new(scope, name)
    reader = _shader(material, "color", "UsdPrimvarReader_float3", varname=(TYPES.String, "displayColor"))
    return _varying(material, own, reader.CreateOutput("result", TYPES.Float3))


def picture_material(scope: Any, name: str, own: Material, picture: str) -> Any:
    material = _new(scope, name)
    reader = _shader(material, "place", "UsdPrimvarReader_float2", varname=(TYPES.String, "st"))
    texture = _shader(
        material,
        "picture",
        "UsdUVTexture",
        file=(TYPES.Asset, Sdf.AssetPath(picture)),
        sourceColorSpace=(TYPES.Token, "sRGB"),
        st=(TYPES.Float2, reader.CreateOutput("result", TYPES.Float2)),
    )
    return _varying(material, own, texture.CreateOutput("rgb", TYPES.Float3))


def bind(geometry: Any, material: Any) -> None:
    UsdShade.MaterialBindingAPI.Apply(geometry.GetPrim()).Bind(material)
