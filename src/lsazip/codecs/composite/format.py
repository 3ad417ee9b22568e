"""The payload: a tree whose leaves are other codecs' payloads, and whose nodes join their data.

docs/internals/composite.md specifies it.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from lsazip.codecs.codec import BLOCK_SIZE, Checkpoint, Codec
from lsazip.codecs.utf_16 import from_utf_8
from lsazip.errors import DamagedError
from lsazip.varint import pack_varint, unpack_varint

MOST_DEPTH = 8  # of nodes, from the root to a leaf
MOST_NODES = 128
MOST_CHILDREN = 15
MOST_RUNS = 4096  # in a node of parts


class NodeMethod(IntEnum):
    STORED = 0
    WORDS = 1
    FIELDS = 2
    ENGLISH = 3
    PARTS = 4
    COPIES = 5
    UTF_16_LE = 6
    UTF_16_BE = 7
    LOWER_ESCAPES = 8
    UPPER_ESCAPES = 9
    SWAPPED_ESCAPES = 10
    SEQUENCES = 11
    ALPHABET = 12


ENCODINGS: dict[int, str] = {NodeMethod.UTF_16_LE: "utf-16-le", NodeMethod.UTF_16_BE: "utf-16-be"}


class CompositeNode(NamedTuple):
    method: int
    size: int  # of the data that it stands for
    children: tuple[CompositeNode, ...] = ()
    content: bytes = b""

    def pack(self) -> bytes:
        pieces = [bytes([len(self.children) << 4 | self.method])]
        for child in self.children:
            packed = child.pack()
            pieces += pack_varint(child.size), pack_varint(len(packed)), packed
        return b"".join([*pieces, self.content])

    def walk(self) -> Iterator[CompositeNode]:
        yield self
        for child in self.children:
            yield from child.walk()

    def depth(self) -> int:
        return 1 + max((child.depth() for child in self.children), default=0)

    def is_within_limits(self) -> bool:
        """Whether decoding takes time and memory in proportion to the root's size."""
        nodes = list(self.walk())
        leaves = [node.size for node in nodes if not node.children]
        return (
            len(nodes) <= MOST_NODES
            and self.depth() <= MOST_DEPTH
            and sum(node.size for node in nodes) <= largest_total(self.size)
            and max(node.size for node in nodes) <= largest_node(self.size)
            and sum(leaves) <= largest_node(self.size)
            and max(leaves) <= BLOCK_SIZE
        )


def largest_node(size: int) -> int:
    """UTF-8 may take half as much again as UTF-16."""
    return 13 * size // 8 + 256


def largest_total(size: int) -> int:
    return 4 * largest_node(size)


def unpack_tree(payload: bytes, size: int) -> CompositeNode:
    n_nodes = 0

    def unpack(packed: memoryview, size: int, depth: int) -> CompositeNode:
        nonlocal n_nodes
        n_nodes += 1
        if not packed or depth > MOST_DEPTH or n_nodes > MOST_NODES:
            raise _damaged("its tree is cut short, or too large")
        children, at = [], 1
        for _ in range(packed[0] >> 4):
            child_size, at = unpack_varint(packed, at)
            length, at = unpack_varint(packed, at)
            if at + length > len(packed):
                raise _damaged("its tree is cut short, or too large")
            children.append(unpack(packed[at : at + length], child_size, depth + 1))
            at += length
        return CompositeNode(packed[0] & 15, size, tuple(children), bytes(packed[at:]))

    tree = unpack(memoryview(payload), size, 1)
    if not tree.is_within_limits():
        raise _damaged("its parts are too large for it")
    return tree


class CompositeFormat(NamedTuple):
    members: Mapping[int, Codec]  # by method, in the order in which they are offered a leaf
    is_full: bool  # whether sequences get all their contexts
    has_own_prior: bool = False  # which knows its language as it is spelled

    def decode(self, node: CompositeNode, checkpoint: Checkpoint) -> bytes:
        parts = [self.decode(child, checkpoint) for child in node.children]
        checkpoint()
        data = self._join(node, parts, checkpoint)
        if len(data) != node.size:
            raise _damaged("a part is not of the size that it declares")
        return data

    def _join(self, node: CompositeNode, parts: list[bytes], checkpoint: Checkpoint) -> bytes:
        match node.method, parts, node.content:
            case NodeMethod.STORED, [], content:
                return content
            case method, [], payload if method in self.members and node.size:
                return self.members[method].decode(payload, node.size, checkpoint)
            case NodeMethod.PARTS, _, runs:
                return _interleave(parts, runs)
            case NodeMethod.COPIES, [copies, literals], b"":
                from lsazip._core.codecs.repeats.window import Window

                return Window(max(node.size, 1)).expand(copies, literals, node.size)
            case method, [text], odd_byte if method in ENCODINGS and len(odd_byte) < 2:
                return from_utf_8(text, ENCODINGS[method]) + odd_byte
            case NodeMethod.LOWER_ESCAPES | NodeMethod.UPPER_ESCAPES as method, [text], b"":
                from lsazip._core.codecs.composite.escapes import escape

                return escape(text, method == NodeMethod.UPPER_ESCAPES, node.size)
            case NodeMethod.SWAPPED_ESCAPES, [text], b"":
                from lsazip._core.codecs.composite.escapes import swap_escapes

                return swap_escapes(text)
            case NodeMethod.ALPHABET, [text], letters:
                from lsazip._core.codecs.composite.alphabets import swap_letters

                return swap_letters(text, letters)
            case NodeMethod.SEQUENCES, [text], _ if node.size <= BLOCK_SIZE:
                return self._read_sequences(node, text, checkpoint)
        raise _damaged("a part has an unknown method, or what its method does not take")

    def _read_sequences(self, node: CompositeNode, text: bytes, checkpoint: Checkpoint) -> bytes:
        from lsazip._core.codecs.sequences.lines import code_lines
        from lsazip._core.mixing.bit_coder import BitCoder
        from lsazip._core.runtime.range_coder import Decoder

        decoder = Decoder(node.content)
        data = code_lines(BitCoder(decoder, checkpoint), bytes(node.size), text, self.is_full)
        decoder.finish()
        return data


def _interleave(parts: list[bytes], runs: bytes) -> bytes:
    pieces: list[memoryview] = []
    rests, at = [memoryview(part) for part in parts], 0
    while at < len(runs):
        part, (length, at) = runs[at], unpack_varint(runs, at + 1)
        if part >= len(parts) or length > len(rests[part]) or len(pieces) == MOST_RUNS:
            raise _damaged("its runs do not fit its parts")
        pieces.append(rests[part][:length])
        rests[part] = rests[part][length:]
    if any(rests):
        raise _damaged("its runs do not fit its parts")
    return b"".join(pieces)


def _damaged(reason: str) -> DamagedError:
    return DamagedError(f"a block is damaged: {reason}")
