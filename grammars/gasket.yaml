# A cellular automaton with a layer for each generation. A brick sends probes into three cells below it, and a probe
# builds only if just one of the three cells above it is filled. The patterns are not turned.
name: Gasket
description: Bricks that each build under exactly one other hang Sierpinski's tetrahedron from a single cube.
watch: It grows from the top down. The same holes come again and again, each time twice as large.
try: Lower `layers` to about 24, and the figure stops unfinished, on three separate feet.
steps: 130
look: paper

parameters:
  layers: {default: 64, min: 2, max: 64, description: How many layers it has. A power of two completes the figure.}

templates:
  brick:
    snap: true
    color: {ramp: ["#14357a", "#1fb0b8", "#f7d27a", "#e2551a"], over: height + 0.35 * (x - y), from: -12, to: layers}
    rules:
      when: {age: 1, test: height > 1}
      produce: {template: probe, count: 3, offset: [index == 1, index == 2, -1]}
  probe:
    shape: none
    lifespan: 1
    rules:
      when:
        any:
          - pattern: {above: "??? .*? ?.?", turns: false}
          - pattern: {above: "??? *.? ?.?", turns: false}
          - pattern: {above: "??? ..? ?*?", turns: false}
      produce: brick

start: {template: brick, position: [0, 0, layers - 1]}

camera: {azimuth: -30, elevation: 20}
