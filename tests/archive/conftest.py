import pytest

from lsazip.archive import codec, pipeline


@pytest.fixture
def small_blocks(monkeypatch):
    """Blocks of 500 bytes, which go to threads as large ones do."""
    monkeypatch.setattr(codec, "block_size", lambda settings: 500)
    monkeypatch.setattr(pipeline, "WORTH_A_THREAD", 100)
    return 500
