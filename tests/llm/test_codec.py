import io
import math
import random
import subprocess
import sys
import threading
from array import array

import pytest
from archive_kit import prose
from english_kit import STORY, keep_going
from fuzz_kit import mutated
from llm_kit import codecs_in, likely_text, real_model, tiny_codec, tiny_prior

import lsazip
from lsazip._core.codecs.llm.scorer import SCORER_SHAPE, CandidateScorer
from lsazip._core.mixing.bit_coder import BitCoder
from lsazip._core.runtime.range_coder import Decoder, Encoder
from lsazip.archive.reading import read_data
from lsazip.codecs.llm import choices, encoder, format
from lsazip.codecs.llm.format import PayloadHead, TextForm
from lsazip.codecs.llm.splitting import split
from lsazip.priors.prior import Prior
from lsazip.system.allowance import allowing

ODD = [
    b"a",
    b"\0",
    b"\r\r\n\n\r\n\r\n\r",
    b"one\r\ntwo\r\nthree\nfour\r\n",
    "Émile’s ▁ 文 \U0001f600 <|endoftext|> \U00050000".encode(),
    "déjà vu, garçon".encode("latin-1"),
    "é é é".encode() + b"\xe9\xff\xc0\x04 \xed\xa0\x80",
    bytes(range(256)),
    random.Random(0).randbytes(700),
    b" " * 900,
    b"\x80",
    "\ufeffone two\r\n\U0001f600\udc00".encode("utf-16-le", "surrogatepass"),
    "one two\n".encode("utf-16-be") + b"\0",
]


def forced(block, model=None):
    return encoder.write_block(block, model or tiny_codec().model, len(block), math.inf, keep_going)


def head_of(payload):
    return PayloadHead().code(BitCoder(Decoder(payload), keep_going))


@pytest.mark.parametrize("block", ODD, ids=range(len(ODD)))
def test_any_bytes_come_back(block):
    assert tiny_codec().decode(forced(block), len(block), keep_going) == block


def test_the_forms_of_a_text_can_be_undone():
    draw = random.Random(0)
    for _ in range(2000):
        block = bytes(draw.choices(b"\r\n\r\na\xe9", k=draw.randrange(8)))
        for form in (TextForm(True), TextForm(True, "windows-1252")):
            assert form.block_of(form.text_of(block)) == block


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
def test_the_transformer_reads_the_same_text_in_any_encoding(encoding):
    text = "“Déjà vu” — 5 €, œuf…\n" * 3
    block = text.replace("\n", "\r\n").encode(encoding)
    assert choices.form_of(block).text_of(block) == text.encode()
    assert not choices.is_binary(block)


def test_windows_1252_agrees_with_pythons_table():
    block = bytes(set(range(256)) - set(b"\x81\x8d\x8f\x90\x9d"))
    assert TextForm(encoding="windows-1252").text_of(block) == block.decode("cp1252").encode()


@pytest.mark.parametrize("extra", range(4))
def test_lanes_of_unequal_lengths_come_back(monkeypatch, extra):
    monkeypatch.setattr(choices, "BYTES_PER_LANE", 200)
    block = likely_text(700)[: 600 + extra]
    assert head_of(payload := forced(block)).n_lanes == 3
    assert tiny_codec().decode(payload, len(block), keep_going) == block


def test_neither_threads_nor_the_clock_change_a_byte(monkeypatch):
    monkeypatch.setattr(choices, "BYTES_PER_LANE", 300)
    monkeypatch.setattr(format, "usable_cores", lambda: 8)
    block = STORY.encode()[:2000]
    payload = forced(block)
    monkeypatch.setattr(format, "PAUSE", 0)
    with allowing(3, 1, None):
        assert forced(block) == payload
        assert tiny_codec().decode(payload, len(block), keep_going) == block


def test_a_repeat_beyond_the_window_is_cheap():
    text = likely_text(700)
    assert len(forced(text * 2)) < 1.3 * len(forced(text))


