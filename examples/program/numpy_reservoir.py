"""A leaky network of sine units, speaking echobench's program protocol."""

import json
import sys

import numpy as np

for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["op"] == "build":
        units, inputs, p = request["units"], request["inputs"], request["parameters"]
        rng = np.random.default_rng(request["seed"])
        weights = rng.normal(0, p["spectral_radius"] / np.sqrt(units), (units, units))
        input_weights = rng.normal(0, p["input_scaling"], (inputs, units))
        bias = rng.normal(0, p["bias_scaling"], units)
    elif request["op"] == "reset":
        state = np.zeros(units)
    elif request["op"] == "run":
        block = np.frombuffer(sys.stdin.buffer.read(8 * request["steps"] * inputs), "<f8").reshape(-1, inputs)
        states = block @ input_weights + bias
        for row in states:
            row[:] = state = state + p["leak_rate"] * (np.sin(weights @ state + row) - state)
        sys.stdout.buffer.write(json.dumps(states.shape).encode() + b"\n" + states.astype("<f8").tobytes())
        sys.stdout.buffer.flush()
