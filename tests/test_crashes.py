"""A short run of scripts/check_crashes.py."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[1] / "scripts" / "check_crashes.py"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork")


def run(sabotage=""):
    code = f"import lsazip, runpy\n{sabotage}\nrunpy.run_path({str(SCRIPT)!r}, run_name='__main__')"
    command = [sys.executable, "-c", code, "--rounds", "36", "--restarts", "1", "--seed", "1"]
    return subprocess.run(command, capture_output=True, text=True)


def test_what_was_flushed_outlives_its_writer():
    result = run()
    assert (result.returncode, result.stderr) == (0, "")
    assert "| 0 | 0 |" not in result.stdout, "some fate was never tried"


def test_the_check_notices_a_flush_that_does_nothing():
    assert "flushed data is lost" in run("lsazip.LsazipFile.flush = lambda self: None").stderr
