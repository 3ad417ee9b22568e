"""Which encoding a text is in."""

from __future__ import annotations

import codecs
import re

SAMPLE_BYTES = 1 << 20  # how much of a file decides its encoding
# Those that people use. Left free, chardet takes a short Western text for something rarer.
_DETECTED = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be
    cp1252 iso8859-1 mac-roman cp850 cp1250 iso8859-2 cp852 cp1254 iso8859-9 cp1257 iso8859-13
    cp1251 koi8-r koi8-u cp866 iso8859-5 cp1253 iso8859-7 cp1255 cp1256 cp874 cp1258
    gb18030 big5hkscs cp932 euc_jis_2004 cp949 iso2022_jp_2 iso2022_jp_ext iso2022_jp_2004
    iso2022_kr
"""
_ISO_2022_ESCAPE = b"\x1b$"
# chardet judges by the start of its sample, so a long stretch of ASCII keeps only its ends.
# What goes is a multiple of four bytes, which leaves wider characters whole.
_LONG_ASCII = re.compile(rb"(?<!A)(A{64})(?:A{4})+(?=A{64})".replace(b"A", rb"[^\0\x1b\x80-\xff]"))
_HEAD_BYTES = 4096
_MAX_NUL_SHARE = 0.01  # of the head; more is UTF-16 or binary


def detect_encoding(sample: bytes) -> str | None:
    """The encoding of a file that starts with `sample`, or None if it is no text."""
    if _is_utf8(sample):
        return "utf-8"
    import chardet

    encoding = chardet.detect(
        _LONG_ASCII.sub(rb"\1", sample),
        include_encodings=_DETECTED.split(),
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    return "utf-8" if encoding in ("ascii", "utf-8-sig") else encoding


def known_encoding(name: str) -> str:
    """Python's own name for the encoding that a user gave."""
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(f"--encoding {name} is not a known text encoding") from None
    return codecs.lookup(name).name


def _is_utf8(sample: bytes) -> bool:
    """Also if it is damaged here and there: reading must fail there, and not misread the rest."""
    head = sample[:_HEAD_BYTES]
    if head.count(0) > _MAX_NUL_SHARE * len(head):
        return False
    if sample.isascii():
        return _ISO_2022_ESCAPE not in sample
    text, _ = codecs.utf_8_decode(sample, "replace", len(sample) < SAMPLE_BYTES)
    damaged = text.count("\ufffd") - sample.count("\ufffd".encode())
    return not damaged or 2 * damaged <= len(text) - len(text.encode("ascii", "ignore"))
