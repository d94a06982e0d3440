# The model of ants-trails in the scene of krABMaga's ants_foraging: four times the ground for a tenth of the ants.
name: Ant trails, large
description: A hundred ants on a wide field take thousands of steps to join the nest to the food.
watch: For thousands of steps nothing comes home. Then one thin trail joins the nest to the food.
try: Raise `ants` to about 1,000, and the trail is busy by step 4,000, when a hundred have hardly begun.
seed: 1
steps: 10000
look: dusk
include: ants-trails

parameters:
  ants: {default: 100, min: 1, max: 3000, description: How many start on the nest.}

scents:
  to-home: {evaporation: evaporation, color: "#9a5cff", full: 0.01, contrast: 0.16}
  to-food: {evaporation: evaporation, color: "#ffab2e", full: 0.001, contrast: 0.16}

templates:
  food: {role: food, shape: icosahedron, size: 11, color: "#6fc02a", material: glowing}
  nest: {role: nest, shape: cone, size: [12, 12, 7], color: "#b5763f"}
  ant: {size: 7, color: "#40201a", mind: trails}

terrain:
  size: [200, 200]
  shapes:
    - {template: rock, at: [100, 145], radii: [6 / 0.407 / sqrt(2), 32 / 0.407 / sqrt(2)], angle: 45}
    - {template: rock, at: [90, 55], radii: [6 / 0.407 / sqrt(2), 32 / 0.407 / sqrt(2)], angle: 45}
    - {template: nest, at: [175, 175]}
    - {template: food, at: [25, 25]}
    - {template: ant, at: nest, count: ants}

camera: {azimuth: 45, elevation: 42, target: [112, 88, 0], distance: 315}
