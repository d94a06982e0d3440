# Particle Life, after Jeffrey Ventrella's Clusters, with the force of Tom Mohr's version.
# All particles push apart within 1. From there to 4 they pull or push by their kinds, and not both ways alike.
name: Particle Life
description: Particles of five kinds, each drawn to the next and shy of the last, form cells that chase each other.
watch: Particles of one colour clump together, and each clump runs after another colour.
try: Set `cling` to -1, and each particle shuns its own kind. No clumps form at all.
seed: 1
steps: 400
look: dusk
parameters:
  cling: {default: 0.8, min: -1, max: 1, description: The pull toward a particle's own kind.}
  chase: {default: 0.4, min: -1, max: 1, description: The pull toward the next kind.}
  shy: {default: -0.2, min: -1, max: 1, description: The pull toward the kind before.}
world: {bounds: {min: [-32, -24, -1], max: [32, 24, 1], edge: wrap}}
templates:
  particle:
    shape: sphere
    size: 0.5
    counters: [kind, prey]
    color: {palette: ["#ff5d5d", "#ffc93c", "#4ee08a", "#3cb9ff", "#c77dff"], over: kind}
    view: {max_distance: 4, max_angle: 180}
    let:
      push: sum(particle, (distance - 1) * unit(offset), within=1)
      pull: sum(particle, (cling * (other.kind == kind) + chase * (other.kind == prey) + shy * (other.prey == kind))
        * (1 - abs(distance - 2.5) / 1.5) * unit(offset), beyond=1)
    flight: {velocity: 0.7 * velocity + 0.06 * (push + 0.09 * pull)}
start: {template: particle, count: 3000, box: [64, 48, 0], set: {kind: index % 5, prey: (index + 1) % 5}}
camera: {azimuth: 0, elevation: 75}
