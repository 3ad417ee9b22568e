"""Kneser-Ney, PPM and context-tree weighting straight from their definitions, slowly."""

import math
from collections import Counter, defaultdict

import numpy as np


def discounts(counts, kind):
    """Of a count of 1, of 2 and above, by Chen and Goodman's formulas."""
    if not isinstance(kind, str):
        return [kind] * 3
    n = Counter(counts)
    single = n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else 0.5
    if kind == "single":
        return [single] * 3
    if n[1] and n[2] and n[3]:
        found = [r - (r + 1) * single * n[r + 1] / n[r] for r in (1, 2, 3)]
        if min(found) > 1e-9:
            return found
    return [0.5, 1, 1.5]


def kneser_ney(ids, alphabet, order, kind="modified", strength=0):
    """A shorter context counts the different tokens that came before each of its n-grams."""
    before, bits = defaultdict(lambda: defaultdict(set)), []
    for at, token in enumerate(ids):
        chance, contexts = (
            1 / alphabet,
            [tuple(ids[at - k : at]) for k in range(min(at, order) + 1)],
        )
        for context in contexts:
            counts = {symbol: len(seen) for symbol, seen in before[context].items()}
            if counts:
                level = [t for other, t in before.items() if len(other) == len(context)]
                off = discounts([len(seen) for t in level for seen in t.values()], kind)
                kept = {symbol: r - off[min(r, 3) - 1] for symbol, r in counts.items()}
                total = sum(counts.values()) + strength
                chance = (kept.get(token, 0) + (total - sum(kept.values())) * chance) / total
        bits.append(-math.log2(chance))
        for context in contexts:
            is_longest = context is contexts[-1]
            before[context][token].add(("at", at) if is_longest else ids[at - len(context) - 1])
    return bits


def ppm(ids, alphabet, order, escape, update_exclusion):
    tables, bits = defaultdict(Counter), []
    for at, token in enumerate(ids):
        path = [tables[tuple(ids[at - k : at])] for k in range(min(at, order), -1, -1)]
        chance, excluded = 1, set()
        for table in path:
            weights = {s: r if escape == "c" else 2 * r - 1 for s, r in table.items()}
            offered = sum(weight for s, weight in weights.items() if s not in excluded)
            escaping = len(table) if len(table) < alphabet else 0
            if token in table:
                chance *= weights[token] / (offered + escaping)
                break
            chance *= escaping / (offered + escaping) if offered else 1
            excluded |= table.keys()
        else:
            chance /= alphabet - len(excluded)
        bits.append(-math.log2(chance))
        for table in path:
            table[token] += 1
            if update_exclusion and table[token] > 1:
                break
    return bits


def ctw(ids, width, order, beta=0.5):
    """The bits of the whole sequence, by the recursion of Willems, Shtarkov and Tjalkens."""

    def rising(start, count):
        return math.lgamma(start + count) - math.lgamma(start)

    def weighted(events, depth):
        """The log probability of the bits that follow one context. Each event is (place, bit)."""
        ones = sum(bit for _, bit in events)
        own = rising(beta, ones) + rising(beta, len(events) - ones) - rising(2 * beta, len(events))
        if depth == order:
            return own
        children = defaultdict(list)
        for at, bit in events:
            children[ids[at - depth - 1] if at > depth else None].append((at, bit))
        too_early = len(children.pop(None, ()))
        split = sum(weighted(child, depth + 1) for child in children.values())
        return np.logaddexp(own, split - too_early * math.log(2)) - math.log(2)

    trees = defaultdict(list)
    for at, token in enumerate(ids):
        for shift in range(width):
            trees[shift, token >> shift + 1].append((at, token >> shift & 1))
    return -sum(weighted(events, 0) for events in trees.values()) / math.log(2)
