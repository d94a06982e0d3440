# A porter likes to lift a pebble that lies among few of its kind, and to put it down among many.
name: Mosaic
description: Porters that only count their neighbours sort a jumble of pebbles into patches of one colour.
watch: Small patches of one colour appear in the jumble, and grow into large ones.
try: Set `taste` to 0, and the porters lift and drop pebbles anywhere. The colours stay mixed.
seed: 1
steps: 2000
look: paper

parameters:
  taste: {default: 3, min: 0, max: 6, description: How much the kind of the neighbours matters. At 0 nothing is sorted.}

templates:
  spot:
    shape: none
    rules: {choose: [{produce: ruby}, {produce: gold}, {produce: jade}, {weight: 1.5}], die: true}
  ruby:
    snap: true
    shape: dodecahedron
    size: [2.5, 2.5, 1.3]
    spin: random(0, 360)
    color: {ramp: ["#a8201a", "#e2551a"]}
  gold: {extends: ruby, color: {ramp: ["#e8a01c", "#f9d23e"]}}
  jade: {extends: ruby, color: {ramp: ["#0d5f7a", "#1fb0b8"]}}
  porter:
    shape: ant
    size: 3.2
    color: "#2b2f36"
    view: {min_distance: 4.6}
    flight: {preset: coast, plane: xy, max_velocity: 2, max_acceleration: 1, random: 0.6, urges: {pace: 2}}
    rules:
      - {when: {chance: (4 / (1 + near(ruby))) ^ taste}, take: {template: ruby, within: 1.2}}
      - {when: {chance: (4 / (1 + near(gold))) ^ taste}, take: {template: gold, within: 1.2}}
      - {when: {chance: (4 / (1 + near(jade))) ^ taste}, take: {template: jade, within: 1.2}}
      - {when: {carrying: ruby, chance: (near(ruby) / 12) ^ taste}, drop: true}
      - {when: {carrying: gold, chance: (near(gold) / 12) ^ taste}, drop: true}
      - {when: {carrying: jade, chance: (near(jade) / 12) ^ taste}, drop: true}

start:
  - {template: spot, grid: [48, 36, 1], spacing: 2, position: [-47, -35, 0]}
  - {template: porter, count: 120, position: [0, 0, 1.6], box: [96, 72, 0]}

world: {lattice: 2, bounds: {min: [-48, -36, 0], max: [48, 36, 4], edge: wrap}}
camera: {view: top, orthographic: false}
