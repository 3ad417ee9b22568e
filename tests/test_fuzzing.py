"""A short run of the fuzzer, and what longer ones and a search by hand have found."""

import fuzzing
import pytest

import lsazip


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
