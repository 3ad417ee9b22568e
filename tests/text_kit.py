"""What the tests of reading and tokenising share."""

import io

import lsazip
from lsazip.text import reading
from lsazip.text.batches import TokenReader
from lsazip.text.records import text_format
from lsazip.tokenizers.table import new_tokenizer

PROSE = "Café naïve — “déjà vu”, don’t re-run 3.14!\nL'été à Zürich coûte 5 €.\n" * 3


def split(text, tokens="words", saved_as="utf-8", **options):
    return lsazip.tokenize(io.BytesIO(text.encode(saved_as)), tokens, **options).texts()


def located(data, tokens="words", lowercase=False, **options):
    reader = TokenReader(io.BytesIO(data), new_tokenizer(tokens, lowercase), locate=True, **options)
    return [
        (reader.tokenizer.text(id), offset)
        for batch in reader
        for id, offset in zip(batch.ids.tolist(), batch.offsets.tolist(), strict=True)
    ]


def use_batches_of(size, monkeypatch):
    monkeypatch.setattr(text_format, "BATCH_CHARS", size)
    monkeypatch.setattr(reading, "CHUNK_BYTES", size)
