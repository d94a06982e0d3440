# The five urges of Swarm Grammars GD, after Reynolds (1987), written out. `flight: {}` does the same, only faster.
name: Boids, written out
description: The paper's five urges as formulas, for changing the rule itself.
watch: The trails start apart, and join into ropes as the boids find each other.
try: Set `cohesion` to 0, and the trails no longer bunch. They rise side by side like grass.
seed: 1
steps: 70
look: paper
parameters:
  separation: {default: 0.4, min: 0, max: 1, description: The urge to leave those that are near.}
  alignment: {default: 0.7, min: 0, max: 1, description: The urge to match the others that it sees.}
  cohesion: {default: 0.7, min: 0, max: 1, description: The urge to join them.}
  whim: {default: 0.4, min: 0, max: 1, description: The urge to go a random way.}
  direction: {default: 0.1, min: 0, max: 1, description: The urge to go up.}
templates:
  boid:
    view: {min_distance: 1, max_distance: 6, max_angle: 1.4 rad}
    let:
      apart: mean(boid, -offset, within=1)
      match: mean(boid, other.velocity - velocity, beyond=1)
      join: mean(boid, offset, beyond=1)
      wander: random_direction()
      urge: separation * apart + alignment * match + cohesion * join + whim * wander + direction * vector(0, 0, 1)
    flight: {velocity: "limit(velocity + limit(urge, 0.25), 1)"}
    rules: {produce: trail}
  trail: {shape: cylinder, pose: joined, size: 0.25, color: {ramp: sunset, over: born, to: 70}}
start: {template: boid, count: 150, box: [50, 50, 0], position: [0, 0, 1]}
