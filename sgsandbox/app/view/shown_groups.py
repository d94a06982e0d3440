"""The groups of solids and strands in the renderer's scene, with those faded that hide the inspected thing."""

from collections.abc import Hashable

import numpy as np

from sgsandbox.app.model.frames import PREVIEW, Group, StrandGroup
from sgsandbox.app.view.fading import CLEAR, FADED, FADED_MATERIAL, Fades, Sightline, Subject, part_of
from sgsandbox.grammar.schema import DocumentSettings
from sgsandbox.render.camera import Camera
from sgsandbox.render.renderer import Renderer


class ShownGroups:
    def __init__(self, renderer: Renderer) -> None:
        self.groups: dict[Hashable, Group | StrandGroup] = {}  # whole, as they were put
        self._renderer = renderer
        self._settings = DocumentSettings()
        self._fades: dict[Hashable, Fades] = {}  # only of the groups that are not all clear
        self._stale: set[Hashable] = set()
        self._view: object = None

    @property
    def has_faded(self) -> bool:
        return bool(self._fades)

    def apply_settings(self, settings: DocumentSettings) -> None:
        self._settings = settings
        self._stale |= self._fades.keys()  # the faded material's number may change
        self._apply_materials()

    def _apply_materials(self) -> None:
        """A translucent material costs a pass, so it is there only while it is used."""
        self._renderer.apply_settings(self._settings, *[FADED_MATERIAL] * self.has_faded)

    def put(self, name: Hashable, group: Group | StrandGroup | None) -> None:
        """It shows after the next `update`. None removes it."""
        if group is None:
            self.groups.pop(name, None)
        else:
            self.groups[name] = group
        self._stale.add(name)

    def clear_parts(self) -> list[Group | StrandGroup]:
        """What the pointer can reach."""
        return [
            part_of(group, self._fades[name] == CLEAR) if name in self._fades else group
            for name, group in self.groups.items()
            if name != PREVIEW
        ]

    def update(self, subject: Subject | None, camera: Camera) -> None:
        """Sends only the groups that are new, or in which other things are faded than before."""
        view, had_faded = subject and (subject, camera), self.has_faded
        for name in self._stale | (self.groups.keys() if view != self._view else set()):
            before, group = self._fades.pop(name, None), self.groups.get(name)
            if subject and group:
                # What a rule would make is faded only where it covers the thing itself.
                sightline = Sightline(subject._replace(with_surroundings=False) if name == PREVIEW else subject, camera)
                fades = sightline.of_solids(group) if isinstance(group, Group) else sightline.of_strands(group)
                self._fades |= {name: fades} if fades.any() else {}
            if name in self._stale or not np.array_equal(before, self._fades.get(name)):  # type: ignore[arg-type]
                self._send(name, group)
        self._view, self._stale = view, set()
        if had_faded != self.has_faded:
            self._apply_materials()

    def _send(self, name: Hashable, group: Group | StrandGroup | None) -> None:
        parts = {CLEAR: group, FADED: None}
        if group and name in self._fades:
            parts[CLEAR] = part_of(group, self._fades[name] == CLEAR)
            if not self._renderer.look.is_flat:  # which has no translucency
                parts[FADED] = self._faded(part_of(group, self._fades[name] == FADED))
        scene = self._renderer.scene
        for fade, part in parts.items():
            if isinstance(part, Group):
                scene.set_extra_meshes(part.shapes)
                scene.show((name, fade), part.solids)
            elif part and len(part.strands.segments):
                scene.show_strands((name, fade), part.strands, part.joints, part.material)
            else:
                scene.hide((name, fade))

    def _faded(self, group: Group | StrandGroup) -> Group | StrandGroup:
        if isinstance(group, StrandGroup):
            return group._replace(material=FADED_MATERIAL)
        numbers = np.full(len(group.ids), len(self._settings.materials))
        return group._replace(solids=group.solids._replace(template=numbers))
