"""The words that every matching line must have. Whatever is in doubt gives none, and skips nothing.

A word is a run of ASCII letters, digits and underscores. One counts only if the pattern shows
that it is whole: on both sides stands another literal character, or an edge that grep enforces.
"""

from __future__ import annotations

import locale
import os
import re
from itertools import chain

from lsazip._core.search.word_filter import has_words
from lsazip.archive.skipping import Query
from lsazip.cli.grep.arguments import GrepArguments

# Under these, lines that do not match change nothing but the numbers of lines.
_HARMLESS = """-A -B -C -D -E -F -G -H -I -L -P -R -T -U -Z -a -c -d -e -f -h -i -l -m -n -o -q -r
-s -w -x --binary-files --color --dictionary --exclude --exclude-dir --exclude-from --include
--group-separator --label --line-buffered --no-group-separator --no-ignore-case --threads"""
# In some other encodings, the second byte of a character looks like an ASCII letter.
_SAFE_ENCODINGS = r"(?i)utf-?8|(us-)?ascii|ansi_x3.4-1968|iso-?8859.*|cp125\d"
# In the Turkish ones, -i takes a letter beyond ASCII for an i, and no filter tells of it.
_TURKISH_ENCODINGS = r"(?i)iso-?8859-?[39]e?|cp1254"
# What means the same to -G, -E and -P: an edge, any text, or one literal character.
_PART = re.compile(
    rb"(?P<edge>\\b|\A\^|\$\Z)|(?P<any>\.\*?)|\\(?P<escaped>[][.*^$\\/])"
    rb"|(?P<literal>[^][\\.*+?(){}|^$])",
    re.DOTALL,
)
_UNKNOWN = b"\0"  # a text that may go on with a word. No filter's block holds this byte


def query_of(arguments: GrepArguments, patterns: list[bytes]) -> Query | None:
    """None if every block must be searched."""
    if any(option.name not in _HARMLESS.split() for option in arguments.options):
        return None
    if os.environ.get("GREP_OPTIONS") or not re.fullmatch(_SAFE_ENCODINGS, locale.getencoding()):
        return None
    any_case = arguments.has("-i")
    if any_case and re.fullmatch(_TURKISH_ENCODINGS, locale.getencoding()):
        return None
    edge = b" " if arguments.has("-w", "-x") else _UNKNOWN
    alternatives = []
    for pattern in patterns:
        text = pattern if arguments.has("-F") else _as_text(pattern)
        if text is None or (any_case and not text.isascii()):
            return None
        runs = re.findall(rb"[\w\0]+", edge + text + edge)
        alternatives.append(b" ".join(run for run in runs if _UNKNOWN not in run))
    contexts = [arguments.values(name) + arguments.values("-C") for name in ("-B", "-A")]
    if not all(map(has_words, alternatives)) or not all(map(str.isdecimal, chain(*contexts))):
        return None
    return Query(alternatives, any_case, *(max(map(int, each), default=0) for each in contexts))


def _as_text(pattern: bytes) -> bytes | None:
    """A simple regular expression as the text that it matches."""
    parts = list(_PART.finditer(pattern))
    if sum(len(part[0]) for part in parts) < len(pattern):
        return None
    return b"".join(
        b" " if part["edge"] else _UNKNOWN if part["any"] else part["escaped"] or part["literal"]
        for part in parts
    )
