"""Drawing Dear ImGui's triangles with Panda3D."""

import ctypes
from itertools import count
from typing import Any, NamedTuple

from imgui_bundle import imgui
from panda3d.core import (
    Geom,
    GeomEnums,
    GeomTriangles,
    GeomVertexArrayFormat,
    GeomVertexData,
    GeomVertexFormat,
    NodePath,
    SamplerState,
    ScissorAttrib,
    Texture,
    TransparencyAttrib,
)
from PIL import Image

from sgsandbox.render.device import Device
from sgsandbox.render.passes import draw_into
from sgsandbox.render.shaders import program
from sgsandbox.render.shapes import attach


def _upload(texture: Any, pixels: bytes, width: int, height: int) -> Any:
    texture.setup_2d_texture(width, height, Texture.T_unsigned_byte, Texture.F_rgba8)
    texture.set_ram_image_as(pixels, "RGBA")
    texture.minfilter = texture.magfilter = SamplerState.FT_linear
    return texture


class _DrawList(NamedTuple):
    """One of ImGui's draw lists. A part is its indices, its scissor rectangle and its texture's id."""

    vertices: bytes
    parts: tuple[tuple[bytes, tuple[float, float, float, float], int], ...]


def _draw_list_of(commands: imgui.ImDrawList, width: float, height: float) -> _DrawList:
    parts = []
    for command in commands.cmd_buffer:
        clip = command.clip_rect
        left, top = max(clip.x / width, 0), max(clip.y / height, 0)
        right, bottom = min(clip.z / width, 1), min(clip.w / height, 1)
        if command.elem_count and left < right and top < bottom:
            address = commands.idx_buffer.data_address() + command.idx_offset * imgui.INDEX_SIZE
            indices = ctypes.string_at(address, command.elem_count * imgui.INDEX_SIZE)
            parts.append((indices, (left, right, 1 - bottom, 1 - top), command.tex_ref.get_tex_id()))
    size = commands.vtx_buffer.size() * imgui.VERTEX_SIZE
    return _DrawList(ctypes.string_at(commands.vtx_buffer.data_address(), size), tuple(parts))


class Canvas:
    def __init__(self, device: Device) -> None:
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures
        self._root = NodePath("gui")
        self._root.set_shader(program("gui.vert", "gui.frag"))
        self._root.set_transparency(TransparencyAttrib.M_alpha)
        self._root.set_depth_test(False)
        self._root.set_two_sided(True)
        self._root.set_bin("unsorted", 0)
        draw_into(device.output, self._root)
        columns = GeomVertexArrayFormat()
        columns.add_column("vertex", 4, Geom.NT_float32, Geom.C_other)
        columns.add_column("color", 4, Geom.NT_uint8, Geom.C_color)
        self._format = GeomVertexFormat.register_format(columns)
        self._textures: dict[int, Any] = {}
        self._nodes: dict[_DrawList, Any] = {}
        self._ids = count(1)

    def reference(self, texture: Any) -> imgui.ImTextureRef:
        number = next(self._ids)
        self._textures[number] = texture
        return imgui.ImTextureRef(number)

    def picture(self, image: Image.Image) -> imgui.ImTextureRef:
        return self.reference(_upload(Texture(), image.convert("RGBA").tobytes(), *image.size))

    def release(self, picture: imgui.ImTextureRef) -> None:
        del self._textures[picture.get_tex_id()]

    def submit(self, data: imgui.ImDrawData) -> None:
        self._update_fonts()
        self._root.node().remove_all_children()
        width, height = data.display_size.x, data.display_size.y
        self._root.set_shader_input("screen", (width, height))
        # Most panels have not changed since the last frame, so their nodes are reused.
        draw_lists = [_draw_list_of(commands, width, height) for commands in data.cmd_lists]
        self._nodes = {draw_list: self._nodes.get(draw_list) or self._node_of(draw_list) for draw_list in draw_lists}
        for draw_list in draw_lists:
            self._root.node().add_child(self._nodes[draw_list].node())

    def _node_of(self, draw_list: _DrawList) -> Any:
        root, vertices = NodePath("draw list"), GeomVertexData("gui", self._format, Geom.UH_stream)
        vertices.modify_array_handle(0).copy_data_from(draw_list.vertices)
        for indices, scissors, texture in draw_list.parts:
            triangles = GeomTriangles(Geom.UH_stream)
            triangles.set_index_type(GeomEnums.NT_uint32 if imgui.INDEX_SIZE == 4 else GeomEnums.NT_uint16)
            triangles.modify_vertices().modify_handle().copy_data_from(indices)
            geom = Geom(vertices)
            geom.add_primitive(triangles)
            part = attach(root, geom)
            part.set_attrib(ScissorAttrib.make(*scissors))
            part.set_shader_input("image", self._textures[texture])
        return root

    def _update_fonts(self) -> None:
        for atlas in imgui.get_platform_io().textures:
            if atlas.status == imgui.ImTextureStatus.want_destroy:
                del self._textures[atlas.tex_id]
                atlas.set_tex_id(0)
                atlas.status = imgui.ImTextureStatus.destroyed
            elif atlas.status in (imgui.ImTextureStatus.want_create, imgui.ImTextureStatus.want_updates):
                if atlas.status == imgui.ImTextureStatus.want_create:
                    atlas.set_tex_id(self.reference(Texture()).get_tex_id())
                _upload(self._textures[atlas.tex_id], atlas.get_pixels_array().tobytes(), atlas.width, atlas.height)
                atlas.status = imgui.ImTextureStatus.ok
