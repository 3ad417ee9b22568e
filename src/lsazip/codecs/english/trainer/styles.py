"""Sets a text in the other ways that people do, so that a prior favours none of them."""

from __future__ import annotations

import re
import textwrap
from random import Random


def restyled(data: bytes, random: Random) -> bytes:
    text = data.decode("utf-8", "surrogateescape").replace("\r\n", "\n")
    if random.random() < 0.5:
        text = re.sub(r"(^|[\s(\[])'", r"\1‘", re.sub(r'(^|[\s(\[])"', r"\1“", text))
        text = text.replace('"', "”").replace("'", "’")
    if random.random() < 0.6:
        dash = random.choice(["--", "—", "—", " -- ", " — ", " - "])
        text = re.sub(r"(?<=\w)(--|—| - )(?=\w)", dash, text)
    if random.random() < 0.6:
        text = _reflowed(text, random)
    if random.random() < 0.25:
        text = text.replace("\n", "\r\n")
    return text.encode("utf-8", "surrogateescape")


def _reflowed(text: str, random: Random) -> str:
    width = random.choice([None, None, random.randint(56, 100), random.randint(66, 80), 72])
    between = random.choice(["\n\n"] * 6 + ["\n", "\n"])
    indent = " " * random.choice([0] * 8 + [2, 4, 5])
    after_stop = random.choice([" "] * 3 + ["  "])
    unwrapped = len(text) > 150 * text.count("\n")
    paragraphs = []
    for paragraph in re.split(r"\n+" if unwrapped else r"\n\n+", text):
        if "\n  " not in paragraph:  # or it is code, a table or verse
            paragraph = indent + " ".join(paragraph.split())
            paragraph = re.sub(r"(?<=[a-z]{3}[.?!]) (?=[A-Z])", after_stop, paragraph)
            if width:
                paragraph = textwrap.fill(paragraph, width, break_on_hyphens=False)
        paragraphs.append(paragraph)
    return between.join(paragraphs)
