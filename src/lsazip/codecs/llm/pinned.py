"""The one model that `llm` means. An archive can make a reader download no other."""

from __future__ import annotations

import threading
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

from lsazip.codecs.llm.format import KIND, Transformer
from lsazip.errors import LsazipError
from lsazip.priors.prior import Prior

# Archives depend on all of this, for ever.
REPOSITORY = "HuggingFaceTB/SmolLM2-135M"
REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
SHA256 = {
    "config.json": "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "model.safetensors": "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
}
PRIOR_NAME = "16bf51ae451b2365fd6d8fe3e8e32297"
# These let a limit on memory be checked before the model is there.
PRIOR_BYTES = 160 << 20
SHAPE = {
    "n_tokens": 49216, "n_layers": 30, "width": 576, "n_heads": 9, "n_kv_heads": 3,
    "head_width": 64, "mlp_width": 1536, "window": 2048,
}  # fmt: skip

_lock = threading.Lock()


def cache_path() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("lsazip", appauthor=False) / f"llm-{PRIOR_NAME}.prior"


def pinned_model() -> Transformer:
    """From the user's cache, which the first use fills. No error is a DamagedError, since no
    archive is to blame."""
    with _lock:
        return _model_at(cache_path())


@cache
def _model_at(path: Path) -> Transformer:
    with suppress(OSError, LsazipError):  # a file that is missing or damaged is made anew
        if (prior := Prior.load(path, KIND, map_above=0)).name == PRIOR_NAME:
            return Transformer(prior)
    prior = _fetched(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        prior.save(path, overwrite=True)
    except OSError as error:
        warnings.warn(f"cannot keep the model, so each run converts it: {error}", stacklevel=2)
        return Transformer(prior)
    return Transformer(Prior.load(path, KIND, map_above=0))


def _fetched(path: Path) -> Prior:
    import hashlib

    from lsazip.codecs.llm import hub

    try:
        folder = hub.download(REPOSITORY, REVISION)
    except LsazipError as error:
        raise (type(error) if isinstance(error, ImportError) else LsazipError)(
            f"-p llm needs its model, which is not in {path.parent} yet: {error}."
            " A saved copy serves too, with -D. To make one offline, put"
            f" {', '.join(SHA256)} from https://huggingface.co/{REPOSITORY}/tree/{REVISION}"
            " in a folder, and run  lsazip prior --from hf:FOLDER -o llm.prior"
        ) from error
    for name, expected in SHA256.items():
        with (folder / name).open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                wrong = (folder / name).resolve()
                raise LsazipError(f"{wrong} is not {REPOSITORY}'s {name}: delete it, and try again")
    prior = hub.converted_folder(folder, REPOSITORY)
    if prior.name != PRIOR_NAME:
        raise LsazipError(f"this machine converts {REPOSITORY} wrongly: please report that")
    return prior
