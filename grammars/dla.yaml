# Diffusion-limited aggregation, after Witten and Sander (1981), Physical Review Letters 47, 1400.
# A walker leaps as far as is sure to be empty, which has the same end as many small random steps.
name: DLA
description: Random walkers stick where they first touch, and a fractal tree grows toward them.
watch: The tips catch the unseen walkers first, so they race ahead and the gaps stay empty.
try: Set `depth` to 0, and the tree grows flat, like frost on a window.
seed: 1
steps: 1400
look: noir
world: {ground: false}

parameters:
  limbs: {default: 4000, min: 100, max: 20000, description: About how many walkers come.}
  depth: {default: 1, min: 0, max: 1, description: "1 grows in space, with a dimension of 2.5; 0 grows flat, with 1.7."}

links:
  limb:
    radius: 0.12 * load ^ 0.23
    color: {ramp: ["#16407a", "#1f9bb0", "#8fe3cf", "#fff3c4"], over: -log(load), from: -6, to: 0}

templates:
  walker:
    shape: none
    view: {max_distance: 1e6, max_angle: 180}
    let:
      gap: nearest(knot, distance)
      way: unit(vector(normal(0, 1), normal(0, 1), depth * normal(0, 1)))
      outside: 5 + 1.6 * id ^ (0.59 - 0.19 * depth)   # a radius that holds the tree
    flight: {velocity: "outside * way - position if age == 1 or gap > 3 * outside else max(gap - 1, 0.3) * way"}
    rules:
      - when: {age: {min: 2}}
        link: {kind: limb, from: knot, within: 1.1}
        become: knot
  knot:
    shape: none
    counters: {load: 1}
    rules:
      - set: {load: "1 + sum(outgoing(limb), other.load)"}
      - when: {age: 1, test: id < limbs}
        produce: {template: walker, count: 1 + (id % 8 == 0)}

start: [knot, {template: walker, count: 80}]
