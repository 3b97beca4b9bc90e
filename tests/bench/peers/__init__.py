"""The peers of stnc.

Each module has `prepare(problem, arguments)`, which gives the variants to try: none if the peer
cannot express the problem. A peer keeps its fields in the layout that suits it, and is not timed
for compiling, tuning, or moving data into and out of that layout.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Peer:
    title: str
    # Imported only in the peer's own process.
    module: str
    package: str | None = None


PEERS = {
    "c": Peer("plain C", "bench.peers.plain_c"),
    "devito": Peer("Devito", "bench.peers.with_devito", "devito"),
    "halide": Peer("Halide", "bench.peers.with_halide", "halide"),
}
