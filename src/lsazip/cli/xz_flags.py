"""The flags that people type for xz, gzip and zstd. Of several modes or levels, the last counts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from itertools import pairwise

import click

from lsazip._core.runtime.heap import reuse_freed_blocks
from lsazip.cli.options import Command, stack
from lsazip.cli.sizes import size
from lsazip.cli.version import version_option
from lsazip.cli.words import takes_a_name

LEVELS = "0123456789"
SPELLINGS = {
    "--single-thread": "--threads=1",
    "--memory": "--memlimit",
    "--memlimit-compress": "--memlimit",
    "--memlimit-decompress": "--memlimit",
}
CHECKS = ("none", "crc32", "crc64", "sha256")  # xz's. Every block has its CRC-32 whatever is asked
ADVICE = {
    "--rsyncable": "there is no --rsyncable. Blocks are independent, so rsync sends little of a"
    " file that only grew; a smaller --block-size, such as 1M, makes that less",
    "--train": "a dictionary is trained by: lsazip dictionary FILE... -o PATH",
    "--patch-from": "there is no --patch-from. To keep versions small, join them and give --long",
}


class LikeXz(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        words = []
        for before, word in pairwise(["", *args[:end]]):
            if before == "--long" and _is_size(word) and not ctx.resilient_parsing:
                raise click.UsageError(f"the size follows =, as in --long={word}", ctx)
            if takes_a_name(before):
                words.append(word)
            elif (advice := ADVICE.get(word.partition("=")[0])) and not ctx.resilient_parsing:
                raise click.UsageError(advice, ctx)
            elif not (before in ("-C", "--check") and word in CHECKS):
                words.append(_spell_out(word))
        return super().parse_args(ctx, words + args[end:])

    def invoke(self, ctx: click.Context) -> object:
        reuse_freed_blocks()
        return super().invoke(ctx)


def _is_size(word: str) -> bool:
    """And not the name of a file."""
    try:
        size(word)
    except ValueError:
        return False
    return not os.path.lexists(word)


def _spell_out(word: str) -> str:
    name, equals, value = word.partition("=")
    if name in SPELLINGS:
        return SPELLINGS[name] + equals + value
    if re.fullmatch(f"(-C|--check=)({'|'.join(CHECKS)})", word):
        return "--check"
    if word == "--long":  # click would take the next word for its size
        return "--long="
    if re.fullmatch(r"--fast=\d+", word):
        return "--fast"
    # zstd's levels from -10 up ask for small files, but -12 would read as -1 and then -2.
    return re.sub(r"^(-[cdefklnqrtvz]*)[12]\d(?=[A-Za-z]|$)", r"\g<1>9", word)


class _Long(click.Option):
    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        return None if self.hidden else ("--long[=SIZE]", self.help or "")


def _window(text: str) -> bool | int:
    """True is the default. A bare number up to 32 is a power of two, as in zstd."""
    if not text:
        return True
    return 2 ** int(text) if text.isdecimal() and 0 < int(text) <= 32 else size(text)


def long_option(*, ignored: bool) -> Callable[[Command], Command]:
    return click.option(
        "--long",
        cls=_Long,
        type=_window,
        hidden=ignored,
        expose_value=not ignored,
        help="Find repeats as far back as SIZE, or 256M.",
    )


def _choice(name: str, value: str, *flags: str, help: str = "") -> Callable[[Command], Command]:
    return click.option(*flags, name, flag_value=value, help=help, hidden=not help)


mode_options = stack(
    _choice("mode", "compress", "-z", "--compress", help="Compress, as is the default."),
    _choice("mode", "decompress", "-d", "--decompress", help="Decompress instead."),
    _choice("mode", "decompress", "--uncompress"),
    _choice("mode", "test", "-t", "--test", help="The same as lsazip test."),
    _choice("mode", "list", "-l", "--list", help="The same as lsazip info."),
)

level_options = stack(
    _choice("level", "fastest", "--fastest", help="Quickest, and largest. Also -0 and -1."),
    _choice("level", "fast", "--fast", help="Quicker, and larger. Also -2 and -3."),
    _choice(
        "level", "best", "--best", help="Smaller, and slower. Also -9; -4 to -8 are the default."
    ),
    *(_choice("level", digit, f"-{digit}") for digit in LEVELS),
)

ignored_options = stack(
    click.option(
        *("-n", "--no-name"),  # an archive never holds a name or a time
        *("-Q", "--no-warn"),  # a warning never changes the exit status
        *("-C", "--check", "--no-check", "--progress"),
        *("-e", "--extreme", "--ultra"),
        is_flag=True,
        hidden=True,
        expose_value=False,
    ),
    version_option,
)
