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
    # Its first run is as fast as any, so a long one is not repeated.
    starts_warm: bool = False


PEERS = {
    "c": Peer("plain C", "bench.peers.plain_c"),
    "devito": Peer("Devito", "bench.peers.with_devito", "devito"),
    "halide": Peer("Halide", "bench.peers.with_halide", "halide"),
}

SPARSE_PEERS = {
    "c": Peer("plain C", "bench.sparse.peers.plain_c"),
    "scipy": Peer("SciPy", "bench.sparse.peers.with_scipy", starts_warm=True),
    "mkl": Peer("MKL", "bench.sparse.peers.with_mkl", "mkl"),
    "dense": Peer("dense stnc", "bench.sparse.peers.dense"),
}

TITLES = {name: peer.title for name, peer in (PEERS | SPARSE_PEERS).items()}
