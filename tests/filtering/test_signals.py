import random
import re

import numpy as np
import pytest

from lsazip.filtering.ranking import find_cutoff
from lsazip.filtering.thresholds import FIGURES
from lsazip.text.signals import signals


def signal(name, text):
    return signals([text])[name][0]


@pytest.mark.parametrize("seed", range(20))
def test_repetition_is_the_share_of_runs_of_five_words_seen_before(seed):
    draw = random.Random(seed)
    words = draw.choices(["an", "été", "😀", "x1", "x2"][: 2 + seed % 4], k=draw.randrange(6, 900))
    plain = [re.sub(r"\d", "0", word) for word in words]
    runs = [tuple(plain[first : first + 5]) for first in range(len(words) - 4)]
    text = "".join(word + draw.choice([" ", "\n", "\xa0 "]) for word in words)
    assert signal("repetition", text) == pytest.approx(1 - len(set(runs)) / len(runs))


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("", 0),
        ("It's well-known.", 12 / 15),
        ("see os.path or max_size", 5 / 20),
        ("7f3a is hex", 5 / 9),
        ("a" * 41, 0),
        ("हिन्दी भाषा", 1),
        ("今天天气很好，我们去公园。", 1),
    ],
)
def test_words(text, share):
    assert signal("words", text) == pytest.approx(share)


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("Home\nLog in\r\nThe ferry leaves at seven.", 3 / 8),
        ("Yes.\n\n“No!”\nand a line that was wrapped at\nits end. ", 0),
        ("Contact us", 1),
        ("你好。\n", 0),
    ],
)
def test_fragments(text, share):
    assert signal("fragments", text) == pytest.approx(share)


def test_a_repeat_shows_in_a_script_without_spaces():
    text = "今天天气很好，我们一起去公园散步，然后回家吃饭。"
    text += "明年春天我想去北京看望老朋友，顺便参观故宫博物院。"
    assert signal("repetition", text) == 0
    assert signal("repetition", text * 9) > 0.7


@pytest.mark.parametrize("seed", range(20))
def test_the_cutoff_keeps_what_a_stable_sort_keeps(seed):
    draw = np.random.default_rng(seed)
    figures = np.zeros(draw.integers(0, 400), FIGURES)
    values = [*draw.normal(size=1 + seed * 9), 0.0, -0.0, np.inf]
    figures["difference"] = draw.choice(values, len(figures))
    figures["reason"] = draw.random(len(figures)) < 0.2
    left, share = np.flatnonzero(figures["reason"] == 0), draw.choice([0.001, 0.3, 0.5, 1])
    order = left[np.argsort(figures["difference"][left], kind="stable")]
    parts = np.array_split(figures, 3)
    cutoff = find_cutoff(lambda: parts, "difference", share)
    for part in parts:
        cutoff = cutoff.mark(part)
    expected = sorted(order[: int(share * len(left) + 0.5)])
    assert np.flatnonzero(figures["reason"] == 0).tolist() == expected
