"""The test is the pipe's writer too, so a reader that waited for more would never return."""

import os
import random
import sys
from contextlib import closing, contextmanager
from io import BytesIO

import pytest

from lsazip import InputError, LimitError
from lsazip.text import decoding, pipes, reading
from lsazip.text.records import RecordFile, RecordOptions

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows reads pipes as files")


@contextmanager
def live(*format, **options):
    """Yields a function that writes, or with no data closes, and returns the texts that come."""
    out, into = os.pipe()
    reader = RecordFile(f"/dev/fd/{out}", RecordOptions(*format, live=True, **options))
    with os.fdopen(out, "rb"), os.fdopen(into, "wb", 0) as writer, closing(iter(reader)) as batches:

        def send(data=None):
            writer.write(data) if data else writer.close()
            texts = []
            for batch in batches:
                if data and not batch.texts:
                    break
                texts += batch.texts
            return texts

        yield send


@pytest.mark.parametrize(
    ("kind", "steps"),
    [
        ("lines", [("a\n", ["a"]), ("\nb\nc", ["", "b"]), ("d\r", []), ("\n", ["cd"])]),
        (
            None,
            [('{"text": "a"}\n\n', ["a"]), ('{"text": "b"}\n{"te', ["b"]), ('xt": ""}\n', [""])],
        ),
        ("csv", [("id,text\n", []), ("1,a\n", ["a"]), ('2,"b\nc"\n\n', ["b\nc"])]),
        ("paragraphs", [("a\n", []), ("b\n\n", ["a\nb"]), ("\nc\n\nd\n", ["c"]), ("\n", ["d"])]),
        ("fasta", [(">1\nAC\n", []), ("GT\n>2\n", ["ACGT"]), ("", [""])]),
    ],
)
def test_what_has_arrived_comes_out(kind, steps):
    with live(kind) as send:
        assert [send(text.encode()) for text, _ in steps] == [texts for _, texts in steps]
        assert send() == []


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_the_encoding_is_chosen_when_it_shows(encoding):
    line = "Вечером мы долго гуляли по берегу реки и говорили о книгах"
    with live() as send:
        assert send(b"plain\n") == ["plain"]
        assert send(f"{line}\n".encode(encoding)) == send(f"{line}\n".encode(encoding)) == [line]


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("lines", "é one\r\n\r\ntwo\rthree 文\n" * 9 + "last"),
        ("paragraphs", "a\r\né\r\n\r\n\r\nb\n \n" * 9),
        ("files", "a\n\né\r\n" * 9),
        ("jsonl", '\n{"text": "é"}\r\n' * 9),
        ("csv", "A title\nid\ttext\n" + '1\t"é\r\n\r\nb"\r\n2\t"c\n3\td\n' * 9),
    ],
    ids=lambda value: value[:9],
)
def test_pauses_anywhere_change_no_record(kind, text, encoding, monkeypatch):
    data, draw = text.encode(encoding or "utf-8-sig"), random.Random(0)
    whole = RecordFile(BytesIO(data), RecordOptions(kind))
    expected = [text for batch in whole for text in batch.texts]

    def chunks(*_):
        stream = BytesIO(data)
        while chunk := stream.read(draw.randint(1, 9)):
            yield from (chunk, b"")[: draw.randint(1, 2)]

    monkeypatch.setattr(reading, "arriving", chunks)
    for _ in range(5):
        with live(kind, None, encoding) as send:
            assert send() == expected


@pytest.mark.parametrize(
    ("kind", "first", "second", "message"),
    [
        ("jsonl", b'{"text": "a"}\n', b"{\n", "line 2 is not one whole"),
        ("csv", b"id,text\n1,a\n", b"2,b,b\n", "line 3 is not a row"),
        ("lines", "é\n".encode(), b"\xff\n", "line 2 is not all utf-8 text"),
    ],
)
def test_a_fault_after_a_pause_is_named(kind, first, second, message):
    with live(kind) as send:
        send(first)
        with pytest.raises(InputError, match=rf"^/dev/fd/\d+: {message}"):
            send(second)


def test_a_line_has_a_limit():
    with live(longest=20) as send, pytest.raises(LimitError, match="over 20 characters"):
        send(b"a\n" + b"a" * 30)


def test_a_writer_that_keeps_up_fills_whole_batches(monkeypatch):
    monkeypatch.setattr(pipes, "_READ_BYTES", 10)
    monkeypatch.setattr(decoding, "SAMPLE_BYTES", 10)
    monkeypatch.setattr(reading, "CHUNK_BYTES", 100)
    out, into = os.pipe()
    with os.fdopen(into, "wb") as writer:
        writer.write(b"four\n" * 200)
    with os.fdopen(out, "rb"):
        batches = RecordFile(f"/dev/fd/{out}", RecordOptions(encoding="utf-8", live=True))
        assert [len(batch.texts) for batch in batches if batch.texts] == [20] * 10
