import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest
from reference_models import CLASSICAL, RIVALS, SCHEMES, text_like

import lsazip
from lsazip._core.runtime.range_coder import Decoder, Encoder, words_to_bytes
from lsazip.predictors.coding import code_steps
from lsazip.predictors.registry import DEFAULT_COMPARISON

TOTAL = 1 << 24
RANDOM = np.random.default_rng(0)
STREAMS = {
    "empty": ([], 10),
    "one symbol alphabet": (np.zeros(1000, int), 1),
    "constant": (np.full(100_000, 5), 2**32),
    "rare events": ((RANDOM.random(100_000) < 1e-3) * RANDOM.integers(0, 50, 100_000), 256),
    "flat": (RANDOM.integers(0, 500, 20_000), 500),
    "cycle": (np.tile(RANDOM.permutation(300), 60), 10**5),
    "all new": (RANDOM.integers(0, 2**32, 3000), 2**32),
    "short text": (text_like(300, 10**5), 10**5),
    "wide text": (text_like(20_000, 2**32), 2**32),
}


def coded_bits(ids, model):
    blob = lsazip.encode(ids, model)
    assert np.array_equal(lsazip.decode(blob, model), ids)
    return 8 * len(blob)


def through_both_coders(steps):
    constriction = pytest.importorskip("constriction")
    ours, theirs = Encoder(), constriction.stream.queue.RangeEncoder()
    for step in steps:
        ours.step(*step)
    code_steps(theirs, np.array(steps, np.uint32))
    stream = ours.finish()
    assert stream == words_to_bytes(theirs.get_compressed())
    decoder = Decoder(stream)
    for start, size in steps:
        assert start <= decoder.peek() < start + size
        decoder.step(start, size)
    decoder.finish()
    return stream


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([(16777215, 1)] * 3, "ffffffff fe000000 ff000100"),
        ([(5000000, 3), (123456, 7890), (16000000, 777216), (1, 1)], "4c4b4005 fe9f2db8"),
        ([(8875262, 289), (11998359, 262)], "876dccaf"),
        ([(727582, 1), (12124356, 1), (1761818, 1), (14818018, 2)], "0b1a1eb9"),
    ],
)
def test_known_streams(steps, words):
    assert through_both_coders(steps).rstrip(b"\0") == bytes.fromhex(words).rstrip(b"\0")


def test_our_coder_matches_constriction_word_for_word():
    random = np.random.default_rng(1)
    for length in [*random.integers(1, 6, 1000), 30_000]:
        sizes = np.minimum(2 ** random.uniform(0, 24, length), TOTAL - 2).astype(int)
        starts = (random.uniform(-0.1, 1.1, length).clip(0, 1) * (TOTAL - sizes)).astype(int)
        through_both_coders(list(zip(starts.tolist(), sizes.tolist(), strict=True)))


def test_without_constriction_the_same_streams_are_written():
    script = """if True:
        import sys
        sys.modules["constriction"] = None  # so it cannot be imported
        from frozen_kit import INDEX, contents, named, read, write
        from lsazip.cli.main import cli
        names = named("good", ".stream")
        for name in names:
            assert write(read(contents(name), INDEX[name]), INDEX[name]) == contents(name), name
        print(len(names))
        cli("compare conftest.py --coded -p kt -p mix".split())"""
    output = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1])
    assert int(output.split()[0]) > 50


@pytest.mark.parametrize("last_side", [0, 1])
def test_a_carry_runs_through_many_words(last_side):
    follower, steps = Decoder(b"\x80"), []  # stays on the boundary 0x80000000 00000000 ...
    for _ in range(40):
        steps.append((follower.peek() - 1, 300))
        follower.step(*steps[-1])
    stream = through_both_coders([*steps, ((TOTAL - 1) * last_side, 1)])
    assert stream[4:40] == (b"\0" if last_side else b"\xff") * 36


