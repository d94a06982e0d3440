name: Bridge
description: Builders leave one pier for the other. Move either pier, and the bridge follows.
steps: 200
parameters:
  span: {default: 80, min: 30, max: 130, description: The distance between the piers.}
  rise: {default: 0.8, min: 0.2, max: 1.2, description: How high the arch is thrown.}
templates:
  far_pier: {size: [7, 13, 12], color: "#b8a68c"}
  near_pier:
    extends: far_pier
    rules:
      - when: {age: 1}
        produce: {template: builder, offset: [0, 0, 6.4], velocity: [0.01, 0, 0]}
  builder:
    flight:
      preset: coast
      max_velocity: 0.8
      plane: xy
      urges: [{toward: far_pier, within: 500, weight: 0.25}]
    counters: {arch: 0}
    rules:
      - add: {arch: rise * cos(180 * 0.8 * age / span) * speed}
        produce:
          - deck
          - {template: rib, count: 2, move: [10 * index - 5, arch, 0]}
      - when: {every: 4, test: arch > 1}
        produce: {template: cable, count: 2, move: [10 * index - 5, arch / 2, 0]}
      - when: {every: 8, test: arch > 9}
        produce: {template: brace, move: [0, arch, 0]}
      - when: {near: {far_pier: {within: 6.5}}}
        die: true
  deck: {pose: joined, size: [10.5, 0.8, -0], color: {palette: ["#8a5a36", "#a26d42", "#b98250"]}}
  rib: {pose: joined, size: 1.3, color: "#c8321f"}
  cable: {shape: cylinder, size: [0.25, 0.25, arch], color: "#f3ede2"}
  brace: {pose: aligned, size: [10, 0.6, 0.6], color: "#c8321f"}
start:
  - {template: near_pier, position: [-span / 2, 0, 6]}
  - {template: far_pier, position: [span / 2, 0, 6]}
camera: {azimuth: 38, elevation: 15}
