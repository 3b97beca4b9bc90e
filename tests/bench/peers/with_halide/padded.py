"""Fields with ghost cells. Halide's own boundary rules turn an edge tile's loads into gathers."""

from typing import Any, Literal

import halide as hl
import numpy as np

from bench.arrays import CACHE_LINE, Array, Shape, aligned_copy

Rule = Literal["constant", "wrap", "symmetric"]


class Padded:
    def __init__(self, field: Array, halo: int, rule: Rule) -> None:
        # Rows start on a cache line, and have room for loops that are rounded up to whole vectors.
        line = CACHE_LINE // field.itemsize
        before = halo + -halo % line
        after = before + line + -field.shape[-1] % line
        widths = [(halo, halo)] * (field.ndim - 1) + [(before, after)]
        self.memory = aligned_copy(np.pad(field, widths, rule))
        self.origin = [first for first, _ in widths]
        self.interior = self.corner(field.shape)
        self.ghosts = [] if rule == "constant" else self._ghosts(halo, rule)

    def corner(self, shape: Shape) -> Array:
        bounds = zip(self.origin, shape, strict=True)
        return self.memory[tuple(slice(first, first + n) for first, n in bounds)]

    def _ghosts(self, halo: int, rule: Rule) -> list[tuple[Array, Array]]:
        """Each slab of ghost cells, with the cells that it shows."""
        pairs: list[tuple[Array, Array]] = []
        for axis, (first, n) in enumerate(zip(self.origin, self.interior.shape, strict=True)):
            slabs, end = self.memory.swapaxes(0, axis), first + n
            low, high = slabs[first : first + halo], slabs[end - halo : end]
            shown = (high, low) if rule == "wrap" else (low[::-1], high[::-1])
            pairs += zip((slabs[first - halo : first], slabs[end : end + halo]), shown, strict=True)
        return pairs

    def fill_ghosts(self) -> None:
        for ghosts, shown in self.ghosts:
            ghosts[...] = shown

    def buffer(self) -> Any:
        buffer = hl.Buffer(self.memory)
        buffer.set_min([-first for first in reversed(self.origin)])
        return buffer
