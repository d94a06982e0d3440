# The paper's ant colony: no scent field, only blocks that expire, cohesion toward them, and rules that sense.
name: Ants from boids
description: Ants that carry food home drop fading marks, and searchers flock with the marks.
watch: An ant turns green at the food, and marks its way home. Others then follow the glowing marks.
try: Set `trust` to 0, and the searchers ignore the marks. Less than half as much food comes home.
seed: 1
steps: 420
look: dusk

parameters:
  trust: {default: 0.12, min: 0, max: 0.5, description: A searcher's cohesion toward the marks.}
  lasting: {default: 160, min: 10, max: 600, description: How many steps a mark lasts.}

templates:
  nest: {shape: cone, size: [9, 9, 6], color: "#b5763f"}
  food: {shape: icosahedron, size: 4.2, color: {ramp: ["#3f9b2b", "#a8d63a"]}}
  mark:
    shape: sphere
    material: glowing
    lifespan: lasting
    size: 0.5 - 0.45 * age / lasting
    color: {ramp: ["#ffab2e", "#c2301e"], over: age, to: lasting}
  crumb: {shape: icosahedron, size: 0.7, color: "#7cc43a"}
  searcher:
    shape: ant
    size: 3.4
    color: "#d9c3ae"
    view: {max_distance: 7, min_distance: 2, max_angle: 50}
    flight:
      preset: coast
      max_velocity: 0.6
      plane: xy
      random: 0.1
      cohesion: trust
      flocks_with: [mark, food]
      urges: {pace: 0.6, weight: 0.5}
    rules:
      - when: {near: {food: {within: 3}}}
        turn: {yaw: 180}
        become: carrier
  carrier:
    extends: searcher
    color: "#a6e85a"
    view: {max_distance: 200, max_angle: 180}
    flight: {flocks_with: nest, cohesion: 0.01}
    rules:
      - when: {chance: 0.15}
        produce: mark
      - when: {near: {nest: {within: 4}}}
        produce: {template: crumb, offset: [5.5 * cos(137.5 * step), 5.5 * sin(137.5 * step), 0], spread: 0.8}
        turn: {yaw: 180}
        become: searcher

start:
  - {template: nest, position: [0, 0, 1]}
  - {template: food, count: 3, position: [42, 22, 0.8], ring: 1.4}
  - {template: food, count: 3, position: [-44, 14, 0.8], ring: 1.4}
  - {template: food, count: 3, position: [12, -36, 0.8], ring: 1.4}
  - {template: searcher, count: 140, position: [0, 0, 0.6], turn: {pitch: 90, yaw: 360 * index / count}}

world: {bounds: {min: [-60, -45, 0], max: [60, 45, 4]}}
camera: {azimuth: 0, elevation: 46, target: [0, -7, 0], distance: 122}
