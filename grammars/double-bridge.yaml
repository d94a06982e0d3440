# Goss and Deneubourg's experiment. At each fork an ant smells the mouths of both branches, and takes one with a
# chance that grows with the square of its scent. A trip has six legs, and `way` is 1 toward the food and -1 back.
name: Double bridge
description: Two branches lead to the food. The colony settles on one, and mostly on the shorter.
watch: At first ants take both branches. The short one is marked sooner, and in the end all take it.
try: Set `ratio` to 1, and press New seed a few times. They still agree on one branch, but luck decides which.
seed: 2
steps: 3000
look: dusk

parameters:
  ratio: {default: 2, min: 1, max: 2.2, description: How many times as long the far branch is.}
  marking: {default: 0.3, min: 0, max: 2, description: The scent that an ant lays in a step.}

scents:
  trail: {cell: 2, evaporation: 0.001, color: "#ffab2e", full: 170, contrast: 2}

templates:
  post: {shape: cylinder, size: [0.7, 0.7, 0.3], color: "#8b8790"}
  food: {shape: icosahedron, size: 4, color: "#8be03a"}
  nest:
    shape: cone
    size: [7, 7, 7]
    color: "#b5763f"
    rules: {when: {every: 12, age: {max: 960}}, produce: {template: ant, offset: [0, 0, 0.4]}}
  ant:
    shape: ant
    size: 2.3
    color: {palette: ["#d9c3ae", "#a6e85a"], over: way < 0}
    counters: {way: 1, leg: 0, side: 0, smelled: 0, to_x: -13, to_y: 3}
    flight:
      preset: coast
      plane: xy
      max_velocity: 0.5
      max_acceleration: 1
      urges: {toward: [to_x, to_y, height], weight: 10}
    rules:
      - {when: {test: leg >= 3}, deposit: {trail: marking}}
      - when: {test: leg == 0 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 1, smelled: scent(trail), to_y: -3}
      - when: {test: leg == 1 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 2}
        choose:
          - {weight: (1 + smelled / 20) ^ 2, set: {side: 1, to_y: 3}}
          - {weight: (1 + scent(trail) / 20) ^ 2, set: {side: -1}}
      - when: {test: leg == 2 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 3, to_x: 0, to_y: 3 + sqrt(205 * ratio ^ 2 - 169) if side > 0 else -9}
      - when: {test: leg == 3 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 4, to_x: 13 * way, to_y: 3 * side}
      - when: {test: leg == 4 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 5, to_x: 22 * way, to_y: 0}
      - when: {test: leg == 5 and abs(x - to_x) + abs(y - to_y) < 0.7}
        set: {leg: 0, side: 0, way: -way, to_x: 13 * way, to_y: 3}

start:
  - {template: nest, position: [-24, 0, 0]}
  - {template: food, position: [25, 0, 1.5]}
  - {template: post, count: 9, position: [-13, -3, 0], line: [0, -9, 0]}
  - {template: post, count: 9, position: [13, -3, 0], line: [0, -9, 0]}
  - {template: post, count: 18, position: [-13, 3, 0], line: [0, 3 + sqrt(205 * ratio ^ 2 - 169), 0]}
  - {template: post, count: 18, position: [13, 3, 0], line: [0, 3 + sqrt(205 * ratio ^ 2 - 169), 0]}

world: {bounds: {min: [-30, -14, 0], max: [30, 34, 8]}}
camera: {azimuth: 0, elevation: 52}
