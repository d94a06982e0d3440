# Sayama (2009), Artificial Life 15, 105. All particles follow one rule, and a recipe gives each kind its numbers.
name: Swarm Chemistry
description: Three kinds of particle sort themselves into cells with a nucleus and a skin, which chase and merge.
watch: The mixture sorts itself, with red in the middle, yellow round it and blue outside.
try: Raise `drive` to 20, and the fast blue skin streams out in long tails.
steps: 300
look: dusk
parameters: {drive: {default: 7, min: 0, max: 20, description: The speed that the blue kind likes.}}
world: {bounds: {min: [-600, -450, -9], max: [600, 450, 9], edge: wrap}}
templates:
  particle:
    shape: sphere
    size: 9
    counters: {kind: 0, reach: 0, pace: 0, join: 0, part: 0, match: 0.6, whim: 0.05, keep: 0.6}
    color: {palette: ["#ff5d73", "#ffd23c", "#3cb9ff"], over: kind}
    view: {max_distance: 100, max_angle: 180}
    let:
      flock: mean(particle, join * offset + match * (other.velocity - velocity), within=reach)
        - part * sum(particle, offset / distance^2, within=reach)
      jolt: vector(random(-0.5, 0.5), random(-0.5, 0.5), 0)
      push: flock + 10 * jolt * (random() < whim) if sees(particle, within=reach) else jolt
      tried: limit(velocity + push, 20)
    flight: {velocity: "mix(tried, pace * unit(tried), keep)"}
start:
  - {template: particle, count: 400, box: [1200, 900, 0], set: {kind: 0, reach: 90, pace: 1, join: 0.9, part: 14}}
  - {template: particle, count: 700, box: [1200, 900, 0], set: {kind: 1, reach: 70, pace: 3, join: 0.5, part: 18}}
  - {template: particle, count: 900, box: [1200, 900, 0], set: {kind: 2, reach: 95, pace: drive, join: 0.4, part: 26}}
camera: {azimuth: 0, elevation: 75}
