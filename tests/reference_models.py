"""The rules and schemes straight from their definitions, slowly, as a check on the core."""

from collections import Counter, defaultdict

import numpy as np

CLASSICAL = [
    "add:beta=0.1",
    "laplace",
    "kt",
    "braess-sauer",
    "ristad",
    "good-turing",
    "absolute-discount",
]
RIVALS = ["kneser-ney", "witten-bell", "pitman-yor", "ppm"]
SCHEMES = [
    (0, None),
    (1, "top:3"),
    (1, "online:4"),
    (1, "all"),
    (3, "all"),
    (1, "chain"),
    (2, "chain"),
    (5, "chain"),
]


def weight(rule, r, n, s, d, sizes):
    match rule:
        case "add:beta=0.1":
            return r + 0.1
        case "laplace":
            return r + 1
        case "kt":
            return r + 0.5
        case "braess-sauer":
            return {0: 0.5, 1: 2}.get(r, r + 0.75)
        case "ristad":
            return r + 1 if s == d else (r + 1) * (n + 1 - s) if r else s * (s + 1) / (d - s)
        case "good-turing":
            return r if r > sizes[r + 1] else (sizes[r + 1] + 1) * (r + 1) / sizes[r]
        case "absolute-discount":
            discount = min(max(sizes[1], 1) / s, 0.9)
            return r if s == d else r - discount if r else discount * s / (d - s)


def predict(rule, counts):
    n, s, d = int(counts.sum()), np.count_nonzero(counts), len(counts)
    if n == 0:
        return np.full(d, 1 / d)
    sizes = Counter(counts.tolist())
    by_count = {r: weight(rule, r, n, s, d, sizes) for r in sizes}
    weights = np.array([by_count[r] for r in counts.tolist()], float)
    return weights / weights.sum()


def contexts_at(ids, position, order, scheme):
    """The names of the tables that apply, shortest context first."""
    past = tuple(ids[max(position - order, 0) : position])
    name, _, number = (scheme or "all").partition(":")
    if name == "chain":
        return [past[len(past) - k :] for k in range(len(past) + 1)]
    if name == "all" or not past:
        return [past]
    if name == "top":
        own = past[0] in [token for token, _ in Counter(ids).most_common(int(number))]
    else:
        own = ids[:position].count(past[0]) >= int(number)
    return [past if own else "shared"]


def surprisal(ids, rule, alphabet, order=0, scheme=None):
    ids, bits = list(ids), []
    tables = defaultdict(lambda: np.zeros(alphabet, int))
    for position, token in enumerate(ids):
        path = [tables[name] for name in contexts_at(ids, position, order, scheme)]
        prediction = predict(rule, path[0])
        for counts in path[1:]:
            own = predict(rule, counts)
            prediction = own * (counts > 0) + own[counts == 0].sum() * prediction
        bits.append(-np.log2(prediction[token]))
        for counts in reversed(path):
            counts[token] += 1
            if counts[token] > 1:
                break
    return np.array(bits)


def text_like(size, alphabet, seed=0):
    """Zipf's law over scattered ids, where half of the tokens follow from the one before."""
    random = np.random.default_rng(seed)
    ranks = random.zipf(1.3, size) % min(alphabet, 50_000)
    follows = np.flatnonzero(random.random(size - 1) < 0.5) + 1
    ranks[follows] = (ranks[follows - 1] * 7 + 1) % min(alphabet, 50_000)
    return random.choice(alphabet, min(alphabet, 50_000), replace=False)[ranks]
