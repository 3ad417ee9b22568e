"""What the encoders choose: phrases, ways of splitting records, and the codec for a block."""

import inspect
import random
import textwrap
from functools import partial

import composite_kit as kit
import pytest
import table_kit
from english_kit import keep_going

import lsazip
from lsazip._core.encoders.phrase_trie import PhraseTrie
from lsazip.codecs import levels, table
from lsazip.codecs.fields.encoder import choice
from lsazip.codecs.fields.encoder.choice import _BlockEncoder
from lsazip.codecs.fields.encoder.draft import Draft
from lsazip.codecs.fields.encoder.settings import SEARCHES, VARIATIONS
from lsazip.codecs.mix import encoder as mix
from lsazip.codecs.mix.format import WordLimits


def tokens(data, phrases):
    text = mix.split_words(data, WordLimits(*[len(data)] * 3), keep_going, phrases)
    assert text.join() == data
    return [spelling for _, spelling, _ in text.strings()]


def test_the_longest_phrase_that_ends_with_a_word_is_taken():
    phrases = PhraseTrie([b"<a", b"<a href", b'<a href="', b"of the"])
    found = tokens(b'<a href="x"> <a hrefs <ab of the of them' + b" ." * 200, phrases)
    assert b"|".join(found).startswith(b'<a href="|x|"|>|<a|hrefs|<|ab|of the|of|them|.')


def test_markup_has_phrases_and_prose_has_none():
    data = kit.markup(100_000)
    assert len(tokens(data, mix.find_phrases(data, True, keep_going))) < len(tokens(data, None)) / 3
    words = random.Random(0).choices(kit.STORY.split(), k=30_000)
    prose = " ".join(filter(str.isalpha, words)).encode()
    assert mix.find_phrases(prose, True, keep_going) is None


def test_phrases_make_markup_smaller(monkeypatch):
    data = kit.markup(200_000)
    archive = lsazip.compress(data, fast=True)
    assert lsazip.decompress(archive) == data
    monkeypatch.setattr(mix, "find_phrases", lambda *_: None)
    assert len(archive) < 0.9 * len(lsazip.compress(data, fast=True))


def genotypes(n_rows, n_samples):
    draw, rows = random.Random(0), []
    for row in range(n_rows):
        depths = [(draw.randrange(40), draw.randrange(3)) for _ in range(n_samples)]
        calls = [f"0/{int(alt > 0)}:{ref},{alt}:{ref + alt}" for ref, alt in depths]
        rows.append("\t".join(["20", str(row * 99), f"DP={row % 7};DB", "GT:AD:DP", *calls]))
    return "\n".join(rows).encode()


@pytest.mark.parametrize("preset", [2, 6, 9])
def test_a_field_that_follows_from_the_rest_of_its_cell_is_nearly_free(preset):
    """Each cell has two draws, of 40 and of 3 values: 6.9 bits."""
    data = genotypes(300, 100)
    archive = lsazip.compress(data, preset=preset)
    assert lsazip.decompress(archive) == data
    assert 8 * len(archive) < 7.4 * 300 * 100


def test_every_variation_of_the_search_keeps_the_columns():
    fields, data = table.by_name("fields:effort=best"), genotypes(30, 100)
    search = SEARCHES["best"]._replace(compound=True, n_apart=4)
    draft = partial(Draft, fields.format, data, ord("\t"), checkpoint=keep_going)
    for vary in VARIATIONS:
        assert draft(search).write(draft(vary(search)).choose())
    with pytest.raises(ValueError, match="other columns"):
        draft(search).write(draft(SEARCHES["best"]).choose())


def test_any_table_comes_back_from_the_split_of_its_fields():
    fields, draw = table.by_name("fields"), random.Random(0)
    search = SEARCHES["fast"]._replace(compound=True, n_apart=2)
    for _ in range(200):
        data = bytes(draw.choices(b"\t\t\n\r:;,=a1\0", k=draw.randint(1, 60))) + b"\n1:2" * 999
        for block in data, data[::-1]:
            payload = Draft(fields.format, block, ord("\t"), search, keep_going).write()
            assert fields.decode(payload, len(block), keep_going) == block


def test_reports_that_do_not_look_like_a_log_are_tried_as_one():
    draw, total, lines = random.Random(0), 0, []
    for _ in range(1500):
        total += draw.randrange(9)
        for name in "first", "second", "third":
            lines.append(f"   [the {name} worker has now handled: {total} items]")
    data = "\n".join(lines).encode()
    assert len(lsazip.compress(data)) < 0.6 * len(lsazip.compress(data, "mix"))


