"""Runs of pieces under the one-pass model."""

import hashlib
import random
import zlib

import pytest

from lsazip.codecs import table
from lsazip.errors import DamagedError

CODEC = table.by_name("one-pass")


def keep_going():
    pass


def log_lines(count, seed=0):
    draw = random.Random(seed).random
    paths = [b"/", b"/login", b"/api/v2/orders", b"/static/app.js"]
    return [
        b"12:%02d:%02d GET %s %d ms\n"
        % (n // 60 % 60, n % 60, paths[int(4 * draw())], 900 * draw())
        for n in range(count)
    ]


def round_trip(pieces):
    writer, reader = CODEC.start(), CODEC.start()
    payloads = [writer.encode(piece, keep_going) for piece in pieces]
    for piece, payload in zip(pieces, payloads, strict=True):
        assert reader.decode(payload, len(piece), keep_going) == piece
    return payloads


@pytest.mark.parametrize("seed", range(4))
def test_any_pieces_round_trip(seed):
    draw = random.Random(seed)
    kinds = [b"\0", b"\xff", b"ab\n", b'0,"\t', bytes(range(256))]
    round_trip(
        [bytes(draw.choices(draw.choice(kinds), k=int(2000 ** draw.random()))) for _ in range(300)]
    )


def test_lines_cost_little_more_than_their_entropy():
    lines = log_lines(3000)
    late = round_trip(lines)[1000:]
    entropy = (2 + 9.82) / 8  # one of 4 paths and one of 900 times
    assert sum(map(len, late)) / len(late) < entropy + 1.5


def test_a_stored_piece_is_learnt_as_if_it_were_coded():
    first, second = log_lines(2)
    reader = CODEC.start()
    reader.learn(first, keep_going)
    assert reader.decode(round_trip([first, second])[1], len(second), keep_going) == second


def test_a_whole_block_beats_deflate():
    block = b"".join(log_lines(2000))
    payload = CODEC.encode(block, keep_going)
    assert CODEC.decode(payload, len(block), keep_going) == block
    assert len(payload) < 0.5 * len(zlib.compress(block, 9))


def test_payloads_are_the_same_on_every_machine():
    assert (
        hashlib.sha256(b"".join(round_trip(log_lines(500)))).hexdigest()[:16] == "7625401bcacbfb5e"
    )


def test_noise_gives_an_error_or_the_declared_size():
    draw, refused = random.Random(5), 0
    for _ in range(30):
        try:
            assert len(CODEC.decode(draw.randbytes(draw.randrange(200)), 150, keep_going)) == 150
        except DamagedError:
            refused += 1
    assert 0 < refused < 30
