"""What a peer is, and how it is timed."""

import time
from collections.abc import Callable
from dataclasses import dataclass

Work = Callable[[], object]


@dataclass(frozen=True)
class Peer:
    """One library's way of doing one of `echobench speed`'s workloads."""

    workload: str
    library: str
    prepare: Callable[[], Work]
    """Makes the inputs and compiles, which is not timed. Import the library in here."""


def seconds(work: Work) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
