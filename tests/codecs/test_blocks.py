"""Blocks round-trip, shrink as promised, and survive damage."""

import base64
import bz2
import csv
import hashlib
import random
import statistics

import pytest

import lsazip
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.codecs import table
from lsazip.codecs.levels import Level
from lsazip.codecs.mix import format as mix
from lsazip.errors import DamagedError

MIX, FAST = table.by_name("mix"), table.by_name("mix:effort=fast")
CODECS = [MIX, FAST, table.by_name("kt"), table.by_name("lsa order=1 contexts=chain")]
PIECES = [
    *(b" ", b"  ", b"\n", b"\r\n", b"\t", b"\r", b"\0", b"--", b".", b"7", b"\xff", b"\xe2\x80"),
    *(b"the", b"The", b"THE", b"tHe", b"McDonald", b"I", b"\xe4iti", b"\xc3", b"\xd0"),
    *"Été ÉTÉ été Мир МИР мир Ёж Ωμέγα × ß “ 红 « 😀".encode().split(),
]


def keep_going():
    pass


def prose(size, seed=0):
    """Wrapped sentences of made-up words, the same in every version of Python."""
    draw = random.Random(seed).random
    words = [
        "".join("etaoinshrdlu"[int(12 * draw())] for _ in range(2 + int(7 * draw())))
        for _ in range(3000)
    ]
    text, column, last, opening = bytearray(), 0, 0, True
    while len(text) < size:
        last = (last * 7 + 1) % 3000 if draw() < 0.4 else int(3000 * draw() * draw() * draw())
        word = words[last].title() if opening else words[last]
        opening = draw() < 0.1
        word += "." * opening
        fits = column + len(word) < 72
        column = (column + 1 if fits else 0) + len(word)
        text += ((" " if fits else "\n") + word).encode()
    return bytes(text[:size])


def round_trip(data, codec):
    payload = codec.encode(data, keep_going)
    if payload is not None:
        assert len(payload) < len(data)
        assert codec.decode(payload, len(data), keep_going) == data
    return payload


@pytest.mark.parametrize("codec", CODECS, ids=str)
def test_mixtures_of_awkward_pieces_round_trip(codec):
    generator = random.Random(1)
    for count in [*range(150, 170), 6000, 6001, 6002, 6003, 30_000]:
        data = b"".join(generator.choices(PIECES, k=count)) + b"longwords " * count
        data += generator.choice(PIECES)
        assert round_trip(data, codec) is not None


AWKWARD = {
    "one byte": lambda r: b"\0" * 100_000,
    "one word": lambda r: bytes(r.choices(b"abc", k=100_000)),
    "one capital word": lambda r: b"A" * 100_000,
    "only spaces": lambda r: b" " * 100_000,
    "mixed spaces": lambda r: bytes(r.choices(b" \t\r\n", k=100_000)),
    "distinct words": lambda r: b" ".join(b"%x" % n for n in range(0xA0000, 0xA5000)),
    "base64": lambda r: base64.encodebytes(r.randbytes(50_000)),
    "digits": lambda r: bytes(r.choices(b"0123456789", k=50_000)),
    "every byte": lambda r: bytes(range(256)) * 300,
    "noise twice": lambda r: r.randbytes(30_000) * 2,
    "utf-16": lambda r: prose(30_000).decode().encode("utf-16"),
    "a deep tree": lambda r: b"".join(b"w%c " % (97 + n) * int(1.62**n) for n in range(22)),
}


@pytest.mark.parametrize("codec", CODECS[:3], ids=str)
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_blocks_shrink_and_round_trip(name, codec):
    assert round_trip(AWKWARD[name](random.Random(2)), codec) is not None


@pytest.mark.parametrize("size", [0, 1, 100, 4096, 1 << 20])
def test_noise_is_stored(size):
    assert Level((MIX,)).encode(random.Random(3).randbytes(size), keep_going) is None


