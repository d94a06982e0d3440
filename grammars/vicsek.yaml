# Vicsek, Czirók, Ben-Jacob, Cohen and Shochet (1995), Physical Review Letters 75, 1226.
# Each bird takes the mean heading within a distance of 1, its own included, and errs by a random angle.
name: Vicsek
description: Birds that only copy their neighbours fly as one, until noise breaks the order.
watch: Colour shows the heading. Patches of one colour spread, until nearly all the birds agree.
try: Raise `noise` to 6.28, and the birds never agree. All the colours stay mixed.
seed: 1
steps: 90
look: dusk
parameters:
  noise: {default: 1, min: 0, max: 6.28, description: "The range of the error, in radians."}
  birds: {default: 400, min: 10, max: 40000, description: How many there are.}
  side: {default: 10, min: 3, max: 100, description: "The side of the square, which wraps."}
world: {bounds: {min: [0, 0, -1], max: [side, side, 1], edge: wrap}}
templates:
  bird:
    shape: cone
    size: [0.13, 0.13, 0.34]
    color: {base: "#f2704e", hue: "atan2(velocity.y, velocity.x)"}
    view: {max_distance: 1, max_angle: 180}
    let:
      heading: unit(velocity + sum(bird, other.velocity))
      error: noise * random(-0.5, 0.5) * 180 / pi
    flight: {velocity: "0.03 * rotated(heading, vector(0, 0, 1), error)", plane: xy}
start: {template: bird, count: birds, position: [side / 2, side / 2, 0], box: [side, side, 0],
        velocity: [0.03, 0, 0], turn: {yaw: 360 * random()}}
camera: {azimuth: 0, elevation: 70}
