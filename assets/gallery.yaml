# The gallery's groups and grammars in their order, with what each grammar is an example of.
start here:
  description: "The main idea is in each of these: a few simple rules, and nobody in charge."
  grammars:
    tree: "From the paper: a trace rule and a periodic fork; joined limbs"
    flock: Flocking with no rules at all
    ants-trails: "The `trails` mind: one scent to home and one to food"
    coral: Blocks with rules; weighted alternatives; inherited colour
    slime: A scent that is laid and followed
plants:
  description: Trees, leaves and other things that grow.
  grammars:
    willow: Droop that grows with age; links as strands; dying at the ground
    conifer: A counter that is handed down; whorls; random lifespans
    dandelion: Blocks that become agents; the golden angle; a rule that waits for a step
    vines: Mesh files as shapes, and as a form that agents sense; links
    branching: "From the paper: the L-system A → BBB, B → A, shaped by separation alone"
    shell: "No agents: scale and turn that add up; a pattern from a formula"
    venation: "Runions and others (2005): space colonisation; flow along a tree; links"
    differential-growth: Springs, and links that split; keeping inside a form
    dla: "Witten and Sander (1981): a fractal of random walkers that link where they touch"
    snowflake: Aggregation by touch; symmetry from offsets; no ground
structures:
  description: Buildings and ornaments that agents lay piece by piece.
  grammars:
    tower: Counters; turns that add up
    wall: "From the paper: one kind of agent that produces another"
    bridge: Steering toward a template; placing in the own frame
    vault: A grid of starts; the `clay` look; a camera inside the artefact
    hanging-vault: A woven net that finds its own shape; radius by tension; links
    pavilion: Flight on a surface; fibres that bundle by stigmergy; links
    lampshade: Growth on a surface, closed into cells; a smooth skin to print; links
    filigree: Turning by age; a counter for handedness; metal and glowing materials
    braid: Chasing a moving point; many joined lines from one rule
    trails: "From the paper: two products from one rule; circling an axis"
    gasket: A cellular automaton from lattice patterns
    circuit: Seeing blocks ahead; walls that remove; the `pixel` look
flocks:
  description: Birds, fish and particles that only heed their neighbours.
  grammars:
    predator: Consuming; energy; flight in a plane; fading trails
    starlings: "Ballerini and others (2008): seven nearest neighbours, and a hawk; a standard model"
    couzin: "Couzin and others (2002): swarm, torus and parallel group, with hysteresis; a standard model"
    vicsek: "Vicsek and others (1995): order that noise destroys; a standard model"
    boids-paper: The built-in flight, written out; a standard model
    cloud: "From the paper: flocking upward; a personal space that grows with age"
    swarm-chemistry: "Sayama (2009): one rule, with each kind's numbers in counters; a standard model"
    particle-life: "After Ventrella: forces that depend on both kinds; a standard model"
    vortex: Circling a bent axis; noise; streaks that fade
ants:
  description: Ants, termites and wasps that work together by the marks that they leave.
  grammars:
    ants-boids: The paper's ant colony, from cohesion to blocks that expire
    double-bridge: A choice weighted by scent, which settles on the shorter branch
    termites: A script that gathers chips into piles
    mosaic: Taking and dropping; counts in a chance; a world that wraps
    termite-mound: Walking on what is built; a chance that grows with a scent
    wasp-nest: Lattice patterns; stigmergy
    ant-city: Ants with production rules, and fliers that smell their roads
    ants-goals: "The `goals` mind: planned paths, hunger, births and piles that shrink"
    ants-scripted: The `script` mind; a text map; trails that stack
    ants-snapshots: "The `snapshots` mind: homing by landmarks"
    ants-trails-best: Settings that find the shortest path, and find it again round a new wall
    ants-trails-large: The same with few ants on a wide field; `include`
