"""Help, start-up, messages, progress and completion."""

import io
import os
import re
import shutil
import subprocess
import sys
import time
import warnings
from pathlib import Path

import click
import pytest
from archive_kit import prose, run
from click.testing import CliRunner

import lsazip
from lsazip.cli import main, progress
from lsazip.cli.main import COMMANDS, cli


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_an_example(command):
    result = CliRunner().invoke(cli, [*command.split(), "--help"])
    assert result.exit_code == 0
    assert re.search(rf"Examples?:.*lsazip {command}", result.stdout, re.DOTALL)


@pytest.mark.parametrize("arguments", ["--help", "--version", "compress", "--fast", "-d", "info"])
def test_start_up_loads_nothing_heavy(arguments):
    data = prose(4000)
    result = run(
        arguments,
        input=lsazip.compress(data) if arguments in ("-d", "info") else data,
        env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert result.returncode == 0
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "constriction", "rich", "scipy", "importlib.metadata"}


@pytest.mark.parametrize(
    ("error", "status", "line"),
    [
        (lsazip.InputError("no tokens"), 1, "no tokens"),
        (FileNotFoundError(2, "No such file", "a\nb"), 1, "a\\nb: No such file"),
        (MemoryError(), 1, "out of memory"),
        (ImportError("a.so: failed to map"), 1, "cannot load a library: a.so: failed to map"),
        (ValueError("no such rule"), 2, "no such rule"),
        (click.UsageError("give a FILE."), 2, "give a FILE (see lsazip job --help)"),
    ],
)
def test_failures_and_warnings_are_one_line_each(error, status, line):
    group = main.Commands("lsazip")

    @click.command()
    def job():
        warnings.warn("take care", stacklevel=1)
        raise error

    group.get_command = lambda *_: job
    result = CliRunner().invoke(group, ["job"])
    assert result.exit_code == status
    assert result.stderr == f"lsazip: warning: take care\nlsazip: {line}\n"


@pytest.mark.parametrize(
    ("terminal", "patience", "shown"), [(True, 0, True), (True, 60, False), (False, 0, False)]
)
def test_progress_shows_only_for_long_work_at_a_terminal(monkeypatch, terminal, patience, shown):
    screen = io.StringIO()
    screen.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "PATIENCE", patience)
    monkeypatch.setenv("TERM", "xterm")
    with progress.progress("[red]name", 4) as advance:
        advance(3)
        deadline = time.monotonic() + (20 if shown else 0.2)
        while "75%" not in screen.getvalue() and time.monotonic() < deadline:
            time.sleep(0.02)
    assert bool(screen.getvalue()) == shown
    assert ("[red]name" in screen.getvalue() and "75%" in screen.getvalue()) == shown


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("name", "status"), [("SIGINT", -2), ("SIGTERM", 143)])
@pytest.mark.parametrize("dropping", ["Signalling()", "with suppress(BaseException): send()"])
def test_a_signal_whose_exception_is_dropped_still_ends_the_command(name, status, dropping):
    script = f"""import signal, threading
from contextlib import suppress
from lsazip.cli import main, stopping
def send(*_): signal.raise_signal(signal.{name})
class Signalling: __del__ = send
def command(*_, **__):
    {dropping}
    left.set()
    threading.Event().wait(60)
left, kill = threading.Event(), stopping.os.kill
stopping.os.kill = lambda *arguments: left.wait() and kill(*arguments)
signal.signal(signal.SIGINT, signal.default_int_handler)
main.click.Group.invoke = command
main.main("info")"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (result.returncode, result.stderr) == (status, b"")


def complete(line):
    words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
    result = CliRunner().invoke(cli, env={"_LSAZIP_COMPLETE": "bash_complete", **words})
    return result.stdout.split()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("lsazip dec", ["plain,decompress"]),
        ("lsazip --v", ["plain,--version"]),
        ("lsazip compress --fa", ["plain,--fastest", "plain,--fast"]),
        ("lsazip compress bo", ["file,bo"]),
        ("lsazip -d bo", ["file,bo"]),
        ("lsazip info --format j", ["plain,json"]),
        ("lsazip compress -p l", ["plain,laplace", "plain,lsa", "plain,llm"]),
        ("lsazip compress --contexts o", ["plain,online"]),
    ],
)
def test_completion(line, expected):
    assert complete(line) == expected


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4.4")
def test_completion_in_bash_as_documented():
    script = """
        eval "$(_LSAZIP_COMPLETE=bash_source lsazip)"
        COMP_WORDS=(lsazip dec) COMP_CWORD=1
        _lsazip_completion lsazip
        echo "${COMPREPLY[@]}"
    """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.check_output(["bash", "-c", script], env={**os.environ, "PATH": path})
    assert output == b"decompress\n"
