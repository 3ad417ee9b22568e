"""The files of a search, and their data."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Generator
from contextlib import closing, nullcontext, suppress
from io import BufferedReader
from itertools import groupby
from typing import cast

from lsazip.archive.decoding import BlockDecoder
from lsazip.archive.frame_reader import FrameReader
from lsazip.archive.reading import decode_frames
from lsazip.archive.skipping import Query, searched_data
from lsazip.cli.grep.arguments import GrepArguments, GrepOption
from lsazip.cli.messages import advice_on_damage
from lsazip.cli.unpacking import head_of, is_archive, is_plain, unpacked

STANDARD = "-"
CHOOSING = ("-r", "-R", "-d", "-D", "--include", "--exclude", "--exclude-dir", "--exclude-from")


def is_recursive(arguments: GrepArguments) -> bool:
    option = arguments.last("-r", "-R", "-d")
    return bool(option and (option.name != "-d" or (option.value or "").startswith("rec")))


def chosen_files(grep: list[str], arguments: GrepArguments) -> tuple[list[str], bool]:
    """The files that grep would search, in its order, and whether it failed to list any."""
    files = arguments.files or ([] if is_recursive(arguments) else [STANDARD])
    if not arguments.has(*CHOOSING):
        return files, False
    choosing = [option for option in arguments.options if option.name in (*CHOOSING, "-s")]
    # It counts to one in each file, and so names them all. That would spoil a pipe.
    command = [
        *grep,
        *GrepArguments([*choosing, GrepOption("-e", "")], []).words(),
        "-acHm1",
        "--null",
    ]
    names, failed = [], False
    groups = [(is_pipe, list(group)) for is_pipe, group in groupby(files, is_stream)]
    for is_pipe, group in groups or [(False, [])]:
        if is_pipe:
            names += group
            continue
        done = subprocess.run([*command, "--", *group], stdout=subprocess.PIPE, close_fds=False)
        names += [os.fsdecode(name[2:]) for name in (b"0\n" + done.stdout).split(b"\0")[:-1]]
        failed |= done.returncode not in (0, 1)
    return names, failed


def is_stream(name: str) -> bool:
    exists, regular = os.path.exists(name), os.path.isfile(name)  # noqa: PTH110, PTH113
    return name == STANDARD or (exists and not regular and not os.path.isdir(name))  # noqa: PTH112


def needs_us(name: str) -> bool:
    """False for what grep can open itself: a plain file, or one that it will complain of."""
    if is_stream(name):
        return True
    with suppress(OSError), open(name, "rb") as file:  # noqa: PTH123
        return not is_plain(head_of(file))
    return False


def data_of(name: str, decoder: BlockDecoder, query: Query | None) -> Generator[bytes, None, None]:
    opened = nullcontext(sys.stdin.buffer) if name == STANDARD else open(name, "rb")  # noqa: PTH123, SIM115
    with opened as stream, closing(decoder):
        file = cast(BufferedReader, stream)
        if not is_archive(head := head_of(file)):
            yield from unpacked(file, head)
            return
        with advice_on_damage():
            if query and file.seekable():
                yield from searched_data(file, decoder, query)
            else:
                yield from decode_frames(FrameReader(file), decoder)
