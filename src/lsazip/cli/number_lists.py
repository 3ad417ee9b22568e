"""Options' values that are sizes, such as 1e6, or lists, such as 1000,1e4 or 1-10,22."""

from __future__ import annotations

import re
from typing import Any

import click

MAX_RANGE = 10_000
_RANGE = re.compile(r"(\d{1,18})-(\d{1,18})")
_GROUPED = re.compile(r"0\d+")  # as in the second part of 10,000


class WholeNumber(click.ParamType[int]):
    name = "integer"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            return _whole_number(str(value))
        except ValueError as error:
            self.fail(str(error), param, ctx)


class NumberList(click.ParamType[list[Any]]):
    name = "list"

    def __init__(self, whole: bool = True) -> None:
        self.whole = whole

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> list[Any]:
        try:
            return [number for part in value.split(",") for number in self._numbers(part.strip())]
        except ValueError as error:
            self.fail(str(error), param, ctx)

    def _numbers(self, text: str) -> list[Any]:
        if _GROUPED.fullmatch(text):
            raise ValueError("commas separate the numbers, so write 10000 or 1e4, not 10,000")
        if bounds := _RANGE.fullmatch(text):
            numbers = range(int(bounds[1]), int(bounds[2]) + 1)
            if not 0 < len(numbers) <= MAX_RANGE:
                raise ValueError(f"the range {text} must hold from 1 to {MAX_RANGE:,} numbers")
            return list(numbers)
        return [_whole_number(text) if self.whole else _number(text)]


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a number such as 10000 or 1e4") from None


def _whole_number(text: str) -> int:
    if not (number := _number(text)).is_integer():
        raise ValueError(f"{text!r} is not a whole number")
    return int(text) if text.isdecimal() else int(number)  # a float rounds past 2^53
