"""Times formulas against their crates, and a lazy penalty against none, and prints a Markdown table."""

import tempfile
from typing import Any

from harness import Workshop, parser, print_header, print_row, summary

Settings = dict[str, Any]


def formula(critic: str, **options: object) -> Settings:
    return {"objective": {"type": "formula", "critic": critic, "generator": "-f", **options}}


FISHER = formula(
    "mean(f) - mean(r) + (lambda + excess * (rho / 2)) * excess",
    define={"excess": "mean(r^2 + f^2) / 2 - 1"},
    constants={"rho": 0.01},
    variables={"lambda": {"update": "lambda + excess * rho"}},
    feature_decay=1e-6,
    head_decay=1e-3,
)
STANDARD: Settings = {"objective": "standard"}
# What is timed, and what it is timed against.
PAIRS: dict[str, tuple[Settings, Settings]] = {
    "hinge as a formula": (formula("relu(1 - r) + relu(1 + f)"), {"objective": "hinge"}),
    "WGAN-GP as a formula": (formula("f - r + 0.1 * (slope_mixed - 1)^2"), {"objective": "wgan-gp"}),
    "Fisher GAN as a formula": (FISHER, {"objective": "fisher"}),
    "R1 on every update": (STANDARD | {"regularizers": ["r1"]}, STANDARD),
    "R1 on every sixteenth": (STANDARD | {"regularizers": [{"type": "r1", "every": 16}]}, STANDARD),
}


def ratio(shop: Workshop, base: Settings, pair: tuple[Settings, Settings], repeats: int) -> float:
    """The two take turns, and the quickest run of each counts."""
    turns = [[summary(shop.start("train", base | side)[0])["seconds"] for side in pair] for _ in range(repeats)]
    timed, against = map(min, zip(*turns, strict=True))
    return float(timed / against)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--repeats", type=int, default=3)
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(args.ganzoo, folder)
        images = {"type": "npy", "path": str(shop.noise(2000, 32, 32, 3))}
        bases: list[Settings] = [
            {"data": "ring", "train": {"steps": 2400, "critic_steps": 1}},
            {"data": images, "critic": {"norm": "layer"}, "train": {"steps": 32, "batch": 32, "critic_steps": 1}},
        ]
        print_header("term", "× the time, MLP", "× the time, DCGAN")
        for name, pair in PAIRS.items():
            ratios = [ratio(shop, base | {"eval": {"metrics": []}}, pair, args.repeats) for base in bases]
            print_row(name, *(f"{it:.2f}" for it in ratios))


if __name__ == "__main__":
    main()
