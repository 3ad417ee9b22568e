"""Patterns with Unicode properties. Their package is slow to import, and ASCII needs none."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern


@cache
def unicode_pattern(pattern: str) -> Pattern[str]:
    import regex

    return regex.compile(pattern)
