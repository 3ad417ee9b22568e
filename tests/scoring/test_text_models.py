import io
import json
import re
import tracemalloc

import pytest
from click.testing import CliRunner
from command_kit import call
from english_kit import STORY
from text_kit import use_batches_of

import lsazip
from lsazip.cli.main import cli
from lsazip.codecs.english import measuring as english
from lsazip.models.span_bits import SpanBitsModel
from lsazip.models.table import MODELS, ModelEntry
from lsazip.scoring import charging
from lsazip.text import pieces

TEXT = "one  three,\r\nfive\n"


class ByLetter:
    """Pays a bit for each character, in units that start with their spaces."""

    name = "by-letter"

    def span_bits(self, text):
        units = list(re.finditer(r" *\w+|.", text, re.DOTALL))
        return [unit.end() for unit in units], [len(unit[0]) for unit in units]


def stream():
    return io.BytesIO(TEXT.encode())


@pytest.mark.parametrize("piece", [4, 1000])
def test_its_bits_are_shared_among_the_tokens(piece, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_CHARS", piece)
    result = lsazip.measure(stream(), ByLetter(), per_token=True)
    assert result.per_token.bits.tolist() == [3, 7, 1, 4]
    assert result.per_token.layout_bits.tolist() == [0, 0, 0, 2]  # a line end on each side
    assert (result["predictor"], result["tokens"], result["bits"]) == ("by-letter", 4, 17)
    rows = lsazip.measure(stream(), ByLetter(), prefixes=[2, 3]).rows
    assert [row["bits"] for row in rows] == [10, 12]


@pytest.mark.parametrize("per_byte", [False, True])
@pytest.mark.parametrize(
    ("model", "records"),
    [
        ("english", None),
        ("english", "lines"),
        ("lines", None),
        ("lines", "paragraphs"),
        ("paragraphs", None),
        ("files", None),
    ],
)
def test_a_long_text_is_read_in_excerpts_at_the_same_cost(
    model, records, per_byte, monkeypatch, tmp_path
):
    (tmp_path / "story").write_text(STORY)
    text = STORY + "\n" * 300 + " " * 700 + STORY.replace(". ", ".\n\n")
    monkeypatch.setattr(english, "BLOCK_SIZE", 400)
    monkeypatch.setattr(pieces, "PIECE_CHARS", 90)
    if model != "english":
        model = lsazip.train([tmp_path / "story"], 3, "kt", records=model)
    options = {"records": records, "per_byte": per_byte, "prefixes": [9, 200, 300]}
    whole = lsazip.measure(text=text, predictor=model, per_token=True, **options)
    monkeypatch.setattr(charging, "LEAST_CHARS", 50)
    cut = lsazip.measure(text=text, predictor=model, per_token=True, **options)
    assert cut.per_token.bits == pytest.approx(whole.per_token.bits)
    assert cut.rows == [pytest.approx(row) for row in whole.rows]
    rows = lsazip.measure(text=text, predictor=model, **options).rows
    assert [row["bits"] for row in rows] == [row["bits"] for row in cut.rows]


@pytest.mark.parametrize("model", ["english", "n-gram"])
def test_memory_does_not_grow_with_the_text(model, monkeypatch):
    monkeypatch.setattr(english, "BLOCK_SIZE", 20_000)
    monkeypatch.setattr(pieces, "PIECE_CHARS", 5_000)
    monkeypatch.setattr(charging, "LEAST_CHARS", 5_000)
    use_batches_of(5_000, monkeypatch)
    model = lsazip.load(model) if model == "english" else lsazip.train([STORY], 3, "kt")

    def peak(size):
        source = io.BytesIO((STORY * (size // len(STORY))).encode())
        tracemalloc.start()
        try:
            lsazip.measure(source, model, encoding="utf-8")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(100_000)  # for the imports
    assert peak(2_200_000) < peak(1_100_000) + 500_000  # the first MiB decides the encoding


def test_it_is_ranked_beside_models_of_ids_and_spared_their_options():
    options = {"order": 1, "coded": True, "per_token": True}
    result = lsazip.compare([stream(), stream()], ["kt", ByLetter()], train=stream(), **options)
    alone = lsazip.measure(stream(), "kt", train=stream(), **options)
    assert [row["bits"] for row in result.totals] == [2 * alone["bits"], 34]
    assert (result.best, result.per_token.bits.sum()) == ("by-letter", 15)


@pytest.mark.parametrize(
    "options", [{"order": 1}, {"coded": True}, {"train": stream()}, {"tokens": "bytes"}]
)
def test_alone_it_refuses_what_it_cannot_do(options):
    with pytest.raises(ValueError, match=f"by-letter .* --{next(iter(options))}"):
        lsazip.measure(stream(), ByLetter(), **options)


def test_the_registry_gives_it_a_name_on_the_command_line(monkeypatch):
    monkeypatch.setitem(MODELS, "letters", ModelEntry(lambda: SpanBitsModel(ByLetter())))
    printed = CliRunner().invoke(cli, "measure - -p letters --format json", input=TEXT).stdout
    assert json.loads(printed)[0]["bits"] == 17
    table = CliRunner().invoke(cli, "compare - -p letters -p kt", input=TEXT).stdout
    assert "The bits of letters pay for the text itself" in table


@pytest.mark.parametrize(
    ("line", "setting"),
    [
        ("measure --model m.lsm", ", order 4"),
        ("measure -p english", ""),
        ("compare --model m.lsm -p english", ""),
        ("compare --model m.lsm -p kt", ", alphabet 1,000,001, order 0 (not for m.lsm)"),
        (
            "compare --model m.lsm -p kt --order 1",
            ", alphabet 1,000,001, order 1, contexts chain (not for m.lsm)",
        ),
    ],
)
def test_it_is_not_given_the_alphabet_and_order_of_models_of_ids(
    line, setting, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    lsazip.train([TEXT], 4, "kt").save("m.lsm")
    shown = call(f"{line} -", input=TEXT, env={"COLUMNS": "200"}).stdout
    assert shown.splitlines()[1] == f"Tokenizer words, encoding utf-8{setting}"
    for row in json.loads(call(f"{line} - --format json", input=TEXT).stdout):
        if row["predictor"] != "kt":
            assert row["alphabet"] is None
            assert row["order"] == (4 if row["predictor"] == "m.lsm" else None)
