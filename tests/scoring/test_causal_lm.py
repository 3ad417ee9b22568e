"""`hf:NAME` against the loss that transformers itself reports."""

import io
import json
import math
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

import lsazip
from lsazip.cli.main import cli
from lsazip.loading import named_model
from lsazip.system.watching import WATCHER

NAME = "distilbert/distilgpt2"
TEXT = "The antidisestablishmentarian cat sat on the mat, naïvely."


@pytest.fixture(scope="module")
def library():
    pytest.importorskip("torch", reason="the extra `transformers` is not installed")
    return pytest.importorskip("transformers", reason="the extra `transformers` is not installed")


@pytest.fixture(scope="module")
def tokenizer(library):
    try:
        return library.AutoTokenizer.from_pretrained(NAME)
    except OSError:
        pytest.skip(f"{NAME} cannot be downloaded")


@pytest.fixture(scope="module")
def own_bits(library, tokenizer):
    """The library's loss on the last `count` of some ids."""
    import torch

    network = library.AutoModelForCausalLM.from_pretrained(NAME)

    def bits(ids, count):
        labels = [-100] * (len(ids) - count) + ids[-count:]
        with torch.inference_mode():
            loss = network(torch.tensor([ids]), labels=torch.tensor([labels])).loss
        return pytest.approx(loss.item() * count / math.log(2), rel=1e-4)

    return bits


def measure(spec, text=TEXT):
    return lsazip.measure(io.BytesIO(text.encode()), spec, per_token=True)


def test_a_word_costs_the_sum_of_its_pieces(tokenizer, own_bits):
    def ids(text):
        return [tokenizer.bos_token_id, *tokenizer.encode(text)]

    result = measure(f"hf:{NAME}")
    assert result["bits"] == own_bits(ids(TEXT), len(ids(TEXT)) - 1)
    assert result["includes_spelling"]
    for place, word in [(1, " antidisestablishmentarian"), (8, " naïvely")]:
        before, pieces = TEXT[: TEXT.index(word)], len(tokenizer.encode(word))
        assert pieces > 1
        assert result.per_token.bits[place] == own_bits(ids(before + word), pieces)


def test_the_window_slides_and_reports_its_progress(tokenizer, own_bits):
    steps = []

    @contextmanager
    def watch(description, total):
        yield steps.append
        assert sum(steps) == total

    text = "one two three four five six seven eight nine ten eleven"
    ids, outer = [tokenizer.bos_token_id, *tokenizer.encode(text)], WATCHER.set(watch)
    bits = measure(f"hf:{NAME},window=6,stride=3", text).per_token.bits
    WATCHER.reset(outer)
    assert steps == [6, 3, 3]
    assert bits[:6].sum() == own_bits(ids[:7], 6)
    assert bits[6:9].sum() == own_bits(ids[:1] + ids[4:10], 3)
    assert bits[9:].sum() == own_bits(ids[:1] + ids[7:], 2)


def test_a_special_token_in_the_text_is_only_text(tokenizer):
    model = lsazip.load(f"hf:{NAME}")
    assert model.totals(["<|endoftext|>", ""])["tokens"].tolist() == [8, 1]


def test_the_command_ranks_it_and_prints_nothing_else(tokenizer):
    line = f"compare - -p kt -p hf:{NAME} --order 1 --format json"
    result = CliRunner().invoke(cli, line, input=TEXT)
    assert not result.stderr
    bits = {row["predictor"]: row["bits"] for row in json.loads(result.stdout)}
    assert bits[f"hf:{NAME}"] == pytest.approx(measure(f"hf:{NAME}")["bits"])
    with pytest.raises(ValueError, match=r"window .* from 1 to 1,024"):
        measure(f"hf:{NAME},window=1025")


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("BertForMaskedLM", "is not causal"),
        ("GPT2Model", "lacks some"),
        ("GPT2LMHeadModel", "has no tokenizer"),
        ("GPT2LMHeadModel", "ids that its network lacks"),
    ],
)
def test_a_model_that_would_give_a_false_figure_is_refused(
    library, tokenizer, tmp_path, kind, message
):
    library.set_seed(0)
    make = getattr(library, kind)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "vocab_size": 9}
    make(
        make.config_class(**sizes, initializer_range=1.0, tie_word_embeddings=False)
    ).save_pretrained(tmp_path)
    if "tokenizer" not in message:
        tokenizer.save_pretrained(tmp_path)
    with pytest.raises(lsazip.InputError, match=message):
        measure(f"hf:{tmp_path}")


def test_a_folder_with_no_model(library, tmp_path):
    with pytest.raises(lsazip.InputError, match="cannot load hf:"):
        measure(f"hf:{tmp_path}")
    with pytest.raises(lsazip.InputError, match="cannot load hf:"):
        lsazip.load(f"hf:{tmp_path}")


