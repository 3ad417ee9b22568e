"""The man page, made from the commands so that it cannot fall behind them."""

from __future__ import annotations

import inspect
from collections.abc import Iterator

import click

from lsazip import __version__
from lsazip.cli.grep.command import USAGE as GREP_USAGE


def man_page(context: click.Context, group: click.Group) -> str:
    return "".join(f"{line}\n" for line in _lines(context, group))


def _lines(context: click.Context, group: click.Group) -> Iterator[str]:
    yield f'.TH LSAZIP 1 "" "lsazip {__version__}" "User Commands"'
    yield from (".SH NAME", r"lsazip, lszcat, lszgrep \- compress, search and measure text")
    yield from (".SH SYNOPSIS", ".B lsazip", "[COMMAND] [OPTION]... [FILE]...")
    yield from (".SH DESCRIPTION", *_paragraphs(group.help or ""), ".SH COMMANDS")
    for name in group.list_commands(context):
        if command := group.get_command(context, name):
            yield from _command(command, click.Context(command, context, name))
    yield from (".SH LSZCAT", _escaped("lszcat is lsazip decompress -c."))
    yield from (".SH LSZGREP", ".nf", *map(_escaped, GREP_USAGE.splitlines()), ".fi")
    yield from (".SH EXIT STATUS", "0 on success, 1 if the work failed, and 2 for wrong usage.")
    yield from ("That of lszgrep is that of grep.", ".SH SEE ALSO", "grep(1), xz(1), zstd(1)")


def _command(command: click.Command, context: click.Context) -> Iterator[str]:
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield from (f".SS {_escaped(usage)}", *_paragraphs(command.help or ""))
    for parameter in command.params:
        if isinstance(parameter, click.Option) and (record := parameter.get_help_record(context)):
            yield from (".TP", rf"\fB{_escaped(record[0])}\fR", _escaped(record[1]))
    if isinstance(command, click.Group):
        for name, inner in command.commands.items():
            yield from _command(inner, click.Context(inner, context, name))


def _paragraphs(text: str) -> Iterator[str]:
    """One that starts with a backspace keeps its lines, as in click's help."""
    for paragraph in inspect.cleandoc(text).split("\n\n"):
        lines = map(_escaped, paragraph.removeprefix("\b\n").splitlines())
        yield from (".PP", ".nf", *lines, ".fi") if "\b" in paragraph else (".PP", *lines)


def _escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + "".join(c if c.isascii() else rf"\[u{ord(c):04X}]" for c in text)
