"""Reads and writes the files of tests/frozen, as their index describes them."""

import hashlib
import json
from pathlib import Path

from archive_kit import as_version_1

import lsazip

FOLDER = Path(__file__).parent / "frozen"
INDEX_PATH = FOLDER / "index.json"
INDEX = json.loads(INDEX_PATH.read_text()) if INDEX_PATH.exists() else {}


def named(prefix, suffix=""):
    return [name for name in INDEX if name.startswith(prefix) and name.endswith(suffix)]


def contents(name):
    return (FOLDER / name).read_bytes()


def sha256(data):
    """Of bytes, or of ids as little-endian uint32."""
    return hashlib.sha256(data if isinstance(data, bytes) else data.astype("<u4")).hexdigest()


def model_of(facts):
    """The model that goes with a stream of `encode`."""
    model = lsazip.predictor(**facts["model"])
    if "trained" in facts:
        model.extend([n * n % 1009 // (1 + n % 7) for n in range(facts["trained"])])
    return model


def read(blob, facts):
    """The data of an archive, or the ids of a stream."""
    return lsazip.decode(blob, model_of(facts)) if "model" in facts else lsazip.decompress(blob)


def write(data, facts):
    if "model" in facts:
        return lsazip.encode(data, model_of(facts))
    return as_version_1(data, **facts["options"])
