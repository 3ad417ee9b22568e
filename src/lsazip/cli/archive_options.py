"""Options of the commands that read and write archives."""

from __future__ import annotations

import os
import warnings

import click

from lsazip.archive.dictionaries import load_priors
from lsazip.archive.pipeline import MAX_DEFAULT_THREADS, MAX_THREADS
from lsazip.cli.options import stack
from lsazip.cli.request import SUFFIX
from lsazip.cli.sizes import byte_range, memory_limit, size

FILE = click.Path(readable=False, allow_dash=True)  # unchecked, so that one bad file stops no other


def suffix(text: str) -> str:
    if not text or {"/", os.sep} & set(text):
        raise ValueError(f"{text!r} cannot end a file's name")
    return text


def shard(text: str) -> tuple[int, int]:
    number, _, count = text.partition("/")
    if not (number.isdecimal() and count.isdecimal() and 1 <= int(number) <= int(count)):
        raise ValueError(f"{text!r} is not I/N with I from 1 to N, such as 3/16")
    return int(number) - 1, int(count)


def _hide_warnings(_context: click.Context, _parameter: click.Parameter, quiet: bool) -> bool:
    if quiet:
        warnings.simplefilter("ignore")
    return quiet


input_options = stack(
    click.argument("files", nargs=-1, type=FILE, metavar="[FILE]..."),
    click.option("-r", "--recursive", is_flag=True, help="Take the files in folders, and below."),
    click.option(
        "-S",
        "--suffix",
        type=suffix,
        default=SUFFIX,
        metavar=".SUF",
        help=f"Archives end in .SUF, besides {SUFFIX}.",
    ),
)

work_options = stack(
    click.option(
        "-D",
        "--dictionary",
        type=click.Path(readable=False),
        multiple=True,
        callback=lambda context, _, paths: () if context.resilient_parsing else load_priors(paths),
        metavar="DICT",
        help="Start from this dictionary. Reading needs it too, and takes several.",
    ),
    click.option(
        "-T",
        "--threads",
        type=click.IntRange(0, MAX_THREADS),
        default=0,
        metavar="N",
        help=f"Threads. 0, the default, is one for each core, up to {MAX_DEFAULT_THREADS}.",
    ),
    click.option(
        "-M",
        "--memlimit",
        type=memory_limit,
        metavar="SIZE",
        help="Memory for all threads together, such as 500M or 50%.",
    ),
    click.option("-v", "--verbose", is_flag=True, help="Print a line for each file."),
    click.option(
        "-q",
        "--quiet",
        is_flag=True,
        callback=_hide_warnings,
        help="Show no progress bar or warning.",
    ),
    click.option("--no-progress", is_flag=True, help="Show no progress bar."),
)

output_options = stack(
    click.option("-o", "--output", type=FILE, metavar="PATH", help="Write to PATH."),
    click.option(
        "-c", "--stdout", "--to-stdout", "stdout", is_flag=True, help="Write to standard output."
    ),
    click.option(
        "-f",
        "--force",
        is_flag=True,
        help="Overwrite an output. With -dc, also read gzip, bzip2, xz, zstd and plain files.",
    ),
    click.option("--rm", is_flag=True, help="Remove FILE once its output is synced and checked."),
    click.option("-k", "--keep", is_flag=True, help="Keep FILE, as is the default."),
)

block_options = stack(
    click.option(
        "--block-size",
        type=size,
        metavar="SIZE",
        help="Smaller blocks, such as 1M: a larger file, but a quicker --range.",
    ),
    click.option("--index", is_flag=True, help="Let lszgrep skip blocks, at some cost in size."),
    click.option(
        "--flush-timeout",
        type=click.IntRange(0, 10**9),
        default=0,
        metavar="MS",
        help="When the input pauses, write out what has waited this long.",
    ),
)

part_options = stack(
    click.option(
        "--range",
        type=byte_range,
        metavar="START:LENGTH",
        help="Decompress only these bytes of the data, to standard output or -o.",
    ),
    click.option(
        "--shard",
        type=shard,
        metavar="I/N",
        help="Decompress only the I-th of N stretches of whole lines, to standard output or -o.",
    ),
    click.option(
        "--salvage", is_flag=True, help="Decompress what is sound, and name what is lost."
    ),
    click.option("--fill-gaps", is_flag=True, help="With --salvage, write zeros for what is lost."),
)
