# Space colonisation, after Runions and others (2005), ACM Transactions on Graphics 24, 702.
# Each source picks its nearest node. A node buds toward those that picked it, and they vanish when a vein arrives.
name: Venation
description: Veins seek the sources of a hormone in a leaf, and thicken by what they carry.
watch: A few long veins come first. Finer ones fill the gaps, and the old ones thicken as they feed more.
try: Lower `sources` to 50, and only a bare twig grows, since there is little to seek.
seed: 4
steps: 520
look: paper
world: {ground: false}
parameters:
  sources: {default: 4000, min: 50, max: 8000, description: How many sources appear.}
  reach: {default: 30, min: 4, max: 60, description: From how far a source pulls.}
  murray: {default: 2.4, min: 2, max: 4, description: "The power of the radius that adds up at a fork."}
forms:
  leaf:
    formula: max(abs(x) - 34 * sin(180 * (z / 100) ^ 0.72) ^ 1.3, abs(y) - 0.05)
    min: [-35, -0.05, 0]
    max: [35, 0.05, 100]
links:
  vein:
    radius: 0.085 * load ^ (1 / murray)
    color: {ramp: ["#2c7a2a", "#6aa82f", "#e0b83c", "#a8432a"], over: log(load), from: 0, to: 6.5}
templates:
  dormant:   # a few sources wake early, and draw the main veins
    shape: none
    counters: {waking: 330 * random() ^ 0.18 - 110}
    rules: {when: {test: step > waking}, become: source}
  source:
    shape: none
    counters: {picked: -1}
    rules:
      - set: {picked: "nearest(node, other.id + 1, within=reach) - 1"}
      - {when: {sees: {node: {within: 0.9}}}, die: true}
  node:
    shape: none
    counters: {load: 1}
    let: {stride: "0.7 * unit(sum(source, unit(offset), within=reach, where=other.picked == id))"}
    rules:
      - set: {load: "1 + sum(outgoing(vein), other.load)"}
      - when: {test: "step % 2 and length(stride) and not sees(outgoing(vein), where=length(offset - stride) < 0.2)"}
        produce: {template: node, offset: stride, link: vein}
start: [{template: node, position: [0, 0, -8]}, {template: dormant, count: sources, fill: leaf}]
camera: {view: front}
