# Hooke: a chain that hangs, turned over, is an arch that stands. Here the weight pulls upward.
name: Hanging vault
description: Weavers knot a slack net between four feet, and it rises into a vault with no bending in it.
watch: The net is woven flat. After step 55 its weight pulls upward, and it finds its own arches.
try: Set `open` to 0, and two whole edges are held down. The net rises into a tunnel.
seed: 1
steps: 1500
look: mist

parameters:
  slack: {default: 1.2, min: 1.02, max: 1.6, description: How much longer a thread is than the gap that it spans.}
  open: {default: 10, min: 0, max: 11, description: "Half the width of the arch in each end. 0 makes a barrel vault."}

links:
  thread:
    radius: 0.07 + 0.75 * sqrt(tension)
    color: {ramp: ["#f1e3c6", "#e0a040", "#a33a1e"], over: sqrt(tension), from: 0.03, to: 0.3}

templates:
  weaver:
    size: 0.6
    color: gold
    lifespan: 50
    flight: {velocity: [0.5, 0, 0]}
    rules:
      - when: {test: age % 2}
        produce: {template: knot, launch: 0, link: {kind: thread, from: previous}}
  knot:
    shape: none
    counters: {tension: 0, held: abs(x) > 11.9 and abs(y) >= open}
    let:
      pull: sum(thread, max(distance - slack, 0) * unit(offset))
      weight: vector(0, 0, 0.0004 * (step > 55))
    flight: {velocity: (0.985 * velocity + 0.5 * pull + weight) * (1 - held)}
    rules:
      - when: {age: {max: 3}}
        link: {kind: thread, to: knot, within: 1.1, where: offset.y > 0.5}
      - set: {tension: "mix(tension, most(thread, max(distance - slack, 0)), 0.05)"}

start: {template: weaver, count: 25, position: [-12, -12, 0.1], line: [-12, 12, 0.1]}

camera: {azimuth: 28, elevation: 14}
