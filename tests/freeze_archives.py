"""Adds the archives that tests/frozen lacks. It never changes one: they stand for users' files."""

import hashlib
import json
import random
import textwrap
from pathlib import Path
from unittest import mock

from archive_kit import LAST, STORED, block, header, prose, seal, split

import lsazip

FOLDER = Path(__file__).parent / "frozen"
RULES = "add:beta=0.1 laplace kt braess-sauer ristad good-turing absolute-discount lsa lsa:depth=22"
SCHEMES = [("chain", 3), ("all", 2), ("top:20", 1), ("online:4", 1)]


def varied(size):
    """Wrapped paragraphs with capitals, numbers, other scripts, and bytes that are not text."""
    rng = random.Random(size)
    words = prose(size).decode(errors="ignore").split()
    extras = ["1,234.5", "McAdam", "“é”", "слово", "文字", "---", "(a)", "\0"]
    paragraphs = []
    while words:
        taken, words = words[:90], words[90:]
        for change in (str.upper, str.title, str.title, lambda _: rng.choice(extras)):
            at = rng.randrange(len(taken))
            taken[at] = change(taken[at])
        if paragraphs and rng.random() < 0.1:
            paragraphs.append(rng.choice(paragraphs))
        paragraphs.append(textwrap.fill(" ".join(taken), 70, initial_indent="\t"))
    return "\r\n\n".join(paragraphs).encode() + b"\xff\xe2"


def good():
    """Name, data and the options that made the archive."""
    short, long = varied(3000), varied(120_000)
    yield "empty", b"", {}
    yield "stored", random.Random(0).randbytes(200), {}
    yield "noise", bytes(random.Random(0).choices(range(64), k=3000)), {}
    for name, options in (("mix", {}), ("fast", {"fast": True})):
        yield f"{name}-short", short, options
        yield f"{name}-long", long, options
        yield (
            f"{name}-binary",
            b"".join((n * n).to_bytes(4, "little") for n in range(1000)),
            options,
        )
    for rule in RULES.split():
        yield rule.replace(":", "-").replace("=", "-"), short, {"predictor": rule}
    yield "lsa-long", long, {"predictor": "lsa"}
    yield "lsa-alphabet", short, {"predictor": "lsa:max-depth=40", "alphabet": 2**32}
    for rule in ("kt", "lsa"):
        for contexts, order in SCHEMES:
            options = {"predictor": rule, "contexts": contexts, "order": order}
            yield f"{rule}-{contexts.partition(':')[0]}", short, options


def archives():
    """Name, bytes, and what the index says about them."""
    for name, data, options in good():
        yield f"good-{name}", lsazip.compress(data, **options), {**digest(data), "options": options}
    data = varied(1500) + random.Random(1).randbytes(1000)
    with mock.patch("lsazip.archive.codec.block_size", return_value=800):
        whole = lsazip.compress(data)
    head, first, second, *rest = split(whole)
    yield "good-blocks", whole, digest(data)
    yield "good-joined", whole + lsazip.compress(data, "kt"), digest(data + data)
    for name, archive in {
        "damaged-cut": whole[:-1],
        "damaged-version": whole[:5] + b"\x03" + whole[6:],
        "damaged-payload": whole[:60] + bytes([whole[60] ^ 1]) + whole[61:],
        "damaged-dropped": b"".join([head, first, *rest]),
        "damaged-swapped": b"".join([head, second, first, *rest]),
        "damaged-no-last-block": head + first,
        "damaged-garbage": whole + b"\0",
        "damaged-data-check": seal(header(), block(b"right", payload=b"wrong")),
        "newer-version": seal(header(version=255), block(b"")),
        "newer-header-flag": seal(header(flags=0x80), block(b"")),
        "newer-block-flag": seal(header(), block(b"", LAST | STORED | 0x80)),
        "newer-model": seal(header(b"never-a-predictor"), block(b"")),
    }.items():
        yield name, archive, {}


def digest(data):
    return {"sha256": hashlib.sha256(data).hexdigest()}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    index_path = FOLDER / "index.json"
    index = json.loads(index_path.read_text()) if index_path.exists() else {}
    for name, archive, facts in archives():
        if name not in index:
            (FOLDER / f"{name}.lsz").write_bytes(archive)
            index[name] = facts
    index_path.write_text(json.dumps(index, indent=1) + "\n")