@pytest.mark.parametrize("name", DEFAULT_COMPARISON)
def test_the_bible_costs_its_codelength(bible, name):
    model = lsazip.predictor(name, 100_000)
    bits = lsazip.codelength(bible, model)
    assert abs(coded_bits(bible, model) - bits) <= 0.0002 * bits + 8 * 16


@pytest.mark.parametrize("name", [*CLASSICAL, *RIVALS, "lsa", "lsa:depth=2"])
@pytest.mark.parametrize("stream", STREAMS)
def test_other_streams_cost_their_codelength(name, stream):
    ids, alphabet = STREAMS[stream]
    model = lsazip.predictor(name, alphabet)
    bits = lsazip.codelength(ids, model)
    assert abs(coded_bits(ids, model) - bits) <= 0.0002 * bits + 0.001 * len(ids) + 8 * 16


@pytest.mark.parametrize("name", [*CLASSICAL, *RIVALS, "lsa", "lsa:depth=2"])
@pytest.mark.parametrize(("order", "scheme"), SCHEMES[1:])
def test_every_scheme_is_a_real_code(name, order, scheme):
    for ids, alphabet in [*map(STREAMS.get, ["empty", "cycle"]), (text_like(8000, 3000), 3000)]:
        model = lsazip.predictor(name, alphabet, order, scheme)
        bits = lsazip.codelength(ids, model)
        assert abs(coded_bits(ids, model) - bits) <= 0.001 * (bits + len(ids)) + 8 * 32


@pytest.mark.parametrize(("order", "scheme"), SCHEMES)
@pytest.mark.parametrize("name", ["good-turing", "kneser-ney", "ppm", "lsa"])
def test_a_trained_model_codes_what_follows(name, order, scheme):
    first, second = np.split(text_like(6000, 500), 2)
    model = lsazip.predictor(name, 500, order, scheme).extend(first)
    bits = lsazip.codelength(second, model)
    assert abs(coded_bits(second, model) - bits) <= 0.001 * (bits + second.size) + 8 * 32


@pytest.mark.parametrize("dtype", ["u1", "i1", ">u2", "i4", "u8", "i8"])
def test_any_integer_type(dtype):
    ids, model = text_like(200, 100), lsazip.predictor("kt", 100)
    strided = np.repeat(ids.astype(dtype), 2)[::2]
    assert lsazip.encode(strided, model) == lsazip.encode(ids.tolist(), model)


def test_damage_and_the_wrong_model_are_errors():
    model = lsazip.predictor("kt", 100)
    blob = lsazip.encode(text_like(100, 100), model)
    flips = [(int.from_bytes(blob) ^ 1 << bit).to_bytes(len(blob)) for bit in range(8 * len(blob))]
    for damaged in [*flips, *(blob[:size] for size in range(len(blob))), blob + b"\0"]:
        with pytest.raises(lsazip.DamagedError):
            lsazip.decode(damaged, model)
    for other in [("laplace", 100), ("kt", 101), ("kt", 100, 1)]:
        with pytest.raises(lsazip.DamagedError):
            lsazip.decode(blob, lsazip.predictor(*other))
    blob = lsazip.encode([0, 0, 1, 0] * 9, lsazip.predictor("kt", 2, counts=[9, 1]))
    with pytest.raises(lsazip.DamagedError):
        lsazip.decode(blob, lsazip.predictor("kt", 2, counts=[1, 9]))


def test_sound_frames_that_cannot_be_read():
    def sealed(body):
        return body + zlib.crc32(b"kt 0 None 2 0" + body).to_bytes(4, "little")[:3]

    model = lsazip.predictor("kt", 2)
    with pytest.raises(lsazip.NewerVersionError):
        lsazip.decode(sealed(b"\x02\x00\0\0\0\0"), model)
    with pytest.raises(lsazip.LimitError, match="max_tokens"):
        lsazip.decode(sealed(b"\x01\xff\xff\xff\xff\x7f\0\0\0\0"), model)
