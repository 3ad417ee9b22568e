"""A slow decoder of `fastest` that follows docs/internals/fastest-format.md and nothing else.

It takes sound payloads only. `seen` collects the parts of the format that a payload uses.
"""

import base64
import io
import struct
import zlib
from collections import defaultdict, namedtuple
from itertools import count
from types import SimpleNamespace

Bin = namedtuple("Bin", "first width tag")
Format = namedtuple("Format", "type source memory relative base unit width decimals kept comma")
STRING, DECIMAL, CLOCK, SINGLE, UPPER_HEX, LOWER_HEX = range(6)
EMPTY = -(2**63)
LINE_ENDS = [b"\n", b"\r", b"\r\n", b"\\n"]


def decode(payload, size, seen=None):
    seen = set() if seen is None else seen
    n_side = 0
    for place, byte in enumerate(payload):
        n_side += byte % 128 << 7 * place
        if byte < 128:
            break
    rest = payload[place + 1 :]
    if n_side == 0:
        seen.add("deflate")
        return zlib.decompress(rest, -15)
    decoder = Decoder(rest[:n_side], rest[n_side:], seen)
    block = decoder.block(size)
    assert decoder.states == [2**32] * 4
    assert not decoder.stream.read()
    assert decoder.work <= 3 * size + 131_072
    return block


