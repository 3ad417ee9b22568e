"""An archive's header: the version and the model. See docs/internals/format.md."""

from __future__ import annotations

from functools import lru_cache

from lsazip.errors import DamagedError, NewerVersionError
from lsazip.models.registry import is_built_in
from lsazip.models.settings import Settings

MAGIC = b"\x89LSZ"
VERSION = 1
PREFIX_SIZE = len(MAGIC) + 1  # the last byte gives the length of the body
DEFAULT_PREDICTOR = "mix"
FAST_PREDICTOR = "mix:effort=fast"


def archive_settings(
    predictor: str | None = None,
    *,
    fast: bool = False,
    order: int | None = None,
    contexts: str | None = None,
    alphabet: int | None = None,
) -> Settings:
    """The model that a user asks for, if an archive may name it."""
    if predictor is None:
        predictor = FAST_PREDICTOR if fast else DEFAULT_PREDICTOR
    elif fast:
        raise ValueError(f"--fast means -p {FAST_PREDICTOR}, so give only one of them")
    elif not isinstance(predictor, str):
        raise TypeError(f"an archive takes a predictor's name, not a {type(predictor).__name__}")
    settings = Settings.parse(predictor, order, contexts, alphabet)
    if not is_built_in(settings.predictor):
        raise ValueError(
            f"{settings.predictor} cannot write archives, which must decode on any machine;"
            " use it with measure or compare"
        )
    return settings


def model_text(settings: Settings) -> str:
    """The model as a header spells it, such as `lsa order=2 contexts=chain`."""
    options = settings._asdict()
    predictor = options.pop("predictor")
    return " ".join([predictor, *(f"{key}={value}" for key, value in options.items() if value)])


def pack_header(settings: Settings) -> bytes:
    """The header, up to its check."""
    flags = 0
    body = bytes([VERSION, flags]) + model_text(settings).encode("ascii")
    return MAGIC + bytes([len(body)]) + body


def unpack_header(body: bytes) -> Settings:
    """The model in a header whose check was sound, so that what is unknown is no accident."""
    if body and body[0] > VERSION:
        raise too_new(f"format version {body[0]}")
    if len(body) < 3 or body[0] == 0:
        raise DamagedError("damaged: the header is incomplete")
    if body[1]:
        raise too_new(f"header flags {body[1]:#04x}")
    return _parse_model(body[2:].decode("latin-1"))


def too_new(feature: str) -> NewerVersionError:
    return NewerVersionError(
        f"written by a newer version of lsazip ({feature}); upgrade to read it"
    )


@lru_cache(maxsize=64)
def _parse_model(text: str) -> Settings:
    predictor, *fields = text.split(" ")
    try:
        options = dict(field.split("=") for field in fields)
        # Asked first, because parsing any other name would import a plugin.
        if is_built_in(predictor):
            settings = Settings.parse(
                predictor,
                int(options["order"]) if "order" in options else None,
                options.get("contexts"),
                int(options["alphabet"]) if "alphabet" in options else None,
            )
            if model_text(settings) == text:
                return settings
    except ValueError:
        pass
    raise too_new(f"model {text!a}")
