# From the paper: one agent rises undisturbed and periodically produces a mason.
# Masons push to the right, swayed by their neighbours and by chance, and lay cubes.
name: Wall
description: A rising agent sends masons to the right, and their courses of cubes make a rippling wall.
watch: The masons set out one above another, and each lays one course of bricks.
try: Raise `sway` to 0.3, and the masons stray. The wall frays into ribbons.
seed: 4
steps: 200

parameters:
  courses: {default: 42, min: 1, max: 120, description: How many masons set out.}
  sway: {default: 0.05, min: 0, max: 0.3, description: How much chance moves a mason.}

templates:
  riser:
    shape: octahedron
    lifespan: 2 * courses
    flight: {preset: plain, max_velocity: 0.5, direction: 1}
    rules:
      - when: {every: 2}
        produce: {template: mason, velocity: [1, 0, 0]}
  mason:
    lifespan: 88 - 0.3 * height + random(-5, 5)
    view: {max_distance: 4, min_distance: 0.9, max_angle: 120}
    flight:
      heading: [1, 0, 0]
      direction: 0.12
      separation: 0.1
      alignment: 0.1
      cohesion: 0.002
      random: sway
      flocks_with: [mason]
      urges: [{toward: [x + 3, 0.16 * age * sin(7 * age + 5 * height), height], weight: 0.25}]
    rules:
      - produce: brick
  brick:
    pose: aligned
    size: [1.5, 0.9, 0.9]
    color:
      ramp: ["#7a1f1a", "#c2452a", "#e88a3a", "#f2c879"]
      over: parent_age + 0.6 * height + random(-9, 9)
      to: 105

start:
  - {template: riser, velocity: [0, 0, 0.5]}

camera: {azimuth: 28, elevation: 16}
