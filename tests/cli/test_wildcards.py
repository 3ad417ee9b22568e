"""On Windows a literal name means that file, and * and ? still match."""

import os
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import click
import pytest

from lsazip.cli import main

FILES = ["a[1].txt", "a1.txt", "$DRAFT", "%DRAFT%", "final", "~", "b[1].log", "b1.log"]


@pytest.mark.parametrize(
    ("word", "taken"),
    [
        ("a[1].txt", ["a[1].txt"]),
        ("a[0-9].txt", []),
        ("$DRAFT", ["$DRAFT"]),
        ("%DRAFT%", ["%DRAFT%"]),
        ("~", ["~"]),
        ("*.txt", ["a[1].txt", "a1.txt"]),
        ("b[1].l?g", ["b[1].log"]),
    ],
)
def test_rm_takes_the_files_that_were_named(tmp_path, monkeypatch, word, taken):
    monkeypatch.chdir(tmp_path)
    for name in FILES:
        Path(name).write_bytes(b"text")
    monkeypatch.setenv("DRAFT", "final")
    monkeypatch.setenv("HOME", str(tmp_path / "final"))
    monkeypatch.setattr(sys, "argv", ["lsazip", "compress", "--rm", word])
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(main, "sys", SimpleNamespace(**vars(sys) | {"platform": "win32"}))
    # What is meant for a process of its own would outlast this test.
    monkeypatch.setattr(main, "gc", Mock())
    monkeypatch.setattr(main, "exit_on_signals", nullcontext)
    with pytest.raises(SystemExit):
        main.main()
    assert [name for name in FILES if not Path(name).exists()] == taken
