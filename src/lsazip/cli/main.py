"""Finds the subcommand, and turns failures into one line and an exit code."""

from __future__ import annotations

import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from typing import NoReturn

import click

from lsazip.cli.messages import FAILURES, describe, say
from lsazip.cli.stopping import exit_on_signals
from lsazip.cli.version import version_option
from lsazip.cli.words import expand_wildcards, takes_a_name
from lsazip.system.privacy import one_job

# Each is `command` in the module of its name. The summaries are here so that --help imports none.
COMMANDS: dict[str, str] = {
    # archives
    "compress": "Compress files, or standard input.",
    "decompress": "Decompress files, or standard input.",
    "test": "Check that archives decode.",
    "info": "Show what archives hold.",
    "dictionary": "Train a dictionary for small records.",
    "prior": "Train a prior for another language, to compress with -D.",

    # measuring
    "measure": "Measure one predictor on a text, in bits per token.",
    "compare": "Rank predictors on one text or many.",
    "corpus": "List and fetch named corpora.",

    # language models
    "train": "Train an n-gram language model.",
    "score": "Score records with a language model.",
    "filter": "Keep the good prose of a corpus.",
    "interpolate": "Merge language models into one.",
    "prune": "Make a language model smaller.",
    "export": "Write a language model as ARPA.",

    # counts
    "estimate": "Estimate entropy, support and what is still unseen.",
    "smooth": "Turn counts into probabilities, by Good-Turing and others.",

    # experiments
    "simulate": "Try predictors on samples from a known distribution.",
    "reproduce": "Recompute the tables and figures of the LSA paper.",

}  # fmt: skip
OWN_OPTIONS = ("-h", "--help", "-V", "--version", "--man")
_GARBAGE_THRESHOLD = 50_000  # new objects between searches; loading numpy makes fewer


class Commands(click.Group):
    """A group that imports only the subcommand that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"lsazip.cli.{cmd_name}").command
        command.name, command.short_help = cmd_name, COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and not ctx.resilient_parsing:  # the latter is for shell completion
            args = ["--help" if sys.stdin.isatty() else "compress"]
        elif args and _implies_compress(args[0]):
            if not ctx.resilient_parsing and (late := _late_command(args)):
                _fail(f"the command comes first, as in: lsazip {late} [OPTIONS] FILE", 2)
            args = ["compress", *args]
        with _reporting_failures(ctx):  # --help and its like print from here
            return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if not (ctx.resilient_parsing or self.get_command(ctx, args[0])):
            message = f"No such command or file {args[0]!r}."
            raise click.NoSuchCommand(args[0], message, COMMANDS, ctx)
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with warnings.catch_warnings(), one_job(), _reporting_failures(ctx):
            warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
            super().invoke(ctx)
            sys.stdout.flush()


@contextmanager
def _reporting_failures(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        _leave_closed_pipe()
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        path = (error.ctx or ctx).command_path
        _fail(f"{error.format_message().rstrip('.')} (see {path} --help)", 2)
    except click.ClickException as error:
        _fail(error.format_message(), error.exit_code)
    except FAILURES as error:
        _fail(describe(error), 1)
    except ValueError as error:
        _fail(str(error), 2)
    except KeyboardInterrupt:
        raise SystemExit(128 + signal.SIGINT) from None


def _implies_compress(first: str) -> bool:
    """Whether we were called as xz is, with an option or a file in place of a subcommand."""
    if first in COMMANDS or first in OWN_OPTIONS:
        return False
    # A name that no command could have is that of a file, even if the file is missing.
    return first.startswith("-") or os.path.lexists(first) or not first.isalpha()


def _late_command(args: list[str]) -> str | None:
    """A subcommand after an option, as in `lsazip --rm test FILE`, which must not compress FILE."""
    for before, word in pairwise(args):
        if word in COMMANDS and not takes_a_name(before) and not os.path.lexists(word):
            return word
    return None


def _fail(message: str, status: int) -> NoReturn:
    say(message)
    raise SystemExit(status)


def _leave_closed_pipe() -> NoReturn:
    """End by SIGPIPE, which shells and tar take as no fault of ours."""
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
    raise SystemExit(1)


def _print_man_page(context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from lsazip.cli.man_page import man_page

        click.echo(man_page(context, cli), nl=False)
        context.exit()


@click.group(
    "lsazip",
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@version_option
@click.option(
    "--man",
    is_flag=True,
    expose_value=False,
    callback=_print_man_page,
    help="Print the man page, as for: lsazip --man | man -l -",
)
def cli() -> None:
    """Compress text, measure its redundancy, and compare sequential predictors.

    \b
    Examples:
      lsazip compress book.txt             write book.txt.lsz
      lsazip decompress book.txt.lsz       and get it back
      tar -I lsazip -cf docs.tar.lsz docs  with no command, compress (-d: decompress)
      lsazip measure book.txt --order 1    bits per word
      lsazip compare --corpus python-docs  the predictors side by side
    """


def _replace_closed_streams() -> None:
    """Python leaves them None. Using a closed input or output must fail, and only if we do."""
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def main(*first: str) -> None:
    """Run the command line as a process, with `first` before the user's arguments."""
    gc.freeze()  # searching the loaded modules for garbage is much of a short run
    gc.set_threshold(_GARBAGE_THRESHOLD)
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or numpy's idle threads spin
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own hoards what is freed
    _replace_closed_streams()
    args = [*first, *sys.argv[1:]]
    if sys.platform == "win32":
        args = [name for word in args for name in expand_wildcards(word)]
    try:
        with exit_on_signals():
            cli(args, prog_name="lsazip")
    except SystemExit as stop:
        gc.freeze()  # likewise at exit, for the modules that the command loaded
        try:
            sys.stdout.flush()
        except OSError:  # reported already; keep the interpreter from trying again
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if stop.code != 128 + signal.SIGINT:
            raise
        # Python then ends by SIGINT itself, which is what stops a shell's loop as well.
        sys.excepthook = lambda *_: None
        raise KeyboardInterrupt from None
