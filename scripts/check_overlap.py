"""Says how much of each file also occurs in a folder of training texts, by runs of words.

    python scripts/check_overlap.py texts/training ../shared/corpora ../shared/lm

Case, punctuation and layout are ignored. It fails if over 1% of any file's runs are found.
"""

import re
import sys
from pathlib import Path

import numpy as np

RUN = 13  # words
MOST_SHARED = 0.01


def files(folder: str) -> list[Path]:
    return sorted(path for path in Path(folder).rglob("*") if path.is_file())


def runs(path: Path) -> np.ndarray:
    """A hash of each run of words."""
    words = np.array(list(map(hash, re.findall(rb"[a-z]+", path.read_bytes().lower()))), np.int64)
    hashes = np.zeros(max(0, len(words) - RUN + 1), np.int64)
    for offset in range(RUN):
        hashes = hashes * 0x1000_0000_01B3 + words[offset : offset + len(hashes)]
    return hashes


def main(training: str, *checked: str) -> None:
    known, worst = np.sort(np.concatenate(list(map(runs, files(training))))), 0.0
    for path in (path for folder in checked for path in files(folder)):
        hashes = np.sort(runs(path))
        found = int((known[np.searchsorted(known, hashes) % len(known)] == hashes).sum())
        share = found / max(1, len(hashes))
        print(f"{path.name:<24}{found:>7,} of {len(hashes):>9,} runs  {share:.3%}")
        worst = max(worst, share)
    sys.exit(worst > MOST_SHARED)


if __name__ == "__main__":
    main(*sys.argv[1:])
