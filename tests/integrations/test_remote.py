"""Archives on a local HTTP server, which counts what it is asked for."""

import random
import re
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from archive_kit import as_version_1

import lsazip

fsspec = pytest.importorskip("fsspec")
pytest.importorskip("aiohttp")
BLOCK = 100_000
DATA = random.Random(0).randbytes(30 * BLOCK)


class Ranges(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.answer(200, self.server.archive)
        self.server.sent.append(0)

    def do_GET(self):
        first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
        if self.path.startswith("/whole"):
            first, last = 0, len(self.server.archive)
        part = self.server.archive[first : last + 1]
        self.server.sent.append(len(part))
        self.answer(200 if self.path.startswith("/whole") else 206, part)
        with suppress(ConnectionError):
            self.wfile.write(part)

    def answer(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def server():
    lsazip.register("fsspec")
    with HTTPServer(("127.0.0.1", 0), Ranges) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def serve(server, archive):
    server.archive, server.sent = archive, []
    return f"http://127.0.0.1:{server.server_port}/x.lsz"


@pytest.fixture(scope="module")
def archive():
    return lsazip.compress(DATA, fast=True, block_size=BLOCK)


@pytest.mark.parametrize(
    ("start", "length"),
    [(0, 100), (len(DATA) - 100, 100), (1_234_567, 1), (450_000, 1_500_000), (2_000_000, None)],
)
def test_a_range_costs_its_blocks_in_few_requests(server, archive, start, length):
    with fsspec.open(serve(server, archive), compression="infer") as file:
        file.seek(start)
        assert file.read(length) == (expected := DATA[start:][:length])
    assert len(server.sent) <= 4
    assert sum(server.sent) < len(expected) + 2 * BLOCK + 40_000


@pytest.mark.parametrize("block_size", [None, 50])
def test_one_block_or_a_long_table_cost_no_more_requests(server, block_size):
    data = DATA[:700_000]
    url = serve(server, lsazip.compress(data, "kt", block_size=block_size))
    with fsspec.open(url) as raw, lsazip.open(raw) as file:
        file.seek(-300_000, 2)
        assert file.read(100) == data[-300_000:][:100]
    assert len(server.sent) <= 4


def test_a_shard_fetches_only_its_part(server, archive):
    with fsspec.open(serve(server, archive)) as raw, lsazip.open(raw, shard=(2, 5)) as file:
        assert (part := file.read()) in DATA
    assert len(DATA) / 6 < len(part) < sum(server.sent) < len(part) + 3 * BLOCK


def test_reading_straight_on_takes_ever_larger_requests(server, archive):
    older = as_version_1(DATA, fast=True, block_size=BLOCK)
    for served in (archive, older):
        with fsspec.open(serve(server, served), compression="infer") as file:
            assert b"".join(file) == DATA
        assert len(server.sent) < 12
        assert sum(server.sent) < 1.1 * len(served)


def test_a_server_that_knows_no_ranges(server, archive):
    with fsspec.open(serve(server, archive).replace("x.", "whole."), compression="infer") as file:
        assert file.read() == DATA
