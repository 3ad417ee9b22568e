"""Options of the commands that read text."""

from __future__ import annotations

import click

from lsazip.cli.options import single_option, stack

_TOKENS = (
    "The tokenizer: words (the default), chars, bytes, whitespace, kenlm, fasta, kjv, ids, "
    "hf:NAME_OR_PATH or sp:PATH."
)
_others = stack(
    click.option("--lowercase", is_flag=True, help="Fold the text to lower case."),
    single_option("--encoding", metavar="NAME", help="The text's encoding, if not detected."),
)

text_options = stack(single_option("--tokens", metavar="NAME", help=_TOKENS), _others)
swept_text_options = stack(
    click.option("--tokens", multiple=True, metavar="NAME", help=f"{_TOKENS} Repeat it to sweep."),
    _others,
)

corpus_option = single_option(
    "--corpus", metavar="NAME", help="A named corpus in place of FILE: see lsazip corpus list."
)
