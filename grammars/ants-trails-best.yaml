# The scene and the ants of ants-trails, with three settings changed. A diagonal move costs no more scent than a
# straight one, laden ants never stray, and the scents fade fast enough for a blocked trail to be forgotten.
name: Ant trails, tuned
description: The same ants with better settings find the shortest path, and find it again when a wall cuts it.
watch: At step 5,000 a red wall cuts the trail. Within a few hundred steps the ants find a way round.
try: Set `evaporation` to 0, and the old trail is never forgotten. The ants jam at the wall.
seed: 1
steps: 7000
look: dusk
include: ants-trails

parameters:
  evaporation: {default: 0.1, min: 0, max: 0.3, description: The part of each scent that is lost in a step.}
  wall_step: {default: 5000, min: 0, max: 20000, description: The step at which a wall is drawn across the trail.}

scents:
  to-home: {evaporation: evaporation, color: "#19c8b0", full: 0.3, contrast: 0.2}
  to-food: {evaporation: evaporation, color: "#ff7a30", full: 0.0001, contrast: 0.12}

templates:
  ant:
    size: 2
    color: "#40201a"
    mind: {trails: {diagonal_cut_down: 0.9, laden_stray: 0}}
  wall: {role: fixed, size: [1, 1, 4], color: "#c2453a"}

terrain:
  size: [100, 100]
  shapes:
    - {template: rock, at: [45, 25], radii: [6 / 0.707 / sqrt(2), 32 / 0.707 / sqrt(2)], angle: 45}
    - {template: rock, at: [35, 70], radii: [6 / 0.707 / sqrt(2), 32 / 0.707 / sqrt(2)], angle: 45}
    - {template: nest, at: [75, 75]}
    - {template: food, at: [25, 25]}

start:
  - {template: wall, position: [60, 40, 0], grid: [1, 51, 1], step: wall_step}

camera: {azimuth: 35, elevation: 45, target: [53, 50, 0], distance: 125}
