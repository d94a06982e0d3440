# A ring of nodes on springs. They push each other away, and a link splits where there is room, so the line must fold.
name: Differential growth
description: A closed line grows longer and longer, and folds like a brain coral without ever crossing itself.
watch: The small ring buckles into folds, which fill the dish and stay one closed line.
try: Raise `spacing` to 7, and the line gets thicker, with fewer and wider folds.
seed: 2
steps: 620

parameters:
  spacing: {default: 4, min: 3, max: 7, description: How far apart the folds keep.}
  growth: {default: 0.012, min: 0, max: 0.02, description: The chance that a link with room splits in a step.}
  dish: {default: 52, min: 10, max: 100, description: The radius of the dish that it fills.}

forms:
  wall: {cylinder: dish}

links:
  rim:
    radius: 0.2 * spacing
    color: {ramp: ["#7a1f4b", "#d6453d", "#f59a4a", "#fbe3b0"], over: length(position), from: 0, to: 0.85 * dish}

templates:
  node:
    shape: none
    view: {max_distance: spacing, max_angle: 180}
    let:
      spring: sum(rim, offset)
      push: sum(node, (distance / spacing - 1) * unit(offset))
    flight: {velocity: "limit(0.3 * spring + 0.25 * push, 0.15)", plane: xy, keep_inside: wall}
    rules:
      - when: {chance: growth, test: sees(node) < 0.9 * spacing ^ 2}
        split: {link: outgoing(rim), longer_than: 0.6, with: node}

start: {template: node, count: 40, ring: 6 + random(), position: [0, 0, 0.2 * spacing], link: rim}

camera: {azimuth: 0, elevation: 55}
