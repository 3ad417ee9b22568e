"""Wildcards on Windows, whose own shells leave them to the program."""

from __future__ import annotations

import glob
import os


def expand_wildcards(word: str) -> list[str]:
    """The files that `word` matches, or else `word`.

    Only * and ? are special, and no name on Windows holds them. So a name that a shell has already
    expanded stays as it is, which is not so with click's own expansion of [, ~, $ and %.
    """
    if word.startswith("-") or os.path.lexists(word):
        return [word]
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True)) or [word]  # noqa: PTH207
