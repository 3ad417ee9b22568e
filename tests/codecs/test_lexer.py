import pytest

from lsazip._core.codecs.words.parsed_text import ParsedText
from lsazip._core.encoders.lexer import parse
from lsazip._core.mixing.bit_coder import BitCoder

AS_SPELLED, CAPITALISED, UPPER = range(3)


def split(data):
    text = ParsedText(len(data), len(data), len(data) + 1)
    assert parse(data, text, BitCoder(None, lambda: None))
    assert text.join() == data
    return text.strings()


def test_gaps_come_before_tokens_and_the_last_byte_is_a_token():
    assert split(b"  It was--12\r\n ok \n") == [
        (b"  ", b"it", CAPITALISED),
        (b" ", b"was", AS_SPELLED),
        (b"", b"--", AS_SPELLED),
        (b"", b"1", AS_SPELLED),
        (b"", b"2", AS_SPELLED),
        (b"\r\n ", b"ok", AS_SPELLED),
        (b" ", b"\n", AS_SPELLED),
    ]


@pytest.mark.parametrize(
    ("word", "spelling", "case"),
    [
        ("LORD", "lord", UPPER),
        ("I", "i", CAPITALISED),
        ("McDonald", "McDonald", AS_SPELLED),
        ("iPhone", "iPhone", AS_SPELLED),
        ("Été", "été", CAPITALISED),
        ("ПРИВЕТ", "привет", UPPER),
        ("Σοφία", "σοφία", CAPITALISED),
        ("Łódź", "Łódź", AS_SPELLED),
    ],
)
def test_case_is_folded_only_when_it_can_be_restored(word, spelling, case):
    assert split(word.encode()) == [(b"", spelling.encode(), case)]


def test_ideographs_and_quotes_stand_alone():
    assert [token.decode() for _, token, _ in split("«a»红楼“b😀".encode())] == list("«a»红楼“b😀")


def test_latin_1_letters_stay_in_their_word():
    word = "väinämöinen".encode("latin-1")
    assert split(word) == [(b"", word, AS_SPELLED)]


def test_long_runs_are_cut():
    assert [len(token) for _, token, _ in split(b"x" * 600)] == [255, 255, 90]


@pytest.mark.parametrize(("most_tokens", "most_types"), [(2, 9), (9, 4)])
def test_limits_stop_the_parse(most_tokens, most_types):
    text = ParsedText(5, most_tokens, most_types)
    assert not parse(b"a b c", text, BitCoder(None, lambda: None))
