"""Where the commands that make a language model write it."""

from __future__ import annotations

import gzip
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from lsazip.cli.options import stack
from lsazip.cli.scoring_options import check_outputs
from lsazip.cli.sizes import size
from lsazip.errors import LsazipError
from lsazip.ngrams.arpa_format import is_arpa_name, starts_arpa
from lsazip.priors.prior import Prior
from lsazip.priors.reading import is_prior
from lsazip.system.new_file import already_exists, is_standard_output, open_output

if TYPE_CHECKING:
    from lsazip.training.ngrams.workspace import Stages, Workspace

_HEAD_BYTES = 1 << 16

force_option = click.option(
    "-f", "--force", is_flag=True, help="Overwrite PATH even if it is not a model."
)
output_options = stack(
    click.option(
        "-o",
        "--output",
        required=True,
        metavar="PATH",
        help="Write the model to PATH, as ARPA if it ends in .arpa, .arpa.gz or .lm.",
    ),
    force_option,
)
building_options = stack(
    click.option("--quantize", is_flag=True, help="Store each probability in one byte, not four."),
    click.option(
        "-M", "--memlimit", type=size, metavar="SIZE", help="Memory to stay in, such as 500M."
    ),
    click.option(
        "--temp-dir", metavar="FOLDER", help="Where to spill. Default: the folder of PATH."
    ),
    click.option("-q", "--quiet", is_flag=True, help="Show no progress."),
)


class ModelOutput:
    """It is checked when it is made, before any work is done."""

    def __init__(self, name: str, inputs: Iterable[str | None], force: bool) -> None:
        self._name, self._path = name, (path := Path(name))
        self.is_arpa = is_arpa_name(name)
        check_outputs([name], inputs)
        self.is_standard_output = name == "-" or is_standard_output(path)
        self._is_stream = self.is_standard_output or (path.exists() and not path.is_file())
        if not (force or self._is_stream or _is_replaceable(path)):
            raise already_exists(path)

    def workspace(self, memlimit: int | None, temp_dir: str | None) -> Workspace:
        from lsazip.training.ngrams.workspace import Workspace

        if self._name == "-" and sys.stdout.isatty():
            raise click.UsageError("a model is not written to a terminal")
        return Workspace(memlimit, temp_dir or (None if self._is_stream else self._path.parent))

    def write(
        self, build: Callable[[BinaryIO], object], workspace: Workspace, stages: Stages
    ) -> None:
        """`build` writes a stored model."""
        from lsazip.ngrams.arpa_writing import save_arpa
        from lsazip.ngrams.layout import NgramFile
        from lsazip.training.ngrams.storing import mapped

        if self.is_arpa:
            model = NgramFile(mapped(build, workspace, resident=False))
            with stages("Exporting", None):
                save_arpa(model, self._path)
        else:
            is_piped = self._name == "-"
            with nullcontext(sys.stdout.buffer) if is_piped else open_output(self._path) as file:
                build(file)


def _is_replaceable(path: Path) -> bool:
    """A slip such as `-o *.txt` must not cost a text, nor a dictionary that archives need."""
    from lsazip.ngrams.layout import KIND

    if not path.exists():
        return True
    with path.open("rb") as file:
        try:
            if is_prior(head := file.peek()):
                found = Prior.from_file(file, None, "", map_above=0, resident=False)
                return found.kind.name == KIND.name
            is_zipped = head.startswith(b"\x1f\x8b")
            head = (gzip.GzipFile(fileobj=file) if is_zipped else file).read(_HEAD_BYTES)
        except (LsazipError, OSError, EOFError, zlib.error):
            return False
    return not head or starts_arpa(head)
