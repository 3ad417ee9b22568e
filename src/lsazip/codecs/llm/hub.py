"""Converts a model from a folder, or from the Hugging Face hub, with progress."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from lsazip.codecs.llm.conversion import convert
from lsazip.codecs.llm.saved_model import SavedModel
from lsazip.errors import InputError
from lsazip.extras import require
from lsazip.priors.prior import Prior
from lsazip.system.watching import WATCHER, Watcher

WEIGHTS = "model.safetensors"
FILES = ("config.json", "tokenizer.json", WEIGHTS)


def converted(location: str) -> Prior:
    """`location` is a folder, or the name of a model on the hub."""
    path = Path(location).expanduser()
    if not path.is_dir() and (path.exists() or path.is_absolute() or location.startswith(".")):
        raise InputError(f"cannot convert hf:{location}: there is no such folder")
    return converted_folder(path if path.is_dir() else download(location), f"hf:{location}")


def converted_folder(folder: Path, name: str) -> Prior:
    model, watcher = SavedModel(folder, name), WATCHER.get()
    with watcher("Converting", model.n_bytes) if watcher else nullcontext(int) as advance:
        return convert(model, lambda share: advance(round(model.n_bytes * share)))


def download(name: str, revision: str | None = None) -> Path:
    """The folder in the hub's own cache. Another architecture fails before its weights come."""
    hub = require("huggingface_hub", "llm")

    def fetch(file: str) -> Path:
        with _bars(f"Downloading {name}") as options:
            return Path(hub.hf_hub_download(name, file, revision=revision, **options))

    level = hub.logging.get_verbosity()
    hub.logging.set_verbosity(logging.ERROR)  # its advice and retries are not ours to print
    try:
        folder = fetch(FILES[0]).parent
        revision = folder.name  # so that all the files are of one commit
        SavedModel.read_config(folder, f"hf:{name}")
        fetch(FILES[1])
        try:
            fetch(WEIGHTS)
        except hub.errors.RemoteEntryNotFoundError:
            for shard in SavedModel.shards(fetch(f"{WEIGHTS}.index.json")):
                fetch(shard)
    except InputError:
        raise
    except Exception as error:  # the hub's client and its HTTP library share no narrower class
        cause = str(error).strip().partition("\n")[0].partition(". ")[0]
        raise InputError(f"cannot download {name} ({cause})") from error
    finally:
        hub.logging.set_verbosity(level)
    return folder


@contextmanager
def _bars(description: str) -> Iterator[dict[str, Any]]:
    """The options that send a download's progress to the command's bar, if there is one."""
    if (found := WATCHER.get()) is None:
        yield {}
        return
    watcher: Watcher = found
    with ExitStack() as stack:

        class DownloadBar(require("tqdm", "llm").tqdm):  # type: ignore[misc]
            def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
                super().__init__(disable=True)
                self.update = stack.enter_context(watcher(description, (total or 0) - initial))

        yield {"tqdm_class": DownloadBar}
