"""A short run of the fuzzer, and what longer ones and a search by hand have found."""

import io

import fuzzing
import numpy as np
import pytest
from archive_kit import full, seal
from clock_kit import cpu_seconds

import lsazip
from lsazip.archive.salvage import salvage
from lsazip.priors.prior import Prior


@pytest.mark.parametrize("place", range(len(fuzzing.TARGETS)))
def test_a_seeded_run_finds_nothing(place):
    numbers = range(place, 100 * len(fuzzing.TARGETS), len(fuzzing.TARGETS))
    refusals = sum(fuzzing.run_case(0, number)[1] for number in numbers)
    assert refusals > 0


def test_a_tiny_block_cannot_list_a_million_states():
    """Their tables would take 146 MiB, where the block's bound is 2 MiB."""
    archive = (
        b"\x89LSZ2\x01\x00kt order=1 contexts=top:1000000 alphabet=1000000\x16nDx"
        b"\x012\x00\x00\x00\x08\x00\x00\x00\x00\x00\x00\x00\x03\x00\xfd\xbd\x07\xff\xff\x82\x8d\xf1L\x10"
    )
    with pytest.raises(lsazip.DamagedError, match="list of states"):
        lsazip.decompress(archive)


def test_salvage_passes_over_a_block_at_an_impossible_offset():
    head = b"\x89LSZ\3\2\2\x7f"  # with a window
    archive = seal(head, full(b"first", 0), full(b"forged", place=(0, 2**64 - 9)))
    assert [item for item in salvage(io.BytesIO(archive)) if isinstance(item, bytes)] == [b"first"]


def crowding_ids(hashes):
    """The 60,000 ids whose hashes are lowest, so that they would all probe one run of slots."""
    return np.argsort(hashes)[:60_000].astype(np.uint32)


def test_ids_cannot_aim_at_the_hash_tables():
    """Without the tables' random seeds, these ids take a hundred times as long as any others."""
    numbers = np.arange(2**20, dtype=np.uint64)

    def scattered(keys, shift):
        mixed = keys * np.uint64(0x9E3779B97F4A7C15)
        return (mixed ^ mixed >> np.uint64(shift)) * np.uint64(0xD6E8FEB86659FD93)

    def seconds(ids):
        twice = np.tile(ids, 2)
        return cpu_seconds(lambda: lsazip.codelength(twice, lsazip.predictor("kt", 2**20, order=1)))

    of_contexts = scattered(numbers, 32)
    of_contexts = (of_contexts ^ of_contexts >> np.uint64(32)) % np.uint64(2**17)
    usual = seconds(np.arange(60_000))
    assert seconds(crowding_ids(scattered(numbers, 29))) < 10 * usual + 0.2
    assert seconds(crowding_ids(of_contexts)) < 10 * usual + 0.2


def test_a_forged_index_cannot_turn_a_word_into_the_end_of_a_record():
    """Each end moves on to the next record's total, and there would be too few of those."""
    prior = lsazip.train(["a b c"]).prior
    slots = np.array(prior.arrays["index"])
    forged = {**prior.arrays, "index": slots & ~np.uint64(len(slots) - 1)}
    model = lsazip.LanguageModel(Prior(prior.kind, prior.settings, forged))
    assert model.totals(["a b c", "a"])["tokens"].tolist() == [4, 2]
