"""What the tests of reading and tokenising share."""

import io

import lsazip
from lsazip.text.batches import TokenReader
from lsazip.text.tokens import new_vocabulary

PROSE = "Café naïve — “déjà vu”, don’t re-run 3.14!\nL'été à Zürich coûte 5 €.\n" * 3


def split(text, tokens="words", saved_as="utf-8", **options):
    return lsazip.tokenize(io.BytesIO(text.encode(saved_as)), tokens, **options).texts()


def located(data, tokens="words", **options):
    reader = TokenReader(io.BytesIO(data), new_vocabulary(tokens), locate=True, **options)
    return [
        (reader.vocabulary.text(id), offset)
        for batch in reader
        for id, offset in zip(batch.ids.tolist(), batch.offsets.tolist(), strict=True)
    ]
