"""Drawing the window's scene quickly while it changes, and better and better while it is still."""

import math
from collections.abc import Iterator

from sgsandbox.render.camera import Camera
from sgsandbox.render.projection import Size, Tile
from sgsandbox.render.renderer import Renderer
from sgsandbox.render.tracing.tracer import PASSES

# A software driver draws more solids than this with fewer pixels while they move.
_MANY_SOLIDS, _REDUCED_SCALE = 50_000, 0.6
# After so many seconds of stillness, the scene is drawn again at this scale of resolution.
_STAGES = ((0.2, 1.0), (0.9, 2.0))
_MOST_FINE_PIXELS = 2_100_000  # each takes 80 bytes of the graphics card's memory
_SHOWN_EVERY = 8  # passes


class Refinement:
    def __init__(self, renderer: Renderer, *, is_software: bool) -> None:
        self._renderer, self._is_software = renderer, is_software
        self.goes_to_fine = not is_software  # where it would keep every core busy for minutes
        self.may_trace = True  # a traced path adds up faded layers, until they hide what they should show
        self.fine_share = 0.0  # of the passes, that are done
        self._drawn: object = None
        self._stage, self._idle_seconds = 0, 0.0
        self._tracing: Iterator[None] | None = None

    def _wanted(self, camera: Camera, size: tuple[float, float]) -> object:
        return camera, size, self._renderer.revision, self.goes_to_fine and self.may_trace

    def is_done(self, camera: Camera, size: tuple[float, float]) -> bool:
        return self._drawn == self._wanted(camera, size) and self._stage == len(_STAGES) and not self._tracing

    def _pixels(self, size: tuple[float, float], scale: float) -> Size:
        (width, height), look = size, self._renderer.look
        scale = min(scale, max(1.0, 4096 / width))
        if look.is_flat:
            scale = 1 / look.square_side((round(width), round(height)))
        return max(32, round(width * scale)), max(32, round(height * scale))

    def advance(self, camera: Camera, size: tuple[float, float], seconds: float, *, is_held: bool) -> None:
        """Schedules this frame's drawing, if there is any. While it is held, it only follows changes."""
        renderer = self._renderer
        self._idle_seconds += seconds
        if renderer.scene.changed or self._drawn != self._wanted(camera, size):
            self._drawn, self._idle_seconds, self.fine_share = self._wanted(camera, size), 0.0, 0.0
            self._stage = int(not self._is_software)
            traces = self.goes_to_fine and self.may_trace and not renderer.look.is_flat
            self._tracing = self._trace(camera, size) if traces else None
            scale = _REDUCED_SCALE if self._is_software and renderer.scene.count > _MANY_SOLIDS else 1.0
            renderer.schedule(camera, self._pixels(size, scale), draft=self._is_software, sky=False)
        elif is_held:
            return
        elif self._stage < len(_STAGES):
            wait, scale = _STAGES[self._stage]
            if self._idle_seconds > wait:
                renderer.schedule(camera, self._pixels(size, scale))
                self._stage += 1
        elif self._tracing and next(self._tracing, True):
            self._tracing = None

    def _trace(self, camera: Camera, size: tuple[float, float]) -> Iterator[None]:
        pixels = self._pixels(size, min(1.0, math.sqrt(_MOST_FINE_PIXELS / math.prod(size))))
        tile = Tile(0, 0, *pixels)
        for passes in self._renderer.schedule_paths(camera, pixels, tile):
            self.fine_share = passes / PASSES
            if passes and passes % _SHOWN_EVERY == 0:
                self._renderer.schedule_fine(tile, int(passes))
            yield
