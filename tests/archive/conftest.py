import pytest
from archive_kit import only_full_blocks

from lsazip.archive import pipeline
from lsazip.codecs.levels import Level


@pytest.fixture
def full_blocks():
    with only_full_blocks():
        yield


@pytest.fixture
def small_blocks(monkeypatch, full_blocks):
    """Blocks of 500 bytes, which go to threads as large ones do."""
    monkeypatch.setattr(Level, "largest_block", 500)
    monkeypatch.setattr(pipeline, "WORTH_A_THREAD", 100)
    return 500
