import gc
import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of benchmark corpora and published values, which is not in the repository."""
    if not SHARED.is_dir():
        message = "the benchmark corpora and vectors are not at ../shared"
        pytest.fail(message) if os.environ.get("CI") else pytest.skip(message)
    return SHARED


@pytest.fixture
def no_collections():
    """For tests of signals: other tests' garbage has finalizers, which would drop an exception."""
    gc.collect()
    gc.disable()
    yield
    gc.enable()
