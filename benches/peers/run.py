"""Times each workload in echobench and in its peers, in alternating rounds on one core.

Every `*_peers.py` beside this file lists its `PEERS`. A library that is not installed is left out.
"""

import argparse
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path

from contract import Peer, Work, seconds


def use_one_core() -> None:
    """Must run before the peers' modules are imported."""
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[name] = "1"
    os.environ["JAX_ENABLE_X64"] = "1"
    os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"
    if sys.platform == "linux":
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def all_peers() -> list[Peer]:
    modules = sorted(Path(__file__).parent.glob("*_peers.py"))
    return [peer for path in modules for peer in importlib.import_module(path.stem).PEERS]


def our_seconds(binary: Path, workload: str) -> float:
    # The first of the two runs warms the caches, which a peer keeps between rounds.
    command = [str(binary), "speed", workload, "--json", "--repeats", "2"]
    return float(json.loads(subprocess.check_output(command))["seconds"])


def compare(binary: Path, workload: str, peers: list[Peer], rounds: int) -> None:
    works: dict[str, Work] = {}
    for peer in peers:
        try:
            works[peer.library] = peer.prepare()
        except ModuleNotFoundError as error:
            print(f"{workload}: {peer.library} left out: {error}", file=sys.stderr)
    if not works:
        return
    ours = float("inf")
    theirs = dict.fromkeys(works, float("inf"))
    for _ in range(rounds):
        ours = min(ours, our_seconds(binary, workload))
        for library, work in works.items():
            theirs[library] = min(theirs[library], seconds(work), seconds(work))
    ranking = sorted(theirs.items(), key=lambda entry: entry[1])
    others = ", ".join(f"{library} {time:.3g}" for library, time in ranking)
    print(f"| `{workload}` | {ours:.3g} | {others} | {ranking[0][1] / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help="default: all")
    parser.add_argument("--binary", type=Path, default=Path("target/release/echobench"))
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    use_one_core()
    peers = all_peers()
    known = list(dict.fromkeys(peer.workload for peer in peers))
    if unknown := set(arguments.workloads) - set(known):
        parser.error(f"unknown workload {min(unknown)}; choose from {', '.join(known)}")
    print("| Workload | echobench (s) | Peers (s) | Ratio to the fastest |\n|---|---|---|---|")
    for workload in arguments.workloads or known:
        compare(arguments.binary, workload, [peer for peer in peers if peer.workload == workload], arguments.rounds)


if __name__ == "__main__":
    main()
