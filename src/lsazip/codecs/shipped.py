"""Files that come with lsazip, and that archives depend on."""

from __future__ import annotations

from pathlib import Path

from lsazip.errors import DamagedError, LsazipError
from lsazip.priors.prior import Kind, Prior


def load_shipped(path: Path, kind: Kind, name: str) -> Prior:
    """The file, whose content must have that hash. No archive is to blame if it fails."""
    try:
        prior = Prior.load(path, kind, map_above=0)
        if prior.name != name:
            raise DamagedError(f"{prior.source} is another {kind.name}")
    except (OSError, LsazipError) as error:
        message = f"{path.name} is missing or changed, so install lsazip again ({error})"
        raise LsazipError(message) from error
    return prior
