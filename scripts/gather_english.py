"""Lays out the texts that the shipped prior was trained on, as a folder for `lsazip prior`.

    apt-get download jargon-text postgresql-doc-15 python-django-doc sqlite3-doc
    for package in *.deb; do dpkg -x $package debian; done
    python scripts/gather_english.py ../shared/training debian texts

It fills texts/training, and texts/held-out with the documents on which settings are chosen.
"""

import gzip
import json
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path

MANUALS = {
    "sqlite": ["sqlite3/*.html"],
    "postgresql": ["postgresql-doc-15/html/*.html"],
    "django": [f"python-django-doc/html/{part}/**/*.html" for part in ("topics", "howto", "intro",
               "internals", "faq", "ref")],
}  # fmt: skip
REPETITIVE = re.compile("crossref|requirements|capi3ref|index|changes|release|oldnews")
LEAST_PAGE = 3000
HELD_OUT_AUTHORS = ("Schreiner", "Woolf", "Ford")
ONE_HELD_OUT_IN = 60


class Prose(HTMLParser):
    """The headings, paragraphs and examples of a page."""

    BLOCKS = ("p", "pre", "h1", "h2", "h3", "h4")

    def __init__(self, page: str) -> None:
        super().__init__()
        self.blocks: list[str] = []
        self.inside = None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        if tag in self.BLOCKS or tag in ("svg", "script"):
            self.inside = tag if tag in self.BLOCKS else None
            self.blocks.append("")

    def handle_endtag(self, tag):
        if tag == self.inside:
            self.inside = None
            if tag != "pre":
                self.blocks[-1] = " ".join(self.blocks[-1].replace("¶", "").split())

    def handle_data(self, data):
        if self.inside:
            self.blocks[-1] += data


def with_dashes(novel: str) -> str:
    """Some novels have lost their dashes to a double space, which also follows contractions."""
    novel = re.sub(r"('\w\w?)  (?=\w)", r"\1 ", novel)
    if novel.count("--") + novel.count(" - ") > 30:
        return novel
    return re.sub(r"(?<=\w)  (?=\w)", "--", novel)


def documents(collections: Path, debian: Path) -> Iterator[tuple[str, str, str]]:
    for path in sorted(collections.glob("*.jsonl.xz")):
        kind = path.name.split(".")[0]
        for row in map(json.loads, lzma.decompress(path.read_bytes()).splitlines()):
            yield kind, row["id"], with_dashes(row["text"]) if kind == "novels" else row["text"]
    docs = debian / "usr/share/doc"
    jargon = gzip.decompress((docs / "jargon-text/jargon.txt.gz").read_bytes())
    yield "jargon", "jargon", jargon.decode()
    for kind, patterns in MANUALS.items():
        for path in sorted(path for pattern in patterns for path in docs.glob(pattern)):
            blocks = (block.strip("\n") for block in Prose(path.read_text("utf-8")).blocks)
            text = "\n\n".join(filter(None, blocks))
            if len(text) >= LEAST_PAGE and not REPETITIVE.search(path.name):
                yield kind, str(path.relative_to(docs).with_suffix("")), text


def main(collections: Path, debian: Path, output: Path) -> None:
    for kind, name, text in documents(collections, debian):
        by_chance = zlib.crc32(name.encode()) % ONE_HELD_OUT_IN == 0
        held_out = name.startswith(HELD_OUT_AUTHORS) if kind == "novels" else by_chance
        folder = output / ("held-out" if held_out else "training") / kind
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name.replace('/', '-')}.txt").write_bytes(text.strip().encode() + b"\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
