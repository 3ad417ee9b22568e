from pathlib import Path

import pytest
from command_kit import TEXT


@pytest.fixture
def book(tmp_path, monkeypatch):
    """A text, alone in the current folder."""
    monkeypatch.chdir(tmp_path)
    path = Path("book")
    path.write_bytes(TEXT)
    return path
