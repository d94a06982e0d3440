# After Theraulaz and Bonabeau. Wasps hop at random, and build wherever the cells round them match a pattern.
name: Wasp nest
description: Wasps that match patterns in the 26 cells round them hang one comb below another.
watch: Each comb spreads from its middle, and a stalk below it starts the next. No wasp has a plan.
try: Lower `wasps` to about 50. They build the same kind of nest, but in the same time only two small combs.
seed: 1
steps: 3500
look: noir

parameters:
  wasps: {default: 500, min: 10, max: 1000, description: How many wasps build.}

templates:
  stalk: {snap: true, shape: cylinder, size: [0.8, 0.8, 1], color: "#5a3a2a"}
  neck: {extends: stalk}
  root: {extends: stalk}
  hub: {snap: true, color: "#7a4a1b"}
  comb:
    snap: true
    shape: dodecahedron
    size: 1.45
    color: {ramp: ["#b9651b", "#eda72c", "#fbe08a"], over: x^2 + y^2 + 10 * random(), to: 90}
  wasp:
    shape: cone
    size: [0.3, 0.3, 0.8]
    color: "#2b2f36"
    lifespan: 3490
    flight: {preset: coast, random: 1, max_acceleration: 1, hops: free}
    rules:
      # Below a hub comes a stalk of three blocks, and at its end the next hub.
      - when: {pattern: {above: "ccc chc ccc", level: "??? ?.? ???", key: {c: comb, h: hub}}, test: height > 5}
        produce: root
      - when: {pattern: {above: "... .r. ...", level: "... ... ...", key: {r: root}}}
        produce: neck
      - when: {pattern: {above: "... .n. ...", level: "... ... ...", key: {n: neck}}}
        produce: stalk
      - when: {pattern: {above: "... .s. ...", level: "... ... ...", key: {s: stalk}}}
        produce: hub
      # A comb starts beside a hub, and grows into corners and out from straight edges.
      # The test is the one thing here that is not local: it gives the nest its outline.
      - when: {pattern: {level: "?h? ?.? ???", key: {h: hub}}}
        produce: comb
      - when:
          test: sqrt((x - 0.5)^2 + (y - 0.5)^2) < 2.5 + 9 * sin(5.6 * height)
          any:
            - pattern: {level: "?c? c.? ???", key: {c: comb}}
            - pattern: {level: "ccc ?.? ???", key: {c: comb}}
        produce: comb

start:
  - {template: stalk, position: [0, 0, 31]}
  - {template: wasp, count: wasps, position: [0, 0, 16], box: 20}

world: {bounds: {min: [-12, -12, 0], max: [13, 13, 32]}}
camera: {elevation: 16}
