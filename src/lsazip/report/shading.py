"""A text shaded by the cost of its tokens. Its styles are inline, as a notebook drops others."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from lsazip.report.escaping import html_text

_KEY_STEPS = 4
_DEEPEST_SHADE = 0.8
_LONGEST_TOKEN = 200
_TRAILING_SPACE = " \t\n"
_MARK = ";text-decoration:underline dotted"


def shaded_text(pieces: Sequence[str], bits: Sequence[float], marked: Sequence[bool]) -> str:
    """A key, and each token with the white space after it. Those `marked` are underlined."""
    dearest = max(filter(math.isfinite, bits), default=0)
    top = _KEY_STEPS * max(math.ceil(dearest / _KEY_STEPS), 1)

    def shade(cost: float) -> str:
        # Squaring keeps the many cheap tokens pale.
        return f"background:rgba(240,120,20,{_DEEPEST_SHADE * min(cost / top, 1) ** 2:.2f})"

    spans = []
    for piece, cost, is_marked in zip(pieces, bits, marked, strict=True):
        token = piece.rstrip(_TRAILING_SPACE) or piece
        gap = re.sub(r"\n\s*\n", "\n\n", piece[len(token) :][:_LONGEST_TOKEN])
        shown = token if len(token) <= _LONGEST_TOKEN else f"{token[:_LONGEST_TOKEN]}…"
        text = "".join(
            part if part in "\t\n" else html_text(part) for part in re.split("([\t\n])", shown)
        )
        style = shade(cost) + _MARK * is_marked
        spans.append(f'<span style="{style}" title="{cost:.2f} bits">{text}</span>{gap}')
    steps = range(0, top + 1, top // _KEY_STEPS)
    key = " ".join(f'<span style="{shade(x)};padding:0.1em 0.6em">{x}</span>' for x in steps)
    passage = "".join(spans).rstrip()
    return (
        f'<p class="note key">Bits: {key}</p>\n'
        f'<div class="passage" style="white-space:pre-wrap" dir="auto">{passage}</div>'
    )
