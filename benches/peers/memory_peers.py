"""The peer for the memory function."""

from contract import Peer, Work
from reservoir_peers import RIDGE, noise, reservoirpy_node

UNITS, STEPS, LAGS = 100, 100_000, 300


def memory_reservoirpy() -> Work:
    from reservoirpy.nodes import Ridge
    from reservoirpy.observables import memory_capacity

    series, node = noise(STEPS), reservoirpy_node(UNITS, 1.0, 1)
    node.initialize(series)
    model = node >> Ridge(ridge=RIDGE)
    return lambda: memory_capacity(model, k_max=LAGS, as_list=True, series=series)


PEERS = [Peer("memory", "ReservoirPy", memory_reservoirpy)]
