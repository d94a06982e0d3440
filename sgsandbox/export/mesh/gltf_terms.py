"""The numbers and materials of glTF."""

from typing import Any

from sgsandbox.export.mesh.model import Part

GltfEntry = dict[str, Any]
FLOAT, UNSIGNED_SHORT, UNSIGNED_INT = 5126, 5123, 5125
VERTEX_BUFFER, INDEX_BUFFER, NEAREST = 34962, 34963, 9728


def material_json(name: str, part: Part, color: list[float] | None = None) -> GltfEntry:
    """Without a linear `color`, it takes those of the vertices."""
    material, glows = part.material, part.material.kind == "glowing"
    surface: GltfEntry = {"metallicFactor": int(material.kind == "metal"), "roughnessFactor": material.roughness}
    if glows or material.opacity < 1 or color:
        surface["baseColorFactor"] = [*((0.2 if glows else 1) * each for each in color or [1] * 3), material.opacity]
    # Vertex colours do not tint what a material emits, so a glowing one takes them from a picture.
    emission = {"emissiveFactor": color} if color else {"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}
    return {
        "name": name,
        "doubleSided": part.is_two_sided,
        "pbrMetallicRoughness": surface,
        **(emission if glows else {}),
        **({"alphaMode": "BLEND"} if material.opacity < 1 else {}),
    }