def test_a_wordy_log_that_just_loses_on_its_sample_is_coded_both_ways(monkeypatch):
    monkeypatch.setattr(choice, "_is_numeric", lambda _: False)
    monkeypatch.setattr(choice, "_own_rate", lambda *_: 0.102)
    monkeypatch.setattr(choice, "_word_model_rate", lambda *_: 0.1)
    data = table_kit.log(2000)
    assert len(lsazip.compress(data)) < 0.95 * len(lsazip.compress(data, "mix"))


@pytest.mark.parametrize("size", [200, 2000, 16_000, 60_000])
def test_the_default_is_near_the_best_codec(size):
    code = "".join(map(inspect.getsource, (textwrap, random, inspect))).encode()
    for data in code, kit.markup(size), table_kit.log(900), kit.cyrillic(size).encode():
        sizes = [len(lsazip.compress(data[:size], name)) for name in ("mix", "english", "fields")]
        assert len(lsazip.compress(data[:size])) <= 1.03 * min(sizes)


@pytest.mark.parametrize("size", [100, 300, 3000])
def test_best_is_never_larger_than_the_default(size):
    for data in (*kit.samples().values(), *kit.unlike_files(), annotations(30), genotypes(9, 99)):
        assert len(lsazip.compress(data[:size], best=True)) <= len(lsazip.compress(data[:size]))


def test_best_takes_the_defaults_payload_where_its_own_choice_is_worse(monkeypatch):
    monkeypatch.setitem(levels.LEVELS, "best", ("mix:effort=fast",))
    data = kit.story(3000).encode()
    assert lsazip.compress(data, best=True) == lsazip.compress(data)


@pytest.mark.parametrize("name", ["english", "english:effort=best"])
def test_the_prior_is_sure_of_prose_but_not_of_repetitive_code_with_comments(name):
    draw, lines = random.Random(0), textwrap.wrap(kit.story(20_000), 70)
    code = "  // {}\n  std::swap(first[it->size], last[it->size]); return (*this)->next;\n"
    header = "".join(code.format(draw.choice(lines)) for _ in range(1000)).encode()
    assert not table.by_name(name).offer(header[:100_000], keep_going).is_final
    assert table.by_name(name).offer(kit.story(100_000).encode(), keep_going).is_final


def annotations(size, seed=0):
    """Ragged rows of categories, in groups that come again far apart and in other places."""
    draw = random.Random(seed)
    words = [word for word in sorted(set(kit.STORY.split())) if word.isalpha()]
    groups = ["|".join(draw.choices(words + [""] * len(words), k=30)) for _ in range(60)]
    rows = (f"{row}|" + "|".join(draw.sample(groups, draw.randint(2, 4))) for row in range(size))
    return "\n".join(rows).encode()


@pytest.mark.parametrize("name", ["fields", "fields:effort=fast"])
def test_fields_are_not_sure_of_a_wide_table_whose_sample_they_lose(name):
    fields, data = table.by_name(name), annotations(300)
    encoder = _BlockEncoder(fields.format, fields.effort, data, ord("|"), keep_going)
    draft = encoder.draft(SEARCHES[fields.effort])
    # However far the whole block is ahead of the word model's rate on the sample.
    assert not encoder.is_sure(draft, payload=bytes(10))


def test_a_phrase_grows_to_nearly_the_longest_token():
    line = " ".join(first + second for first in "abcdefghi" for second in "jklmnopqr").encode()
    data = (line + b"\n") * 1000
    assert line in tokens(data, mix.find_phrases(data, True, keep_going))


@pytest.mark.parametrize(("sample_ratio", "is_sure"), [(0.97, False), (0.8, True)])
def test_fields_are_sure_of_a_table_of_text_only_if_clearly_ahead(sample_ratio, is_sure):
    words = kit.story(300_000).replace(",", "").split()
    rows = zip(words, words[1:], words[2:], strict=False)
    lines = (f"{n % 999},{'_'.join(row * 3)}{n}x" for n, row in enumerate(rows))
    fields, data = table.by_name("fields"), "\n".join(lines).encode()[:100_000]
    encoder = _BlockEncoder(fields.format, fields.effort, data, ord(","), keep_going)
    encoder.sample_rate = lambda: sample_ratio * encoder.word_model_rate(encoder.sample)
    assert encoder.is_sure(encoder.draft(SEARCHES["default"]), payload=bytes(10)) == is_sure
