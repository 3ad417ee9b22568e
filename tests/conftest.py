import gc
import os
import warnings
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_make_parametrize_id(val):
    """Workers that collect different names refuse to run, and gzip's bytes hold the time."""
    return f"{len(val)} bytes" if isinstance(val, bytes) and not val.isascii() else None


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark corpora and published values, which is not in the repository."""
    if not SHARED.is_dir():
        message = "the benchmark corpora and vectors are not at ../shared"
        # A wheel is tested with a copy of the tests alone, so it cannot have them.
        is_checkout = (Path(__file__).resolve().parents[1] / "setup.py").exists()
        pytest.fail(message) if os.environ.get("CI") and is_checkout else pytest.skip(message)
    return SHARED


@pytest.fixture
def no_collections():
    """Other tests leave garbage whose finalizers would warn, or drop a signal's exception."""
    gc.disable()
    yield
    gc.enable()


@pytest.fixture
def no_warnings(no_collections):
    """Use this and not the mark `filterwarnings("error")`, which other tests' garbage can trip."""
    with warnings.catch_warnings(action="error"):
        yield