def test_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ImportError, match=r"lsazip\[transformers\]"):
        measure(f"hf:{NAME}")


def test_options_follow_a_path():
    spec = "HF:My Models/a,b, Window=8,device=CPU,stride=2"
    assert named_model(spec).name == "hf:My Models/a,b,stride=2,window=8"
    with pytest.raises(ValueError, match="takes window, stride, device"):
        named_model("hf:gpt2,size=3")


def test_a_line_break_is_no_part_of_the_word_before_it(tokenizer, own_bits):
    text = "He went to the\nshop"
    costs, ids = (
        measure(f"hf:{NAME}", text).per_token,
        [tokenizer.bos_token_id, *tokenizer.encode(text)],
    )
    assert costs.bits[3] == own_bits(ids[:5], 1)
    assert costs.layout_bits.tolist() == [0, 0, 0, 0, own_bits(ids[:6], 1)]


@pytest.mark.parametrize("options", ["window=4,stride=3", "window=5,word-boundary=on"])
def test_cutting_a_text_changes_no_earlier_word(tokenizer, options):
    words = "one two three four five six seven eight nine".split()  # noqa: SIM905
    whole = measure(f"hf:{NAME},{options}", " ".join(words)).per_token.bits
    for count in (5, 6, 8):
        cut = measure(f"hf:{NAME},{options}", " ".join(words[:count])).per_token.bits
        assert cut == pytest.approx(whole[:count], abs=1e-3)


def test_the_chance_of_the_space_after_a_word_can_belong_to_it(tokenizer):
    model = lsazip.load(f"hf:{NAME}")
    ends = [word[0] in "ĠĊĉčċČ" or word == "</s>" for word in model.words]
    after = [
        -math.log2(model.distribution(model.start(text))[ends].sum())
        for text in ("The", "The cat", "The cat sat")
    ]
    plain = measure(f"hf:{NAME}", "The cat sat").per_token.bits
    corrected = measure(f"hf:{NAME},word-boundary=on", "The cat sat").per_token.bits
    assert corrected == pytest.approx(plain + after - [0, *after[:2]], abs=1e-3)


def test_score_takes_it_and_ends_each_record(tokenizer, own_bits):
    records, mark = ["A short one.", "", TEXT, "Half \ud83d an emoji"], tokenizer.eos_token_id
    data = "".join(json.dumps({"text": text}) + "\n" for text in records)
    scored = json.loads(
        CliRunner().invoke(cli, f"score hf:{NAME} --format json", input=data).stdout
    )
    for row, text in zip(scored[:3], records, strict=False):
        ids = [mark, *tokenizer.encode(text), mark]
        assert (row["tokens"], row["bits"]) == (len(ids) - 1, own_bits(ids, len(ids) - 1))
    line = f"measure - --model hf:{NAME} --format json"
    [measured] = json.loads(CliRunner().invoke(cli, line, input=data).stdout)
    for key in ("tokens", "bits"):
        assert measured[key] == pytest.approx(sum(row[key] for row in scored))


def test_the_start_token_can_be_chosen(tokenizer, own_bits):
    ids = tokenizer.encode(".The cat")
    assert measure(f"hf:{NAME},start=.", "The cat")["bits"] == own_bits(ids, 2)
    with pytest.raises(lsazip.InputError, match="has no token 'no such'"):
        measure(f"hf:{NAME},start=no such")


def tiny(library, tokenizer, folder, kind, **config):
    make = getattr(library, kind)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    network = make(make.config_class(vocab_size=len(tokenizer), **sizes, **config)).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network


@pytest.mark.parametrize(
    ("kind", "config", "limit"),
    [
        ("MptForCausalLM", {"max_seq_len": 8}, 8),
        ("RobertaForCausalLM", {"max_position_embeddings": 10, "is_decoder": True}, 8),
    ],
)
def test_the_limit_of_the_context_is_read_right(library, tokenizer, tmp_path, kind, config, limit):
    tiny(library, tokenizer, tmp_path, kind, **config)
    assert measure(f"hf:{tmp_path}")["bits"] == measure(f"hf:{tmp_path},window={limit}")["bits"]
    with pytest.raises(ValueError, match=f"from 1 to {limit},"):
        measure(f"hf:{tmp_path},window={limit + 1}")


def test_the_start_is_what_the_tokenizer_puts_first(library, tmp_path):
    marked = library.AutoTokenizer.from_pretrained(NAME, bos_token="!", add_bos_token=True)
    tiny(library, marked, tmp_path, "GPT2LMHeadModel")
    bits = [measure(f"hf:{tmp_path}{start}")["bits"] for start in ("", ",start=!", ",start=?")]
    assert bits[0] == bits[1] != bits[2]
