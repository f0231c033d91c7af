"""Gives each pair of objective and sampler the same search, and writes the winners into the objectives' defaults.

From a pair's present defaults, each round tries either player's rate times and over 3, and one critic step more and
fewer. It moves to the best of those if that is clearly better. Build again afterwards, since the rules are compiled in.
"""

import argparse
import json
import math
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from pathlib import Path

from kinds import KINDS, Kind
from rules import ROOT, write_rule
from trials import Setting, Trials

FACTOR, ROUNDS, MOST_CRITIC_STEPS = 3, 4, 5
# A smaller gain is as likely to be the luck of a seed.
CLEARLY_BETTER = 0.9
SAMPLERS = ["adam", "optimistic-adam", "rmsprop", "sgd", "sghmc", "sgld", "sgnht"]


def neighbours(setting: Setting) -> list[Setting]:
    def scaled(rate: float) -> list[float]:
        return [float(f"{rate * factor:.2g}") for factor in (FACTOR, 1 / FACTOR)]

    steps = [setting.critic_steps + change for change in (1, -1)]
    return [
        *(replace(setting, generator_rate=rate) for rate in scaled(setting.generator_rate)),
        *(replace(setting, critic_rate=rate) for rate in scaled(setting.critic_rate)),
        *(replace(setting, critic_steps=count) for count in steps if 1 <= count <= MOST_CRITIC_STEPS),
    ]


def search(trials: Trials, kind: Kind, pair: dict[str, str]) -> tuple[Setting, dict[Setting, float]] | None:
    """The best setting, and the loss of each that was tried, with the start first. A pair that is refused has none."""
    best = trials.default(kind.tasks[-1], pair)
    if best is None:
        return None
    losses = {best: trials.loss(kind, pair, best)}
    for _ in range(ROUNDS):
        losses |= {setting: trials.loss(kind, pair, setting) for setting in neighbours(best) if setting not in losses}
        challenger = min(losses, key=losses.__getitem__)
        if losses[challenger] < CLEARLY_BETTER * losses[best]:
            best = challenger
        elif math.isinf(losses[best]):
            best = replace(best, generator_rate=best.generator_rate / 10, critic_rate=best.critic_rate / 10)
            losses[best] = trials.loss(kind, pair, best)
        else:
            break
    return best, losses


def main() -> None:
    objectives = sorted(path.name for path in (ROOT / "objectives").iterdir() if path.name != "formula")
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("kind", choices=KINDS)
    options.add_argument("--objectives", nargs="+", choices=objectives, default=objectives, metavar="NAME")
    options.add_argument("--samplers", nargs="+", default=SAMPLERS, metavar="NAME")
    options.add_argument("--ganzoo", type=Path, default=ROOT / "target/release/ganzoo", help="the binary")
    options.add_argument("--out", type=Path, default=ROOT / "runs/search", help="keeps each trial, to go on later")
    options.add_argument("--jobs", type=int, default=os.cpu_count())
    args = options.parse_args()

    kind, trials = KINDS[args.kind], Trials(args.ganzoo, args.out)
    pairs = [{"objective": one, "sampler": other} for one, other in product(args.objectives, args.samplers)]
    with ThreadPoolExecutor(args.jobs) as pool:
        for pair, found in zip(pairs, pool.map(lambda pair: search(trials, kind, pair), pairs), strict=True):
            if found is None:
                continue
            best, losses = found
            start = next(iter(losses))
            if best != start:
                write_rule(pair["objective"], trials.condition(kind, pair), best.spec())
            print(json.dumps(pair | {"tried": len(losses), "before": losses[start], "after": losses[best]}), flush=True)


if __name__ == "__main__":
    main()
