"""A ReservoirPy node, speaking echobench's program protocol."""

import json
import sys

import numpy as np
from reservoirpy.nodes import Reservoir

for line in sys.stdin.buffer:
    request = json.loads(line)
    if request["op"] == "build":
        units, inputs, p = request["units"], request["inputs"], request["parameters"]
        node = Reservoir(
            units,
            sr=p["spectral_radius"],
            lr=p["leak_rate"],
            input_scaling=p["input_scaling"],
            input_connectivity=p["input_connectivity"],
            bias=np.random.default_rng(request["seed"]).normal(0, p["bias_scaling"], units),
            seed=request["seed"],
        )
        node.initialize(np.zeros((1, inputs)))
    elif request["op"] == "reset":
        node.reset()
    elif request["op"] == "run":
        block = np.frombuffer(sys.stdin.buffer.read(8 * request["steps"] * inputs), "<f8").reshape(-1, inputs)
        states = node.run(block)
        sys.stdout.buffer.write(json.dumps(states.shape).encode() + b"\n" + states.astype("<f8").tobytes())
        sys.stdout.buffer.flush()
