"""The frozen files of the codec `fastest`."""

import zlib

from archive_kit import PLAIN, full, seal
from fastest_kit import base64_texts, samples, unlike_texts
from frozen_kit import sha256
from sample_kit import repetitive

import lsazip
from lsazip.codecs.fastest.encoder import encode
from lsazip.varint import pack_varint

OPTIONS = {"preset": 0}
WIRE_ID = 10


def damaged_payloads(text):
    payload = encode(text)
    yield "cut", payload[:-4]
    yield "long", payload + bytes(4)
    yield "side", payload[:9] + bytes(9) + payload[18:]
    yield "no-lists", pack_varint(len(payload)) + payload
    yield "deflated", b"\0" + zlib.compress(text + b"!", 6, -15)


def files():
    texts = {**samples(), **base64_texts(), "sections": unlike_texts()}
    for name, data in texts.items():
        facts = {"sha256": sha256(data), "again": OPTIONS}
        yield f"good-2-fastest-{name}.lsz", lsazip.compress(data, **OPTIONS), facts
    data = repetitive(texts["words"], 10 << 20)
    yield (
        "good-2-fastest-full-block.lsz",
        lsazip.compress(data, **OPTIONS),
        {"sha256": sha256(data)},
    )
    for name, payload in damaged_payloads(texts["log"]):
        archive = seal(PLAIN, full(texts["log"], codec=WIRE_ID, payload=payload))
        yield f"damaged-2-fastest-{name}.lsz", archive, {}
