"""Tables in LaTeX that compile in any document with booktabs, whatever their cells hold."""

from __future__ import annotations

import re

from lsazip.report.escaping import visible

_ESCAPES = {char: f"\\{char}" for char in "&%$#_{}"}
_ESCAPES |= {char: f"{{{char}}}" for char in "[]*"}  # or they are options of the last row's end
_ESCAPES |= {
    char: rf"\text{name}{{}}"
    for char, name in {
        "\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater",
        "|": "bar", "␣": "visiblespace", "`": "asciigrave", "'": "quotesingle",
    }.items()
}  # fmt: skip
_ESCAPES['"'] = r"\texttt{\char34}"  # the default roman font has only curly ones
_IN_EVERY_FONT = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
_LIGATURES = ("--", ",,", "<<", ">>")
_NEGATIVE = re.compile(r"-\d[\d,]*\.\d+( to .*)?")

# pdfLaTeX stops at a character that the document has not set up, and the other engines drop it.
CHAR_MACRO = "\\lszchar"
CHAR_DEFINITION = [
    r"% A character, or its number if the document's fonts lack it",
    r"\providecommand{\lszchar}[2]{{\def\TextSymbolUnavailable##1{[U+#1]}%",
    r"  \ifdefined\Umathcode \iffontchar\font`#2 #2\else[U+#1]\fi",
    r"  \else\ifcsname\detokenize{u8:#2}\endcsname",
    r"    \ifnum\pdfstrcmp{\encodingdefault}{OT1}=0 \fontencoding{T1}\selectfont\fi #2%",
    r"  \else[U+#1]\fi\fi}}",
]


def latex_text(text: str) -> str:
    """`visible(text)`, with no character that LaTeX would obey, join or drop."""
    text = visible(text)
    if _NEGATIVE.fullmatch(text):
        return "$-$" + latex_text(text[1:])
    return "".join(
        _escaped(char) + r"\/" * text.startswith(_LIGATURES, place)
        for place, char in enumerate(text)
    )


def latex_comment(text: str) -> str:
    return "% " + re.sub(r"\^(?=\^)", "^ ", visible(text))  # TeX reads ^^M as the end of a line


def _escaped(char: str) -> str:
    if char in _ESCAPES or _IN_EVERY_FONT.match(char):
        return _ESCAPES.get(char, char)
    return f"{CHAR_MACRO}{{{ord(char):04X}}}{{{char}}}"
