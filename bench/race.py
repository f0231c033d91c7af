"""The training time to reach a fixed FID on Fashion-MNIST, for ganzoo and for eager PyTorch with the same recipe.

Both are scored by `ganzoo eval`, outside the timed part.
"""

import gzip
import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from baseline import Baseline
from harness import Workshop, parser, print_header, print_row, summary
from worker import seconds
from workloads import Workload

IDX_HEADER_BYTES = 16
SAMPLES = 2500
# The training time so far, and a file of samples.
Stages = Iterator[tuple[float, Path]]


def ganzoo_stages(shop: Workshop, load: Workload, data: Path, every: int, seed: int) -> Stages:
    spec = load.spec()
    spec.update(data={"type": "idx", "path": str(data)}, seed=seed)
    spec["train"] |= {"steps": every, "log_every": every}
    (run, _), samples = shop.start("train", spec), shop.fresh(".npy")
    while True:
        shop.ganzoo("sample", run, "-n", SAMPLES, "--out", samples)
        yield summary(run)["seconds"], samples
        shop.ganzoo("resume", run, "--set", f"train.steps={summary(run)['step'] + every}")


def pytorch_stages(shop: Workshop, load: Workload, data: Path, every: int, seed: int) -> Stages:
    torch.manual_seed(seed)
    pixels = bytearray(gzip.decompress((data / "train-images-idx3-ubyte.gz").read_bytes()))
    images = torch.frombuffer(pixels, dtype=torch.uint8, offset=IDX_HEADER_BYTES).view(-1, 28, 28, 1)
    baseline, samples, trained = Baseline(load, images, tuned=False), shop.fresh(".npy"), 0.0
    step, generator = baseline.stepper(), baseline.generators[0]
    while True:
        trained += seconds(step, every, load.device)
        with torch.no_grad():
            fakes = generator.eval()(torch.randn(SAMPLES, load.latent, device=load.device))
        generator.train()
        np.save(samples, ((fakes + 1) * 127.5).round().byte()[:, 0].cpu().numpy())
        yield trained, samples


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, help="the folder of Fashion-MNIST's four .gz files")
    options.add_argument("--fid", type=float, required=True, help="the score to reach, with the default features")
    options.add_argument("--every", type=int, default=100, help="generator steps between two scores [100]")
    options.add_argument("--most", type=int, default=3000, help="the step at which a run gives up [3000]")
    options.add_argument("--seeds", type=int, default=1)
    options.add_argument("--width", type=int, default=32)
    options.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    args = options.parse_args()
    load = Workload("dcgan", "fisher", args.width, batch=64, critic_steps=2, extra_layers=0, device=args.device)

    with tempfile.TemporaryDirectory() as folder:
        shop, data = Workshop(args.ganzoo, folder), args.data.resolve()
        print_header("program", "seed", "steps", "training time", "FID", f"reached {args.fid:g}")
        for seed in range(args.seeds):
            for name, train in (("ganzoo", ganzoo_stages), ("eager PyTorch", pytorch_stages)):
                for stage, (trained, samples) in enumerate(train(shop, load, data, args.every, seed), 1):
                    scores = shop.ganzoo("eval", "--real", data, "--fake", samples, "--metrics", "fid", "--json")
                    steps, fid = stage * args.every, json.loads(scores.output)["fid"]
                    print(f"{name}: FID {fid:.1f} at step {steps}, after {trained:.1f} s", file=sys.stderr)
                    if fid <= args.fid or steps >= args.most:
                        print_row(
                            name, seed, steps, f"{trained:.1f} s", f"{fid:.1f}", "no" if fid > args.fid else "yes"
                        )
                        break


if __name__ == "__main__":
    main()
