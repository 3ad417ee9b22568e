"""The benchmarks still load and run. Their targets are not checked here."""

import json
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from archive_kit import prose

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
PEERS = {"brotli", "kenlm", "torch", "transformers", "zstandard"}  # that the tests may lack


def test_every_case_is_a_function_and_every_target_can_be_missed(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPTS)
    for name in import_module("benchmarks.cases").CASES:
        group, _, function = name.partition(".")
        try:
            assert callable(getattr(import_module(f"benchmarks.{group}"), function))
        except ModuleNotFoundError as error:
            assert error.name in PEERS
    reporting = import_module("benchmarks.reporting")
    monkeypatch.setattr(reporting, "missed", [])
    reporting.begin("case")
    reporting.report("size", 1, most=1, least=1)
    reporting.report("  at worst", 2, most=1)
    reporting.report("speed", 1, least=2)
    assert reporting.missed == ["case: size  at worst", "case: speed"]


def test_a_run_is_compared_with_a_saved_one(tmp_path):
    (tmp_path / "text").write_bytes(prose(20_000))

    def bench(*options):
        command = [sys.executable, SCRIPTS / "bench.py", "archives.blocks", "--on", "text"]
        return subprocess.check_output([*command, *options], cwd=tmp_path, text=True)

    bench("--save", "old.json")
    figures = json.loads((tmp_path / "old.json").read_text())
    assert figures["archives.blocks: blocks of 64 KiB, size"] == 1
    (tmp_path / "old.json").write_text(json.dumps(dict.fromkeys(figures, 4)))
    assert "0.25 of before" in bench("--against", "old.json")
