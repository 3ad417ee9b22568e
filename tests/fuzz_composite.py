"""A fuzz target for the trees of `composite`, whose nodes an altered payload seldom reaches."""

from english_kit import keep_going
from fuzz_kit import mutated, no_refusal, odd_text, within

from lsazip._core.codecs.composite.alphabets import swap_letters
from lsazip._core.codecs.composite.escapes import swap_escapes, unescape
from lsazip._core.encoders.repeat_finder import RepeatFinder
from lsazip.codecs import table
from lsazip.codecs.composite.encoder.tree import TreeBuilder
from lsazip.codecs.composite.format import ENCODINGS, CompositeNode, NodeMethod
from lsazip.codecs.utf_16 import to_utf_8
from lsazip.varint import pack_varint

PIECES = rb'\ \n \" " \u00e9 \u00E9 \ud83d \ude00 @r +'.split()
PIECES += b"\xff", b"\xd0", b"\xf0\x9f", b"\n" + b"ACGT" * 40 + b"\n+\n" + b"JF" * 80 + b"\n"
LETTERS = "\u044f\u042f\u00e9".encode()


def odd_tree(rng, builder, data, depth):
    """A sound tree of any methods, which the encoder would not choose."""

    def child(part):
        return odd_tree(rng, builder, part, depth - 1)

    method, size = rng.choice(list(NodeMethod)) if data and depth else NodeMethod.STORED, len(data)
    match method:
        case NodeMethod.STORED:
            return CompositeNode(method, size, (), data)
        case NodeMethod.PARTS:
            at = rng.randrange(size)
            runs = b"\1" + pack_varint(at) + b"\0" + pack_varint(size - at)
            return CompositeNode(method, size, (child(data[at:]), child(data[:at])), runs)
        case NodeMethod.COPIES:
            parts = RepeatFinder(size + 1024, size).split(data)
            return CompositeNode(method, size, tuple(map(child, parts)))
        case NodeMethod.UTF_16_LE | NodeMethod.UTF_16_BE:
            text = to_utf_8(data[: size & ~1], ENCODINGS[method])
            return CompositeNode(method, size, (child(text),), data[size & ~1 :])
        case NodeMethod.LOWER_ESCAPES | NodeMethod.UPPER_ESCAPES:
            text = unescape(data, method == NodeMethod.UPPER_ESCAPES)
            return CompositeNode(method, size, (child(text),))
        case NodeMethod.SWAPPED_ESCAPES:
            return CompositeNode(method, size, (child(swap_escapes(data)),))
        case NodeMethod.ALPHABET:
            return CompositeNode(method, size, (child(swap_letters(data, LETTERS)),), LETTERS)
    return (method == NodeMethod.SEQUENCES and builder.as_sequences(data, ())) or builder.leaf(data)


def altered(rng, node):
    """With one node changed, and the lengths around it kept sound."""
    if node.children and rng.random() < 0.7:
        children, at = list(node.children), rng.randrange(len(node.children))
        children[at] = altered(rng, children[at])
        return node._replace(children=tuple(children))
    content = mutated(rng, node.content, PIECES)
    return rng.choice(
        [
            node._replace(content=content),
            node._replace(content=content, size=len(content)),
            node._replace(method=rng.randrange(16)),
            node._replace(size=rng.randrange(2 * node.size + 2)),
        ]
    )


def fuzz_composite_tree(rng):
    codec, data = (
        table.by_id(rng.choice([13, 14, 15])),
        odd_text(rng)[: round(3000 ** rng.random())],
    )
    data = b"".join(rng.choices([data, *PIECES], k=rng.randint(1, 12))) or b"a"
    tree = odd_tree(rng, TreeBuilder(codec.format, keep_going), data, rng.randint(1, 4))
    with no_refusal():
        assert codec.format.decode(tree, keep_going) == data
    with within(codec.memory(len(data))):
        assert len(codec.decode(altered(rng, tree).pack(), len(data), keep_going)) == len(data)


TARGETS = [fuzz_composite_tree]
