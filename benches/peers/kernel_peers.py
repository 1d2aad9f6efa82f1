"""Peers for the arcsine kernel matrix."""

from typing import Any

import numpy as np
from contract import Peer, Work

ROWS, COLUMNS, DEPTH = 500, 5000, 50
TWO_SIGMA_SQUARED = 0.9**2 * np.pi / 2
BLOCK_ROWS = 4
"""A block of the matrix and its scratch copy stay in the cache for the whole depth."""


def windows() -> tuple[Any, Any]:
    rng = np.random.default_rng(1)
    return rng.standard_normal((DEPTH, ROWS)), rng.standard_normal((DEPTH, COLUMNS))


def gains(frames: Any) -> Any:
    """The self terms, once for each window."""
    own, result = np.zeros(frames.shape[1]), np.empty_like(frames)
    for step, frame in enumerate(frames):
        g = 1 + TWO_SIGMA_SQUARED * (own + frame**2)
        own = 2 / np.pi * np.arcsin(1 - 1 / g)
        result[step] = np.sqrt(TWO_SIGMA_SQUARED / g)
    return result


def gram_numpy() -> Work:
    rows, columns = windows()

    def work() -> Any:
        # The factor 2/pi moves into the inputs and gains, which saves a pass over the matrix.
        row_gains, column_gains, scaled = 2 / np.pi * gains(rows), gains(columns), np.pi / 2 * rows
        matrix, scratch = np.zeros((ROWS, COLUMNS)), np.empty((BLOCK_ROWS, COLUMNS))
        for first in range(0, ROWS, BLOCK_ROWS):
            part = slice(first, first + BLOCK_ROWS)
            block = matrix[part]
            for step in range(DEPTH):
                block += np.multiply(scaled[step, part, None], columns[step], out=scratch)
                block *= row_gains[step, part, None]
                block *= column_gains[step]
                np.arcsin(block, out=block)
        return 2 / np.pi * matrix

    return work


def gram_jax() -> Work:
    import jax
    import jax.numpy as jnp

    def step(kappa: Any, frames: tuple[Any, ...]) -> tuple[Any, None]:
        row, column, row_gain, column_gain = frames
        return 2 / np.pi * jnp.arcsin((kappa + jnp.outer(row, column)) * jnp.outer(row_gain, column_gain)), None

    rows, columns = windows()
    run = jax.jit(lambda *frames: jax.lax.scan(step, jnp.zeros((ROWS, COLUMNS)), frames)[0])

    def work() -> Any:
        return run(rows, columns, gains(rows), gains(columns)).block_until_ready()

    work()
    return work


PEERS = [Peer("gram", "NumPy", gram_numpy), Peer("gram", "JAX", gram_jax)]
