"""What a benchmark is given: its files, and the texts that are made from them."""

import gzip
import lzma
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[3] / "shared"
BIBLE = "kjv.txt"
UNPACKERS = {".gz": gzip.decompress, ".dz": gzip.decompress, ".xz": lzma.decompress}
DESCRIPTIONS = {"INDEX.tsv", "README.md"}


class Run(NamedTuple):
    """The command line of scripts/bench.py, for one case."""

    files: list[Path]
    folder: Path  # is empty, and is removed afterwards
    runs: int
    megabytes: int | None
    peers: bool
    rows: str
    plot: Path | None


def files_in(paths: Iterable[Path]) -> list[Path]:
    found = (sorted(path.iterdir()) if path.is_dir() else [path] for path in paths)
    files = (path for paths in found for path in paths if path.name not in DESCRIPTIONS)
    return [path for path in files if path.is_file() and path.stat().st_size]


def read(path: Path) -> bytes:
    """A file's bytes, unpacked if it is a .gz, an .xz or one of dictd's .dz."""
    return UNPACKERS.get(path.suffix, bytes)(path.read_bytes())


def main_text(files: Sequence[Path]) -> Path:
    """The King James Bible, which the targets are set for, or else the largest file."""
    return max(files, key=lambda path: (path.name == BIBLE, path.stat().st_size))


def long_text(files: Sequence[Path], size: int) -> bytes:
    """The files as UTF-8, largest first, and repeated if they come to less than `size` bytes."""
    largest_first = sorted(files, key=lambda path: -path.stat().st_size)
    texts = (data for data in map(read, largest_first) if b"\0" not in data)
    joined = b"".join(texts).decode(errors="ignore").encode()
    return (joined * (size // len(joined) + 1))[:size].decode(errors="ignore").encode()