@pytest.mark.parametrize("codec", [MIX, FAST], ids=str)
def test_a_distant_copy_is_found(codec):
    noise = random.Random(5).randbytes(1 << 20)
    assert len(round_trip(noise * 2, codec)) < 1.03 * len(noise)


def test_wrapping_lines_is_nearly_free():
    wrapped = prose(200_000)
    extra = len(round_trip(wrapped, MIX)) - len(round_trip(wrapped.replace(b"\n", b" "), MIX))
    assert 8 * extra < wrapped.count(b"\n")  # under a bit a line


@pytest.mark.parametrize(
    ("codec", "size", "digest"),
    [
        (MIX, 5000, "28cdabd708778a36"),
        (MIX, 300_000, "1f2085d2e814c754"),
        (FAST, 5000, "8848479b87d4deab"),
        (FAST, 300_000, "8ac41f0d25b16dc4"),
    ],
)
def test_payloads_are_the_same_on_every_machine(codec, size, digest):
    assert hashlib.sha256(round_trip(prose(size), codec)).hexdigest()[:16] == digest


def test_structureless_bytes_get_the_light_model():
    data = base64.b64encode(random.Random(6).randbytes(30_000))
    payload = round_trip(data, MIX)
    assert BitCoder(Decoder(payload), keep_going).code_number(0) == mix.AS_NOISE
    assert len(payload) < 1.03 * 30_000


@pytest.mark.parametrize("codec", CODECS[:3], ids=str)
@pytest.mark.parametrize("size", [2000, 13_000])
def test_damage_is_reported_or_gives_the_declared_size(codec, size):
    generator = random.Random(4)
    payload = round_trip(prose(size), codec)
    reported = 0
    for _ in range(150):
        damaged = bytearray(payload)
        damaged[int(len(payload) * generator.random() ** 3)] ^= 1 << generator.randrange(8)
        try:
            assert len(codec.decode(bytes(damaged), size, keep_going)) == size
        except DamagedError:
            reported += 1
    assert reported > 100


@pytest.mark.parametrize("counts", [(0, 0, 0), (2**32 - 1, 1, 1), (10, 11, 1), (40_000, 39_000, 1)])
def test_impossible_counts_are_refused(counts):
    encoder = Encoder()
    coder = BitCoder(encoder, keep_going)
    for number in (mix.AS_WORDS, *counts):
        coder.code_number(number)
    with pytest.raises(DamagedError, match="counts of tokens"):
        MIX.decode(bytes(encoder.finish()), 100_000, keep_going)


def test_a_checkpoint_can_cancel_in_mid_block():
    data = prose(300_000) * 5
    payload = FAST.encode(data, keep_going)
    for job in (
        lambda checkpoint: FAST.encode(data, checkpoint),
        lambda checkpoint: FAST.decode(payload, len(data), checkpoint),
    ):
        with pytest.raises(StopIteration):
            job(iter(range(3)).__next__)


def test_sizes_beat_the_peers(shared):
    with (shared / "corpora" / "INDEX.tsv").open() as index:
        rows = list(csv.DictReader(index, delimiter="\t"))
    english = []
    for row in rows:
        data = (shared / "corpora" / row["file"]).read_bytes()
        size = len(lsazip.compress(data))
        if row["kind"] == "english":
            english.append(size / int(row["zpaq_m5"]))
            fast = len(lsazip.compress(data, predictor=FAST.name))
            assert fast < min(int(row["ppmd_best"]), int(row["bsc_e2"])), row["file"]
        elif row["kind"] in ("prose", "structured"):
            assert size <= int(row["ppmd_best"]), row["file"]
        else:
            assert size <= min(len(bz2.compress(data)), int(row["xz_9e"])), row["file"]
    assert max(english) <= 0.97
    assert statistics.geometric_mean(english) <= 0.95


@pytest.mark.parametrize(
    ("codec", "most"),
    [(MIX, 705_000), (table.by_name("lsa order=2 contexts=chain"), 849_550)],
    ids=str,
)
def test_the_bible(shared, codec, most):
    assert len(round_trip((shared / "corpora" / "kjv.txt").read_bytes(), codec)) < most - 64
