"""WET files, written and read back by warcio."""

import gzip
import json
from io import BytesIO
from pathlib import Path

import pytest
from command_kit import call
from warcio import ArchiveIterator, StatusAndHeaders, WARCWriter

from lsazip import InputError
from lsazip.text.records import RecordOptions, read_records

PROSE = "We missed the last train home.\n\nThe café on the corner was closed for the winter.\n"
TEXTS = [PROSE, "Home\nLog in\nContact", "", "Each record starts with\r\n\r\nWARC/1.0\r\nand so on"]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wet(texts, packed=False):
    writer = WARCWriter(file := BytesIO(), gzip=packed)
    writer.write_record(writer.create_warcinfo_record("a.wet", {"software": "a test"}))
    for n, text in enumerate(texts):
        content = BytesIO(text.encode())
        writer.write_record(writer.create_warc_record(f"http://a.test/{n}", "conversion", content))
    return file.getvalue()


def texts_of(data, **options):
    batches = read_records([BytesIO(data)], RecordOptions(**options))
    return [text for batch in batches for text in batch.texts]


def test_each_page_is_a_record():
    assert texts_of(wet(TEXTS)) == TEXTS
    assert texts_of(wet(TEXTS[:1]), field="WARC-Target-URI") == ["http://a.test/0"]


def test_filter_keeps_pages_whole_and_gzips_each():
    Path("a.warc.wet.gz").write_bytes(data := wet([*TEXTS[:3], PROSE], packed=True))
    call("filter english a.warc.wet.gz -o b.warc.wet.gz --rejects c.warc.wet.gz")
    with Path("b.warc.wet.gz").open("rb") as file:
        assert [x.content_stream().read().decode() for x in ArchiveIterator(file)] == [PROSE] * 2
    for record in gzip.decompress(Path("b.warc.wet.gz").read_bytes()).split(b"WARC/1.0"):
        assert record in gzip.decompress(data)
    with Path("c.warc.wet.gz").open("rb") as file:
        notes = [json.loads(x.rec_headers["rejected"]) for x in ArchiveIterator(file)]
    assert [note["reason"] for note in notes] == ["fragments", "blank"]


def test_json_lines_get_the_fields_of_the_header():
    Path("a.wet").write_bytes(wet(TEXTS[:2]))
    call("filter english a.wet -o a.jsonl")
    row = json.loads(Path("a.jsonl").read_bytes())
    assert (row["text"], row["WARC-Target-URI"]) == (PROSE, "http://a.test/0")


def test_a_record_of_another_length_is_bad():
    with pytest.raises(InputError, match=r"line \d+ starts a record whose Content-Length"):
        texts_of(wet([PROSE])[:-9])
    with pytest.warns(UserWarning, match="skipped 1 bad record"):
        assert texts_of(wet(["a b", "c"]).replace(b"a b", b"a b c"), skip_bad=True) == ["c"]


def test_fetched_pages_are_refused():
    writer, headers = WARCWriter(file := BytesIO(), gzip=False), StatusAndHeaders("200 OK", [])
    page = BytesIO(b"<p>Hello")
    writer.write_record(writer.create_warc_record("a:b", "response", page, http_headers=headers))
    with pytest.raises(InputError, match="as a WET file has"):
        texts_of(file.getvalue())


def test_a_header_without_its_end_takes_in_no_other_record():
    """As after the removal of blank lines. Each record would also parse all those before it."""
    damaged = wet(["a b"] * 3).replace(b"\r\n\r\n", b"\r\n")
    with pytest.warns(UserWarning, match="skipped 4 bad records"):
        assert texts_of(damaged + wet(["c"]), skip_bad=True) == ["c"]


@pytest.mark.parametrize("place", [1, 2])
def test_a_length_that_is_too_great_costs_only_its_own_record(place):
    records = wet(["a", "b", "c"]).split(b"WARC/1.0")  # the first is no page, but about the file
    records[place] = records[place].replace(b"Content-Length: ", b"Content-Length: 99")
    with pytest.warns(UserWarning, match="skipped 1 bad record"):
        assert texts_of(b"WARC/1.0".join(records), skip_bad=True) == ["a", "b", "c"][place - 1 :]