def test_a_drift_of_all_scores_changes_nothing():
    """Nothing holds their common level, so it wanders in a long text."""
    model = tiny_codec().model
    tokens = split(model, likely_text(700) * 2, keep_going)

    def bits(level):
        parameters = array("f", format._scorer_parameters())
        parameters[-SCORER_SHAPE[0]] += level  # the weight of the feature that is always 1
        scorer, coder = CandidateScorer(parameters, 0), BitCoder(None, keep_going)
        lanes = format.code_tokens(coder, model, scorer, tokens, 1, 1400, id)
        return sum(memoryview(lanes.token_bits()).cast("d"))

    assert bits(100) == pytest.approx(bits(0), rel=1e-4)


def test_an_archive_needs_its_transformer():
    text = likely_text(700)
    archive = lsazip.compress(text, dictionary=tiny_prior())
    assert codecs_in(archive) == ["llm"]
    assert archive == lsazip.compress(text, "llm", dictionary=tiny_prior())
    assert len(archive) < 0.8 * len(lsazip.compress(text, best=True))
    assert lsazip.decompress(archive, dictionary=tiny_prior()) == text
    with pytest.raises(lsazip.InputError, match="needs the dictionary"):
        lsazip.decompress(archive)


def test_decoding_loads_no_encoder_and_no_large_package(tmp_path):
    tiny_prior().save(tmp_path / "prior")
    (tmp_path / "a.lsz").write_bytes(lsazip.compress(likely_text(700), dictionary=tiny_prior()))
    script = """import lsazip, sys
lsazip.open("a.lsz", dictionary="prior").read()
print(*sys.modules)"""
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert "lsazip.codecs.llm.format" in loaded
    assert not {"numpy", "tokenizers", "lsazip.codecs.llm.encoder"} & set(loaded)


def test_each_block_goes_to_the_better_of_the_transformer_and_best():
    data = likely_text(700) + STORY.encode()[:700] + bytes(700)
    archive = lsazip.compress(data, dictionary=tiny_prior(), block_size=700)
    first, *others = codecs_in(archive)
    assert first == "llm"
    assert others == codecs_in(lsazip.compress(data, best=True, block_size=700))[1:]
    assert lsazip.decompress(archive, dictionary=tiny_prior()) == data


