"""Times a PyTorch baseline in a process of its own, so that its peak memory is its own. JSON in, JSON out."""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from baseline import Baseline
from torch.utils.flop_counter import FlopCounterMode
from workloads import CRITIC_STEPS, SEEDS, Workload

import models


def seconds(work: Callable[[], object], times: int, device: str) -> float:
    start = time.perf_counter()
    for _ in range(times):
        work()
    if device != "cpu":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def operations(load: Workload, shape: models.Shape) -> int:
    """The least arithmetic in the products and convolutions of a step, counted in forward passes."""

    def forward(network: torch.nn.Module, sample: models.Shape) -> int:
        with FlopCounterMode(display=False) as counter, torch.no_grad():
            network.eval()(torch.zeros(1, *sample))
        return int(counter.get_total_flops())

    generator = forward(models.generator(load, shape), (load.latent,))
    critic = forward(models.critic(load, shape), shape)
    # A backward pass costs one forward pass for the inputs and one for the weights. A penalty needs four in all.
    each_fake = generator + critic * (7 if load.objective == "wgan-gp" else 3)
    critic_update = (3 + 3 * len(load.penalties)) * critic + load.generators * each_fake
    if load.model == "projected":
        # Nearly all of it is frozen, so its own update is forward passes.
        critic_update = 2 * critic + generator
    return load.batch * (load.critic_steps * critic_update + load.generators * (3 * generator + 2 * critic))


def product_rate(load: Workload) -> float:
    """Operations a second in a large matrix product, at best."""
    side, kind = 1024 if load.device == "cpu" else 8192, torch.bfloat16 if load.precision == "bf16" else torch.float32
    matrix = torch.randn(side, side, dtype=kind, device=load.device)
    return 2 * side**3 / min(seconds(lambda: matrix @ matrix, 1, load.device) for _ in range(10))


def measure(workload: dict[str, Any], data: str, tuned: bool, steps: int, laps: int, compares: bool) -> dict[str, Any]:
    load, samples = Workload(**workload), torch.from_numpy(np.load(data))
    if compares:
        # As in the laps below, what PyTorch loads on first use is not timed.
        seconds(Baseline(load, samples, tuned).stepper(), 1, load.device)
        runs, start = [load.with_objective(name) for name in CRITIC_STEPS] * SEEDS, time.perf_counter()
        for run in runs:
            seconds(Baseline(run, samples, tuned).stepper(), steps, load.device)
        found: dict[str, Any] = {"times": [time.perf_counter() - start]}
    else:
        runs, baseline = [load], Baseline(load, samples, tuned)
        step, players = baseline.stepper(), {"generator": baseline.generators, "critic": baseline.critic}
        found = {"times": [seconds(step, steps, load.device) / steps for _ in range(laps + 1)][1:]}
        found["weights"] = {name: sum(part.numel() for part in net.parameters()) for name, net in players.items()}
        found["weights"]["generator"] //= load.generators
        if not all(part.isfinite().all() for net in players.values() for part in net.parameters()):
            sys.exit("the baseline diverged")
    if not tuned:
        shape = tuple(samples.movedim(-1, 1).shape[1:])
        found["floor"] = sum(operations(run, shape) for run in runs) * (steps if compares else 1) / product_rate(load)
    return found


if __name__ == "__main__":
    print(json.dumps(measure(**json.loads(sys.argv[1]))))
