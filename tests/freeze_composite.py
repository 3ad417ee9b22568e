"""The frozen files of the codec `composite`, and of the phrases that `mix` finds."""

import composite_kit
from archive_kit import full, seal, small
from english_kit import keep_going
from freeze_2 import PLAIN
from frozen_kit import sha256

import lsazip
from lsazip.codecs import table
from lsazip.codecs.composite.encoder.tree import TreeBuilder
from lsazip.codecs.composite.format import CompositeNode, NodeMethod

LEVELS = {"default": {}, "fast": {"fast": True}, "best": {"best": True}}
COMPOSITE = 13


def archives():
    for name, data in composite_kit.samples().items():
        for level in LEVELS if name in ("fastq", "escapes") else ["default"]:
            yield f"composite-{level}-{name}", data, LEVELS[level]
    yield "composite-default-long-reads", composite_kit.fastq(4, length=1500), {}
    yield "mix-phrases", composite_kit.markup(60_000), {"fast": True}


def bad_trees():
    stored = CompositeNode(NodeMethod.STORED, 3, (), b"aaa")
    yield "method", CompositeNode(15, 100, (stored,))
    yield "text", CompositeNode(NodeMethod.UTF_16_LE, 100, (stored._replace(content=b"\xffaa"),))
    yield "size", CompositeNode(NodeMethod.PARTS, 100, (CompositeNode(NodeMethod.WORDS, 10**7),))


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
    for name, tree in bad_trees():
        block = small(b"a" * tree.size, True, COMPOSITE, tree.pack())
        yield f"damaged-2-sealed-composite-{name}.lsz", seal(PLAIN, block), {}
