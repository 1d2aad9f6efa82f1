"""Peers for driving a reservoir, and for whole trials."""

from functools import partial
from typing import Any

import numpy as np
from contract import Peer, Work

RADIUS = 0.9
INPUT_SCALING = 0.3
RIDGE = 1e-6
WASHOUT = 100
PREDICTED = 5000


def noise(steps: int) -> Any:
    return np.random.default_rng(2).standard_normal((steps, 1))


def drive_jax(units: int, density: float, steps: int) -> Work:
    import jax
    import jax.numpy as jnp

    rng = np.random.default_rng(1)
    weights = rng.standard_normal((units, units)) * (rng.random((units, units)) < density)
    weights *= RADIUS / np.abs(np.linalg.eigvals(weights)).max()
    input_weights, bias = INPUT_SCALING * rng.standard_normal((2, units))
    # Rows padded to equal length and gathered: faster on a CPU than jax.experimental.sparse.
    columns = np.argsort(weights == 0, axis=1)[:, : np.count_nonzero(weights, axis=1).max()]
    values = np.take_along_axis(weights, columns, axis=1)

    def step(state: Any, value: Any) -> tuple[Any, Any]:
        recurrent = weights @ state if density == 1 else (values * state[columns]).sum(axis=1)
        state = jnp.tanh(recurrent + input_weights * value + bias)
        return state, state

    run = jax.jit(lambda inputs: jax.lax.scan(step, jnp.zeros(units), inputs)[1])
    inputs = jnp.asarray(noise(steps))
    run(inputs).block_until_ready()
    return lambda: run(inputs).block_until_ready()


def reservoirpy_node(units: int, density: float, seed: int) -> Any:
    from reservoirpy.nodes import Reservoir

    return Reservoir(
        units, sr=RADIUS, rc_connectivity=density, input_scaling=INPUT_SCALING, input_connectivity=1.0, seed=seed
    )


def drive_reservoirpy(units: int, density: float, steps: int) -> Work:
    node, inputs = reservoirpy_node(units, density, 1), noise(steps)
    node.initialize(inputs)
    return lambda: node.run(inputs)


def rclib_model(units: int, density: float, seed: int) -> Any:
    from rclib import ESN, readouts, reservoirs

    model = ESN()
    model.add_reservoir(
        reservoirs.RandomSparse(units, RADIUS, density, input_scaling=INPUT_SCALING, include_bias=True, seed=seed)
    )
    model.set_readout(readouts.Ridge(RIDGE, include_bias=True))
    return model


def drive_rclib(units: int, density: float, steps: int) -> Work:
    """rclib runs a series in compiled code only through `predict`, which adds one dot product a step."""
    model, inputs = rclib_model(units, density, 1), noise(steps)
    model.fit(inputs[:200], inputs[:200])
    return lambda: model.predict(inputs)


def trial_data(fitted: int) -> tuple[Any, Any, Any]:
    inputs = np.random.default_rng(2).uniform(0, 0.5, (fitted + PREDICTED, 1))
    return inputs[:fitted], (inputs * np.roll(inputs, 9))[:fitted], inputs[fitted:]


def trials_reservoirpy(count: int, units: int, density: float, fitted: int) -> Work:
    from reservoirpy.nodes import Ridge

    inputs, targets, test = trial_data(fitted)

    def trial(seed: int) -> Any:
        # Node by node, which is faster than a Model.
        node = reservoirpy_node(units, density, seed)
        return Ridge(ridge=RIDGE).fit(node.run(inputs), targets, warmup=WASHOUT).run(node.run(test))

    return lambda: [trial(seed) for seed in range(count)]


def trials_rclib(count: int, units: int, density: float, fitted: int) -> Work:
    import rclib  # noqa: F401

    inputs, targets, test = trial_data(fitted)

    def trial(seed: int) -> Any:
        model = rclib_model(units, density, seed)
        model.fit(inputs, targets, washout_len=WASHOUT)
        return model.predict(test)

    return lambda: [trial(seed) for seed in range(count)]


PEERS = [
    Peer(workload, library, partial(drive, *size))
    for workload, size in {"drive-dense": (100, 1.0, 100_000), "drive-sparse": (1000, 0.01, 20_000)}.items()
    for library, drive in {"JAX": drive_jax, "ReservoirPy": drive_reservoirpy, "rclib": drive_rclib}.items()
] + [
    Peer(workload, library, partial(trials, *size))
    for workload, size in {"trial-small": (20, 100, 0.1, 5000), "trial-large": (1, 2000, 0.01, 10_000)}.items()
    for library, trials in {"ReservoirPy": trials_reservoirpy, "rclib": trials_rclib}.items()
]
