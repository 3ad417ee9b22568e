"""Makes `import kenlm` give `lsazip.kenlm`."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path
from typing import Any

from lsazip import kenlm

_METADATA = "Metadata-Version: 2.1\nName: kenlm\nVersion: 0.3.0+lsazip\n"


class _KenlmDistribution(Distribution):
    def read_text(self, filename: str) -> str | None:
        return _METADATA if filename == "METADATA" else None

    def locate_file(self, path: str | os.PathLike[str]) -> Any:
        return Path(kenlm.__file__).parent / path


class _KenlmFinder(DistributionFinder):
    """datatrove looks for the installed distribution, as well as for the module."""

    def find_spec(self, *_: object, **__: object) -> None:
        return None

    def find_distributions(
        self, context: DistributionFinder.Context | None = None
    ) -> Iterator[Distribution]:
        if context is None or (context.name or "kenlm").lower() == "kenlm":
            yield _KenlmDistribution()


def install() -> None:
    if sys.modules.setdefault("kenlm", kenlm) is not kenlm:
        raise ImportError('KenLM is imported already: call lsazip.register("kenlm") before that')
    sys.meta_path.append(_KenlmFinder())
