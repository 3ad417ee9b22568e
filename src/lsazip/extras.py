"""Optional packages, imported when a feature needs them."""

from importlib import import_module
from types import ModuleType

from lsazip.errors import MissingExtraError

_PACKAGES = {
    "plot": "matplotlib",
    "notebook": "pandas matplotlib",
    "hf": '"tokenizers<1"',
    "corpus": "pyarrow sentencepiece",
    "dask": '"dask[distributed]"',
    "transformers": 'torch "transformers>=5"',
    "train": "torch",
    "llm": '"huggingface_hub>=1.1" "tokenizers<1"',
}


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an error that says how to install `extra`."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"this needs the extra lsazip[{extra}]: run  pip install {_PACKAGES[extra]}"
        ) from error
