# Each weaver chases a point that swings in and out once, and back and forth twice: the figure of eight of a plait.
# It rolls as it flies, so the wires that it lays twist into a rope.
name: Braid
description: Three weavers pass over and under each other, and plait ropes of gold, copper and silver into a ring.
watch: The three weavers take turns to pass over and under, and each lays seven wires.
try: Set `twist` to 0, and the wires of each rope lie side by side instead of winding round it.
steps: 365
look: noir

parameters:
  waves: {default: 5, min: 2, max: 7, description: How often a rope swings outward on its way round.}
  twist: {default: 9, min: 0, max: 15, description: Degrees that a rope twists in each step.}

templates:
  weaver:
    counters: {rope: 0, reach: 20, depth: 0}
    lifespan: 364
    flight:
      preset: coast
      max_velocity: 3
      max_acceleration: 3
      urges:
        toward:
          - (20 + 5 * sin(waves * age + 120 * rope)) * sin(age)
          - 2.6 * sin(2 * waves * age + 240 * rope)
          - (20 + 5 * sin(waves * age + 120 * rope)) * -cos(age) + 27
        arrive: 3
        weight: 1
    rules:
      - when: {age: {min: 3}}
        turn: {roll: twist}
        produce: {template: wire, count: 7, turn: {roll: 360 * index / count}, move: [0, 1.35, 0]}
  wire:
    shape: cylinder
    pose: joined
    size: [1.15, 1.15, 0.3]
    material: metal
    color: {palette: ["#ffc247", "#d9603b", "#cfdbe6"], over: rope}

start:
  - {template: weaver, count: 3, position: [0, 0, 7], set: {rope: index}}

camera: {azimuth: 24, elevation: 12}
