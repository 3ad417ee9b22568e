"""-V, which every command that stands in for xz takes."""

import click

from lsazip import __version__

version_option = click.version_option(__version__, "-V", "--version", message="lsazip %(version)s")
