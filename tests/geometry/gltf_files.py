"""Builds glTF files by hand. Run as a script, it writes samples/nested.glb."""

import json
import struct
from base64 import b64encode

import numpy as np

from tests.support import SAMPLES

COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
KINDS = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
# No turn or mirror maps it on to itself.
WEDGE = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0), (0, 0, 3)])
FACES = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])


class Gltf:
    """It begins as one node that shows one wedge."""

    def __init__(self):
        self.data, self.views, self.accessors = b"", [], []
        self.primitive = {"attributes": {"POSITION": self.add(WEDGE)}, "indices": self.add(FACES.ravel(), "uint16")}
        self.mesh = {"primitives": [self.primitive]}
        self.json = {"asset": {"version": "2.0"}, "meshes": [self.mesh], "scene": 0}
        self.show({"mesh": 0})

    def view(self, array, **more):
        self.views.append({"buffer": 0, "byteOffset": len(self.data), "byteLength": array.nbytes, **more})
        self.data += array.tobytes() + bytes(-array.nbytes % 4)
        return len(self.views) - 1

    def accessor(self, count, kind="VEC3", component="float32", **more):
        self.accessors.append({"count": count, "type": kind, "componentType": COMPONENTS[component], **more})
        return len(self.accessors) - 1

    def add(self, values, component="float32", **more):
        array = np.array(values, component).reshape(len(values), -1)
        more |= {"min": array.min(axis=0).tolist(), "max": array.max(axis=0).tolist()}
        return self.accessor(len(array), KINDS[array.shape[1]], component, bufferView=self.view(array), **more)

    def sparse(self, rows, values):
        indices = {"bufferView": self.view(np.array(rows, "uint8")), "componentType": COMPONENTS["uint8"]}
        return {"count": len(rows), "indices": indices, "values": {"bufferView": self.view(np.array(values, "f4"))}}

    def show(self, *nodes):
        children = {child for node in nodes for child in node.get("children", ())}
        roots = [row for row in range(len(nodes)) if row not in children]
        return self.having(nodes=list(nodes), scenes=[{"nodes": roots}])

    def having(self, **more):
        self.json |= more
        return self

    def requiring(self, *names):
        return self.having(extensionsUsed=names, extensionsRequired=names)

    def _text(self, **buffer):
        arrays = {"buffers": [{"byteLength": len(self.data), **buffer}], "bufferViews": self.views}
        return json.dumps(arrays | {"accessors": self.accessors} | self.json).encode()

    def gltf(self, uri=None):
        return self._text(uri=uri or "data:application/gltf-buffer;base64," + b64encode(self.data).decode())

    def glb(self, last_chunk=b"", **buffer):
        text = self._text(**buffer)
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", self.data), (b"MORE", last_chunk)]
        body = b"".join(struct.pack("<I4s", len(chunk), kind) + chunk for kind, chunk in chunks if chunk)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def nested():
    """Four wedges, each turned, stretched and moved within the last."""
    return Gltf().show(
        {"mesh": 0, "children": [1], "rotation": [0.1, 0.7, 0.1, 0.7], "translation": [0.3, 0, -0.1]},
        {"mesh": 0, "children": [2], "rotation": [0.36, 0.48, 0, 0.8], "translation": [2.1, 0.7, 0]},
        {"mesh": 0, "children": [3], "rotation": [0.2, -0.4, 0.4, 0.8], "scale": [-0.9, 1.1, 0.7]},
        {"mesh": 0, "matrix": [0.6, 0.8, 0, 0, -0.8, 0.6, 0, 0, 0, 0, 1, 0, 0.9, 1.3, 3.7, 1]},
    )


if __name__ == "__main__":
    (SAMPLES / "nested.glb").write_bytes(nested().glb())
