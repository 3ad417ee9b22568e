"""What threads may share. On free-threaded Python these tests run truly in parallel."""

import io
import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np
import pytest
from archive_kit import prose
from frozen_kit import contents

import lsazip
from lsazip._core.tokenize.word_table import WordTable
from lsazip.codecs import table


def ids(size):
    return np.random.default_rng(0).integers(0, 2**20, size, np.uint32)


def model(spec, order=None, contexts=None):
    return lsazip.predictor(spec, 2**20, order, contexts)


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_no_module_turns_the_gil_back_on():
    script = """import importlib, pkgutil, sys, lsazip._core
for module in pkgutil.walk_packages(lsazip._core.__path__, "lsazip._core."):
    importlib.import_module(module.name)
assert "lsazip._core.runtime.buffer" in sys.modules and not sys._is_gil_enabled()"""
    subprocess.run([sys.executable, "-W", "error", "-c", script], check=True)


@pytest.fixture
def together():
    """Runs calls in a thread each, and has the threads take turns as often as they can."""

    def run(*calls, repeats):
        with ThreadPoolExecutor(len(calls)) as pool:
            return list(pool.map(lambda call: [call() for _ in range(repeats)], calls))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield run
    sys.setswitchinterval(interval)


@pytest.mark.parametrize(
    "options", [("lsa",), ("lsa", 2), ("good-turing", 1, "all"), ("kt", 1, "top:9"), ("mix",)]
)
def test_threads_share_a_predictor_and_a_meter(together, options):
    some = ids(500) % 300
    shared = model(*options).fit(some)
    meter = lsazip.Meter(shared)
    together(
        *[lambda: shared.extend(some), lambda: meter.feed(some)] * 2,
        lambda: (shared.update(7), shared.prob(7), shared.top(2), shared.depth_posterior()),
        lambda: (pickle.loads(pickle.dumps(shared)).prob(7), lsazip.encode(some, shared)),
        lambda: (meter.bits, meter.details(), len(options) == 3 and meter.states()),
        repeats=10,
    )
    assert (shared.tokens, meter.tokens) == (10_010, 10_000)
    alone = lsazip.codelength(np.tile(some, 20), model(*options).fit(some))
    assert meter.bits == pytest.approx(alone)


def test_threads_share_a_decompressor(together):
    archive, decompressor = contents("good-short-blocks.lsz"), lsazip.Decompressor()
    decompressor.decompress(archive, 0)

    def take():
        with suppress(EOFError):
            return decompressor.decompress(b"", 7)
        return b""

    pieces = [piece for taken in together(*[take] * 4, repeats=200) for piece in taken if piece]
    data = lsazip.decompress(archive)
    assert sorted(pieces) == sorted(data[at : at + 7] for at in range(0, len(data), 7))


def test_threads_share_an_open_file(together):
    lines, sink = [b"short\n", b"a\n", b"long" * 20_000 + b"\n"], io.BytesIO()
    with lsazip.open(sink, "wb", predictor="kt", order=8) as file:
        together(*[partial(file.write, line) for line in lines], repeats=50)
    with lsazip.open(io.BytesIO(sink.getvalue())) as file:
        read = together(*[partial(file.read, 30_000)] * 3, repeats=50)
    assert sorted(lsazip.decompress(sink.getvalue()).splitlines(True)) == sorted(lines * 50)
    assert sum(len(piece) for pieces in read for piece in pieces) == 50 * sum(map(len, lines))


@pytest.mark.parametrize("name", sorted({entry.name for entry in table.CODECS} - {"llm"} | {"lsa"}))
def test_threads_share_a_codec(together, name):
    rows = b"".join(b"%d,%d.5,item %d\n" % (row, row * row % 97, row % 7) for row in range(1500))
    data = rows if name.startswith("fields") else prose(30_000)
    archive = lsazip.compress(data, name)

    def round_trip():
        return lsazip.compress(data, name) == archive and lsazip.decompress(archive) == data

    assert together(*[round_trip] * 3, repeats=2) == [[True] * 2] * 3


def test_threads_share_a_dictionary(together):
    records = [b'{"id": %d, "kind": "k%d"}' % (number, number % 5) for number in range(300)]
    dictionary = lsazip.Dictionary.train(records)
    blobs = dictionary.compress_many(records)

    def round_trip():
        return dictionary.compress_many(records) == blobs and dictionary.decompress_many(blobs)

    assert together(*[round_trip] * 4, repeats=5) == [[records] * 5] * 4


def test_threads_share_a_language_model(together):
    lines = prose(20_000).decode().split(".")
    lm = lsazip.train(lines)
    alone = lm.score_many(lines).tolist()
    results = together(*[lambda: lm.score_many(lines).tolist()] * 4, repeats=5)
    assert results == [[alone] * 5] * 4


def test_threads_share_a_table_of_words_that_grows_under_its_copies(together):
    classes, fresh = np.zeros(0x110000, np.uint8), [count(start, 3) for start in range(3)]
    original = WordTable(["first"])

    def numbers_new_words(words, numbers):
        spelled = ["first", *(f"w{next(numbers)}" for _ in range(2000))]
        text = " ".join(spelled)
        found, starts = np.empty(len(text), np.uint32), np.empty(len(text), np.int64)
        size = words.scan(text, classes, lambda char: 1 if char == " " else 6, found, starts)
        assert words.encoded(found[:size], b"") == text.encode().split()
        return list(map(words.spelling, found[:size].tolist())) == spelled

    results = together(
        lambda: numbers_new_words(original, fresh[0]),
        lambda: numbers_new_words(original, fresh[1]),
        lambda: numbers_new_words(original.copy(), fresh[2]),
        repeats=30,
    )
    assert results == [[True] * 30] * 3
    assert len(original) == 1 + 2 * 30 * 2000
