"""Reads and writes the files of tests/frozen, as their index describes them."""

import hashlib
import json
from pathlib import Path

from archive_kit import as_version_1
from llm_kit import real_model, tiny_prior

import lsazip
from lsazip.ngrams.layout import KIND as LANGUAGE_MODEL
from lsazip.priors.prior import Prior

FOLDER = Path(__file__).parent / "frozen"
INDEX_PATH = FOLDER / "index.json"
INDEX = json.loads(INDEX_PATH.read_text()) if INDEX_PATH.exists() else {}
QUERIES = ["The ferry left at six.", "", "She wrote: naïve Oddleigh’s 14th 文 boat, the the"]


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


def dictionary_of(facts):
    name = facts.get("dictionary")
    if name == "english":
        return lsazip.Dictionary.english()
    if name == "tiny transformer":
        return lsazip.Dictionary(tiny_prior())
    if name == "llm":
        return lsazip.Dictionary(real_model().prior)
    return name and lsazip.Dictionary.load(FOLDER / name)


def read(blob, facts):
    """The data of an archive, the ids of a stream, or what stands for those in another file."""
    if "model" in facts:
        return lsazip.decode(blob, model_of(facts))
    match facts.get("kind"):
        case "records":
            return repr(read_records(blob, facts)).encode()
        case "dictionary":
            return lsazip.Dictionary(Prior.from_bytes(blob)).prior.describe()["name"].encode()
        case "language model":
            model = lsazip.LanguageModel(Prior.from_bytes(blob, LANGUAGE_MODEL))
            scores = (pair for line in QUERIES for pair in model.surprisal(line))
            return " ".join(f"{token} {bits:.3f}" for token, bits in scores).encode()
    return lsazip.decompress(blob, dictionary=dictionary_of(facts))


def read_records(blob, facts):
    return dictionary_of(facts).decompress_many(map(bytes.fromhex, blob.decode().splitlines()))


def write(data, facts):
    if "model" in facts:
        return lsazip.encode(data, model_of(facts))
    return as_version_1(data, **facts["options"])
