"""Blocks that are cut up or respelled: they come back, and take what their plain forms do."""

import io
import json
import lzma
import random
import re

import composite_kit as kit
import pytest
import table_kit
from english_kit import keep_going, own_prior
from frozen_kit import contents, named

import lsazip
from lsazip._core.codecs.composite.alphabets import swap_letters
from lsazip._core.codecs.composite.escapes import escape, swap_escapes, unescape
from lsazip._core.encoders.segmenter import find_segments
from lsazip.archive.frame_reader import FrameReader
from lsazip.codecs import table
from lsazip.codecs.codec import BLOCK_SIZE
from lsazip.codecs.composite.encoder.tree import TreeBuilder
from lsazip.codecs.composite.format import CompositeNode, NodeMethod, unpack_tree

SAMPLES = kit.samples()
COMPOSITE = table.by_name("composite")
LEVELS = [{}, {"fast": True}]


def size(data, **options):
    archive = lsazip.compress(data, **options)
    assert lsazip.decompress(archive) == data
    return len(archive)


def odd_strings(pieces, count=3000):
    draw = random.Random(0)
    return (b"".join(draw.choices(pieces, k=draw.randrange(12))) for _ in range(count))


def test_the_samples_reach_every_method():
    trees = (
        unpack_tree(COMPOSITE.encode(data, keep_going), len(data)) for data in SAMPLES.values()
    )
    assert {node.method for tree in trees for node in tree.walk()} == set(NodeMethod)


def test_the_frozen_files_reach_every_method_and_every_member():
    found = set()
    for name in named("good-2-composite"):
        _, block = FrameReader(io.BytesIO(contents(name)))
        found |= {
            (block.codec, node.method) for node in unpack_tree(block.payload, block.size).walk()
        }
    assert {method for _, method in found} == set(NodeMethod)
    for wire_id in 13, 14, 15:
        methods = *table.by_id(wire_id).format.members, NodeMethod.SEQUENCES
        assert found >= {(wire_id, method) for method in methods}


@pytest.mark.parametrize("options", [*LEVELS, {"best": True}])
@pytest.mark.parametrize("name", SAMPLES)
def test_data_comes_back_wherever_a_block_cuts_it(name, options):
    data = SAMPLES[name][:20_000]
    for piece in data, data[101:], data[:-102], data[:333]:
        assert size(piece, **options) < len(piece) + 21


def test_plain_data_is_left_to_the_codecs_that_older_releases_read():
    for data in (*kit.unlike_files()[:2], kit.markup(50_000), bytes(999), "é文".encode() * 5000):
        assert COMPOSITE.encode(data, keep_going) is None


@pytest.mark.parametrize("options", LEVELS)
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_utf_16_takes_what_utf_8_does(encoding, options):
    chinese = "".join(
        chr(0x4E00 + 7 * len(word) + ord(word[0])) for word in kit.story(99_000).split()
    )
    orders = table_kit.as_csv(table_kit.orders(1000)).decode()
    for text in kit.story(40_000), orders, re.sub("(.{90})", "\\1\n", chinese):
        assert size(text.encode(encoding), **options) < 1.02 * size(text.encode(), **options)


@pytest.mark.parametrize("options", LEVELS)
def test_escaped_json_takes_what_plain_json_does(options):
    for text in kit.cyrillic(50_000), kit.story(50_000).replace("u", "ü").replace("the ", "😀"):
        plain = kit.documents(text, ensure_ascii=False)
        assert size(kit.documents(text), **options) < 1.02 * size(plain, **options)


@pytest.mark.parametrize("options", LEVELS)
def test_unlike_files_together_take_what_they_do_apart(options):
    files = kit.unlike_files(scale=4)
    apart = sum(size(data, **options) for data in files)
    assert size(b"".join(files), **options) < 1.03 * apart
    assert size(kit.tar(files), **options) < 1.03 * apart


def test_a_cut_falls_at_the_start_of_the_line_where_the_kind_changes():
    first, second = table_kit.as_csv(table_kit.orders(900)), kit.fastq(300)
    ends = [end for end, _ in find_segments(first + second + first)]
    assert ends == pytest.approx(
        [len(first), len(first + second), len(2 * first + second)], abs=200
    )


def test_a_table_that_comes_twice_is_paid_for_once():
    orders = table_kit.as_csv(table_kit.orders(2000))
    assert size(orders + orders) < size(orders) + 50


@pytest.mark.parametrize("options", LEVELS)
def test_random_bases_take_two_bits_and_the_other_strand_next_to_none(options):
    bases = kit.genome(60_000)
    both = b">one\n%s\n>other\n%s\n" % (bases, bases.translate(kit.COMPLEMENT)[::-1])
    assert 15_000 < size(both, **options) < 15_400


@pytest.mark.parametrize("options", LEVELS)
def test_reads_take_less_than_under_xz(options):
    reads = kit.fastq(2000)
    assert size(reads, **options) < 0.85 * len(lzma.compress(reads))


