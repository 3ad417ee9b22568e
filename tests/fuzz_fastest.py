"""Fuzz targets for `fastest`.

A changed byte turns the rest of a payload into noise, which the first check refuses. So these take
a payload apart, change a few of its numbers, and code it again, to reach the later checks.
"""

import json
from functools import cache

import fastest_kit
import reference_fastest
import table_kit
from english_kit import keep_going
from fastest_rows import marred_rows
from fuzz_codecs import PUNCTUATION, odd_prose, odd_table
from fuzz_kit import mutated, no_refusal, odd_numbers, odd_text, within

from lsazip._core.encoders.fastest.text import encode_block
from lsazip.codecs import table
from lsazip.varint import pack_varint, unpack_varint

FASTEST = table.by_name("fastest")
WIDTH = 18
ODD_VALUES = [0, 1, 2, 15, 255, 256, 271, 272, 4095, 4096, 8191, 8192, 2**22, 2**23, 2**24 - 1]


class SideWriter(reference_fastest.SideStream):
    def __init__(self):
        super().__init__(b"")
        self.written, self.bits = bytearray(), iter(())

    def bit(self, p=32768):
        middle, bit = self.low + (self.high - self.low) * p // 65536, next(self.bits)
        self.low, self.high = (self.low, middle) if bit else (middle + 1, self.high)
        while self.low >> 24 == self.high >> 24:
            self.written.append(self.low >> 24)
            self.low, self.high = self.low * 256 % 2**32, (self.high * 256 + 255) % 2**32
        return bit

    def write(self, value, *model):
        digits = [int(digit) for digit in f"{value + 1:b}"[1:]]
        self.bits = iter([1] * len(digits) + [0] * (len(digits) < 24) + digits)
        return self.number(*model)

    def payload(self, lists):
        side = self.written + bytes([self.high >> 24])
        return pack_varint(len(side)) + side + lists


class Recorder(reference_fastest.Decoder):
    """Lists all side numbers, and also the outline: sequences, and the numbers between them."""

    def __init__(self, side, lists):
        super().__init__(side, lists, set())
        self.numbers, self.outline, self.read, self.number = [], [], self.number, self.record

    def record(self, *model):
        self.numbers.append((self.read(*model), *model))
        self.outline.append(self.numbers[-1])
        return self.numbers[-1][0]

    def sequence(self):
        n_before, values = len(self.outline), super().sequence()
        self.outline[n_before:] = [values]
        return values


def write_sequence(side, values):
    """With one context and no copies. Returns the steps for the rANS coder."""
    used = {value >> WIDTH for value in values}
    n_bins = max(used, default=-1) + 1
    for number in (len(values), 0, n_bins):
        side.write(number, "SIZE")
    for place in range(n_bins):
        side.write(WIDTH, "WIDTH", WIDTH if place else 0)
    for _ in range(n_bins):
        side.write(1, "TAG")
    for number in (0, 0, len(values)):
        side.write(number, "SIZE")
    if not values:
        return []
    levels, decoder = (
        (int(b in used) for b in range(n_bins)),
        reference_fastest.Decoder(b"", b"", 0),
    )
    decoder.number = lambda *model: side.write(next(levels), *model)
    slots = decoder.table(len(values), [0] * n_bins)
    ranges = {b: (start, frequency, len(slots)) for b, start, frequency in set(slots)}
    return [(e % 4, value % 2**WIDTH, *ranges[value >> WIDTH]) for e, value in enumerate(values)]


def write_outline(outline):
    side, steps, states, words = SideWriter(), [], [2**32] * 4, []
    for item in outline:
        if isinstance(item, list):
            steps += write_sequence(side, item)
        else:
            side.write(*item)
    for state, offset, start, frequency, n_slots in reversed(steps):
        x = states[state]
        if x * n_slots << WIDTH >= frequency << 64:
            words.append((x % 2**32).to_bytes(4, "little"))
            x >>= 32
        x, slot = divmod(x << WIDTH | offset, frequency)
        states[state] = x * n_slots + start + slot
    return side.payload(b"".join([x.to_bytes(8, "little") for x in states] + words[::-1]))


@cache
def recordings():
    texts = [text[:9000] for text in fastest_kit.samples().values()]
    found = []
    for text, payload in zip(texts, map(encode_block, texts), strict=True):
        n_side, start = unpack_varint(payload, 0)
        side, lists = payload[start : start + n_side], payload[start + n_side :]
        recorder = Recorder(side, lists)
        assert recorder.block(len(text)) == text
        assert FASTEST.decode(write_outline(recorder.outline), len(text), keep_going) == text
        found.append((recorder, lists, len(text)))
    return found


def in_sections(first, second):
    """The outline and the size of a block that has two recordings as its sections."""
    outline = [(4, "CHOICE")]
    for recorder, _, size in (first, second):
        outline += [(size - 1, "SIZE"), *recorder.outline]
    return outline, first[2] + second[2]


