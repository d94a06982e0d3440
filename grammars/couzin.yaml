# Couzin, Krause, James, Ruxton and Franks (2002), Journal of Theoretical Biology 218, 1.
# A fish avoids those within 1. With none so near, it aligns with those within `zone` and joins those beyond.
name: Couzin
description: One number turns a swarm of fish into a torus, and that into a parallel school.
watch: The fish begin to circle an empty middle, although no rule speaks of a circle.
try: Raise `zone` to 8, and all the fish swim one way. At 1 they are a swarm with no order.
seed: 1
steps: 900
look: abyss
world: {ground: false}
parameters:
  zone: {default: 3, min: 1, max: 12, description: "How far a fish aligns: 1 is a swarm, 3 a torus, 8 a school."}
  wobble: {default: 0.05, min: 0, max: 0.3, description: "The error in its heading, in radians."}
  fishes: {default: 100, min: 10, max: 2000, description: How many there are.}
templates:
  fish:
    shape: cone
    size: [0.35, 0.55, 1.3]
    color: {base: "#27b5c4", hue: 50 * ahead.x}
    view: {min_distance: 1, max_distance: zone + 13, max_angle: 135}
    let:
      avoid: sum(fish, -unit(offset), within=1)
      school: sum(fish, unit(other.velocity), beyond=1, within=zone)
      join: sum(fish, unit(offset), beyond=zone)
      wish: avoid if length(avoid) else unit(unit(velocity) + school) * (length(school) > 0) + unit(join)
    flight: {velocity: "turned(velocity, unit(wish) + wobble * random_direction(), 4)"}
start: {template: fish, count: fishes, spread: 6, launch: 0.3, jitter: 180}
