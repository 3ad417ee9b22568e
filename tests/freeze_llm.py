"""The frozen files of the codec `llm`: under the tests' tiny model, and one under the real one."""

import math
from unittest import mock

from archive_kit import flip, full, seal
from english_kit import STORY, keep_going
from freeze_2 import PLAIN
from frozen_kit import dictionary_of, read, sha256
from llm_kit import likely_text, tiny_codec, tiny_prior
from sample_kit import varied

import lsazip
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Encoder
from lsazip.archive.dictionaries import hash_of
from lsazip.codecs.llm import choices, encoder
from lsazip.codecs.llm.format import WINDOWS_1252, PayloadHead, TextForm
from lsazip.priors.prior import Prior

TINY, WIRE_ID = {"dictionary": "tiny transformer"}, 12


def sealed(data, payload):
    """The tiny model would lose most texts to --best, so its blocks are framed by hand."""
    head = b"\x89LSZ\x08\x02\x01" + hash_of(tiny_prior())
    return seal(head, full(data, codec=WIRE_ID, payload=payload))


def coded(data, bytes_per_lane):
    with mock.patch.object(choices, "BYTES_PER_LANE", bytes_per_lane):
        return encoder.write_block(data, tiny_codec().model, len(data), math.inf, keep_going)


def unchecked_files():
    story, odd = STORY.encode(), varied(200, 100) + bytes(range(256))
    yield "good-2-llm-tiny.lsz", lsazip.compress(likely_text(700), dictionary=tiny_prior()), TINY
    yield "good-2-llm-tiny-lanes.lsz", sealed(story * 2 + odd, coded(story * 2 + odd, 300)), TINY
    letter = "Déjà vu.\r\n“À bientôt,”\r\n\r\nZoë\n" * 9
    typed = letter.encode("cp1252") + bytes(range(0x80, 0x100)) + likely_text(700)
    yield "good-2-llm-tiny-windows-1252.lsz", sealed(typed, coded(typed, 300)), TINY
    for encoding in "utf-16-le", "utf-16-be":
        wide = f"\ufeff{letter}\U0001f600\ud800".encode(encoding, "surrogatepass")
        yield f"good-2-llm-tiny-{encoding}.lsz", sealed(wide, coded(wide, 300)), TINY
    yield "good-2-llm.lsz", lsazip.compress(story[:300], "llm"), {"dictionary": "llm"}
    yield "damaged-2-llm-sealed-cut.lsz", sealed(story, coded(story, 300)[:50]), TINY
    PayloadHead(n_tokens=2000, n_lanes=13).code(BitCoder(stream := Encoder(), keep_going))
    yield "damaged-2-llm-sealed-lanes.lsz", sealed(story, stream.finish()), TINY
    with (
        mock.patch.object(encoder, "form_of", lambda _: TextForm(encoding=WINDOWS_1252)),
        mock.patch.object(TextForm, "text_of", lambda _, block: block),
    ):
        payload = coded(foreign := likely_text(700)[:80] + "文".encode(), 300)
    yield "damaged-2-llm-sealed-encoding.lsz", sealed(foreign, payload), TINY
    block = full(b"a", codec=WIRE_ID, payload=b"a", size=(1 << 20) + 1)
    yield "newer-2-llm-block-size.lsz", seal(PLAIN, block), {}
    blobs = dictionary_of(TINY).compress_many([b"", b"\0", likely_text(700)[:80], typed])
    records = TINY | {"kind": "records"}
    yield "good-2-llm-tiny.records", "".join(f"{blob.hex()}\n" for blob in blobs).encode(), records
    yield "damaged-2-llm-tiny.records", f"{flip(blobs[2], 1).hex()}\n".encode(), records
    prior = Prior(tiny_prior().kind._replace(version=9999), {}, {})
    yield "newer-2-transformer.prior", prior.to_bytes(), {"kind": "dictionary"}


def files():
    for name, blob, facts in unchecked_files():
        is_good = name.startswith("good")
        yield name, blob, {"sha256": sha256(read(blob, facts)), **facts} if is_good else facts
