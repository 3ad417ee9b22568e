"""The English codecs round-trip anything, gain on English, and survive damage."""

import io
import random
import subprocess
import sys

import pytest
from archive_kit import prose
from composite_kit import cyrillic
from english_kit import CODECS, STORY, altered, keep_going, own_prior

import lsazip
from lsazip.archive.summary import summarize
from lsazip.codecs import table
from lsazip.codecs.english import prior as priors
from lsazip.codecs.english.codec import English
from lsazip.codecs.english.format import SHIPPED
from lsazip.codecs.levels import choose_level
from lsazip.errors import DamagedError

TEXT = STORY.encode()
TOKENS = "the of and Oddleigh McAdam NASA HELLO 1 42 . , -- — ... … ' \" ` “ ” ’ é Éa слово 文"
PIECES = [
    *TOKENS.split(),
    *(" ", " ", " ", "\n", "\r\n", "\n\n", "\t", " - ", "\0", "z" * 300, " " * 300),
]


@pytest.fixture(params=CODECS)
def codec(request):
    return table.by_name(request.param).as_chosen()[0]


def round_trip(codec, block):
    payload = codec.encode(block, keep_going)
    assert payload is None or codec.decode(payload, len(block), keep_going) == block
    return payload


def chosen(block, **options):
    return choose_level(**options).encode(block, keep_going)[0].name


