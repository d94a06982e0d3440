# Three kinds of builder share one layer. Ants forage with their mind, and their rules mark the road and raise houses
# beside it. Fliers know nothing of ants: they follow the road's scent, and send a mason across it to lay an arch.
name: Ant city
description: Foraging ants wear roads and line them with houses, and fliers that smell the roads raise arches over them.
seed: 1
steps: 1500
look: dusk

parameters:
  marking: {default: 1, min: 0, max: 3, description: The road scent that a laden ant lays in a step.}
  span: {default: 3, min: 1.5, max: 6, description: The radius of an arch.}

scents:
  to-home: {evaporation: 0.002, color: "#2f8fff", full: 30}
  to-food: {evaporation: 0.002, color: "#ffab2e", full: 30}
  road: {edges: true, evaporation: 0.02, diffusion: 0.3, color: "#ffab2e", full: 1.5}

templates:
  food: {role: food, shape: icosahedron, size: 3.5, color: "#8be03a"}
  nest:
    role: nest
    shape: cone
    size: [8, 8, 9]
    color: "#d98a4a"
    rules: {when: {age: {max: 200}}, produce: {template: ant, count: 3}}
  house:
    pose: upright
    size: [1.5, 1.5, "random(2, 8)"]
    color: {ramp: ["#6b7aa8", "#c9b8d6"]}
  ant:
    size: 1.3
    color: "#d9c3ae"
    mind: {trails: {laden_stray: 0}}
    rules:
      - {when: {carrying: food}, deposit: {road: marking}}
      - when: {carrying: food, chance: 0.004, test: scent(road) > 2}
        produce: {template: plot, move: ["(span + random(2, 5)) * (1 if random() < 0.5 else -1)", 0, 0]}
  plot:
    shape: none
    lifespan: 1
    rules: {when: {test: scent(road) < 0.05, near: {house: {max: 0, within: 2.2}}}, produce: house}
  flier:
    shape: tetrahedron
    size: 1.2
    color: "#7fe7ff"
    material: glowing
    counters: {along: 0}
    flight:
      preset: coast
      plane: xy
      max_velocity: 0.6
      max_acceleration: 0.5
      random: 0.08
      urges: [{pace: 0.6, weight: 0.3}, {follow: road, weight: 0.4}]
    rules:
      - set: {along: along + 1 if scent(road) > 1.5 else 0}
      - when: {test: along > 5, near: {lamp: {max: 0, within: 4.5}}}
        produce:
          - {template: lamp, offset: [0, 0, 6.6 - height]}
          - {template: mason, offset: [0, 0, -height], turn: {pitch: 90}, move: [span, 0, 0], launch: 0.5}
  lamp: {shape: octahedron, size: 0.9, color: "#ffd98a", material: glowing}
  mason:
    shape: none
    lifespan: 33
    flight: {preset: coast, max_velocity: 2, urges: {pace: 0.5 if age <= 6 or age > 26 else span * pi / 20, weight: 1}}
    rules:
      - produce: stone
      - {when: {age: {min: 7, max: 26}}, turn: {yaw: -9}}
  stone: {pose: joined, size: [0.5, 0.8, 0.3], color: "#f0e2cf"}

terrain:
  size: [80, 70]
  shapes:
    - {template: nest, at: [40, 33]}
    - {template: food, cells: [[8, 10], [72, 14], [66, 62], [12, 58]]}

start:
  - {template: flier, count: 30, position: [40, 35, 7], box: [70, 60, 0], step: 500}

world: {bounds: {min: [0, 0, 0], max: [80, 70, 20]}}
camera: {azimuth: 20, elevation: 34}
