"""Chooses how `composite` cuts up and respells a block, and writes the tree.

Each step imports what it needs only once it has work, so that a short file starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint, Offer, first_taker
from lsazip.codecs.composite.encoder import kinds
from lsazip.codecs.composite.format import ENCODINGS, CompositeFormat, CompositeNode, NodeMethod
from lsazip.codecs.utf_16 import to_utf_8, utf_16_encoding

if TYPE_CHECKING:
    from lsazip.codecs.composite.encoder.parts import PartRun

SMALLEST_BLOCK, LEAST_TO_CUT = 40, 20_000
LEAST_COPY = 16_000  # bytes, unless it goes on from another after an edit
MOST_LITERAL_SHARE = 0.8
MOST_NAME_SHARE = 0.7  # of FASTA or FASTQ: the lines that are neither bases nor scores
# Data below these sizes may not repay a node, so it is also coded as it stands.
SURE_SIZE = 16_000
SURE_SIZES: dict[int, int] = {
    NodeMethod.PARTS: 1_200_000,
    NodeMethod.LOWER_ESCAPES: 120_000,
    NodeMethod.UPPER_ESCAPES: 120_000,
    NodeMethod.SWAPPED_ESCAPES: 120_000,
}
FAST_DIVISOR = 8  # of those sizes, under `--fast`

# It returns None if it has nothing to do. It is given the steps that may follow it.
_Step = Callable[[bytes, Sequence["_Step"]], "CompositeNode | None"]


def offer(format: CompositeFormat, block: bytes, checkpoint: Checkpoint) -> Offer | None:
    if len(block) < SMALLEST_BLOCK:
        return None
    builder = TreeBuilder(format, checkpoint)
    tree = builder.transformed(block, builder.steps())
    if tree is None or not tree.is_within_limits():
        return None
    return Offer(tree.pack(), builder.is_sure(tree))


def _packed_size(node: CompositeNode) -> int:
    return len(node.pack())


class TreeBuilder:
    def __init__(self, format: CompositeFormat, checkpoint: Checkpoint) -> None:
        self.format, self.checkpoint = format, checkpoint

    def steps(self) -> list[_Step]:
        whole = [self.from_utf_16, self.without_repeats, self.as_sequences, self.cut]
        of_parts = [self.from_utf_16, self.as_sequences]  # which may show only after the cut
        return [*whole, *of_parts, self.unescaped, self.with_lines, self.in_latin]

    def transformed(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        for n_done, step in enumerate(steps if data else (), 1):
            self.checkpoint()
            if node := step(data, steps[n_done:]):
                return node
        return None

    def node(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode:
        if (node := self.transformed(data, steps)) is None:
            return self.leaf(data)
        return node if self.is_sure(node) else min(self.leaf(data), node, key=_packed_size)

    def is_sure(self, node: CompositeNode) -> bool:
        divisor = 1 if self.format.is_full else FAST_DIVISOR
        return node.size * divisor >= SURE_SIZES.get(node.method, SURE_SIZE)

    def leaf(self, data: bytes) -> CompositeNode:
        if len(data) > BLOCK_SIZE:
            from lsazip.codecs.composite.encoder.parts import PartRun

            half = len(data) // 2
            return self.parts(data, [PartRun(0, 0, half), PartRun(1, half, len(data))], ())
        methods = {codec: method for method, codec in self.format.members.items()}
        codec, payload = first_taker(methods, data, self.checkpoint) or (None, data)
        return CompositeNode(methods[codec] if codec else NodeMethod.STORED, len(data), (), payload)

    def parts(self, data: bytes, runs: list[PartRun], steps: Sequence[_Step]) -> CompositeNode:
        from lsazip.codecs.composite.encoder.parts import gather, pack_runs

        children = tuple(self.node(part, steps) for part in gather(data, runs))
        return CompositeNode(NodeMethod.PARTS, len(data), children, pack_runs(runs))

    def without_repeats(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        """Only for whole files that come twice. The models code shorter repeats for less."""
        if not kinds.has_long_repeats(data):
            return None
        from lsazip._core.encoders.repeat_finder import RepeatFinder

        copies, literals = RepeatFinder(len(data), len(data), LEAST_COPY).split(data)
        if len(literals) > MOST_LITERAL_SHARE * len(data):
            return None
        return CompositeNode(
            NodeMethod.COPIES, len(data), (self.leaf(copies), self.node(literals, steps))
        )

    def cut(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if len(data) < LEAST_TO_CUT:
            return None
        from lsazip.codecs.composite.encoder.parts import find_runs

        runs = find_runs(data, NodeMethod.ENGLISH in self.format.members)
        return self.parts(data, runs, steps) if runs else None

    def from_utf_16(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if (encoding := utf_16_encoding(data)) is None:
            return None
        (method,) = (method for method in ENCODINGS if ENCODINGS[method] == encoding)
        even = len(data) & ~1
        text = self.node(to_utf_8(data[:even], encoding), steps)
        return CompositeNode(method, len(data), (text,), data[even:])

    def as_sequences(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if len(data) > BLOCK_SIZE or not kinds.has_sequences(data):
            return None
        from lsazip._core.codecs.sequences.lines import code_lines
        from lsazip._core.encoders.sequence_lines import classify_lines

        line_kinds, text, score_counts = classify_lines(data)
        if len(text) > MOST_NAME_SHARE * len(data):
            return None
        names, encoder = self.node(text, steps), Encoder()
        coder = BitCoder(encoder, self.checkpoint)
        code_lines(coder, data, text, self.format.is_full, line_kinds, score_counts)
        return CompositeNode(NodeMethod.SEQUENCES, len(data), (names,), encoder.finish())

    def unescaped(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if (method := kinds.escape_method(data)) is None:
            return None
        from lsazip._core.codecs.composite.escapes import unescape

        text = unescape(data, method == NodeMethod.UPPER_ESCAPES)
        return CompositeNode(method, len(data), (self.node(text, steps),))

    def with_lines(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if not kinds.has_escaped_lines(data):
            return None
        from lsazip._core.codecs.composite.escapes import swap_escapes

        return CompositeNode(
            NodeMethod.SWAPPED_ESCAPES, len(data), (self.node(swap_escapes(data), steps),)
        )

    def in_latin(self, data: bytes, steps: Sequence[_Step]) -> CompositeNode | None:
        if self.format.has_own_prior or not (letters := kinds.other_alphabet(data)):
            return None
        from lsazip._core.codecs.composite.alphabets import swap_letters

        text = swap_letters(data, letters)
        return CompositeNode(NodeMethod.ALPHABET, len(data), (self.node(text, steps),), letters)