def test_odd_texts_round_trip(codec):
    draw, taken = random.Random(0), 0
    for size in [1, 2, 3, 9, 40, 300, 1500] * 8:
        block = "".join(draw.choices(PIECES, k=size)).encode()
        block = block[draw.randrange(len(block) // 4 + 1) :]  # perhaps within a character
        taken += round_trip(codec, block) is not None
    assert taken > 30
    for byte in range(256):
        assert round_trip(codec, bytes([byte]))


def test_every_kernel_gives_the_same_bits(codec, each_kernel):
    assert len({round_trip(codec, TEXT + prose(3000)) for _ in each_kernel}) == 1


def test_the_prior_takes_off_two_fifths_of_a_page():
    assert len(lsazip.compress(TEXT)) < 0.6 * len(lsazip.compress(TEXT, predictor="mix"))
    assert len(lsazip.compress(TEXT, best=True)) < len(lsazip.compress(TEXT))


@pytest.mark.parametrize(
    "retyped",
    [
        STORY.replace("\n", "\r\n"),
        STORY.replace("\n\n", "\0").replace("\n", " ").replace("\0", "\n"),
        STORY.replace("'", "’").replace("--", "—"),
    ],
)
def test_another_way_of_typing_costs_little(retyped):
    assert len(lsazip.compress(retyped.encode())) < 1.04 * len(lsazip.compress(TEXT))


def test_only_english_gets_the_prior():
    assert chosen(TEXT * 20) == chosen(TEXT.upper() * 20) == "english"
    assert chosen(TEXT * 20, best=True) == "english:effort=best"
    assert chosen(TEXT * 20, fast=True) == "mix:effort=fast"
    assert chosen(prose(30_000)) == "mix"
    assert chosen(prose(30_000), best=True) == "deep"
    assert chosen(cyrillic(40_000).encode("cp1251", "replace")) == "mix"


def test_a_memory_limit_with_no_room_for_the_prior_gets_mix():
    data = TEXT * 900
    plain = lsazip.compress(data, predictor="mix")
    limit = summarize(io.BytesIO(plain))["memory_bytes"]
    assert lsazip.compress(data) != plain
    assert lsazip.compress(data, memlimit=limit) == plain


def test_naming_it_still_compresses_what_it_cannot_take():
    digits = bytes(random.Random(0).choices(b"0123456789", k=5000))
    assert chosen(prose(5000), predictor="english") == "english"
    assert chosen(digits, predictor="english") == "mix"


def test_english_that_turns_into_noise_is_declined(codec):
    assert codec.encode(TEXT * 10 + random.Random(0).randbytes(20_000), keep_going) is None


@pytest.mark.parametrize(
    ("name", "usual", "best"),
    [("alice29.txt", 27_700, 26_300), ("lcet10.txt", 72_000, 68_000), ("book1", 165_000, 157_000)],
)
def test_sizes_of_standard_books(shared, name, usual, best):
    data = (shared / "corpora" / name).read_bytes()
    for options, most in (({}, usual), ({"best": True}, best)):
        archive = lsazip.compress(data, **options)
        assert len(archive) <= most
        assert lsazip.decompress(archive) == data


def test_damage_is_reported_or_gives_the_declared_size(codec):
    draw, payload, reported = random.Random(1), codec.encode(TEXT, keep_going), 0
    for _ in range(60):
        at = draw.randrange(len(payload))
        damaged = payload[:at] + draw.randbytes(draw.randrange(40)) + payload[at + 1 :]
        try:
            assert len(codec.decode(damaged, len(TEXT), keep_going)) == len(TEXT)
        except DamagedError:
            reported += 1
    assert reported > 50


@pytest.mark.parametrize(("effort", "most"), [("full", 3e6), ("best", 10e6)])
def test_a_shipped_prior_is_the_one_that_its_name_says(effort, most):
    prior = priors.shipped(effort)
    assert prior.describe()["name"] == SHIPPED[effort][1]
    assert len(prior.to_bytes()) <= most


def test_the_codecs_know_the_widths_of_their_priors(codec):
    assert codec.n_features == codec.weights.n_features


@pytest.mark.parametrize("contents", [None, b"cut", "another"])
def test_a_missing_or_changed_prior_is_a_clear_error(tmp_path, monkeypatch, contents):
    path = tmp_path / "english.bin"
    if contents:
        path.write_bytes(own_prior().to_bytes() if contents == "another" else contents)
    monkeypatch.setitem(SHIPPED, "gone", (str(path), SHIPPED["full"][1]))
    with pytest.raises(lsazip.LsazipError, match="install lsazip again") as caught:
        priors.shipped("gone")
    assert not isinstance(caught.value, DamagedError)


def test_a_forged_prior_is_refused_or_stays_in_bounds():
    draw, refused = random.Random(2), 0

    def forge(values):
        if draw.random() < 0.3:
            del values[draw.randrange(len(values)) :]
        for _ in range(20 * bool(values)):
            values[draw.randrange(len(values))] = draw.choice([0, 1, 127, max(values[:50])])

    for name in [*own_prior().arrays] * 2:
        try:
            codec = English("english", eager=True).with_prior(altered(own_prior(), name, forge))
        except DamagedError:
            refused += 1
        else:
            payload = codec.encode(TEXT, keep_going)
            assert payload is None or codec.decode(payload, len(TEXT), keep_going) == TEXT
    assert refused > 5


def test_an_archive_names_a_users_prior():
    archive = lsazip.compress(TEXT, dictionary=own_prior())
    assert lsazip.decompress(archive, dictionary=own_prior()) == TEXT
    with pytest.raises(lsazip.InputError, match=own_prior().name[:8]):
        lsazip.decompress(archive)


def test_it_needs_no_numpy_and_other_data_does_not_load_it():
    program = f"""
import lsazip, sys
lsazip.compress(b"\\0\\1" * 5000)
assert "lsazip.codecs.english.prior" not in sys.modules
assert lsazip.decompress(lsazip.compress({TEXT!r})) == {TEXT!r}
assert "lsazip.codecs.english.prior" in sys.modules and "numpy" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_threads_share_the_prior():
    data = b"".join(b"%d\n" % n + TEXT for n in range(600))
    archive = lsazip.compress(data, block_size=100_000, threads=2)
    alone = lsazip.compress(data, block_size=100_000, threads=1)
    assert archive == alone
    assert lsazip.decompress(archive, threads=2) == data
