"""The frozen files of the codec `fastest`."""

from frozen_kit import sha256
from sample_kit import varied

import lsazip

OPTIONS = {"preset": 0}


def texts():
    yield "deflated", varied(200, 100)
    yield "words", varied(12_000, 3000)


def files():
    for name, data in texts():
        facts = {"sha256": sha256(data), "again": OPTIONS}
        yield f"good-2-fastest-{name}.lsz", lsazip.compress(data, **OPTIONS), facts