def test_any_lines_come_back_as_sequences():
    pieces = [b"ACGT" * 5, b"acgtN" * 4, b"@r", b">", b"+", b"+r", b"J" * 20, b"\r", *[b"\n"] * 6]
    records = [b"@r\n" + pieces[0] + b"\n+\n", b"\n+r\n" + pieces[6], b"\xff" * 20, pieces[0] * 9]
    for data in odd_strings(pieces + records, 400):
        if data and (tree := TreeBuilder(COMPOSITE.format, keep_going).as_sequences(data, ())):
            assert COMPOSITE.format.decode(tree, keep_going) == data


def test_unescaping_agrees_with_json():
    text = "aé߿ࠀ文\uffff😀\U0010ffff"
    assert unescape(json.dumps(text).encode(), False) == f'"{text}"'.encode()


@pytest.mark.parametrize("upper", [False, True])
def test_any_bytes_come_back_from_unescaping(upper):
    pieces = rb"\ u \u \u00e9 \u00E9 \u0041 \u4e00 \ud83d \ude00 \uD83D \uDE00 00 e9".split()
    for data in odd_strings([*pieces, b"\xff", "é".encode()]):
        assert escape(unescape(data, upper), upper, len(data)) == data


def test_the_swaps_are_their_own_inverses():
    assert swap_escapes(b'"a\\n\\"\\\\n"\n') == b'\\"a\n"\\\\n\\"\\n'
    assert swap_letters("да, abc".encode(), "ад".encode()) == "ba, адc".encode()
    for data in odd_strings([b"\\", b"n", b'"', b"\n", b"a", b"\xd0", b"\xb0", b"\xb1"]):
        assert swap_escapes(swap_escapes(data)) == data
        assert swap_letters(swap_letters(data, "аб".encode()), "аб".encode()) == data


def test_utf_8_that_outgrows_a_block_is_coded_in_halves():
    data = bytes(BLOCK_SIZE + 1)
    tree = TreeBuilder(table.by_name("composite:effort=fast").format, keep_going).leaf(data)
    assert [child.size for child in tree.children] == [BLOCK_SIZE // 2, BLOCK_SIZE // 2 + 1]


def test_a_users_prior_reaches_the_text_within():
    prior, data = lsazip.Dictionary(own_prior()), kit.story(3000).encode("utf-16")
    archive = lsazip.compress(data, dictionary=prior)
    assert lsazip.decompress(archive, dictionary=prior) == data
    assert (
        len(archive) < len(lsazip.compress(data.decode("utf-16").encode(), dictionary=prior)) + 20
    )


def nested(depth):
    stored = CompositeNode(NodeMethod.STORED, 1, (), b"a")
    return CompositeNode(NodeMethod.SWAPPED_ESCAPES, 1, (nested(depth - 1),)) if depth else stored


@pytest.mark.parametrize(
    "tree",
    [
        nested(8),
        CompositeNode(NodeMethod.PARTS, 1000, (CompositeNode(NodeMethod.WORDS, 1000),) * 2),
        CompositeNode(NodeMethod.PARTS, 1, (nested(0),), b"\1\1"),
        CompositeNode(NodeMethod.PARTS, 1, (nested(0),), b"\0\0" * 5000 + b"\0\1"),
        CompositeNode(NodeMethod.ALPHABET, 2, (nested(0),), "аа".encode()),
        CompositeNode(NodeMethod.COPIES, 1, (nested(0),)),
        CompositeNode(NodeMethod.LOWER_ESCAPES, 6, (nested(0)._replace(content=b"\xc3"),)),
        nested(1)._replace(size=2),
        nested(1)._replace(content=b"a"),
        CompositeNode(NodeMethod.PARTS, 1, (nested(0),), b"\0\2"),
        CompositeNode(NodeMethod.PARTS, 1, (nested(0), nested(0)), b"\0\1"),
    ],
)
def test_a_forged_tree_is_damaged(tree):
    assert COMPOSITE.decode(nested(7).pack(), 1, keep_going) == b"a"
    with pytest.raises(lsazip.DamagedError):
        COMPOSITE.decode(tree.pack(), tree.size, keep_going)


def test_a_child_that_passes_the_end_of_its_parent_is_damaged():
    assert COMPOSITE.decode(b"\x1a\1\2\0a", 1, keep_going) == b"a"
    with pytest.raises(lsazip.DamagedError, match="cut short"):
        COMPOSITE.decode(b"\x1a\1\3\0a", 1, keep_going)


@pytest.mark.parametrize("depth", [7, 8])
def test_no_tree_is_written_that_is_too_deep_to_read(depth, monkeypatch):
    monkeypatch.setattr(TreeBuilder, "transformed", lambda *_: nested(depth))
    assert (COMPOSITE.encode(b"a" * 100, keep_going) is None) == (depth == 8)
