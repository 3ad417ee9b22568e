"""The models of text that have a name. A new one is a file, and a line here."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from lsazip.predictors.frozen.entry import Entry, Home, load
from lsazip.predictors.frozen.options import (
    ArgumentAndKeywords,
    Keywords,
    Option,
    OptionSyntax,
    choice,
)
from lsazip.predictors.registry import canonical
from lsazip.system.privacy import note_inputs

if TYPE_CHECKING:
    from lsazip.models.model import Model

_FILE_OPTIONS = ("prior", "model")  # those whose value may be a path


class ModelEntry(NamedTuple):
    home: Home  # which takes the options as keywords
    options: OptionSyntax = Keywords({})

    def make(self, spec: str) -> Model:
        """The model that "NAME[:OPTIONS]" stands for, under that name."""
        entry = Entry(options=self.options)
        arguments = entry.arguments(spec)
        note_inputs(str(arguments[key]) for key in _FILE_OPTIONS if arguments.get(key))
        model: Model = load(self.home)(**arguments)
        model.name = canonical(spec, entry)
        return model


_TOKENS = Option(int, lambda count: count > 0, "a positive number of tokens")
_HF_OPTIONS = {
    "window": _TOKENS,
    "stride": _TOKENS,
    "device": Option(str.lower, bool, "a device of torch, such as cuda", "cpu"),
    "start": Option(str, bool, "one of the model's tokens"),
    "word-boundary": choice("off", "on"),
}

MODELS = {
    "english": ModelEntry(
        "lsazip.models.english:english",
        Keywords({"effort": choice("full", "best"), "prior": Option(str, bool, "a path")}),
    ),
    "llm": ModelEntry(
        "lsazip.models.llm:llm",
        Keywords({"prior": Option(str, bool, "a path"), "lanes": choice("one", "archive")}),
    ),
    "hf": ModelEntry(
        "lsazip.models.causal_lm:CausalLm",
        ArgumentAndKeywords("model", "distilbert/distilgpt2", Keywords(_HF_OPTIONS)),
    ),
}
# By the kind of a stored file, other than n-grams. Each is made with the `Prior` and a name.
STORED = {
    "prior": "lsazip.models.english:PriorModel",
    "transformer": "lsazip.models.llm:TransformerModel",
}
