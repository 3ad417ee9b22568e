"""Runs grep over the files in turn, so that together the runs print what one would."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

from lsazip import __version__
from lsazip._core.runtime.heap import reuse_freed_blocks
from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.dictionaries import load_priors
from lsazip.archive.transfer import write_all
from lsazip.cli.grep.arguments import GrepArguments, GrepOption, parse
from lsazip.cli.grep.feeding import feed
from lsazip.cli.grep.inputs import (
    CHOOSING,
    STANDARD,
    chosen_files,
    data_of,
    is_recursive,
    is_stream,
    needs_us,
)
from lsazip.cli.grep.query import query_of
from lsazip.cli.messages import FAILURES, describe, say

USAGE = """Usage: lszgrep [OPTION]... PATTERN [FILE]...

Search .lsz, gzip, bzip2, xz, zstd and plain files. It takes the options of grep, and gives
its output and exit status. The variable GREP names another program than grep.

In an archive from compress --index, it skips the blocks that lack a whole word of the pattern.

Options of its own:
  --dictionary DICT  The dictionary that an archive needs. It may be repeated.
  --threads N        Threads that decode. 0, the default, is one for each core, up to 8.

Examples:
  lszgrep -w 4f9a21c7 app.log.lsz
  lszgrep -ri 'timed out' logs
