"""The scene as the window shows it: the camera, the things, and the quality of the picture."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from imgui_bundle import imgui

from sgsandbox.app.backend.canvas import Canvas
from sgsandbox.app.backend.widgets import Rect
from sgsandbox.app.model.frames import PREVIEW, Frame, Group, StrandGroup
from sgsandbox.app.model.session import format_vector
from sgsandbox.app.view import picking
from sgsandbox.app.view.fading import Subject
from sgsandbox.app.view.refinement import Refinement
from sgsandbox.app.view.shown_groups import ShownGroups
from sgsandbox.export.source import written_optics
from sgsandbox.geometry.solids import Floats, GroundOverlay, joined
from sgsandbox.grammar.loading import Grammar
from sgsandbox.grammar.parse.nodes import Plain
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.grammar.schema.film_time import END, at_time
from sgsandbox.grammar.schema.kinds import KeyPath
from sgsandbox.grammar.schema.look import OPTICS, POSE, USUAL_LENS, VIEWS
from sgsandbox.render.camera import Camera, corner_elevation
from sgsandbox.render.device import Device
from sgsandbox.render.framing import boxes_to_frame, is_among, strand_boxes
from sgsandbox.render.renderer import Renderer

_UPLOADS_A_FRAME = 6
_EASING = 0.16  # seconds in which the camera covers about two thirds of the distance
_FRAMED_SAMPLE = 3000
_FRAMING_RATE = 2_000_000  # solids a second, so a large scene is framed less often
_NEAREST_FRAMING = 40.0
_PREVIEW_SECONDS = 6.0
_SETBACK = 10  # of the camera's distance: an orthographic view also shows what is behind the eye


class Viewport:
    def __init__(self, device: Device, canvas: Canvas) -> None:
        self.rect = Rect(0, 0, 1, 1)
        self.camera = Camera()
        self.goal: Camera | None = None
        self.auto_frames = False
        self.film_time, self.is_playing = END, False  # of the preview of a film's camera and look
        self._tilts = False  # automatic framing may also raise the camera over a flat scene
        self.subject: Subject | None = None  # whatever hides it is faded
        self.ground_overlays: list[GroundOverlay] = []
        self.renderer = Renderer(device, DocumentSettings())
        self.renderer.grid = True
        self._shown = ShownGroups(self.renderer)
        self.groups = self._shown.groups
        self.canvas = canvas
        self._picture = canvas.reference(self.renderer.picture)
        self.refinement = Refinement(self.renderer, is_software=device.is_software)
        self._pending_groups: dict[Hashable, Group | StrandGroup | None] = {}
        self._needs_framing = False
        self._since_framing = 0.0

    def reset(self, grammar: Grammar) -> None:
        self._pending_groups = dict.fromkeys(self.groups)
        self.film_time, self.is_playing = END, False
        self.applied_grammar = self._latest_grammar = grammar
        self._shown.apply_settings(grammar)
        self._aim(grammar)

    def _aim(self, grammar: Grammar) -> None:
        self.camera, self.goal = Camera.of(grammar, joined([]), self.aspect), None
        self.auto_frames = (grammar.camera.at(END).distance, grammar.camera.at(END).target) == (None, None)
        self._needs_framing, self._tilts = self.auto_frames, grammar.camera.tilts

    def apply_grammar(self, grammar: Grammar, *, is_saved_view: bool = False) -> None:
        """Applies a changed grammar. A camera that only records the present view moves neither it nor the sun."""
        if grammar is self._latest_grammar:
            return
        old, new, applied = self._latest_grammar.camera, grammar.camera, self.applied_grammar.camera
        optics = {key: getattr(new, key) for key in OPTICS}
        if not is_saved_view and replace(old, orthographic=new.orthographic, follow=new.follow, **optics) != new:
            applied = new
            self._aim(grammar)
        elif not is_saved_view and old != new:
            self._refit(grammar, projects_anew=old.orthographic != new.orthographic)
        self._latest_grammar, self.applied_grammar = grammar, replace(grammar, camera=replace(applied, **optics))
        self._shown.apply_settings(self.applied_grammar)

    def _refit(self, grammar: Grammar, *, projects_anew: bool) -> None:
        """Takes the grammar's optics, and backs away from a longer lens so that the target keeps its size."""
        wanted, camera = Camera.of(grammar, joined([]), self.aspect), self.goal or self.camera
        self.camera, self.goal = (
            replace(
                camera,
                distance=camera.distance * wanted.lens / camera.lens,
                orthographic=(wanted if projects_anew else camera).orthographic,
                **{key: getattr(wanted, key) for key in OPTICS},
            ),
            None,
        )
        self._needs_framing = self.auto_frames

    @property
    def aspect(self) -> float:
        return self.rect.width / self.rect.height

    @property
    def is_settled(self) -> bool:
        is_moving = self._pending_groups or self._needs_framing or self.goal or self.is_playing
        return not is_moving and self.refinement.is_done(self.camera, self.rect[2:])

    @property
    def things(self) -> list[Group]:
        return [group for name, group in self.groups.items() if isinstance(group, Group) and name != PREVIEW]

    @property
    def strands(self) -> list[StrandGroup]:
        return [group for group in self.groups.values() if isinstance(group, StrandGroup)]

    def receive(self, frame: Frame) -> None:
        self._pending_groups |= frame.groups
        if frame.ground_overlays is not None:
            self.ground_overlays = frame.ground_overlays
            self.renderer.show_ground_overlays(frame.ground_overlays)

    def move_camera(self, camera: Camera) -> None:
        """A move by the user, which cancels any animation and automatic framing."""
        self.camera, self.goal, self.auto_frames, self.is_playing = camera, None, False, False

    def preview(self, time: float) -> None:
        """Takes the camera and the look of this time of a film. What the grammar leaves open stays as it is."""
        grammar, self.film_time = self._latest_grammar, time
        wanted = vars(grammar.camera.at(time))
        keys = (*POSE, *OPTICS) if grammar.camera.moves else OPTICS
        self.camera = replace(self.camera, **{key: wanted[key] for key in keys if wanted[key] is not None})
        if grammar.camera.moves:
            self.goal, self.auto_frames = None, False
            lit = replace(self.applied_grammar.camera, lit_from=grammar.camera.light_azimuth_at(self.camera.azimuth))
            self.applied_grammar = replace(self.applied_grammar, camera=lit)
        self._shown.apply_settings(replace(self.applied_grammar, look=at_time(grammar.look, time)))

    def end_preview(self) -> None:
        """Goes back to the look of a picture."""
        self.is_playing = False
        self._shown.apply_settings(self.applied_grammar)

    def set_orthographic(self, *, on: bool) -> None:
        self.camera, self._needs_framing = replace(self.camera, orthographic=on), self.auto_frames

    def animate_to(self, camera: Camera) -> None:
        self.goal, self.auto_frames = camera, False

    def resume_framing(self) -> None:
        self.auto_frames = self._needs_framing = True

    def frame_all(self) -> None:
        self.goal = self.framing(self.aspect)

    def camera_section(self, camera: Camera) -> dict[str, Plain]:
        """The camera as a grammar's `camera` section. With automatic framing, it has no target or distance."""
        view: dict[str, Plain] = {"azimuth": f"{camera.azimuth:.4g}", "elevation": f"{camera.elevation:.3g}"}
        if not self.auto_frames:
            view["target"] = [*format_vector([round(part, 2) for part in camera.target])]
            view["distance"] = f"{camera.distance:.4g}"
        if camera.orthographic or self._latest_grammar.camera.orthographic is False:
            view["orthographic"] = str(camera.orthographic).lower()
        if abs(math.remainder(camera.azimuth - (lit_from := self.applied_grammar.camera.light_azimuth), 360)) > 0.5:
            view["lit_from"] = f"{lit_from:.4g}"
        return view | written_optics(self._latest_grammar)

    def changes_to_save(self, camera: Camera) -> dict[KeyPath, object]:
        """The view as the grammar's camera, unless that is directed: a view must not replace a move."""
        wanted, section = self._latest_grammar.camera, self.camera_section(camera)
        if wanted.follow:
            section = {key: value for key, value in section.items() if key not in ("target", "distance")}
            section["follow"] = "true"
        is_directed = wanted.moves or (wanted.follow and (wanted.target or wanted.distance))
        return {} if is_directed else {("camera",): section}

    def look_from(self, view: str) -> None:
        self.camera = replace(self.camera, **VIEWS[view]._asdict())
        self.auto_frames, self._tilts = True, view == "corner"
        self.frame_all()

    def framing(self, aspect: float) -> Camera:
        kinds = [group.strands for group in self.strands]
        of_strands = strand_boxes(kinds, 1 + sum(len(each.points) for each in kinds) // _FRAMED_SAMPLE)
        built = [(group.solids, ~group.are_agents | is_among(group.solids, of_strands)) for group in self.things]
        any_built = bool(kinds) or any(blocks.any() for _, blocks in built)
        stride = 1 + sum(len(blocks) for _, blocks in built) // _FRAMED_SAMPLE
        sample = joined([solids.select(np.flatnonzero(blocks == any_built)[::stride]) for solids, blocks in built])
        meshes = next((group.shapes for group in self.things), ())
        sample, camera = boxes_to_frame(joined([sample, of_strands]), meshes, self.ground_overlays), self.camera
        if self.auto_frames and self._tilts and len(sample.shape):
            camera = replace(camera, elevation=corner_elevation(sample))
        return camera.framing(sample, aspect)

    def draw(self, rect: Rect, seconds: float) -> None:
        resized, self.rect = rect != self.rect, rect
        uploads = list(self._pending_groups)[:_UPLOADS_A_FRAME]
        for name in uploads:
            self._shown.put(name, self._pending_groups.pop(name))
        self._needs_framing = self.auto_frames and (self._needs_framing or bool(uploads) or resized)
        self._since_framing += seconds
        if self._needs_framing and (resized or self._since_framing * _FRAMING_RATE > self.renderer.scene.count):
            self._needs_framing, self._since_framing = False, 0.0
            framing = self.framing(self.aspect)
            terrain = self.applied_grammar.terrain  # a colony stays on it, so a small one may fill the view
            nearest = min(_NEAREST_FRAMING, max(terrain.sides)) if terrain else _NEAREST_FRAMING
            self.goal = replace(framing, distance=max(framing.distance, nearest * framing.lens / USUAL_LENS))
        self._animate(seconds)
        if self.is_playing:
            self.preview(min(self.film_time + seconds / _PREVIEW_SECONDS, END))
            self.is_playing = self.film_time < END
        self._shown.update(self.subject, self.camera)
        self.refinement.may_trace = not self._shown.has_faded
        self.refinement.advance(self.camera, rect[2:], seconds, is_held=imgui.is_any_mouse_down())
        corner = (rect.x + rect.width, rect.y + rect.height)
        imgui.get_background_draw_list().add_image(self._picture, rect[:2], corner, (0, 1), (1, 0))

    def _animate(self, seconds: float) -> None:
        if self.goal:
            camera, goal, part = self.camera, self.goal, 1 - math.exp(-seconds / _EASING)
            offset, zoom = np.subtract(goal.target, camera.target), goal.distance / camera.distance
            tilt = goal.elevation - camera.elevation if self.auto_frames else 0.0
            self.camera = replace(
                camera.moved(offset * part),
                distance=camera.distance * zoom**part,
                elevation=camera.elevation + tilt * part,
            )
            if np.linalg.norm(offset) < 0.004 * goal.distance and abs(zoom - 1) < 0.004 and abs(tilt) < 0.2:
                arrived = replace(camera, target=goal.target, distance=goal.distance, elevation=camera.elevation + tilt)
                self.camera, self.goal = arrived, None

    def _through(self, point: Floats) -> Floats:
        x, y = (point - self.rect[:2]) / self.rect[2:] * 2 - 1
        return self.camera.ray(x, -y, self.aspect)

    def ray(self, point: Floats) -> tuple[Floats, Floats]:
        """The origin and the direction of the ray through a point of the screen. The direction is one unit deep."""
        camera = self.camera
        if not camera.orthographic:
            return camera.eye, self._through(point)
        return self.beside_target(point) + camera.axes[2] * _SETBACK * camera.distance, -camera.axes[2]

    def beside_target(self, point: Floats) -> Floats:
        """The place under a point of the screen that is as deep as the camera's target."""
        place: Floats = self.camera.eye + self._through(point) * self.camera.distance
        return place

    def along_ray(self, point: Floats, depth: float) -> Floats:
        origin, direction = self.ray(point)
        place: Floats = origin + direction * depth
        return place

    @property
    def ray_spread(self) -> float:
        """The width of a pixel for each unit along a ray. Without perspective, that holds near the target."""
        return self.pixel_size / (_SETBACK if self.camera.orthographic else 1)

    @property
    def pixel_size(self) -> float:
        """The size of a pixel at depth 1."""
        return 2 * self.camera.slope / self.rect.height

    def depth_of(self, points: Floats) -> Floats:
        """Without perspective, everything is drawn as large as at the target."""
        depths: Floats = (self.camera.eye - points) @ self.camera.axes[2]
        return np.full_like(depths, self.camera.distance) if self.camera.orthographic else depths

    def project(self, points: Floats) -> Floats:
        """From world to screen coordinates. Only points in front of the camera give a meaningful answer."""
        flat = (points - self.camera.eye) @ self.camera.axes[:2].T * [1, -1]
        middle = np.add(self.rect[:2], np.divide(self.rect[2:], 2))
        screen: Floats = middle + flat / (np.maximum(self.depth_of(points), 1e-3)[..., None] * self.pixel_size)
        return screen.clip(-1e5, 1e5)

    def on_plane(self, point: Floats, origin: Floats, normal: Floats) -> Floats | None:
        """Where the ray through a point of the screen meets a plane, unless that is absurdly far."""
        eye, ray = self.ray(point)
        depth = (origin - eye) @ normal / (ray @ normal or 1e-12)
        return eye + ray * depth if 0 < depth < 30 * max(self.camera.distance, 10) else None

    def pick(self, point: Floats, *, or_faded: bool = False) -> picking.Hit | None:
        """The pointer passes through what is faded, and takes that only if asked and there is nothing else."""
        hit = self._pick_among(self._shown.clear_parts(), point)
        if hit is None and or_faded and self._shown.has_faded:
            return self._pick_among([*self.things, *self.strands], point)
        return hit

    def _pick_among(self, groups: list[Group | StrandGroup], point: Floats) -> picking.Hit | None:
        (eye, ray), padding = self.ray(point), 3 * self.ray_spread
        hits = (
            picking.pick((each for each in groups if isinstance(each, Group)), eye, ray, padding),
            picking.pick_strand((each for each in groups if isinstance(each, StrandGroup)), eye, ray, padding),
        )
        return min(filter(None, hits), key=lambda hit: hit.depth, default=None)
