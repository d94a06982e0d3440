"""For each line of input, a grammar and a number of steps in JSON, this program prints the seconds of a step.

It runs with any release of sgsandbox, so it imports nothing else of the project.
"""

import json
import sys
import time

import sgsandbox as sg

for line in sys.stdin:
    source, steps = json.loads(line)
    world = sg.World(sg.loads(source) if "templates" in source else sg.load(source))
    world.step()
    start = time.perf_counter()
    world.step(steps)
    print((time.perf_counter() - start) / steps, flush=True)
