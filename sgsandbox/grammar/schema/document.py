"""The top-level keys: parameters, start entries, scents and the world."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import MISSING

from sgsandbox.grammar import limits
from sgsandbox.grammar.formula import FormReference, Formula, Value
from sgsandbox.grammar.limits import COORDINATE, MAGNITUDE
from sgsandbox.grammar.schema.common import (
    FIXED,
    ZERO,
    Conflicts,
    Coordinates,
    exceeds,
    one_of,
    upside_down,
)
from sgsandbox.grammar.schema.forms import FormName, FormSettings
from sgsandbox.grammar.schema.kinds import ListOf, Named, NameTable, Section, Settings, setting
from sgsandbox.grammar.schema.lighting import LOOK, LookSettings
from sgsandbox.grammar.schema.linking import LinkName
from sgsandbox.grammar.schema.links import LinkKind
from sgsandbox.grammar.schema.look import CAMERA, CameraSettings, Material
from sgsandbox.grammar.schema.rules import TURN, Turn
from sgsandbox.grammar.schema.scalars import (
    IN_START,
    Angle,
    CounterName,
    NewName,
    Number,
    Paint,
    Srgb,
    Switch,
    TemplateName,
    Text,
    Triple,
    Vector,
    Word,
)
from sgsandbox.grammar.schema.shapes import MeshFile
from sgsandbox.grammar.schema.templates import Template
from sgsandbox.grammar.schema.terrain import Terrain


class Parameter(Settings):
    """A named number that formulas can use and `--set NAME=VALUE` can change. A bare number is its default."""

    default: float = setting(FIXED, MISSING, "Its value.")
    min: float | None = setting(FIXED, None, "The least value allowed.", slider=(0, 100))
    max: float | None = setting(FIXED, None, "The greatest value allowed.", slider=(0, 100))
    description: str = setting(Text(), "", "What it changes.")

    def conflicts(self) -> Conflicts:
        if exceeds(self.min, self.default):
            yield "default", f"{self.default:g} is out of this parameter's range. Use {self.min:g} or more."
        if exceeds(self.default, self.max):
            yield "default", f"{self.default:g} is out of this parameter's range. Use {self.max:g} or less."


class Surface(Settings):
    """A mesh with its middle at `position`, which a start entry covers evenly. A bare name is `file`."""

    file: str = setting(MeshFile(), MISSING, "The mesh, from this grammar's folder.")
    size: float = setting(Number(1e-3, MAGNITUDE, variables=()), 20.0, "Its longest side.", slider=(0, 8))
    spacing: float = setting(Number(1e-3, MAGNITUDE, variables=()), 1.0, "About how far apart the things are.")


_IN_START = Number(-COORDINATE, COORDINATE, variables=IN_START)


class Start(Settings):
    """Things that the world begins with. A bare name is `template`. Formulas here may use `index`."""

    template: str = setting(TemplateName(), MISSING, "What to place.")
    position: Vector = setting(Triple(_IN_START), ZERO, "Where.")
    velocity: Vector | None = setting(Triple(_IN_START), None, "Its velocity.", default_text="`[0, 0, 0]`")
    count: int | None = setting(
        Number(0, limits.BLOCKS, variables=(), whole=True),
        None,
        "How many.",
        default_text="1, or the grid's",
        slider=(0, 10),
    )
    spread: Value = setting(
        Number(0, COORDINATE, variables=IN_START), 0.0, "Scatters them in a ball of this radius.", slider=(0, 8)
    )
    box: Value | Vector | None = setting(
        Triple(_IN_START, lone="all"), None, "Scatters them in a box of this size round `position`."
    )
    ring: Value | None = setting(_IN_START, None, "Sets them evenly on a level circle of this radius.")
    line: Vector | None = setting(Triple(_IN_START), None, "Sets them evenly from `position` to this point.")
    grid: tuple[int, int, int] | None = setting(
        Triple(Number(1, limits.BLOCKS, variables=(), whole=True)),
        None,
        "Sets so many along x, y and z, from `position`.",
    )
    points: Sequence[Coordinates] = setting(ListOf(Triple(FIXED)), (), "Sets one at each of these, from `position`.")
    surface: Surface | None = setting(
        Section(lambda: Surface, shorthand=lambda node: ("file",)), None, "Sets them all over a mesh."
    )
    cover: FormReference | None = setting(
        FormName(), None, "Spreads `count` of them evenly over a form, facing along its normal."
    )
    fill: FormReference | None = setting(FormName(), None, "Spreads `count` of them evenly through a form.")
    vertices: FormReference | None = setting(
        FormName(), None, "Sets one at each vertex of a form's mesh or curve, facing along its normal."
    )
    link: str | None = setting(
        LinkName(), None, "Links them: round a ring, across a grid, along the edges of `vertices`, or else in a chain."
    )
    spacing: Value | Vector = setting(Triple(_IN_START, lone="all"), 1.0, "The distance between grid points.")
    step: int = setting(Number(0, limits.STEPS, variables=(), whole=True), 0, "They enter at the end of this step.")
    scale: Value = setting(Number(0, MAGNITUDE, variables=IN_START), 1.0, "Their scale.", slider=(0, 2))
    turn: Turn = setting(TURN, Turn(), "Turns their frame and their velocity.")
    fan: Value | None = setting(Angle(variables=IN_START), None, "As for a product.", slider=(0, 180))
    jitter: Value = setting(Angle(0, 180, variables=IN_START), 0.0, "As for a product.", slider=(0, 180))
    launch: Vector | None = setting(Triple(_IN_START, lone="z"), None, "As for a product.")
    set: Mapping[str, Value] = setting(Named(CounterName(), _IN_START), NameTable(), "Sets their counters.")

    @property
    def copies(self) -> int:
        if self.count is not None:
            return self.count
        return self.grid[0] * self.grid[1] * self.grid[2] if self.grid else len(self.points) or 1

    @property
    def form(self) -> FormReference | None:
        return self.cover or self.fill or self.vertices

    @property
    def scattered(self) -> bool:
        return self.box is not None or isinstance(self.spread, Formula) or self.spread > 0

    def conflicts(self) -> Conflicts:
        arrangements = ("box", "ring", "line", "grid", "points", "surface", "cover", "fill", "vertices")
        yield from one_of(self, arrangements, what="a start entry", required=False)
        yield from one_of(self, ("velocity", "launch"), what="one entry", required=False)
        if self.grid and self.count not in (None, self.grid[0] * self.grid[1] * self.grid[2]):
            yield "count", "the grid already says how many there are. Remove count."
        if self.surface and self.count is not None:
            yield "count", "the surface's spacing already says how many there are. Remove count."
        if self.vertices and self.count is not None:
            yield "count", "the vertices already say how many there are. Remove count."
        if (self.cover or self.fill) and self.count is None:
            yield "cover" if self.cover else "fill", "this needs to know how many. Add count, as in count: 500."
        if (self.cover or self.fill) and self.copies > limits.FORM_POINTS:
            yield "count", f"one entry can spread at most {limits.FORM_POINTS:,} things on a form. Use fewer."
        if self.points and self.count not in (None, len(self.points)):
            yield "count", "the points already say how many there are. Remove count."


class Bounds(Settings):
    """A box that holds the agents."""

    min: Coordinates = setting(Triple(FIXED), MISSING, "Its lowest corner.", slider=(0, 100))
    max: Coordinates = setting(Triple(FIXED), MISSING, "Its highest corner.", slider=(0, 100))
    edge: str = setting(Word("bounce", "wrap", "remove"), "bounce", "What happens to an agent at its walls.")

    def conflicts(self) -> Conflicts:
        return upside_down(self.min, self.max, "xyz")


class LimitsSettings(Settings):
    """Products that do not fit are dropped, and the run says so once."""

    agents: int = setting(Number(0, limits.AGENTS, variables=(), whole=True), 200_000, "The most agents.")
    blocks: int = setting(Number(0, limits.BLOCKS, variables=(), whole=True), 2_000_000, "The most blocks.")
    links: int = setting(Number(0, limits.LINKS, variables=(), whole=True), 2_000_000, "The most links.")


class WorldSettings(Settings):
    """The space that things live in."""

    ground: bool = setting(Switch(), True, "Draws the plane z = 0 and keeps agents above it, unless wrapping.")
    bounds: Bounds | None = setting(Section(lambda: Bounds), None, "Its walls.", default_text="an endless world")
    lattice: float = setting(Number(1e-3, MAGNITUDE, variables=()), 1.0, "The side of the lattice's cells.")
    limits: LimitsSettings = setting(Section(lambda: LimitsSettings), LimitsSettings(), "How much it may hold.")

    @property
    def wraps(self) -> bool:
        return self.bounds is not None and self.bounds.edge == "wrap"


class Scent(Settings):
    """A field of cells that rules deposit into. Without corners it covers the terrain, or else `world.bounds`."""

    min: Coordinates | None = setting(Triple(FIXED), None, "Its lowest corner.", slider=(0, 100))
    max: Coordinates | None = setting(Triple(FIXED), None, "Its highest corner.", slider=(0, 100))
    flat: bool = setting(Switch(), True, "Has one layer, which is the same at every height.")
    edges: bool = setting(Switch(), False, "Lies on the eight directed edges that leave each cell.")
    cell: float = setting(Number(1e-3, MAGNITUDE, variables=()), 1.0, "About how wide a cell is.")
    evaporation: float = setting(Number(0, 1, variables=()), 0.01, "The part that is lost in each step.")
    fading: float = setting(Number(0, MAGNITUDE, variables=()), 0.0, "The amount that is lost besides in each step.")
    diffusion: float = setting(Number(0, 1, variables=()), 0.0, "How fast it spreads to the cells beside.")
    color: Srgb | None = setting(Paint(), None, "What it is drawn in.", default_text="a distinct one")
    full: float = setting(Number(1e-9, MAGNITUDE, variables=()), 1.0, "The amount that is drawn half covering.")
    contrast: float = setting(Number(0.01, 10, variables=()), 1.0, "Below 1, faint amounts show more.")
    visible: bool = setting(Switch(), True, "Shows in pictures and in the window.")

    def corners(self, document: DocumentSettings) -> tuple[Coordinates, Coordinates] | None:
        if self.min and self.max:
            return self.min, self.max
        if document.terrain and self.flat:
            return ZERO, (*document.terrain.sides, 0.0)
        bounds = document.world.bounds
        return (bounds.min, bounds.max) if bounds else None

    def cells(self, document: DocumentSettings) -> tuple[int, int, int]:
        """Along x, y and z. A scent on edges has a layer for each direction."""
        low, high = self.corners(document) or (ZERO, ZERO)
        x, y, z = (max(1, round((last - first) / self.cell)) for first, last in zip(low, high, strict=True))
        return x, y, 8 if self.edges else 1 if self.flat else z

    def conflicts(self) -> Conflicts:
        if self.edges and not self.flat:
            yield "edges", "only a flat scent can lie on edges. Remove flat or edges."
        if (self.min is None) != (self.max is None):
            yield "min" if self.min else "max", "a scent needs both min and max, or neither. Add the other."
        elif self.min and self.max:
            yield from upside_down(self.min, self.max, "xy" if self.flat else "xyz")


class DocumentSettings(Settings):
    """The top level of a grammar file."""

    format: int = setting(
        Number(1, limits.FORMAT, variables=(), whole=True), limits.FORMAT, "The version of this language."
    )
    engine: int = setting(
        Number(1, limits.ENGINE, variables=(), whole=True),
        limits.ENGINE,
        "Grows it as this version of the engine did, without the later corrections.",
    )
    name: str = setting(Text(), "", "Its title.")
    description: str = setting(Text(), "", "What it grows.")
    watch: str = setting(Text(), "", "What to watch for. The window shows it when the grammar opens.")
    try_: str = setting(Text(), "", "One thing to try. A parameter that it names between backticks gets a slider.")
    seed: int = setting(Number(0, limits.SEED, variables=(), whole=True), 0, "Decides every random draw.")
    steps: int = setting(
        Number(0, limits.STEPS, variables=(), whole=True), 200, "The length of a run without a window."
    )
    include: tuple[str, ...] = setting(
        ListOf(Text()), (), "Files or gallery names whose templates, parameters, links, forms and scents are taken in."
    )
    parameters: Mapping[str, Parameter] = setting(
        Named(NewName(in_formulas=True), Section(lambda: Parameter, shorthand=lambda node: ("default",))),
        NameTable(),
        "Named numbers.",
    )
    templates: Mapping[str, Template] = setting(
        Named(NewName(), Section(lambda: Template), bare=""), NameTable(), "The kinds of thing."
    )
    links: Mapping[str, LinkKind] = setting(
        Named(NewName(), Section(lambda: LinkKind), bare="", most=limits.LINK_KINDS), NameTable(), "The kinds of link."
    )
    forms: Mapping[str, FormSettings] = setting(
        Named(NewName(), Section(lambda: FormSettings), most=limits.FORMS),
        NameTable(),
        "Named shapes to grow on, in or round.",
    )
    scents: Mapping[str, Scent] = setting(
        Named(NewName(), Section(lambda: Scent), bare="", most=limits.SCENTS), NameTable(), "Named scent fields."
    )
    terrain: Terrain | None = setting(Section(lambda: Terrain), None, "The grid that ants walk on.")
    start: tuple[Start, ...] = setting(
        ListOf(Section(lambda: Start, shorthand=lambda node: ("template",))), (), "What is there at first."
    )
    world: WorldSettings = setting(Section(lambda: WorldSettings), WorldSettings(), "Ground, bounds and limits.")
    camera: CameraSettings = setting(
        CAMERA, CameraSettings(), "The point of view.", default_text="`corner`; from above for a terrain"
    )
    look: str | LookSettings = setting(LOOK, "studio", "The light, ground and sky of pictures and of the window.")

    @property
    def materials(self) -> dict[str, Material]:
        """Of the templates in their order, and then of the kinds of link."""
        return {name: Material.of(each) for name, each in (*self.templates.items(), *self.links.items())}

    @property
    def is_empty(self) -> bool:
        return not self.start and not self.terrain

    def box_of(self, form: FormSettings) -> tuple[Coordinates, Coordinates] | None:
        """The corners between which a solid or a formula's form is looked for, before `position` moves it."""
        if form.formula is None:
            x, y, z = form.half_sides
            return (-x, -y, -z), (x, y, z)
        if form.min and form.max:
            return form.min, form.max
        if not (bounds := self.world.bounds):
            return None
        x, y, z = form.position
        low, high = ((corner[0] - x, corner[1] - y, corner[2] - z) for corner in (bounds.min, bounds.max))
        return low, high

    @property
    def mesh_files(self) -> dict[tuple[str, ...], str]:
        """The names of the user's meshes, by the path of each key that has one."""
        files: dict[tuple[str, ...], str] = {
            ("templates", name, "shape"): each.drawn_shape
            for name, each in self.templates.items()
            if "." in each.drawn_shape
        }
        for index, entry in enumerate(self.start):
            if entry.surface:
                files["start", str(index), "surface", "file"] = entry.surface.file
        return files | {("forms", name, "mesh"): form.mesh for name, form in self.forms.items() if form.mesh}


DOCUMENT = Section(lambda: DocumentSettings)
