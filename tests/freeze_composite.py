"""The frozen files of the codec `composite`, and of the phrases that `mix` finds."""

import composite_kit
import table_kit
from archive_kit import full, seal, small
from english_kit import keep_going
from freeze_2 import PLAIN
from frozen_kit import sha256

import lsazip
from lsazip.codecs import table
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.composite.encoder.tree import TreeBuilder
from lsazip.codecs.composite.format import CompositeNode, NodeMethod
from lsazip.varint import pack_varint

LEVELS = {"default": {}, "fast": {"fast": True}, "best": {"best": True}}
COMPOSITE = 13


def archives():
    for name, data in composite_kit.samples().items():
        for level in LEVELS if name in ("fastq", "escapes") else ["default"]:
            yield f"composite-{level}-{name}", data, LEVELS[level]
    yield "composite-default-long-reads", composite_kit.fastq(4, length=1500), {}
    yield "mix-phrases", composite_kit.markup(60_000), {"fast": True}


def stored(data):
    return CompositeNode(NodeMethod.STORED, len(data), (), data)


def bad_trees():
    """One or more for each method."""
    text = stored(b"aaa")
    yield "method", CompositeNode(15, 100, (text,))
    yield "text", CompositeNode(NodeMethod.UTF_16_LE, 100, (stored(b"\xffaa"),))
    yield "size", CompositeNode(NodeMethod.PARTS, 100, (CompositeNode(NodeMethod.WORDS, 10**7),))
    yield "stored", text._replace(size=4)
    for method in NodeMethod.WORDS, NodeMethod.FIELDS, NodeMethod.ENGLISH:
        yield method.name.lower(), CompositeNode(method, 100, (), b"\xff" * 8)
    yield "runs", CompositeNode(NodeMethod.PARTS, 3, (text,), b"\0\4")
    yield "copies", CompositeNode(NodeMethod.COPIES, 6, (stored(b"\3\x08\3"), text))
    yield "odd-bytes", CompositeNode(NodeMethod.UTF_16_BE, 2, (stored(b""),), b"aa")
    yield "escapes", CompositeNode(NodeMethod.LOWER_ESCAPES, 6, (stored(b"\xc3"),))
    yield "upper-escapes", CompositeNode(NodeMethod.UPPER_ESCAPES, 2, (text,))
    yield "swapped-escapes", CompositeNode(NodeMethod.SWAPPED_ESCAPES, 3, (text,), b"a")
    yield "sequences", CompositeNode(NodeMethod.SEQUENCES, 100, (text,), bytes(8))
    yield "alphabet", CompositeNode(NodeMethod.ALPHABET, 3, (text,), "\u0430\u0430".encode())
    for _ in range(7):
        text = CompositeNode(NodeMethod.SWAPPED_ESCAPES, 3, (text,))
    yield "depth", text


def every_leaf(codec):
    """A leaf for each of its members, whichever the encoder would choose."""
    table_text, story = table_kit.as_csv(table_kit.orders(100)), composite_kit.story(600).encode()
    data, leaves, runs = b"", [], b""
    for method, member in codec.format.members.items():
        part = table_text if method == NodeMethod.FIELDS else story
        payload = member.as_chosen()[0].encode(part, keep_going)
        runs += bytes([len(leaves)]) + pack_varint(len(part))
        leaves.append(CompositeNode(method, len(part), (), payload))
        data += part
    tree = CompositeNode(NodeMethod.PARTS, len(data), tuple(leaves), runs)
    return data, seal(PLAIN, full(data, codec=table.id_of(codec), payload=tree.pack()))


def largest_sequences():
    """A full block of one short genome, which the encoder would otherwise write as copies."""
    data = composite_kit.fasta(6000) * 1700
    tree = TreeBuilder(table.by_id(COMPOSITE).format, keep_going).as_sequences(data, ())
    return data, seal(PLAIN, full(data, codec=COMPOSITE, payload=tree.pack()))


def files():
    data, archive = largest_sequences()
    yield "good-2-composite-default-full-block.lsz", archive, {"sha256": sha256(data)}
    for name, data, options in archives():
        facts = {"sha256": sha256(data), "again": options}
        yield f"good-2-{name}.lsz", lsazip.compress(data, **options), facts
    for wire_id, level in enumerate(LEVELS, COMPOSITE):
        data, archive = every_leaf(table.by_id(wire_id))
        yield f"good-2-composite-{level}-leaves.lsz", archive, {"sha256": sha256(data)}
        block = full(b"a", codec=wire_id, payload=stored(b"a").pack(), size=BLOCK_SIZE + 1)
        yield f"newer-2-composite-{level}-block-size.lsz", seal(PLAIN, block), {}
    for name, tree in bad_trees():
        if tree.size < 100:  # a payload must be shorter than its block, or no codec gets to see it
            tree = CompositeNode(NodeMethod.PARTS, 100, (tree,))
        block = small(b"a" * tree.size, True, COMPOSITE, tree.pack())
        yield f"damaged-2-sealed-composite-{name}.lsz", seal(PLAIN, block), {}
