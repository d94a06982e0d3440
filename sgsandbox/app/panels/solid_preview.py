"""A picture of the solid, beside the options that make it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from imgui_bundle import imgui

from sgsandbox.app.backend import theme
from sgsandbox.app.backend.theme import pack_color, px
from sgsandbox.app.backend.widgets import button, icon, paragraph
from sgsandbox.app.model.export_job import ExportJob
from sgsandbox.app.state import AppState
from sgsandbox.errors import described
from sgsandbox.export import writing
from sgsandbox.export.image.picture import render_image
from sgsandbox.export.output import Output, resolve
from sgsandbox.export.progress import Work, in_background
from sgsandbox.export.source import ExportSource
from sgsandbox.grammar.schema.look import CameraSettings
from sgsandbox.world import World, logged_of
from sgsandbox.world.export_source import export_source

SIDE = 400
_TURN = 45  # degrees
_ELEVATION = 20


class SolidPreview:
    """It is made on request, since fusing takes a while, and goes when the options or the world change."""

    def __init__(self) -> None:
        self._subject: object = None
        self._job: ExportJob | None = None
        self._shown: ExportSource | None = None
        self._picture: imgui.ImTextureRef | None = None
        self._azimuth = 0.0
        self._is_stale = False
        self._notes: list[str] = []

    def draw(self, app: AppState, options: Mapping[str, Any], *, is_valid: bool) -> None:
        session = app.session
        if (subject := (session, session.version, session.step, dict(options))) != self._subject:
            self._subject = subject
            self._clear(app)
        if self._is_stale and (shown := self._shown):
            self._is_stale = False
            app.attempt(lambda: self._render(app, shown))
        self._draw_picture()
        job = self._job
        if job and not job.outcome.done():
            imgui.progress_bar(job.fraction, (px(SIDE - 76), 0))
            imgui.same_line()
            job.cancelled |= button("Stop", width=-1)
        elif self._shown:
            for name, turn, way in (("rotate_right", _TURN, "left"), ("rotate_left", -_TURN, "right")):
                if button(f"{icon(name)}##turn {way}", f"Turn it to the {way}."):
                    self._azimuth += turn
                    self._is_stale = True
                imgui.same_line()
            imgui.new_line()
            paragraph(" ".join(self._notes), theme.MUTED)
        else:
            if button("Preview", "See the solid before it is written.", enabled=is_valid and not app.export):
                self._start(app, resolve("preview.png", options))
            if job and (error := job.outcome.exception()):
                paragraph(described(error), theme.ERROR)

    def _draw_picture(self) -> None:
        (x, y), side, draw = imgui.get_cursor_screen_pos(), px(SIDE), imgui.get_window_draw_list()
        if self._picture:
            draw.add_image_rounded(
                self._picture, (x, y), (x + side, y + side), (0, 0), (1, 1), pack_color(theme.WHITE), px(9)
            )
        else:
            draw.add_rect_filled((x, y), (x + side, y + side), pack_color(theme.MUTED, 0.12), px(9))
        imgui.dummy((side, side))

    def _start(self, app: AppState, output: Output) -> None:
        def draw(world: World) -> Work:
            source = export_source(logged_of(world))
            shown, self._notes = yield from in_background(
                lambda progress: writing.as_shown(source._replace(progress=progress), output.options)
            )
            yield "Drawing", 1.0
            self._shown = shown._replace(grammar=replace(shown.grammar, look=output.options.look or look))
            self._is_stale = True

        app.session.running = False
        look, self._azimuth = app.viewport.applied_grammar.look, app.viewport.camera.azimuth
        app.export = self._job = ExportJob(app.session, output, draw)

    def _render(self, app: AppState, shown: ExportSource) -> None:
        camera, side = CameraSettings(azimuth=self._azimuth, elevation=_ELEVATION), round(px(SIDE))
        image = render_image(app.device, shown._replace(grammar=replace(shown.grammar, camera=camera)), (side, side))
        self._release(app)
        self._picture = app.viewport.canvas.picture(image)

    def _release(self, app: AppState) -> None:
        if self._picture:
            app.viewport.canvas.release(self._picture)
        self._picture = None

    def stop(self) -> None:
        if self._job:
            self._job.cancelled = True

    def _clear(self, app: AppState) -> None:
        self.stop()
        self._release(app)
        self._job = self._shown = None
