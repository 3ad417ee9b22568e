"""Options of the commands that read text."""

from __future__ import annotations

import click

from lsazip.cli.options import single_option, stack

text_options = stack(
    single_option(
        "--tokens",
        metavar="NAME",
        help="The tokenizer: words (the default), chars, bytes, whitespace, kjv, ids or "
        "hf:NAME_OR_PATH.",
    ),
    click.option("--lowercase", is_flag=True, help="Fold the text to lower case."),
    single_option(
        "--encoding",
        metavar="NAME",
        help="The text's encoding, if not detected.",
    ),
)

corpus_option = single_option(
    "--corpus", metavar="NAME", help="A named corpus in place of FILE: see lsazip corpus list."
)
