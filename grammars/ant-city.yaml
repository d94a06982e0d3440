# Three kinds of builder share one layer. Ants forage with their mind, and their rules mark the road and raise houses
# beside it. Fliers know nothing of ants: one that has smelled the road for some steps sends a mason across it.
name: Ant city
description: Foraging ants wear roads and line them with houses, and fliers that smell the roads raise arches over them.
watch: Roads wear in first. Houses then line them, and fliers put up arches across them.
try: Set `marking` to 0. The ants still fetch food, but with no roads there is not one house or arch.
seed: 2
steps: 2000
look: dusk

parameters:
  marking: {default: 0.05, min: 0, max: 1, description: How fast laden ants wear a road.}
  span: {default: 2.6, min: 1.5, max: 6, description: The radius of an arch.}

scents:
  homeward: {evaporation: 0.002, color: "#2f8fff", full: 100}
  outward: {evaporation: 0.002, color: "#ffab2e", full: 100}
  road: {evaporation: 0.001, diffusion: 0.004, color: "#ffab2e", full: 1.2, contrast: 1.5}

templates:
  food: {role: food, shape: icosahedron, counters: {food: 14000}, size: 0.22 * food ^ (1 / 3), color: "#8be03a"}
  nest:
    role: nest
    shape: cone
    size: [7, 7, 14]
    color: "#d98a4a"
    rules:
      - {when: {age: {max: 150}}, produce: {template: ant, count: 3}}
      - when: {age: {min: 400}, every: 3}
        produce: {template: flier, offset: [0, 0, span + 4.5], turn: {pitch: 90, yaw: 360 * random()}, launch: 0.6}
  ant:
    size: 1.5
    color: "#d9c3ae"
    mind: {trails: {to_home: homeward, to_food: outward, laden_stray: 0}}
    rules:
      - {when: {carrying: food}, deposit: {road: marking * (2 - scent(road))}}
      - when: {carrying: food, chance: 0.01, test: scent(road) > 1}
        produce: {template: plot, move: ["(span + random(2, 6)) * (1 if random() < 0.5 else -1)", 0, 0]}
  plot:
    description: Becomes a house if it lies off the road and has room.
    shape: none
    lifespan: 1
    rules: {when: {test: scent(road) < 0.01, near: {house: {max: 0, within: 2.6}}}, produce: house}
  pond: {role: fixed, size: [1, 1, 0.2], color: {ramp: ["#2a78b0", "#3592c4"]}}
  house: {size: [1.7, 1.7, 2 + 7 * random() ^ 3], color: {ramp: ["#4a5a98", "#b9a8d6"]}}
  flier:
    size: 0.8
    color: "#7fe7ff"
    material: glowing
    lifespan: 70
    counters: {along: 0}
    flight:
      preset: coast
      plane: xy
      max_velocity: 0.6
      random: 0.04
      urges: [{pace: 0.6, weight: 0.5}, {follow: road, ahead: 1.5, weight: 0.12}]
    rules:
      - set: {along: along + 1 if scent(road) > 0.7 else 0}
      - when: {test: along > 10, near: {lamp: {max: 0, within: 3.6}}}
        produce:
          - {template: lamp, offset: [0, 0, span + 3.9 - height]}
          - {template: mason, offset: [0, 0, -height], turn: {pitch: 90}, move: [span, 0, 0], launch: 0.5}
  lamp: {shape: octahedron, size: 0.9, color: "#ffd98a", material: glowing}
  mason:
    shape: none
    lifespan: 33
    flight: {preset: coast, max_velocity: 2, urges: {pace: 0.5 if age <= 6 or age > 26 else span * pi / 20, weight: 1}}
    rules:
      - produce: stone
      - {when: {age: {min: 7, max: 26}}, turn: {yaw: -9}}
  stone: {pose: joined, size: [0.45, 0.7, 0.3], color: "#f0e2cf"}

terrain:
  size: [80, 70]
  shapes:
    - {template: nest, at: [40, 35]}
    - {template: food, cells: [[12, 7], [68, 7], [68, 63], [12, 63]]}
    - {template: pond, at: [33, 4], to: [47, 11]}
    - {template: pond, at: [33, 59], to: [47, 66]}

world: {bounds: {min: [0, 0, 0], max: [80, 70, 20]}}
camera: {azimuth: 10, elevation: 36, target: [40, 31, 0], distance: 112}
