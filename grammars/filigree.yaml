# A scroll turns ever more tightly as it thins, and now and then buds another that curls the other way.
name: Filigree
description: Golden scrolls bud smaller scrolls, and each winds up round a glowing bead.
watch: Each scroll curls more tightly as it ages, and its buds curl the other way.
try: Set `curl` to 0, and all the scrolls of a stem fall into one straight rod.
seed: 1
steps: 255
look: dusk

parameters:
  pairs: {default: 2, min: 1, max: 3, description: How many pairs of scrolls spring from the foot.}
  curl: {default: 1, min: 0, max: 2, description: How tightly a scroll winds up.}
  levels: {default: 3, min: 1, max: 4, description: How many times a scroll buds smaller ones.}

templates:
  scroll:
    counters: {hand: 1}
    flight: {preset: coast, max_velocity: scale * (1 - age / 105)}
    rules:
      - turn: {pitch: hand * curl * (age / 19) ^ 1.7}
        produce: {template: gold, scale: 1 - age / 125}
      - when: {every: 13, age: {max: 39}, generation: {max: levels - 1}}
        produce: {template: scroll, scale: 0.8 - age / 110, launch: 1, set: {hand: -hand}}
      - when: {age: 95}
        produce: bead
        die: true
  gold: {shape: cylinder, pose: joined, size: [1.4, 1.4, 0.4], color: "#ffd98a", material: metal}
  bead:
    shape: sphere
    size: 1.3 + 0.25 / scale
    material: glowing
    color: {palette: ["#ff5d50", "#ff5d50", "#ff7a30", "#2fd8d0", "#2f8fff"], over: generation}

start:
  - template: scroll
    count: 2 * pairs
    turn: {roll: 90 + 180 * index, pitch: 3 + 42 * (index // 2)}
    scale: 0.62 ^ (index // 2)
    launch: 1

camera: {azimuth: 12, elevation: 8}
