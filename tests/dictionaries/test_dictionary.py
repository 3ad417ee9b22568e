"""Records round-trip under a dictionary, shrink as promised, and are checked."""

import csv
import json
import pickle
import random
import statistics
from array import array
from concurrent.futures import ThreadPoolExecutor

import pytest

import lsazip
from lsazip import DamagedError, Dictionary, InputError, LimitError
from lsazip.codecs.one_pass.trainer.train import gather
from lsazip.priors.prior import Prior

CITIES = {"Oslo": "NO", "Lima": "PE", "Pune": "IN", "Cork": "IE"}


def events(count, seed=0):
    draw = random.Random(seed)
    return [
        json.dumps(
            {"city": city, "user": draw.randrange(1000, 10_000), "country": CITIES[city]}
        ).encode()
        for city in draw.choices(list(CITIES), k=count)
    ]


@pytest.fixture(scope="module")
def dictionary():
    return Dictionary.train(events(2000))


def test_a_record_costs_little_more_than_its_entropy_and_its_check(dictionary):
    records = events(500, seed=1)
    blobs = [dictionary.compress(record) for record in records]
    assert [dictionary.decompress(blob) for blob in reversed(blobs)] == records[::-1]
    mean, entropy = statistics.mean(map(len, blobs)), (2 + 13.14) / 8
    assert entropy + 3 < mean < entropy + 4.2
    trial = dictionary.held_out
    assert trial.compressed_bytes / trial.records == pytest.approx(mean, rel=0.1)


def test_any_bytes_round_trip_and_grow_by_at_most_four(dictionary):
    draw = random.Random(2)
    kinds = [b"\0", b"\xff", b"\n", b"\r\n", b'a,"', bytes(range(256))]
    records = [b"", b"\n", b"\r\n", b"\r", b"a" * 16_384, b"a" * 16_385, draw.randbytes(40_000)]
    records += [b"\n".join(events(900)), b"\n" * 16_384]
    records += [
        bytes(draw.choices(draw.choice(kinds), k=int(300 ** draw.random()))) for _ in range(600)
    ]
    blobs = dictionary.compress_many(records, threads=2)
    assert all(len(blob) <= len(record) + 4 for record, blob in zip(records, blobs, strict=True))
    assert dictionary.decompress_many(blobs, threads=2) == records
    assert blobs == [dictionary.compress(bytearray(record)) for record in records]


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_a_line_end_that_the_samples_lacked_costs_under_a_byte(dictionary, ending):
    records = events(200, seed=1)
    ended = dictionary.compress_many([record + ending for record in records])
    assert sum(map(len, ended)) < sum(map(len, dictionary.compress_many(records))) + len(records)


@pytest.mark.parametrize("record", [events(1)[0], bytes(range(9)), b"long " * 4000], ids=len)
def test_every_flip_cut_and_addition_is_caught(dictionary, record):
    blob = dictionary.compress(record)
    number = int.from_bytes(blob)
    flips = [(number ^ 1 << bit).to_bytes(len(blob)) for bit in range(8 * len(blob))]
    for damaged in [*flips, *(blob[:size] for size in range(len(blob))), blob + b"\0"]:
        with pytest.raises((DamagedError, LimitError)):
            dictionary.decompress(damaged, 100_000)


def test_another_dictionary_is_noticed_even_for_a_stored_record(dictionary):
    other = Dictionary.train(events(100, seed=3))
    for record in (events(1)[0], bytes(range(200, 220))):
        with pytest.raises(DamagedError, match="another dictionary"):
            other.decompress(dictionary.compress(record))


@pytest.mark.parametrize("size", [100, 100_000])
def test_the_output_can_be_bounded(dictionary, size):
    blob = dictionary.compress(b"a" * size)
    assert len(dictionary.decompress(blob, max_size=size)) == size
    with pytest.raises(LimitError, match="max_size"):
        dictionary.decompress(blob, max_size=size - 1)


def test_saved_pickled_and_retrained_copies_agree(dictionary, tmp_path):
    dictionary.save(tmp_path / "events.lsd")
    copies = [Dictionary.load(tmp_path / "events.lsd"), pickle.loads(pickle.dumps(dictionary))]
    records = events(20, seed=4)
    for copy in [*copies, Dictionary.train(iter(events(2000)))]:
        assert (copy.name, copy.held_out) == (dictionary.name, dictionary.held_out)
        assert copy.compress_many(records) == dictionary.compress_many(records)


def test_threads_share_one(dictionary):
    records = events(2000, seed=5)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(dictionary.compress, records)) == dictionary.compress_many(records)


@pytest.mark.parametrize("max_size", [50_000, 110_000])
def test_the_file_fits_its_bound(max_size, tmp_path):
    Dictionary.train(events(1000), max_size=max_size).save(tmp_path / "small.lsd")
    assert 0.9 * max_size < (tmp_path / "small.lsd").stat().st_size <= max_size


@pytest.mark.parametrize("sample", [b"\n", b"x", b",", b'"', b"\0" * 20_000], ids=lambda s: s[:1])
def test_odd_samples_train(sample):
    trained = Dictionary.train([sample] * 20)
    assert trained.decompress(trained.compress(sample)) == sample


def test_a_spread_of_many_samples_keeps_kinds_that_take_turns():
    records = [b"%d %05d" % (n % 4, n) + bytes(1000) for n in range(40_000)]
    kept = gather(records, 0, 2000)
    assert len(kept) < 5000 and kept == sorted(kept, key=lambda record: record[2:])
    for kind in b"0123":
        assert 0.2 < statistics.mean(record[0] == kind for record in kept) < 0.3


def test_wrong_arguments_are_explained(dictionary):
    with pytest.raises(InputError, match=r"at least 20 samples.* 5: give more"):
        Dictionary.train(events(5) + [b""] * 50)
    with pytest.raises(ValueError, match="max-size"):
        Dictionary.train(events(50), max_size=1000)
    with pytest.raises(TypeError, match="encode"):
        dictionary.compress("text")
    with pytest.raises(TypeError, match="list of records"):
        dictionary.compress_many(b"one record")


def test_a_forged_dictionary_is_refused_or_stays_in_bounds(dictionary):
    draw, prior = random.Random(6), dictionary.prior
    noise = {
        name: array(part.format, draw.randbytes(part.nbytes)) for name, part in prior.arrays.items()
    }
    forged = Dictionary(Prior(prior.kind, {}, noise))
    records = [*events(50), b"long " * 4000]
    assert forged.decompress_many(forged.compress_many(records)) == records
    for name, part in noise.items():
        with pytest.raises(DamagedError):
            Dictionary(
                Prior(prior.kind, {}, noise | {name: bytes(0) if name == "text" else part[:0]})
            )


def test_sizes_against_zstd(shared):
    ratios = []
    with (shared / "records" / "INDEX.tsv").open() as index:
        for row in csv.DictReader(index, delimiter="\t"):
            if int(row["bytes"]) > 220_000:  # the benchmark has time for the others
                continue
            lines = (shared / "records" / row["file"]).read_bytes().splitlines()[:8000]
            cut = len(lines) * 4 // 5
            size = sum(map(len, lsazip.Dictionary.train(lines[:cut]).compress_many(lines[cut:])))
            ratios.append(size / int(row["last_fifth_zstd_dictionary"]))
    assert max(ratios) <= 0.7
    assert statistics.geometric_mean(ratios) <= 0.55
