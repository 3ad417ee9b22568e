"""Opens n-grams that cannot simply be mapped, or that are to be read through in little memory."""

from __future__ import annotations

import os
from functools import partial
from shutil import copyfileobj
from tempfile import TemporaryFile

from lsazip.errors import DamagedError, LimitError, LsazipError
from lsazip.ngrams.arpa_format import other_format, starts_arpa
from lsazip.ngrams.arpa_writing import write_arpa
from lsazip.ngrams.layout import KIND, NgramFile, check_tokenizer
from lsazip.priors.prior import Prior
from lsazip.priors.reading import HEAD_BYTES, is_prior
from lsazip.text.decoding import check_unpacked
from lsazip.text.reading import Source, open_bytes
from lsazip.training.ngrams.arpa_reading import convert_arpa
from lsazip.training.ngrams.storing import mapped
from lsazip.training.ngrams.workspace import Workspace


def converted(
    source: Source,
    name: str,
    tokens: str | None,
    lowercase: bool,
    workspace: Workspace,
    resident: bool = True,
) -> Prior:
    """From an ARPA file or a stored model, either of which may be compressed."""
    fault: LsazipError
    with open_bytes(source) as stream:
        head = stream.peek()
        try:
            if is_prior(head):
                return mapped(partial(copyfileobj, stream), workspace, name, resident)
            if starts_arpa(head) and not other_format(head):
                convert = partial(convert_arpa, stream, name, tokens, lowercase, workspace)
                return mapped(convert, workspace, name, resident)
        except (DamagedError, LimitError) as error:
            fault = error if is_prior(head) else type(error)(f"{name}: {error}")
        else:
            if not (advice := other_format(head)):
                check_unpacked(head, name)
            advice = advice or "is neither a language model of lsazip's nor an ARPA file"
            fault = DamagedError(f"{name} {advice}")
    raise fault  # out here, or it would pass for a failure to decompress


def streamed(
    source: NgramFile | str | os.PathLike[str],
    workspace: Workspace,
    tokens: str | None = None,
    lowercase: bool = False,
) -> NgramFile:
    """A model in which every n-gram's suffix is an n-gram too. A file is not held in memory."""
    if isinstance(source, NgramFile):
        model = source
    elif not isinstance(source, str | os.PathLike):
        raise TypeError(f"a model of n-grams or its file is needed, not {source!r:.60}")
    else:
        with open(name := os.fspath(source), "rb") as file:  # noqa: PTH123
            if is_prior(file.peek(HEAD_BYTES)):
                prior = Prior.from_file(file, KIND, name, map_above=0, resident=False)
            else:
                readable = name if file.seekable() else file
                prior = converted(readable, name, tokens, lowercase, workspace, resident=False)
        model = NgramFile(prior)
    check_tokenizer(model.prior.source, (model.tokens, model.lowercase), tokens, lowercase)
    if model.trie.backs_off and not model.settings.get("has_suffixes"):
        with TemporaryFile(dir=workspace.folder) as arpa:  # reading it adds those that it lacks
            write_arpa(model, arpa)
            arpa.seek(0)
            return NgramFile(converted(arpa, model.name, None, False, workspace, resident=False))
    return model
