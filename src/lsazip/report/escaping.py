"""Keeps users' text from being read as a command by a terminal, a spreadsheet or a page."""

from __future__ import annotations

import html
import re

# Controls, separators of lines, changes of writing direction, and what no encoding can hold.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)
_FORMULA = re.compile(r"['\s]*[=+\-@].")
_NEEDS_QUOTES = re.compile(r'[,;"]|^\s|\s$')  # some countries' spreadsheets split at semicolons
_MARKDOWN = {ord(char): f"\\{char}" for char in "\\`*_[]|~$"}


def visible(text: str) -> str:
    """`text` on one line, with a backslash escape for each control character."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_cell(value: object) -> str:
    """Text is made `visible`, and gets an apostrophe if a spreadsheet would run it as a formula."""
    if not isinstance(value, str):
        return "" if value is None else str(value)
    if value.isalnum():
        return value
    if _FORMULA.match(text := visible(value)):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def markdown_text(text: str) -> str:
    """`visible(text)`, safe in a cell of a table, or after the start of a paragraph."""
    return html.escape(visible(text), quote=False).translate(_MARKDOWN)


def html_text(text: str) -> str:
    """`visible(text)`, safe between tags and inside a quoted attribute."""
    return html.escape(visible(text))