def in_base64(rest, data, layout):
    """The outline and the size of a block that has one recording as two runs in another."""
    groups = [100, data[2] // 3 - 100]
    n_line_ends = sum((count - 1) // (layout // 4) for count in groups) if layout >= 4 else 0
    runs = [[7, 0], [count - 1 for count in groups], [layout] * 2]
    size = rest[2] + 4 * sum(groups) + n_line_ends * len(reference_fastest.LINE_ENDS[layout % 4])
    return [(5, "CHOICE"), *runs, *rest[0].outline, *data[0].outline], size


def odd_value(rng, value):
    near = value + rng.choice([-2, -1, 1, 2])
    return rng.choice([near, near, value ^ 1 << rng.randrange(24), rng.choice(ODD_VALUES)]) % 2**24


def altered(rng, items):
    items = list(items)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(items))
        if isinstance(items[at], list):
            values, start = list(items[at]), rng.randrange(len(items[at]) + 1)
            end = start + rng.choice([1, 1, 1, 4, len(values)])
            new = [odd_value(rng, value) for value in values[start:end]]
            values[start:end] = rng.choice([new, new, new, [], new * 2, new[:1] * len(new)])
            items[at] = values
        else:
            items[at] = (odd_value(rng, items[at][0]), *items[at][1:])
    return items


def fuzz_fastest_decoder(rng):
    recorder, lists, size = rng.choice(recordings())
    if rng.random() < 0.15:
        outline, size = in_sections(*rng.choices(recordings(), k=2))
        forged = write_outline(altered(rng, outline))
    elif rng.random() < 0.1:
        outline, size = in_base64(*rng.choices(recordings(), k=2), rng.choice([0, 4, 7, 78]))
        forged = write_outline(altered(rng, outline[:4]) + outline[4:])
    elif rng.random() < 0.6:
        forged = write_outline(altered(rng, recorder.outline))
    else:
        side = SideWriter()
        for number in altered(rng, recorder.numbers):
            side.write(*number)
        forged = side.payload(lists if rng.random() < 0.7 else mutated(rng, lists))
    size = rng.choice([size] * 8 + [1, FASTEST.largest_block])
    with within(FASTEST.memory(size)):
        assert len(FASTEST.decode(forged, size, keep_going)) == size


def odd_words(rng):
    escaped = json.dumps(odd_text(rng).decode(errors="replace")).encode()
    parts = [odd_prose(rng), odd_text(rng), escaped, fastest_kit.mail(3, rng.random())]
    parts.append(fastest_kit.attachments(rng.random()))
    return b"".join(rng.choices(parts, k=rng.randint(1, 9))) or b"a"


def odd_columns(rng):
    count, seed = round(900 ** rng.random()) + 30, rng.random()
    makers = [
        lambda: odd_table(rng),
        lambda: table_kit.odd_columns(rng),
        lambda: table_kit.log(count, seed),
        lambda: json.dumps([n * 0.1 - 9 for n in odd_numbers(rng, 9 * count, 999)]).encode(),
        lambda: fastest_kit.joined(fastest_kit.requests(count, seed)),
        lambda: fastest_kit.joined(fastest_kit.measurements(count, seed)),
        lambda: fastest_kit.as_csv(fastest_kit.catalogue(count, seed), quoting=rng.randrange(2)),
        lambda: json.dumps(list(fastest_kit.catalogue(count, seed))).encode(),
        lambda: fastest_kit.joined(fastest_kit.embeddings(30, seed, 10 ** rng.uniform(-3, 8))),
        lambda: fastest_kit.joined(fastest_kit.reads(count, seed, rng.choice([200, 30_000]))),
        lambda: fastest_kit.joined(fastest_kit.genotypes(count // 9, seed)),
        lambda: " ".join(map(str, odd_numbers(rng, 9 * count, 10 ** rng.randint(1, 20)))).encode(),
    ]
    text = b"".join(rng.choice(makers)() for _ in range(rng.choice([1, 1, 2])))
    for _ in range(rng.choice([0, 3, 40])):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PUNCTUATION) + text[at + rng.randrange(2) :]
    return text or b"a"


def code_and_alter(rng, text):
    """The text must come back, and then its payload is altered.

    The codec itself would give short texts to Deflate.
    """
    with within(FASTEST.memory(len(text))):
        with no_refusal():
            if (payload := encode_block(text)) is None:
                return
            assert FASTEST.decode(payload, len(text), keep_going) == text
        assert len(FASTEST.decode(mutated(rng, payload), len(text), keep_going)) == len(text)


def fuzz_fastest_encoder(rng):
    text = rng.choice([odd_words, odd_columns, odd_columns])(rng)
    code_and_alter(rng, mutated(rng, text * rng.choice([1, 1, 1, 5]), PUNCTUATION) or b"a")


def fuzz_fastest_records(rng):
    """Only cells are changed, so that the text is still written as records."""
    code_and_alter(rng, marred_rows(rng))


TARGETS = [fuzz_fastest_decoder, fuzz_fastest_encoder, fuzz_fastest_records]
