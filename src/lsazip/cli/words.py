"""The words of a command line, before click parses them."""

from __future__ import annotations

import os
import re


def takes_a_name(word: str) -> bool:
    """Whether the word after this one is a name, even if it looks like a command or a flag."""
    return bool(re.fullmatch(r"-[a-z\d]*[oSD]|--output|--suffix|--dictionary", word))


def expand_wildcards(word: str) -> list[str]:
    """The files that `word` matches, or else `word`. The shells of Windows leave this to us.

    Only * and ? are special, and no name on Windows holds them. So a name that a shell has already
    expanded stays as it is, which is not so with click's own expansion of [, ~, $ and %.
    """
    import glob

    if word.startswith("-") or os.path.lexists(word):
        return [word]
    return sorted(glob.glob(word.replace("[", "[[]"), recursive=True)) or [word]  # noqa: PTH207
