import dataclasses
import io
import json
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import lsazip

TEXT = "The café saw the dog , and the dog saw the bird"
FUNCTIONS = ["measure", "compare", "tokenize", "estimate", "smooth"]


@pytest.mark.parametrize("text", [TEXT, TEXT.split(), np.array(TEXT.split()), TEXT.encode()])
def test_every_function_gives_what_the_file_does(text, tmp_path):
    (path := tmp_path / "a.txt").write_text(TEXT, "utf-8")
    options = {"order": 1, "lowercase": True, "per_byte": True, "train": path}
    expected = lsazip.measure(path, per_token=True, **options)
    result = lsazip.measure(text=text, per_token=True, **options)
    assert result["text_bits"] == expected["text_bits"]
    assert result.per_token.offsets.tolist() == expected.per_token.offsets.tolist()
    assert lsazip.compare(text=text, **options).ranking[0]["bits"] <= expected["bits"]
    assert lsazip.tokenize(text=text).texts() == TEXT.split()
    counts = Counter(TEXT.lower().split())
    assert lsazip.estimate(text=text, lowercase=True) == lsazip.estimate(counts)
    smoothed = lsazip.smooth(text=text, lowercase=True, method="ele", alphabet=20)
    assert smoothed.by_word() == lsazip.smooth(counts, "ele", alphabet=20).by_word()


def test_listed_tokens_are_taken_as_they_are():
    tokens = ["New York", "isn't,", "\n", "e\u0301", "New York"]
    assert lsazip.tokenize(text=tokens).texts() == tokens
    assert lsazip.measure(text=iter(tokens))["distinct"] == 4


def test_a_string_is_never_taken_for_another_encoding():
    assert lsazip.tokenize(text="a\0é\0", tokens="chars", encoding="cp1251").texts() == [*"a\0é\0"]


def test_no_token_spans_two_documents():
    documents = pd.Series(["ab c", "", "d"], index=["x", "y", "z"])
    assert lsazip.tokenize(text=documents).texts() == ["ab", "c", "d"]
    for tokens in ("chars", "bytes"):
        assert lsazip.tokenize(text=documents, tokens=tokens).texts() == list("ab cd")
    assert lsazip.smooth(text=documents, method="ele", alphabet=9).by_word().keys() == {
        "ab",
        "c",
        "d",
    }


def test_what_can_only_be_a_source_still_works_by_keyword(tmp_path):
    (path := tmp_path / "a.txt").write_text("a b c")
    for source in (path, io.BytesIO(b"a b c")):
        assert lsazip.measure(text=source)["tokens"] == 3
    assert lsazip.measure(text=np.array([1, 2, 3]), alphabet=4)["tokens"] == 3
    with pytest.warns(UserWarning, match="taken as the text itself"):
        lsazip.measure(text=str(path))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("sentence", ["It was late.", "It was late. " * 999, "It was\0 late/"])
def test_a_sentence_for_a_path_shows_the_right_call(function, sentence):
    kind = TypeError if function in ("estimate", "smooth") else FileNotFoundError
    with pytest.raises(kind, match=rf"lsazip\.{function}\(text='It was") as caught:
        getattr(lsazip, function)(sentence)
    assert len(str(pickle.loads(pickle.dumps(caught.value)))) == len(str(caught.value)) < 250


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({}, TypeError, "only one"),
        ({"source": "-", "text": "a"}, TypeError, "only one"),
        ({"source": ["a", "b"]}, TypeError, r"measure\(text=\.\.\.\)"),
        ({"text": "a", "train": "the dog"}, FileNotFoundError, "train_text='the dog'"),
        ({"text": "a", "train": pd.Series(["a"])}, TypeError, "train_text="),
        ({"text": ""}, lsazip.InputError, "is empty"),
        ({"text": []}, lsazip.InputError, "is empty"),
        ({"text": pd.Series([], dtype=str)}, lsazip.InputError, "is empty"),
        ({"text": ["a", ""]}, lsazip.InputError, "may not be empty"),
        ({"text": ["the cat sat", "a dog ran"]}, lsazip.InputError, "pandas.Series"),
        ({"text": [["a"], ["b"]]}, TypeError, "token at 0"),
        ({"text": pd.Series({"x": "a", "y": None})}, TypeError, "document at 'y'"),
        ({"text": pd.DataFrame({"text": ["a"]})}, TypeError, "not DataFrame"),
        ({"text": io.StringIO("a")}, TypeError, "not StringIO"),
        ({"text": "a \ud800"}, lsazip.InputError, "surrogate"),
        ({"text": ["a"], "tokens": "chars"}, ValueError, "split again"),
    ],
)
def test_a_wrong_text_gets_a_clear_error(options, error, cause):
    with pytest.raises(error, match=cause):
        lsazip.measure(**options)


def test_an_estimate_is_still_plain_data():
    assert json.dumps(dataclasses.asdict(lsazip.estimate(text=TEXT)))


def test_a_list_of_tokens_is_lowered_as_a_text_is():
    assert lsazip.tokenize(text=["İz", "iz"], lowercase=True).texts() == ["iz", "iz"]
