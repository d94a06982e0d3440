name: Empty ground
description: Ready-made agents and blocks, and room to build.

templates:
  sprout:
    description: Rises, and leaves wood behind it.
    size: 1.8
    color: "#6fae2e"
    lifespan: 50
    view: {max_distance: 7, min_distance: 2, max_angle: 45}
    flight: {preset: plain, max_velocity: 0.25, direction: 0.03, separation: 0.04, random: 0.05}
    rules:
      - produce: wood
  bird:
    description: Flocks with other birds, and trails pearls that fade.
    shape: cone
    size: [1.2, 1.2, 1.8]
    color: "#3a7bd5"
    view: {max_distance: 8, min_distance: 2, max_angle: 120}
    flight:
      preset: birds
      max_velocity: 0.5
      flocks_with: bird
      urges: [{pace: 0.5, weight: 0.3}, {around: z, weight: 0.02}, {toward: [0, 0, 18], weight: 0.025}]
    rules:
      - produce: pearl
  blank:
    description: Rises. Teach it rules of your own.
    size: 1.8
    color: "#e06aa5"
    lifespan: 50
    view: {max_distance: 7, min_distance: 2, max_angle: 45}
    flight: {preset: plain, max_velocity: 0.25, direction: 0.03, separation: 0.04, random: 0.05}
  wood: {description: Joins up into limbs., pose: joined, color: "#9a6238"}
  stone: {description: A big block., size: 2, color: "#9b9488"}
  leaf: {description: A block for building., shape: octahedron, size: 1.6, color: "#3f9b4b"}
  gem: {description: A block for building., shape: dodecahedron, size: 1.6, color: "#d1495b"}
  pearl: {description: Lasts 120 steps., shape: sphere, size: 0.8, color: "#f0b53a", lifespan: 120}

start: []

world:
  bounds: {min: [-22, -22, 0], max: [22, 22, 40]}
  limits: {agents: 2000, blocks: 100000}

camera: {azimuth: 20, elevation: 16, target: [0, 0, 16], distance: 98}