"""
FOUND, NOT_FOUND, TROUBLE = 0, 1, 2
FILES_PER_RUN = 200
_complain = partial(say, command="lszgrep")


class GrepRuns:
    def __init__(self, arguments: GrepArguments, patterns: list[bytes]) -> None:
        self._arguments, self._grep = arguments, os.environ.get("GREP", "").split() or ["grep"]
        self._command = [*self._grep, *arguments.words(*CHOOSING)]
        # Another program, or further options, may give a pattern another meaning.
        is_grep = len(self._grep) == 1 and Path(self._grep[0]).stem in ("grep", "ggrep")
        self._query = query_of(arguments, patterns) if is_grep else None
        threads = (arguments.values("--threads") or ["0"])[-1]
        if not threads.isdecimal():
            raise ValueError(f"--threads takes a number, not {threads!r}")
        priors = load_priors([*arguments.values("--dictionary")])
        self._new_decoder = partial(BlockDecoder, int(threads), None, None, priors)
        self._found = self._failed = self._has_printed = False
        self._separator = b""

    def run(self) -> int:
        arguments = self._arguments
        names, self._failed = chosen_files(self._grep, arguments)
        several = len(arguments.files) > 1 or (is_recursive(arguments) and names != arguments.files)
        if several:
            self._command.insert(len(self._grep), "-H")
            if subprocess.run([*self._command, "-q"], input=b"").returncode > NOT_FOUND:
                return TROUBLE  # a wrong option or pattern, which grep has now named once
            self._prepare_separator()
        for files, data in self._runs(names):
            self._run_grep(files, data)
            if self._found and arguments.has("-q"):
                return FOUND
        return TROUBLE if self._failed else FOUND if self._found else NOT_FOUND

    def _runs(self, names: list[str]) -> Iterator[tuple[list[str], str | None]]:
        """The last words of each command, and the file whose data it is to be fed."""
        for ours, group in groupby(names, needs_us):
            files = list(group)
            for name in files if ours else ():
                yield [STANDARD] if name == STANDARD else [f"--label={name}", STANDARD], name
            for start in range(0, 0 if ours else len(files), FILES_PER_RUN):
                yield ["--", *files[start : start + FILES_PER_RUN]], None

    def _prepare_separator(self) -> None:
        """grep prints one between groups of lines, but cannot know of those of an earlier run."""
        arguments = self._arguments
        chosen = arguments.last("--group-separator", "--no-group-separator") or GrepOption("", "--")
        lists = arguments.has("-c", "-l", "-L", "-q")
        if chosen.value is None or lists or not arguments.has("-A", "-B", "-C"):
            return
        separator, colour = chosen.value, arguments.last("--color")
        when = (colour.value or "auto").lower() if colour else "never"
        if when in ("auto", "tty", "if-tty"):
            when = "always" if sys.stdout.isatty() and os.environ.get("TERM") != "dumb" else "never"
            self._command.append(f"--color={when}")
        if when in ("always", "yes", "force"):
            codes = re.findall(r"(?:^|:)se=([\d;]*)", "se=36:" + os.environ.get("GREP_COLORS", ""))
            separator = f"\33[{codes[-1]}m\33[K{separator}\33[m\33[K" if codes[-1] else separator
        self._separator = os.fsencode(separator) + b"\n"

    def _run_grep(self, files: list[str], name: str | None) -> None:
        with subprocess.Popen(
            [*self._command, *files],
            bufsize=0,
            close_fds=False,  # a file may be named /dev/fd/N
            stdin=subprocess.PIPE if name else None,
            stdout=subprocess.PIPE if self._separator else None,
        ) as grep:
            printer = threading.Thread(target=self._print, args=[grep.stdout], daemon=True)
            if grep.stdout:
                printer.start()
            if name and grep.stdin:
                self._feed(name, grep.stdin)
            if grep.stdout:
                printer.join()
        if grep.returncode < 0:  # as by a closed pipe
            signal.signal(-grep.returncode, signal.SIG_DFL)
            signal.raise_signal(-grep.returncode)
        self._found |= grep.returncode == FOUND
        self._failed |= grep.returncode > NOT_FOUND

    def _feed(self, name: str, pipe: IO[bytes]) -> None:
        pieces = data_of(name, self._new_decoder(), self._query)
        try:
            with suppress(BrokenPipeError), pipe, closing(pieces):  # grep may have seen enough
                feed(pipe, pieces, is_live=is_stream(name))
        except FAILURES as error:
            self._failed = True
            if not (self._arguments.has("-s") and isinstance(error, OSError)):
                _complain(describe(error, "(standard input)" if name == STANDARD else name))

    def _print(self, output: IO[bytes]) -> None:
        first = self._separator * self._has_printed
        with output, suppress(BrokenPipeError):  # grep then meets a closed pipe too
            while piece := output.read(2**16):
                write_all(sys.stdout.buffer, first + piece)
                sys.stdout.flush()
                first, self._has_printed = b"", True


def _patterns(arguments: GrepArguments, stack: ExitStack) -> list[bytes]:
    """All of them. A pipe of patterns can be read only once, so grep gets a copy."""
    patterns = []
    for place, option in enumerate(arguments.options):
        if option.name == "-e":
            patterns += os.fsencode(option.value or "").split(b"\n")
        elif option.name == "-f":
            source = option.value or ""
            text = sys.stdin.buffer.read() if source == STANDARD else Path(source).read_bytes()
            if source.startswith(("/dev/", "/proc/")) or not Path(source).is_file():
                from tempfile import TemporaryDirectory

                copy = Path(stack.enter_context(TemporaryDirectory()), "patterns")
                copy.write_bytes(text)
                arguments.options[place] = GrepOption("-f", str(copy))
            patterns += text.removesuffix(b"\n").split(b"\n") if text else []
    return patterns


def _restore_locale() -> None:
    """Python turns the C locale into C.UTF-8, in which grep would call more files binary."""
    with suppress(OSError):
        given = Path("/proc/self/environ").read_bytes().split(b"\0")
        if os.environ.get("LC_CTYPE") == "C.UTF-8" and b"LC_CTYPE=C.UTF-8" not in given:
            os.environ["LC_CTYPE"] = "C"


def main(args: list[str]) -> int:
    _restore_locale()
    reuse_freed_blocks()
    try:
        arguments = parse(args)
        if arguments.has("--help", "-V"):
            print(USAGE if arguments.has("--help") else f"lszgrep {__version__}\n", end="")
            return FOUND
        if not arguments.has("-e", "-f"):
            raise ValueError("give a PATTERN (see lszgrep --help)")
        with ExitStack() as stack:
            return GrepRuns(arguments, _patterns(arguments, stack)).run()
    except (*FAILURES, ValueError) as error:
        _complain(describe(error))
        return TROUBLE
