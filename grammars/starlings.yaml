# After Ballerini and others (2008), PNAS 105, 1232. To heed all within a distance, set mates to 1000 and reach to 2.7.
name: Starlings
description: A hawk tears through a flock, which closes again because each bird follows its seven nearest.
watch: Birds turn orange with fear as the hawk dives in. The flock bends round it and holds together.
try: Lower `reach` to 1, and the birds lose touch. Stragglers scatter behind the hawk.
steps: 85
look: mist
world: {ground: false}
parameters:
  mates: {default: 7, min: 1, max: 1000, description: How many neighbours a starling heeds.}
  reach: {default: 1000, min: 1, max: 1000, description: How far away they may be.}
  wobble: {default: 0.03, min: 0, max: 0.5, description: The error in its heading.}
  roost: {default: 0.0006, min: 0, max: 0.005, description: The pull that keeps the flock near home.}
templates:
  starling:
    shape: cone
    size: [1, 0.35, 1.2]
    color: {ramp: ["#1d2440", "#7a4a8c", "#f2a03d"], over: fear, to: 0.4}
    counters: [fear]
    view: {max_distance: reach, max_angle: 180}
    let: {follow: "mean(starling, other.velocity + 0.08 * (distance - 2.4) * unit(offset), nearest=mates)",
          flee: "0.5 * sum(hawk, (distance / 10 - 1) * unit(offset), within=10)"}
    flight: {velocity: 0.6 * unit(velocity + follow + flee - roost * position + wobble * random_direction())}
    rules: {set: {fear: "max(0.96 * fear, 2 * length(flee))"}}
  hawk: {shape: cone, size: [3.5, 1, 3], color: crimson, view: {max_distance: 1000, max_angle: 180},
         flight: {velocity: "turned(velocity, mean(starling, offset), 4)"}}
start: [{template: starling, count: 2000, position: [0, -30, 0], box: [44, 36, 8], velocity: [0.6, 0, 0]},
        {template: hawk, position: [90, 0, 9], velocity: [-1, 0, 0]}]
camera: {elevation: 45}
