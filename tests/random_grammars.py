"""Random valid grammars that mix every feature, and random edits of their worlds. Every new key joins here."""

import json
from random import Random

import numpy as np

from sgsandbox.grammar.edit.rewriting import rewritten
from sgsandbox.history import edits
from sgsandbox.world import logged_of
from tests.support import SAMPLES

MESH = str(SAMPLES / "nested.glb")
FLYERS, BLOCKS, CELLS = ["bee", "moth"], ["wax", "twig", "bud"], ["brick", "tile"]
ON_TERRAIN = {"nest": "nest", "pile": "food", "rock": "fixed", "seed": "movable", "track": "trail"}
COUNTERS = ["fuel", "mood"]
LINKS, FORMS = ["tie", "cord"], ["lump", "statue", "path"]
SIDE = 12


class Generator:
    def __init__(self, seed):
        self.random = Random(seed)
        self.has_terrain = self.chance(0.4)
        self.free = FLYERS + BLOCKS + CELLS
        self.names = self.free + ([*ON_TERRAIN, "ant", "scout"] if self.has_terrain else [])

    def chance(self, part):
        return self.random.random() < part

    def one(self, *choices):
        chosen = self.random.choice(choices)
        return chosen() if callable(chosen) else chosen

    def some(self, part=0.3, **options):
        """Each key with this chance. A value may be a function that makes it."""
        return {key.rstrip("_"): self.one(value) for key, value in options.items() if self.chance(part)}

    def several(self, make, most, least=0):
        return [make() for _ in range(self.random.randint(least, most))]

    def name(self):
        return self.one(*self.names)

    def fixed(self, low, high):
        return self.one(low, high, *[round(self.random.uniform(low, high), 3)] * 4)

    def formula(self, senses, depth=2):
        own = ["age", "generation", "step", "born", "parent_age", "x", "y", "height", "scale", "speed", "laden"]
        leaves = ["0.5", "3", "gain", "random()", "random(-2, 2)", *own, *COUNTERS]
        if senses:
            leaves += [
                f"sees({self.name()})",
                f"near({self.name()})",
                "scent(air)",
                "urgency",
                "pull.z",
                self.query(False),
                f"distance_to({self.one(*FORMS)})",
            ]
        if depth == 0 or self.chance(0.3):
            return self.one(*leaves)
        forms = [
            "({} + {})",
            "({} * {})",
            "({} / (x + {}))",
            "({} % (y + {}))",
            "min({}, {})",
            "(age ^ {})",
            "({} < {})",
        ]
        forms += [
            "sin(90 * {})",
            "sqrt(x + {})",
            "exp(y + {})",
            "log(age + {})",
            "floor({})",
            "(1 if {} else {})",
            "(-{})",
        ]
        return self.one(*forms).format(self.formula(senses, depth - 1), self.formula(senses, depth - 1))

    def own_links(self):
        return self.one("{}", "outgoing({})", "incoming({})").format(self.one(*LINKS))

    def query(self, gives_vector):
        who = self.one(self.name, self.name, str([self.name(), self.name()]), self.own_links)
        keywords = self.some(
            within=self.one(0, 3, 1e9, "2 + abs(fuel)", "random(0, 9)"),
            beyond=self.one(0, 1.5),
            angle=self.one(30, 180, "40 * age"),
            where=self.one("other.fuel > mood", "random() < 0.5", "other.age > 2", "linked(tie)"),
            nearest=self.one(1, 7, "age"),
        )
        rest = "".join(f", {key}={value}" for key, value in keywords.items())
        if gives_vector:
            value = self.one("offset", "other.velocity - velocity", "unit(other.position) * random()")
            return f"{self.one('sum', 'mean', 'nearest')}({who}, {value}{rest})"
        value = self.one("distance", "other.mood + other.id", "other.scale * other.generation", "sin(offset.x)")
        return self.one(f"sees({who}{rest})", f"{self.one('sum', 'mean', 'least', 'most')}({who}, {value}{rest})")

    def vector_formula(self):
        forms = ["{} + {}", "cross({}, {})", "turned({}, {}, 20)", "rotated({}, {}, 9 * age)", "mix({}, {}, 0.3)"]
        parts = ["velocity", "ahead", "pull", "random_direction()", "vector(normal(0, 1), noise(position), id)"]
        parts += [f"normal_of({self.one(*FORMS)})", "along(path)"]
        return f"limit({self.one(*forms).format(self.one(*parts), self.one(*parts, self.query(True)))}, 3)"

    def number(self, low, high, senses=False):
        if self.chance(0.75):
            return self.fixed(low, high)
        return f"max({low}, min({high}, {self.formula(senses)}))"

    def vector(self, most, make=None):
        return [(make or self.number)(-most, most) for _ in range(3)]

    def turn(self, make=None):
        return {key: (make or self.number)(-180, 180) for key in self.random.sample(["roll", "pitch", "yaw"], 2)}

    def amounts(self, names, most=3):
        return {self.one(*names): self.number(-most, most, senses=True)}

    def color(self):
        base = self.one(
            {"base": "teal"},
            {"ramp": "sunset", "over": self.formula(False), "from": -1, "to": 9},
            {"palette": ["red", "#08f"]},
            {"inherit": "gray"},
        )
        return base | self.some(hue=self.number(-90, 90), saturation=self.number(0, 2), brightness=self.number(0, 2))

    def when(self, depth=1):
        span = {"min": self.one(0, 2), "max": self.one(3, 30)}
        count = {"min": self.one(0, 1), "max": self.one(1, 40)}
        pattern = {"below": "??? ?*? ???", "level": "??? ?.? ???"} if self.chance(0.5) else {"above": "?b? ??? ???"}
        conditions = self.some(
            0.15,
            chance=self.number(0, 1),
            every=self.one(1, 2, 5),
            age=span,
            step=span,
            generation=span,
            test=self.formula(True),
            sees={self.name(): count | self.some(within=self.number(0, 9))},
            near={self.name(): count},
            carrying=[],
            pattern=pattern | {"key": {"b": "brick"}, "turns": self.chance(0.5)},
        )
        if depth:
            conditions |= self.some(0.1, any=lambda: [self.when(0), self.when(0)], not_=lambda: self.when(0))
        return conditions or {"chance": 0.5}

    def placing(self, make):
        speed = self.one({}, {"velocity": self.vector(2, make)}, {"launch": make(0, 2)})
        return speed | self.some(
            scale=make(0.3, 1.5),
            turn=self.turn(make),
            fan=make(0, 90),
            jitter=make(0, 180),
            spread=make(0, 4),
            set={self.one(*COUNTERS): make(-3, 3)},
        )

    def product(self):
        shift = self.some(
            count=self.one(0, 2, 3, "1 + age % 2"),
            offset=self.one(self.vector(3), self.vector_formula),
            move=self.one(self.vector(2), f"limit(nearest({self.name()}, offset, beyond=index), 2)"),
            link={"kind": self.one(*LINKS), "from": self.one("producer", "previous")},
        )
        return {"template": self.name(), **shift, **self.placing(self.number)}

    def effects(self):
        ending = self.one({}, {}, {}, {}, {}, {}, {"die": True}, {"become": self.one(*FLYERS, *BLOCKS)})
        changes = self.some(
            turn=self.turn(),
            set=self.amounts(COUNTERS[:1]),
            add=self.amounts(COUNTERS[1:]),
            deposit=self.amounts(["air"]),
        )
        return {"produce": self.several(self.product, 2, 1)} | ending | changes

    def link_action(self):
        where = self.some(where=self.one("other.age > 1", "offset.x > fuel"))
        reach = self.some(within=self.number(0, 9), beyond=self.number(0, 2), angle=self.number(0, 180))
        old = {"link": self.own_links()} | where | self.some(longer_than=self.number(0, 3))
        new = {"kind": self.one(*LINKS), self.one("to", "from"): [self.name()]} | where | reach
        middle = {"template": self.name(), **self.placing(self.number)}
        return self.one({"link": new}, {"cut": old}, {"split": old | {"with": middle}})

    def rule(self):
        options = [self.effects() | {"weight": self.number(0.1, 2)} for _ in range(2)]
        prey = {"template": self.name()} | self.some(0.6, within=self.number(0, 5))
        handling = self.one({}, {}, {}, {}, {"consume": prey}, {"take": prey | {"template": "wax"}}, {"drop": True})
        handling = self.one(handling, handling, self.link_action)
        return self.some(0.8, when=self.when) | self.one(self.effects, self.effects, {"choose": options}) | handling

    def urge(self):
        target, pick = self.one(self.name, self.name, self.vector(9)), self.one("nearest", "mean")
        chosen = self.some(within=self.number(0, 9)) | ({"pick": pick} if isinstance(target, str) else {})
        return {"weight": self.number(-1, 1, senses=True)} | self.one(
            {"toward": target} | chosen | self.some(arrive=self.number(0, 5)),
            {"away": target} | chosen,
            {"around": self.one("z", [1, 1, 0])} | self.some(center=self.vector(5), radius=self.number(0, 6)),
            {"pace": self.number(0, 2)},
            {"noise": self.number(1, 9)},
            {"vector": self.vector_formula()},
            {"follow": "air"} | self.some(ahead=self.number(0, 2)),
        )

    def flight(self):
        weights = {
            key: self.number(-1, 1, True) for key in ("separation", "alignment", "cohesion", "random", "direction")
        }
        steering = self.some(
            **weights,
            preset=self.one("coast", "birds", "smoke", "paper"),
            max_velocity=self.number(0, 9),
            max_acceleration=self.number(0, 2),
            heading=self.vector(1),
            flocks_with=self.random.sample(self.names, 2),
            urges=self.several(self.urge, 3),
        )
        bounds = self.some(plane=self.one("xy", [0, 1, 1]), ground=self.one("bounce", "stop", "slide", "die"))
        kept = self.some(0.1, keep_on=self.one(*FORMS), keep_inside="lump", keep_outside="lump")
        steering = self.one(steering, steering, {"velocity": self.vector_formula()})
        return steering | bounds | (self.some(0.15, hops=self.one("free", "surface")) or kept)

    def line(self):
        deed = self.one("go", "wait", "left", "right", "back", "random", "take", "drop", "dance")
        return {"do": deed} | self.some(0.5, when=lambda: self.when(0), ahead=self.one(*ON_TERRAIN))

    def mind(self):
        parts = {key: self.fixed(0, 1) for key in ("cut_down", "diagonal_cut_down", "momentum", "stray", "laden_stray")}
        goals = self.some(
            0.6,
            scent="marks",
            mark=self.fixed(0, 9),
            edge_steps=self.one(1, 2.5),
            heuristic=self.one("octile", "straight", "manhattan"),
            hunger_every=self.one(1, 3),
            explore=self.fixed(0, 1),
            patience=self.one(1, 9),
            memories=self.one(0, 1, 8),
        )
        script = {key: self.several(self.line, 3, 1) for key in ("agent", "movable", "fixed", "nothing")}
        snapshots = self.some(
            **{key: self.fixed(0, 1) for key in ("pull", "good_match", "height_match", "close_match")},
            method=self.one("panoramic", "keer", "blind"),
            field=self.fixed(10, 360),
            rays=self.one(4, 30),
            every=self.one(1, 4),
            pace=self.fixed(0.01, 2),
            reach=self.fixed(0, 4),
            wander=self.fixed(0, 180),
        )
        return self.one(
            {"trails": {"to_home": "home", "to_food": "meal"} | self.some(**parts, reward=self.fixed(0, 9))},
            {"goals": goals | self.one({}, {"hungry_at": 2, "starves_past": 9})},
            {"script": script | {"routines": {"dance": [{"when": {"chance": 0.5}, "do": "left"}, "go"]}}},
            {"snapshots": snapshots},
        )

    def template(self, name):
        near = self.fixed(0, 3)
        lets = {
            "pull": self.one([0, 0, 1], self.query(True)),
            "urgency": self.one(2, "length(pull)", self.query(False)),
        }
        template = {"counters": {self.one(*COUNTERS): self.one(0, "random(1, 4)")}, "let": lets} | self.some(
            shape=self.one("cube", "sphere", "cone", "dodecahedron", "none", MESH),
            size=self.one(self.number(0, 2), [1, self.number(0, 2), 0.5]),
            color=self.color,
            material=self.one("metal", "glowing"),
            spin=self.number(0, 90),
            lifespan=self.one(3, 12, "random(1, 20)"),
            view={"min_distance": near, "max_distance": self.number(near, 9), "max_angle": self.number(0, 180)},
        )
        if self.chance(0.9 if name in FLYERS else 0.3):
            template["rules"] = self.several(self.rule, 3, 1)
        if name in FLYERS:
            return template | {"flight": self.flight()}
        if name in ON_TERRAIN:
            stock = {"counters": {"food": self.one(1, 2.5, 50)}} if name == "pile" else {}
            return template | {"role": ON_TERRAIN[name]} | stock | self.some(0.1, priority=self.one(1, 3, 9))
        if name in ("ant", "scout"):
            return template | {"mind": self.mind()}
        return template | {"snap": name in CELLS} | self.some(0.6, pose=self.one("aligned", "joined", "joined"))

    def start(self, names=None):
        count = {"count": self.one(1, 5, 30)}
        arrangement = self.one(
            count,
            count | {"box": self.fixed(0, 9)},
            count | {"ring": "2 + index / count"},
            count | {"line": self.vector(9, self.fixed)},
            {"grid": [2, 3, 1], "spacing": self.fixed(0, 3)},
            {"points": [self.vector(5, self.fixed), self.vector(5, self.fixed)]},
            {"surface": {"file": MESH, "size": 6, "spacing": 2}},
            count | self.one({"cover": self.one(*FORMS)}, {"fill": "lump"}),
            {"vertices": self.one("statue", "path")},
        )
        position = [self.fixed(0, SIDE) for _ in range(3)]
        entry = {"template": self.one(*names or self.names), "position": position}
        return entry | arrangement | self.placing(self.fixed) | self.some(step=self.one(1, 4, 9), link=self.one(*LINKS))

    def forms(self):
        lump = self.one(
            {"sphere": self.fixed(1, 6)},
            {"box": [self.fixed(1, 9), 3, 5]},
            {"cylinder": 4, "height": self.fixed(1, 9)},
            {"torus": 4, "radius": self.fixed(1, 3)},
            {"formula": "length(position) - 4 + noise(position) + sin(step)", "min": [-6] * 3, "max": [6] * 3},
        )
        return {
            "lump": lump | {"position": [self.fixed(0, SIDE), 5, 5]},
            "statue": {"mesh": MESH, "size": self.fixed(1, SIDE)},
            "path": {"curve": [[0, 0, 0], [5, self.fixed(0, 9), 2], [9, 9, 9]]} | self.some(radius=1),
        }

    def link_kind(self):
        return self.some(0.5, radius=self.number(0, 1), color=self.color, material="metal", curved=False)

    def cell(self):
        return [self.random.randrange(SIDE), self.random.randrange(3, SIDE - 3)]

    def terrain(self):
        rows = ["N" + "." * (SIDE - 2) + "p", *["." * SIDE] * (SIDE - 2), "." * (SIDE - 2) + "oF"]

        def shape():
            where = self.one(
                {"at": self.cell(), "to": self.cell()},
                {"at": [5, 6], "radii": [self.fixed(0.5, 2), 1], "angle": self.fixed(0, 180)},
                {"cells": [self.cell(), self.cell()]},
                {"scatter": self.one(3, "random(1, 9)"), "gap": self.fixed(0, 3)},
            )
            return {"template": self.one("rock", "seed", "pile", "track")} | where | self.some(set={"fuel": 2})

        ants = [{"template": name, "at": "nest", "count": self.one(1, 9, 9, 270)} for name in ("ant", "scout")]
        ground = self.one({"map": rows, "key": {"p": "pile"}}, {"size": [SIDE, SIDE]})
        nest = [] if "map" in ground else [{"template": "nest", "at": [0, 0]}, {"template": "pile", "at": [3, 1]}]
        return ground | {"shapes": [*nest, *self.several(shape, 3), {"at": self.cell()}, *ants]}

    def document(self):
        air = {"min": [-3, -3, 0], "max": [SIDE, SIDE, 9], "flat": self.chance(0.5)} | self.some(
            0.5,
            cell=self.fixed(1, 5),
            **{key: self.fixed(0, 1) for key in ("evaporation", "fading", "diffusion")},
            color="lime",
            full=2,
            contrast=0.5,
        )
        edge = self.one("bounce", "remove", *["wrap"] * 2 * (not self.has_terrain))
        bounds = {"min": [0, 0, 0], "max": [SIDE, SIDE, self.fixed(1, SIDE)], "edge": edge}
        templates = {name: self.template(name) for name in self.names}
        templates["wax"]["counters"] = dict.fromkeys(COUNTERS, 1)
        document = {
            "engine": self.one(1, 2, 2),
            "seed": self.random.getrandbits(64),
            "parameters": {"gain": {"default": self.fixed(-2, 2), "min": -2, "max": 2}},
            "templates": templates | {"heir": {"extends": self.name()}},
            "scents": {"air": air},
            "links": {kind: self.link_kind() for kind in LINKS},
            "forms": self.forms(),
            "start": [self.start(FLYERS), *self.several(self.start, 4)],
            "world": {"limits": {"agents": self.one(700, 900), "blocks": self.one(400, 6000), "links": 1500}}
            | self.some(0.6, ground=self.chance(0.5), bounds=bounds, lattice=self.one(0.5, 1, 2.5)),
        }
        if self.has_terrain:
            document["terrain"] = self.terrain()
            document["scents"] |= {"home": {}, "meal": {}, "marks": {"edges": True}}
        return document

    def text(self):
        return json.dumps(self.document(), indent=1)

    def edit(self, world):
        """A function that makes one edit, of any kind, in this world or in one that is like it."""
        ids, name, place = world.things().id, self.name(), [self.fixed(0, SIDE) for _ in range(3)]
        some = [int(self.one(*ids)) for _ in range(3)] if len(ids) else [0]
        template, gain, velocity = self.template(name), self.fixed(-2, 2), self.vector(2, self.fixed)
        if name == "wax":
            template["counters"] = dict.fromkeys(COUNTERS, 1)
        entry = {"template": name, "position": place, "step": world.step_count + 10**6}

        def change(kind, path, value):
            return lambda world: logged_of(world).apply(kind(rewritten(world.grammar, {path: value}).source))

        return self.random.choice(
            [
                lambda world: world.add(name, np.array([place, place]), velocities=velocity),
                lambda world: world.add(name, place, scales=2, counters={"mood": gain}),
                lambda world: world.update(some[:2], position=place, scale=[0.5, 2], counters={"fuel": gain}),
                lambda world: world.update(some[0], velocity=velocity),
                lambda world: world.set_scent("air", abs(gain)),
                lambda world: world.remove(some),
                lambda world: world.add_links("tie", [[some[0], some[-1]]]),
                lambda world: world.remove_links("cord", world.links("cord")[::2]),
                lambda world: world.set("forms.lump.position", place),
                lambda world: world.set("gain", gain),
                lambda world: world.set(f"templates.{name}", template),
                change(edits.Rewrite, ("templates", name, "lifespan"), 7),
                change(edits.Place, ("start", str(len(world.grammar.start))), entry),
                lambda world: logged_of(world).apply(edits.Move(some[0], tuple(place))),
                lambda world: logged_of(world).apply(edits.Clear()),
                lambda world: logged_of(world).apply(edits.Steer(some[0], 30.0, 0.5)),
            ]
        )
