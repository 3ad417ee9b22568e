"""grep's command line, read just far enough to find the files and to pass the rest on."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

# Each long option, with its letter if it has one. A colon means that it takes a value.
_GNU = """after-context=A: basic-regexp=G before-context=B: binary=U binary-files=: byte-offset=b
color= colour= context=C: count=c dereference-recursive=R devices=D: directories=d: exclude=:
exclude-dir=: exclude-from=: extended-regexp=E file=f: files-with-matches=l files-without-match=L
fixed-regexp=F fixed-strings=F group-separator=: help= ignore-case=i include=: initial-tab=T
invert-match=v label=: line-buffered= line-number=n line-regexp=x max-count=m: no-filename=h
no-group-separator= no-ignore-case= no-messages=s null=Z null-data=z only-matching=o perl-regexp=P
quiet=q recursive=r regexp=e: silent=q text=a version=V with-filename=H word-regexp=w"""
OURS = ("--dictionary", "--threads")  # -D and -T are grep's
_LONG = {f"--{name}": letter for name, letter in (each.split("=") for each in _GNU.split())}
_WITH_VALUE = "ABCDXdefm"


class GrepOption(NamedTuple):
    name: str  # its letter after a dash, if it has one
    value: str | None = None

    @property
    def words(self) -> list[str]:
        if self.value is None:
            return [self.name]
        return [f"{self.name}={self.value}"] if len(self.name) > 2 else [self.name, self.value]


class GrepArguments(NamedTuple):
    options: list[GrepOption]  # with the patterns
    files: list[str]

    def has(self, *names: str) -> bool:
        return self.last(*names) is not None

    def last(self, *names: str) -> GrepOption | None:
        return next((option for option in reversed(self.options) if option.name in names), None)

    def values(self, name: str) -> list[str]:
        return [option.value or "" for option in self.options if option.name == name]

    def words(self, *but: str) -> list[str]:
        """The options for grep."""
        passed = (option for option in self.options if option.name not in (*OURS, *but))
        return [word for option in passed for word in option.words]


def parse(args: list[str]) -> GrepArguments:
    """An option that we do not know is left for grep to judge."""
    found, words = GrepArguments([], []), iter(args)
    for word in words:
        if word == "--":
            break
        if word.startswith("--"):
            found.options.append(_long(word, words))
        elif word.startswith("-") and word != "-":
            found.options.extend(_short(word, words))
        else:
            found.files.append(word)
            if "POSIXLY_CORRECT" in os.environ:
                break
    found.files.extend(words)
    if found.files and not found.has("-e", "-f"):
        found.options.append(GrepOption("-e", found.files.pop(0)))
    return found


def _long(word: str, words: Iterator[str]) -> GrepOption:
    name, equals, value = word.partition("=")
    if name in OURS:
        return GrepOption(name, value if equals else _next(name, words))
    matches = [name] if name in _LONG else [each for each in _LONG if each.startswith(name)]
    if len({_LONG[each].rstrip(":") or each.replace("colour", "color") for each in matches}) != 1:
        return GrepOption(name, value if equals else None)
    name, letter = matches[0].replace("colour", "color"), _LONG[matches[0]]
    if letter.endswith(":"):
        name = f"-{letter[0]}" if len(letter) > 1 else name
        return GrepOption(name, value if equals else _next(name, words))
    return GrepOption(name, value) if equals else GrepOption(f"-{letter}" if letter else name)


def _short(word: str, words: Iterator[str]) -> Iterator[GrepOption]:
    for match in re.finditer(r"[0-9]+|.", word[1:], re.DOTALL):
        if match[0][0] in "0123456789":
            yield GrepOption("-C", match[0])
        elif match[0] in _WITH_VALUE:
            name = f"-{match[0]}"
            yield GrepOption(name, word[1 + match.end() :] or _next(name, words))
            return
        else:
            yield GrepOption("-i" if match[0] == "y" else f"-{match[0]}")


def _next(name: str, words: Iterator[str]) -> str:
    if (value := next(words, None)) is None:
        raise ValueError(f"the option {name} needs a value")
    return value
