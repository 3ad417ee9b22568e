"""What a look at a block decides: its form, its lanes, and whether it is worth a trial."""

from __future__ import annotations

import math
import re
from collections import Counter

from lsazip.codecs.llm.format import LEAST_LANE, MOST_LANES, UTF_8, WINDOWS_1252, TextForm
from lsazip.codecs.utf_16 import utf_16_encoding

BYTES_PER_LANE = 1 << 14  # a lane's cold start costs 25 bytes, or about 1% of what these come to


def form_of(block: bytes) -> TextForm:
    form = TextForm(encoding=_encoding_of(block))
    text = form.text_of(block)
    return form._replace(crlf=2 * text.count(b"\r\n") > text.count(b"\n"))


def _encoding_of(block: bytes) -> str:
    if len(block) % 2 == 0 and (encoding := utf_16_encoding(block)):
        return encoding
    text = block.decode(errors="surrogateescape")
    n_invalid = len(re.sub("[^\udc80-\udcff]+", "", text))
    n_valid = len(text) - len(text.encode("ascii", "ignore")) - n_invalid  # beyond ASCII
    return WINDOWS_1252 if n_invalid > n_valid else UTF_8


def lanes_for(size: int, n_tokens: int) -> int:
    return max(min(size // BYTES_PER_LANE, n_tokens // LEAST_LANE, MOST_LANES), 1)


def is_binary(block: bytes) -> bool:
    """Control characters are 11% of random bytes. Text has hardly any."""
    text, controls = form_of(block).text_of(block), bytes(set(range(32)) - set(b"\t\n\f\r\x1b"))
    return len(text) - len(text.translate(None, controls)) > 8 + len(text) // 20


def is_noise(block: bytes, to_beat: int) -> bool:
    """Whether contexts were of no help to --best, as in base64. A trial of that would last long,
    since the transformer does only a little worse."""
    bits = sum(n * math.log2(len(block) / n) for n in Counter(block).values())
    return len(block) > BYTES_PER_LANE and to_beat > 0.97 * bits / 8
