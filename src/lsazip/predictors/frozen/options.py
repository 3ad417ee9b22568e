"""The ways in which a predictor can take options: all that follows the first colon of its spec.

Each set of options has one spelling, which leaves out the defaults. Formats record that spelling.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

OptionValues = dict[str, Any]

# A comma ends a value only if a key follows, and not even then if the value is in quotes.
_NEXT_KEY = r",(?=\s*[^\s,=/\\]+\s*=)"
_PAIR = re.compile(rf'([^,=]+)=\s*(?:"([^"]*,[^"]*)"\s*(?:,|\Z)|(.*?)(?:{_NEXT_KEY}|\Z))', re.S)


class OptionSyntax(ABC):
    @abstractmethod
    def parse(self, name: str, text: str) -> OptionValues:
        """The values that differ from their defaults, or a ValueError that says what is wrong."""

    @abstractmethod
    def spell(self, values: OptionValues) -> str: ...


class Argument(OptionSyntax):
    """One value that is taken as it is, such as a path: `name:Models/a,b`."""

    def __init__(self, key: str, example: str) -> None:
        self._key, self._example = key, example

    def parse(self, name: str, text: str) -> OptionValues:
        if not text.strip():
            raise ValueError(f"{name} needs its {self._key}, as in {name}:{self._example}")
        return {self._key: text.strip()}

    def spell(self, values: OptionValues) -> str:
        return str(values[self._key])


class AnyKeywords(OptionSyntax):
    """`key=value,...` with any keys. A value is a number if it can be, and else keeps its case."""

    def parse(self, name: str, text: str) -> OptionValues:
        values: OptionValues = {}
        at, end = 0, len(text.rstrip())
        while at < end:
            pair = _PAIR.match(text, at)
            if pair is None or (key := pair[1].strip().lower()) in values:
                raise ValueError(f"give each option of {name} once, as key=value, not {text!r}")
            values[key], at = self._convert(name, key, pair[2] or pair[3].strip()), pair.end()
        return values

    def spell(self, values: OptionValues) -> str:
        return ",".join(
            f'{key}="{value}"' if re.search(_NEXT_KEY, str(value)) else f"{key}={value}"
            for key, value in sorted(values.items())
        )

    def _convert(self, name: str, key: str, text: str) -> Any:
        for convert in (int, float):
            try:
                return convert(text)
            except ValueError:
                continue
        return text


class Option(NamedTuple):
    convert: Callable[[str], Any]
    allows: Callable[[Any], bool]
    expected: str
    default: Any = None


def choice(default: str, *others: str) -> Option:
    words = (default, *others)
    return Option(str.lower, words.__contains__, " or ".join(words), default)


class Keywords(AnyKeywords):
    """`key=value,...` with known keys. `check` raises if the values do not go together."""

    def __init__(
        self, known: Mapping[str, Option], check: Callable[[OptionValues], None] = lambda _: None
    ) -> None:
        self._known, self._check = known, check

    def parse(self, name: str, text: str) -> OptionValues:
        values = super().parse(name, text)
        self._check(values)
        return {key: value for key, value in values.items() if value != self._known[key].default}

    def _convert(self, name: str, key: str, text: str) -> Any:
        if key not in self._known:
            keys = ", ".join(self._known) or "none"
            raise ValueError(f"{name} has no option {key!r}: it takes {keys}")
        option = self._known[key]
        try:
            value = option.convert(text)
        except ValueError:
            value = None
        if value is None or not option.allows(value):
            raise ValueError(f"{key} of {name} must be {option.expected}, not {text!r}")
        return value


class ArgumentAndKeywords(Argument):
    """A free value, and then known keys: `name:Models/a,b,window=512`."""

    def __init__(self, key: str, example: str, keywords: Keywords) -> None:
        super().__init__(key, example)
        self._keywords = keywords

    def parse(self, name: str, text: str) -> OptionValues:
        value, *rest = re.split(_NEXT_KEY, text, maxsplit=1)
        return super().parse(name, value) | self._keywords.parse(name, "".join(rest))

    def spell(self, values: OptionValues) -> str:
        rest = {key: value for key, value in values.items() if key != self._key}
        return ",".join(filter(None, [super().spell(values), self._keywords.spell(rest)]))
