"""The kinds of setting that can name a user's mesh file."""

from typing import Any

from sgsandbox.geometry import MESH_SUFFIXES, SHAPES
from sgsandbox.grammar.parse.nodes import Node
from sgsandbox.grammar.problems import InvalidValue, quote
from sgsandbox.grammar.schema.kinds import JsonSchema, KeyPath, Reader
from sgsandbox.grammar.schema.scalars import Text, Word


class MeshFile(Text):
    noun = "a `.glb`, `.gltf`, `.obj` or `.stl` file"

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        if not node.text.lower().endswith(MESH_SUFFIXES):
            raise InvalidValue(f"{quote(node.text)} is no mesh file. Name one that ends in {', '.join(MESH_SUFFIXES)}.")
        return node.text.replace("\\", "/")


class ShapeName(Word):
    """A built-in shape, or a mesh file."""

    def __init__(self) -> None:
        super().__init__(*SHAPES, "none")

    def read(self, node: Node, path: KeyPath, reader: Reader) -> Any:
        return MeshFile().read(node, path, reader) if "." in node.text else super().read(node, path, reader)

    def describe(self) -> str:
        return f"{super().describe()}, or {MeshFile.noun}"

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [super().json_schema(), {"type": "string", "pattern": r"\."}]}
