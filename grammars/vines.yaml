# The rotunda is there twice: as a shape to be seen, and as a form that the shoots feel their way along.
name: Vines
description: Shoots feel their way up a mesh file, leaf as they go, and hang flowers from its rim.
watch: The shoots wind up the columns and spread over the dome, by feeling how far away the stone is.
try: Set `grip` to 0, and the shoots lose hold of the stone and rise past the dome.
seed: 1
steps: 300
look: noon
parameters:
  grip: {default: 0.2, min: 0, max: 0.4, description: How strongly a shoot clings.}
  twist: {default: 0.012, min: -0.03, max: 0.03, description: How it winds round its own column.}
  bloom: {default: 0.07, min: 0, max: 0.1, description: The chance of a tress of flowers under the rim.}
forms:
  stone: {mesh: meshes/rotunda.obj, size: 32, position: [0, 0, 16]}
links:
  vine: {radius: 0.23 - 0.0055 * height, color: "#5b432c"}
templates:
  rotunda: {shape: meshes/rotunda.obj, size: 32, color: "#dccdb0"}
  shoot:
    shape: none
    lifespan: random(180, 300) * scale ^ 2
    counters: {column: column}  # in degrees round the rotunda; side shoots inherit it
    flight:
      preset: coast
      max_velocity: 0.25
      random: 0.02
      direction: 0.05 if height < 4 else 0.02 if height > 19.5 else 0.012
      urges:
        - {vector: "clamp(0.3 - distance_to(stone), -1, 1) * normal_of(stone)", weight: grip}
        - {around: z, center: [10.5 * cos(column), 10.5 * sin(column), 0], weight: twist * (height < 17)}
        - {pace: 0.25, weight: 0.5}
    rules:
      - produce: {template: stem, link: {kind: vine, from: previous}}
      - when: {chance: 0.08 + height / 60, near: {leaf: {max: 9, within: 1.2}}}
        produce: {template: leaf, fan: 80, count: 2, jitter: 50, move: 0.7 / scale, scale: 1 / scale}
      - when: {chance: 0.03, generation: {max: 2}, test: height > 12, near: {stem: {max: 14, within: 1.5}}}
        produce: {template: shoot, jitter: 90, scale: 0.6}
      - when: {chance: bloom, test: 17 < height < 20.5}
        produce: {template: tress, velocity: [0, 0, -0.2], spread: 1, scale: 1 / scale}
  tress:
    shape: none
    lifespan: random(16, 32)
    flight: {preset: coast}
    rules:
      - produce: {template: petal, count: 4, spread: 0.75 - age / 48, jitter: 90}
  stem: {shape: none}
  leaf:
    shape: meshes/ivy-leaf.obj
    pose: aligned
    size: random(0.8, 1.5)
    color: {ramp: ["#24592b", "#4f9433", "#a9c94a"]}
  petal:
    shape: octahedron
    pose: aligned
    size: 0.62 - parent_age / 90
    color: {ramp: ["#eedfff", "#a878ea", "#5b33b8"], over: parent_age + 10 * random(), from: 2, to: 34}
start:
  - {template: rotunda, position: [0, 0, 16]}
  - {template: shoot, count: 6, ring: 12.4, position: [0, 0, 1.4], velocity: [0, 0, 0.2], set: {column: 60 * index}}
  - {template: shoot, count: 6, ring: 8.6, position: [0, 0, 1.4], velocity: [0, 0, 0.2], set: {column: 60 * index}}
camera: {azimuth: 15, elevation: 10}
