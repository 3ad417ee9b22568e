"""Altered payloads under sound checks, which reach the models."""

import random

import pytest
from archive_kit import LAST, as_version_1, block, header, prose, seal, split

import lsazip
from lsazip.archive.blocks import block_memory
from lsazip.codecs.levels import choose_level


def alter(payload, rng):
    at = rng.choice([rng.randrange(12), rng.randrange(len(payload))])
    return rng.choice(
        [
            payload[:at],
            payload[:at] + rng.randbytes(1) + payload[at + 1 :],
            payload[:at] + rng.randbytes(rng.randint(1, 300)),
            payload[:at] + rng.choice([b"\0", b"\xff"]) * (len(payload) - at),
        ]
    )


@pytest.mark.parametrize(
    ("size", "trials", "model"),
    [
        (2000, 100, {}),
        (150_000, 25, {}),
        (150_000, 25, {"fast": True}),
        (2000, 100, {"predictor": "lsa"}),
        (2000, 100, {"predictor": "kt", "order": 2}),
        (2000, 100, {"predictor": "good-turing", "contexts": "top:10"}),
        (2000, 100, {"predictor": "ristad", "contexts": "online:2", "alphabet": 2000}),
    ],
    ids=str,
)
def test_the_right_data_or_damage(size, trials, model):
    rng, data = random.Random(size), prose(size)
    head, frame = split(as_version_1(data, **model))
    assert frame[0] == LAST
    for _ in range(trials):
        claimed = rng.choice([size, size, size - 1, 2 * size])
        forged = seal(head[:-4], block(data, LAST, alter(frame[13:-4], rng), claimed))
        try:
            assert lsazip.decompress(forged) == data
        except lsazip.DamagedError as error:
            assert "damaged" in str(error)


@pytest.mark.parametrize(("predictor", "order"), [("mix", 0), *(("lsa", k) for k in range(9))])
def test_no_header_asks_for_more_than_the_stated_memory(predictor, order):
    (codec,) = choose_level(predictor, order=order).codecs
    size = codec.largest_block
    assert size == 10 * 2**20 // (1 + order)
    assert block_memory(codec, size) <= (300 * 2**20 if predictor == "mix" else 2.5 * 2**30)
    larger = seal(header(codec.name.encode()), block(b"", LAST, b"x", size + 1))
    with pytest.raises(lsazip.NewerVersionError):
        lsazip.decompress(larger)
