# Seeds are set by the golden angle. Each draws its tuft anew in every step, so the tuft goes along when the seed flies.
name: Dandelion
description: Stalks open into clocks of seeds, and a gust carries some away.
watch: Each stalk opens at step 60. From step 70, seeds on the right let go and drift away.
try: Raise `gust` to 0.1, and the right half of each head is blown bare.
seed: 1
steps: 125
look: dusk

parameters:
  seeds: {default: 220, min: 10, max: 400, description: How many seeds a head has.}
  gust: {default: 0.009, min: 0, max: 0.1, description: The chance in each step that a seed on the lee side lets go.}

templates:
  stalk:
    counters: {middle: 0}
    lifespan: 60
    flight: {preset: coast, max_velocity: 0.7 * scale, heading: [1, 0, 1], direction: 0.004, urges: {pace: 1}}
    rules:
      - produce: stem
      - when: {age: 60}
        produce:
          - head
          - template: seed
            count: seeds
            turn: {roll: 137.508 * index, pitch: 95 * sqrt(index / count) + 55 * (index / count) ^ 2}
            move: 2
            set: {middle: x}
  seed:
    shape: sphere
    pose: aligned
    size: [0.4, 0.4, 2]
    color: "#c98a4a"
    rules:
      - produce: &tuft
          - {template: beak, move: 5}
          - {template: hair, count: 12, fan: 72, move: [0, -9 * sin(72), 9 * cos(72) + 1.2]}
      - when: {step: {min: 70}, test: x > middle, chance: gust}
        choose: [{weight: 4, become: flier}, {die: true}]
  flier:
    extends: seed
    flight: {preset: smoke, heading: [1, 0, 0.2], direction: 0.08, max_velocity: 0.7, ground: stop}
    rules: {produce: *tuft}
  stem: {shape: cylinder, pose: joined, size: 0.9, color: "#6fa832"}
  head: {shape: sphere, size: 3, color: "#d9c3ae"}
  beak: {pose: aligned, lifespan: 1, size: [0.07, 0.07, 8], color: "#e9d8b8"}
  hair: {extends: beak, size: [0.05, 0.05, 2.4], color: "#d8d0c0", material: glowing}

start:
  - {template: stalk, velocity: [0, 0, 0.7]}
  - {template: stalk, position: [-5, 6, 0], velocity: [-0.45, 0, 0.5], scale: 0.7}

camera: {azimuth: 0, elevation: 6}
