"""What depth does: one draw from the prior, and regret against depth on Zipf targets."""

from __future__ import annotations

from lsazip.paper.agreement import best_of, error_scale, sampled
from lsazip.paper.items import Item, Reproduction, only, select
from lsazip.rows import Row
from lsazip.simulation.targets import draw_prior

TRIALS = 40
ALPHAS = [step * 3 / 10 for step in range(11)]
SETTINGS = [(1_000, 316, 69), (10_000, 1_000, 92), (1_000_000, 1_000, 138)]  # d, N, deepest
BEST_DEPTHS = {
    1_000: "1 1 1 3 6 10 15 23 32 43 47",
    10_000: "1 1 2 4 8 15 24 35 48 63 74",
    1_000_000: "1 1 4 9 18 33 49 66 85 110 126",
}
LEAST_REGRETS = "0.00 0.10 0.79 2.67 2.70 1.49 0.87 0.59 0.40 0.30 0.23"
LAPLACE_REGRETS = "0.00 0.10 0.80 3.88 8.74 10.63 11.10 11.27 11.31 11.35 11.36"


def one_draw(run: Reproduction) -> list[Row]:
    layers = draw_prior(24, depth=1, draws=4, seed=run.seed)
    product = layers.prod(axis=0)
    named = {f"layer {number}": layer for number, layer in enumerate(layers, 1)}
    return [
        {"panel": name, "symbol": symbol, "probability": probability}
        for name, law in {**named, "normalised product": product / product.sum()}.items()
        for symbol, probability in enumerate(law.tolist(), 1)
    ]


def depth_study(run: Reproduction) -> list[Row]:
    """The regret of every depth, and of their mixture, whose depth is None."""
    targets = {f"zipf:{alpha:g}": alpha for alpha in ALPHAS}
    rows = []
    for alphabet, tokens, deepest in SETTINGS:
        depths = {f"lsa:depth={depth}": depth for depth in range(1, deepest + 1)}
        simulation = run.simulation(list(targets), [tokens], [alphabet], TRIALS)
        rows += [
            {**row, "alpha": targets[row["target"]], "depth": depths.get(row["predictor"])}
            for row in simulation.regret(f"lsa:max-depth={deepest}", depths.values())
        ]
    return rows


def best_depths(run: Reproduction) -> list[Row]:
    rows = [row for row in run.once(depth_study) if row["depth"]]
    cells = [
        {
            "quantity": f"best depth, d = {alphabet:,}",
            "alpha": alpha,
            **best_of(select(rows, alphabet=alphabet, alpha=alpha), "depth", published, TRIALS),
        }
        for alphabet, line in BEST_DEPTHS.items()
        for alpha, published in zip(ALPHAS, line.split(), strict=True)
    ]
    for alpha, least, laplace in zip(
        ALPHAS, LEAST_REGRETS.split(), LAPLACE_REGRETS.split(), strict=True
    ):
        curve = select(rows, alphabet=1_000_000, alpha=alpha)
        for quantity, row, published in [
            ("least regret", min(curve, key=lambda row: row["regret"]), least),
            ("regret at depth 1", only(curve, depth=1), laplace),
        ]:
            theirs = row["plain_error"] * error_scale(row, TRIALS)
            cell = sampled(row["regret"], row["error"], published, theirs)
            cells.append({"quantity": f"{quantity}, d = 1,000,000", "alpha": alpha, **cell})
    return cells


ITEMS = [
    Item(
        "figure1",
        "One draw from the prior",
        "Four uniform draws from the simplex on 24 symbols, and their normalised product: "
        "one draw of depth 4.",
        one_draw,
    ),
    Item(
        "figure2",
        "Regret against depth",
        "Online regret on Zipf targets. No single depth suits every exponent, "
        "and the mixture of all depths follows the best.",
        lambda run: run.once(depth_study),
    ),
    Item(
        "table1",
        "The best depth",
        "By Zipf exponent. Regret is in bits per token. Deep minima are flat, so a best depth "
        "agrees when the published one has the same regret within sampling error.",
        best_depths,
        ("quantity", "alpha"),
    ),
]