def test_a_hopeless_block_is_given_up_early():
    block, shares = prose(200_000), []
    with allowing(1, 1000, shares.append):
        assert tiny_codec().encode_below(block, len(block) // 3, keep_going) is None
        assert 0 < sum(shares) < 30


def test_the_clock_does_not_decide_where_a_block_is_given_up(monkeypatch):
    block, reached = prose(40_000), set()
    for pause in 0, 0.001, 10:
        monkeypatch.setattr(format, "PAUSE", pause)
        with allowing(1, 1 << 20, (shares := []).append):
            assert tiny_codec().encode_below(block, len(block) // 3, keep_going) is None
            reached.add(sum(shares))
    assert len(reached) == 1


@pytest.mark.parametrize("options", [{"fast": True}, {"predictor": "lsa"}])
def test_a_transformer_goes_with_no_other_model(options):
    with pytest.raises(ValueError, match="chooses the model itself"):
        lsazip.compress(b"a", dictionary=tiny_prior(), **options)


def test_llm_takes_no_other_prior_and_no_options():
    trained = lsazip.Dictionary.train(prose(20_000).splitlines(), max_size=50_000)
    with pytest.raises(ValueError, match="-p llm cannot use"):
        lsazip.compress(b"a", "llm", dictionary=trained)
    with pytest.raises(ValueError, match="takes no --order"):
        lsazip.compress(b"a", "llm", order=2)


def test_progress_comes_within_a_block_and_adds_up():
    text, written, read = likely_text(700), [], []
    archive = lsazip.compress(text, dictionary=tiny_prior(), progress=written.append)
    list(read_data(io.BytesIO(archive), dictionary=tiny_prior(), progress=read.append))
    assert len(written) > 5 and sum(written) == len(text)
    assert len(read) > 5 and sum(read) == len(archive)


def test_an_interrupt_ends_the_work_and_its_threads(monkeypatch):
    monkeypatch.setattr(format, "usable_cores", lambda: 8)
    before, calls = threading.active_count(), []

    def interrupt(_):
        calls.append(threading.active_count())
        if len(calls) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lsazip.compress(likely_text(700), dictionary=tiny_prior(), threads=3, progress=interrupt)
    assert (calls, threading.active_count()) == ([before + 2] * 2, before)


def test_memlimit_counts_the_model():
    with pytest.raises(lsazip.LimitError, match="memlimit"):
        lsazip.compress(STORY.encode(), "llm", memlimit=200 << 20)


@pytest.mark.parametrize(
    "head", [PayloadHead(n_tokens=3001), PayloadHead(n_tokens=2000, n_lanes=13)], ids=str
)
def test_a_forged_head_is_refused_before_any_work(head):
    head.code(BitCoder(stream := Encoder(), keep_going))
    with pytest.raises(lsazip.DamagedError, match="too many tokens or lanes"):
        tiny_codec().decode(stream.finish(), 1000, keep_going)


def test_a_forged_payload_ends_with_its_bytes():
    PayloadHead(n_tokens=1 << 20).code(BitCoder(stream := Encoder(), keep_going))
    shares = []
    with pytest.raises(lsazip.DamagedError), allowing(1, 1 << 20, shares.append):
        tiny_codec().decode(stream.finish(), 1 << 20, keep_going)
    assert sum(shares) < 1000


def test_short_messages_come_back(tmp_path):
    tiny_prior().save(tmp_path / "tiny.prior")
    dictionary = lsazip.Dictionary.load(tmp_path / "tiny.prior")
    records = [b"", *ODD, likely_text(700)[:60], likely_text(700) * 24]
    blobs = dictionary.compress_many(records)
    assert dictionary.decompress_many(blobs) == records
    assert all(len(blob) <= len(record) + 4 for blob, record in zip(blobs, records, strict=True))
    assert len(blobs[-2]) < 30
    for seed in range(20):
        with pytest.raises(lsazip.DamagedError):
            dictionary.decompress(mutated(random.Random(seed), blobs[-2]) + b"x")


@pytest.mark.parametrize(
    "change",
    [{"n_layers": 3}, {"width": 100}, {"n_kv_heads": 3}, {"first_token": 320}, {"window": 2**40}],
    ids=str,
)
def test_a_prior_with_wrong_sizes_is_damaged(change):
    prior = tiny_prior()
    with pytest.raises(lsazip.DamagedError):
        lsazip.Dictionary(Prior(prior.kind, prior.settings | change, prior.arrays))


class TestTheRealModel:
    TEXT = STORY.encode()[:1200]

    def test_it_beats_best_and_names_no_dictionary(self):
        real_model()
        archive = lsazip.compress(self.TEXT, "llm")
        assert codecs_in(archive) == ["llm"]
        assert len(archive) < len(lsazip.compress(self.TEXT, best=True))
        assert archive == lsazip.compress(self.TEXT, dictionary=real_model().prior)

    def test_line_ends_and_latin_1_cost_next_to_nothing(self):
        text = "Où est la bibliothèque ?\nElle est à côté de l'église, derrière le marché.\n" * 2
        plain = len(forced(text.encode(), real_model()))
        assert len(forced(text.replace("\n", "\r\n").encode("latin-1"), real_model())) <= plain + 2

    def test_its_tokens_are_those_of_its_own_tokenizer(self):
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer

        from lsazip.codecs.llm.pinned import REPOSITORY, REVISION

        model, text = real_model(), STORY * 20 + "In 1984,\n\n  naïve\tcafés"
        own = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json", revision=REVISION))
        assert split(model, text.encode(), keep_going).tolist() == own.encode(text).ids
        for block in ODD:
            assert model.spellings.spell(split(model, block, keep_going)) == block

    def test_a_message_takes_under_two_bits_a_byte(self):
        real_model()
        dictionary = lsazip.Dictionary.load("llm")
        message = b"I will be about ten minutes late for the meeting, so please start without me."
        assert len(blob := dictionary.compress(message)) < len(message) / 4
        assert dictionary.decompress(blob) == message