class SideStream:
    def __init__(self, data):
        self.bytes = iter(data[4:])
        self.low, self.high, self.code = 0, 2**32 - 1, int.from_bytes(data[:4].ljust(4, b"\0"))
        self.counters = defaultdict(lambda: (32768, 0))

    def bit(self, p=32768):
        middle = self.low + (self.high - self.low) * p // 65536
        bit = self.code <= middle
        self.low, self.high = (self.low, middle) if bit else (middle + 1, self.high)
        while self.low >> 24 == self.high >> 24:
            self.low, self.high = self.low * 256 % 2**32, (self.high * 256 + 255) % 2**32
            self.code = (self.code * 256 + next(self.bytes, 0)) % 2**32
        return bit

    def counted_bit(self, *counter):
        p, age = self.counters[counter]
        bit, step = self.bit(p), 2 ** (2 + age // 4)
        self.counters[counter] = p + (65536 - p) // step if bit else p - p // step, min(age + 1, 15)
        return bit

    def number(self, *model):
        length = 0
        while length < 24 and self.counted_bit(model, "more", length):
            length += 1
        x = 2 + self.counted_bit(model, "first", length) if length else 1
        for _ in range(length - 1):
            x = 2 * x + self.bit()
        return x - 1


class Decoder:
    def __init__(self, side, lists, seen):
        self.number, self.seen, self.work = SideStream(side).number, seen, 0
        self.states = [int.from_bytes(lists[at : at + 8], "little") for at in range(0, 32, 8)]
        self.stream = io.BytesIO(lists[32:])

    def alphabet(self):
        bins, first, width = [], 0, 0
        for _ in range(self.number("SIZE")):
            width = self.number("WIDTH", width)
            bins.append(Bin(first, width, 0))
            first += 2**width
        self.work += 4 * len(bins)
        return bins

    def lists(self, bins, k):
        counts, totals = [self.number("SIZE") for _ in range(k)], [0] * len(bins)
        self.work += sum(n + 1 + (len(bins) if n else 0) for n in counts)
        return [iter(self.entries(bins, n, self.table(n, totals)) if n else ()) for n in counts]

    def table(self, n, totals):
        """For each slot: its bin's number, start and frequency."""
        ratio, levels = n * 2**24 // (sum(totals) + 1), [0, 0]
        for total in totals:
            i = min((total * ratio // 2**21).bit_length(), 15)
            levels.append(self.number("LEVEL", i, min((levels[-1] + levels[-2]).bit_length(), 5)))
        weights = {b: level**2 for b, level in enumerate(levels[2:]) if level}
        slots, weight_left = [], sum(weights.values())
        for place, (b, weight) in enumerate(weights.items(), 1):
            slots_left = 2 ** min(n.bit_length(), 14) - len(slots)
            share = (weight * slots_left + weight_left // 2) // weight_left
            frequency = max(min(share, slots_left - (len(weights) - place)), 1)
            slots += [(b, len(slots), frequency)] * frequency
            totals[b], weight_left = totals[b] + weight, weight_left - weight
        return slots

    def entries(self, bins, n, slots):
        entries = []
        for e in range(n):
            x, slot = divmod(self.states[e % 4], len(slots))
            b, start, frequency = slots[slot]
            x, offset = divmod(frequency * x + slot - start, 2 ** bins[b].width)
            if x < 2**32:
                x = x * 2**32 + struct.unpack("<I", self.stream.read(4))[0]
            self.states[e % 4] = x
            entries.append((bins[b].first + offset, bins[b].tag))
        return entries

    def sequence(self):
        size, n_contexts = self.number("SIZE"), self.number("SIZE") + 1
        self.work += size + 32
        bins, new_contexts = self.alphabet(), count(1)
        tags = [self.number("TAG") for _ in bins]
        tags = [tag - 1 if tag else next(new_contexts) for tag in tags]
        bins = [each._replace(tag=tag) for each, tag in zip(bins, tags, strict=True)]
        ages = self.alphabet()
        first_rare = self.number("SIZE") if ages else 0
        lengths = self.alphabet()
        bins += [each._replace(tag="RECENT") for each in ages]
        bins += [each._replace(tag=tag) for tag in ("NEW", "SAME") for each in lengths]
        lists = self.lists(bins, n_contexts)
        distances = self.lists(self.alphabet(), 3) if lengths else None
        entries, history, context, distance = [], [], 0, 1
        while len(entries) < size:
            value, tag = next(lists[context])
            if tag in ("NEW", "SAME"):
                length = value + 1
                if tag == "NEW":
                    distance = 1 + next(distances[0 if length < 4 else 1 if length < 16 else 2])[0]
                for _ in range(length):
                    entries.append(entries[-distance])
                self.seen.add(tag)
            else:
                if tag == "RECENT":
                    self.seen.add(tag)
                    value, tag = history[-1 - value]
                entries.append((value, tag))
                if value >= first_rare:
                    history.append((value, tag))
            context = entries[-1][1]
        return [value for value, _ in entries]

    def block(self, size):
        if (choice := self.number("CHOICE")) < 4:
            return self.text(size, 0, choice)
        if choice == 5:
            return self.base64(size)
        self.seen.add("sections")
        block = b""
        while len(block) < size:
            block += self.text(self.number("SIZE") + 1, 0)
        assert len(block) == size
        return block

    def text(self, size, depth, choice=None):
        choice = self.number("CHOICE") if choice is None else choice
        method = ["bytes", "words", "records", "stored"][choice]
        self.seen.add((method, depth))
        if method == "records":
            text = self.records(depth)
        elif method == "stored":
            text = self.stream.read(size)
        else:
            text = self.joined_words() if method == "words" else bytes(self.sequence())
        assert len(text) == size
        return text

    def base64(self, size):
        runs, printed = list(zip(*(self.sequence() for _ in range(3)), strict=True)), []
        self.work += size // 4
        for gap, more_groups, layout in runs:
            n_digits, end = 4 * more_groups + 4, LINE_ENDS[layout % 4]
            width = layout // 4 * 4 or n_digits
            lengths = [min(width, n_digits - done) for done in range(0, n_digits, width)]
            printed.append((gap, lengths, end))
            size -= n_digits + len(end) * (len(lengths) - 1)
            self.seen.add(("line end", end if len(lengths) > 1 else None))
        self.seen.add("base64")
        rest = io.BytesIO(self.block(size))
        digits = io.BytesIO(base64.b64encode(self.block(sum(3 * run[1] + 3 for run in runs))))
        parts = [rest.read(gap) + end.join(map(digits.read, sizes)) for gap, sizes, end in printed]
        return b"".join(parts) + rest.read()

    def joined_words(self):
        groups, spellings = self.sequence(), [b""]
        for value in self.sequence():
            if value >= 256:
                spellings.append(spellings[-1][: value - 256])
            else:
                spellings[-1] += bytes([value])
        runs = [run for run in range(4) for _ in range(self.number("SIZE"))]
        self.seen.update(("joining", run) for run in runs)
        members, words = defaultdict(list), []
        for group, spelling, run in zip(groups, spellings[1:], runs, strict=True):
            members[group].append((spelling, run in (1, 3), run in (2, 3)))
        for _, group in sorted(members.items()):
            words += group + [None] * (2 ** (len(group) - 1).bit_length() - len(group))
        self.work += 4 * len(words) + 1024
        text, is_open = bytearray(), False
        for number in self.sequence():
            spelling, joins_left, joins_right = words[number]
            text += b" " * (is_open and joins_left) + spelling
            is_open = joins_right
        return bytes(text)

    def strings(self, as_lines, depth):
        size, n = self.number("SIZE"), self.number("SIZE")
        self.work += 2 * n + size // 4
        text = self.text(size, depth + 1)
        if as_lines:
            return [line.replace(b"\0", b"\n") for line in text.split(b"\n")[:n]]
        return text.split(b"\0")[:n]

    def column(self, depth):
        fields = [self.number("CHOICE"), self.number("SIZE")]
        fields += [self.number("CHOICE"), self.number("CHOICE")]
        if fields[0] == STRING:
            form = Format(*fields, self.number("SIZE"), *[0] * 5)
        else:
            form = Format(*fields, 0, *[self.number("CHOICE") for _ in range(5)])
        self.work += 2 * 2**form.memory
        self.seen.update(name for name, value in form._asdict().items() if value)
        self.seen.update([("type", form.type), ("relative", form.type, form.relative)])
        strings = self.strings(True, depth) if form.type == STRING else None
        heads = self.sequence() if form.base else None
        return SimpleNamespace(
            form=form, strings=strings, heads=heads, parts=iter(self.sequence()), memory={}, used=0
        )

    def records(self, depth):
        n_columns = self.number("SIZE") + 1
        pieces, holes, steps = self.strings(False, depth), self.sequence(), self.sequence()
        columns = {c: self.column(depth) for c in range(1, n_columns)}
        text, latest, new_pieces = bytearray(), [0] * n_columns, count()
        for step in steps:
            latest[0] = step - 1 if step else next(new_pieces)
            text += pieces[latest[0]]
            if (c := holes[latest[0]]) == 0:
                continue
            column, form = columns[c], columns[c].form
            value = self.value(column, latest[form.source], latest[c])
            if form.type == STRING and value == column.used:
                if form.base:
                    base = columns[form.base]
                    lender = base.strings[latest[form.base]] if base.used else b""
                    start = self.borrowed(lender, column.heads[value])
                    column.strings[value] = start + column.strings[value]
                column.used += 1
            latest[c] = value
            text += column.strings[value] if form.type == STRING else printed(value, form).encode()
        return bytes(text)

    def value(self, column, guess, latest):
        form, r = column.form, self.residual(column.parts)
        if form.memory:
            address = (guess ^ guess >> form.memory) % 2**form.memory
            guess = column.memory.get(address, EMPTY)
            if guess == EMPTY:
                guess = column.used if form.type == STRING else latest
        if form.relative or r == 0:
            value = guess + r
        elif form.type == STRING:
            value = column.used if r == 1 else r - 2
        else:
            value = r - 1 if r > 0 else r
        value = signed(value)
        if form.memory:
            column.memory[address] = value
        return value

    def borrowed(self, lender, head):
        if head == 0:
            self.seen.add("whole base")
            return lender
        k, rise = divmod(head - 1, 8)
        self.seen.add(("rise", rise > 0))
        return lender[:k] + (bytes([(lender[k] + rise) % 256]) if rise else b"")

    def residual(self, parts):
        magnitude = 0
        for place, part in enumerate(parts):
            magnitude += part % 2**22 << 22 * place
            if not part >> 23:
                self.seen.add(("parts", place + 1))
                return -magnitude if part >> 22 else magnitude
        raise AssertionError("a column runs out")


def signed(value):
    return (value + 2**63) % 2**64 - 2**63


def single_digits(magnitude, kept):
    one = 2 ** (40 - min(magnitude // 2**23, 40))
    whole, rest = divmod(2**23 + magnitude % 2**23 if magnitude else 0, one)
    fraction = d = 0
    while d < kept or min(rest, one - rest) * 2**30 > 10**d:
        fraction, rest, d = 10 * fraction + 10 * rest // one, 10 * rest % one, d + 1
    fraction += 2 * rest + fraction % 2 > one
    return whole, str(fraction).zfill(d) if d else ""


def printed(value, form):
    value = signed(value * (form.unit + 1))
    if form.type in (UPPER_HEX, LOWER_HEX):
        return format(value, "X" if form.type == UPPER_HEX else "x").zfill(form.width + 1)
    whole, fraction = divmod(abs(value), 10**form.decimals)
    digits = str(fraction).zfill(form.decimals).rstrip("0").ljust(form.kept, "0")
    if form.type == SINGLE:
        whole, digits = single_digits(abs(value), form.kept)
    if form.type == CLOCK:
        head = f"{whole // 3600 % 100:02}:{whole // 60 % 60:02}:{whole % 60:02}"
    else:
        head = "-" * (value < 0) + str(whole).zfill(form.width + 1)
    return head + ".,"[form.comma] + digits if digits else head
