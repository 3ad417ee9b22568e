"""Samples of a block, by which encoders choose. A block always gives the same ones."""

from __future__ import annotations

_LONGEST_SKIP = 400  # bytes, to reach the start of a line


def spread(block: bytes, size: int, piece: int, phase: float = 0.5) -> bytes:
    """About `size` bytes, in evenly spaced pieces that are whole lines where lines are short.

    Samples of different `phase`, from 0 to 1, take their pieces from different places.
    """
    if 2 * size > len(block):
        return block
    step = len(block) // max(size // piece, 1)
    starts = range(int(phase * (step - piece)), len(block) - piece, step)
    view, find = memoryview(block), block.find
    edges = [find(b"\n", at, at + _LONGEST_SKIP) + 1 or at for s in starts for at in (s, s + piece)]
    return b"".join([view[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])
