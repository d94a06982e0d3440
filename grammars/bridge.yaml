# Nothing knows the span beforehand: the scout counts it, and hands the length to the builder.
name: Bridge
description: A scout measures the way to the far pier, and a builder comes back laying deck and arch.
watch: A scout first crosses to the far pier and counts the way. Only then is the bridge built, coming back.
try: Raise `span` to 140. No rule changes, and yet the arch still lands on both piers.
steps: 400
look: noon
parameters:
  span: {default: 90, min: 30, max: 140, description: The distance between the piers.}
  rise: {default: 0.27, min: 0.05, max: 0.5, description: "The arch's height, as a part of its length."}
templates:
  far_pier: {shape: cylinder, size: [15, 15, 12], color: "#b8a68c"}
  near_pier: {extends: far_pier, rules: {when: {age: 1}, produce: {template: scout, offset: [0, 0, 6.4]}}}
  scout:
    counters: {length: 0, arch: 0}
    flight: {preset: coast, max_velocity: 0.8, plane: xy, urges: {toward: far_pier, within: 500, weight: 1}}
    rules:
      - add: {length: speed}
      - when: {near: {far_pier: {within: 6.5}}}
        produce: {template: builder, turn: {yaw: 180}, set: {length: length}}
        die: true
  builder:
    flight: {preset: coast, plane: xy}
    rules:
      - set: {arch: rise * length * sin(180 * age * speed / length)}
        produce: [deck, {template: rib, count: 2, move: [10 * index - 5, arch, 0]}]
      - when: {every: 4, test: arch > 1}
        produce: {template: cable, count: 2, move: [10 * index - 5, arch / 2, 0]}
      - when: {every: 6, test: arch > 10}
        produce: {template: brace, move: [0, arch, 0]}
      - {when: {test: age * speed > length + 0.5}, die: true}
  deck: {pose: joined, size: [10.5, 0.8, 0], color: {palette: ["#8a5a36", "#a26d42", "#b98250"]}}
  rib: {pose: joined, size: 1.3, color: "#c8321f"}
  cable: {shape: cylinder, size: [0.3, 0.3, arch], color: "#3a3f47"}
  brace: {pose: aligned, size: [10, 0.6, 0.6], color: "#c8321f"}
start:
  - {template: near_pier, position: [-span / 2, 0, 6]}
  - {template: far_pier, position: [span / 2, 0, 6]}
camera: {azimuth: 42, elevation: 17}
