"""Where a film's camera is at each time."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np

from sgsandbox.export.image.scene_setup import SceneSetup, extremes_of
from sgsandbox.geometry.solids import Floats, Solids, joined
from sgsandbox.render.camera import Camera

_TIMES = np.linspace(0, 1, 101)  # at which it is framed
_STEADYING = 10  # of those times to either side, over which a following camera is smoothed
_CLOSEST = 0.15  # of its greatest distance, so that it does not begin inside a seed


class FilmCamera:
    """What the grammar leaves open is chosen so that the artefact stays in the frame all the time."""

    def __init__(self, setup: SceneSetup, extents: Mapping[float, Solids], *, is_given: bool, turns: bool) -> None:
        """`extents` are the solids that reach farthest, by time. A given camera changes only its optics."""
        self._setup, self._is_given, self._turns = setup, is_given, turns
        self._framings = np.tile([*setup.camera.target, np.log(setup.camera.distance)], (len(_TIMES), 1))
        wanted = setup.grammar.camera
        if is_given or wanted.marks or not len(setup.framed.shape):
            return
        if wanted.follow and any(len(each.shape) for each in extents.values()):
            self._follow({time: each for time, each in extents.items() if len(each.shape)})
        elif wanted.moves:
            self._stand_back(extremes_of(setup.framed))

    @property
    def _aspect(self) -> float:
        return self._setup.size[0] / self._setup.size[1]

    def _stand_back(self, solids: Solids) -> None:
        if np.ptp([self.at(time).azimuth for time in _TIMES]) > 45:
            self._framings[:, :3] = self._setup.camera.turntable_framing(solids, self._aspect).target
        self._framings[:, 3] = np.log(max(self.at(time).backed_off(solids, self._aspect).distance for time in _TIMES))

    def _follow(self, extents: Mapping[float, Solids]) -> None:
        """The distance is the greatest that is needed round about a time, so the smoothed one is never too short."""
        known = np.array([*extents])
        nearby = [
            [extents[known[at]] for at in {*np.searchsorted(known, [time - 0.01, time]).clip(0, len(known) - 1)}]
            for time in _TIMES
        ]
        seen = [(time, joined(each)) for time, each in zip(_TIMES, nearby, strict=True)]
        targets = np.array([self.at(time).framing(solids, self._aspect).target for time, solids in seen])
        self._framings[:, :3] = np.transpose([_round_about(column, "odd").mean(axis=1) for column in targets.T])
        needed = np.array([self.at(time).backed_off(solids, self._aspect).distance for time, solids in seen])
        enough = _round_about(np.log(np.maximum(needed, _CLOSEST * needed.max())), "even").max(axis=1)
        self._framings[:, 3] = _round_about(enough, "even").mean(axis=1)

    def at(self, time: float) -> Camera:
        still, wanted = self._setup.camera, self._setup.grammar.camera.at(time)
        camera = replace(still, lens=wanted.lens or still.lens, focus=wanted.focus, aperture=wanted.aperture)
        if not self._is_given:
            x, y, z, zoom = (float(np.interp(time, _TIMES, column)) for column in self._framings.T)
            camera = replace(
                camera,
                azimuth=still.azimuth if wanted.azimuth is None else wanted.azimuth,
                elevation=still.elevation if wanted.elevation is None else wanted.elevation,
                target=wanted.target or (x, y, z),
                distance=wanted.distance or float(np.exp(zoom)),
            )
        return camera.orbited(360 * time, 0) if self._turns else camera


def _round_about(values: Floats, mirroring: Literal["even", "odd"]) -> Floats:
    """For each value, a row of those near it. Odd mirroring at the ends lets a mean keep those as they are."""
    padded = np.pad(values, _STEADYING, "reflect", reflect_type=mirroring)
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * _STEADYING + 1)
