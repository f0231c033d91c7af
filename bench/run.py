"""Times ganzoo against eager and tuned PyTorch, and JAX, on the same networks, and prints a Markdown table."""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict, replace
from fnmatch import fnmatch
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from harness import HERE, Workshop, execute, log, parser, print_header, print_row, summary
from workloads import CRITIC_STEPS, SEEDS, Row, rows


def time_ganzoo(shop: Workshop, row: Row, data: Path, laps: int) -> dict[str, Any]:
    spec = row.workload.spec()
    spec["data"] = {"type": "npy", "path": str(data)}
    if row.compares:
        spec["train"]["steps"] = row.steps
        variants = {name: row.workload.with_objective(name).spec() for name in CRITIC_STEPS}
        spec["compare"] = {"seeds": SEEDS, "variants": variants}
        _, cost = shop.start("compare", spec)
        return {"times": [cost.seconds], "peak": cost.peak_mib}
    # The run is ended after its last lap, well before the pictures of its last step would add to its memory.
    spec["train"] |= {"steps": 2 * (laps + 1) * row.steps + 5000, "log_every": row.steps}
    run, cost = shop.start("train", spec, lines=laps + 1)
    ends = [line["seconds"] for line in log(run)[: laps + 1]]
    times = [(end - start) / row.steps for start, end in pairwise(ends)]
    return {"times": times, "peak": cost.peak_mib, "weights": summary(run)["weights"]}


def time_rival(worker: str, row: Row, data: Path, laps: int, **options: bool) -> dict[str, Any]:
    job = {"workload": asdict(row.workload), "data": str(data), "steps": row.steps, "compares": row.compares}
    job |= {"laps": laps} | options
    if row.workload.device != "cpu":
        # The host's memory says little there, and starting PyTorch for each row would take most of the time.
        return dict(import_module(Path(worker).stem).measure(**job))
    cost = execute([sys.executable, HERE / worker, json.dumps(job)])
    return dict(json.loads(cost.output), peak=cost.peak_mib)


def adjusted(row: Row, args: argparse.Namespace) -> Row:
    load = row.workload
    usual = "f32" if args.device == "cpu" else "tf32" if load.model == "mlp" else "bf16"
    width, batch = args.width or load.width, args.batch or load.batch
    load = replace(load, width=width, batch=batch, device=args.device, precision=args.precision or usual)
    return replace(row, workload=load, steps=args.steps or row.steps)


def measure(shop: Workshop, row: Row, laps: int) -> None:
    load = row.workload
    data = shop.noise(10_000, 2) if load.model == "mlp" else shop.noise(2000, 32, 32, 3)
    results = [time_ganzoo(shop, row, data, laps)]
    results += [time_rival("worker.py", row, data, laps, tuned=tuned) for tuned in (False, True)]
    if load.model == "mlp" and load.device == "cpu":
        results.append(time_rival("jax_worker.py", row, data, laps))
    if any(result.get("weights") != results[0].get("weights") for result in results):
        sys.exit(f"the networks of {row.name} differ: {[result['weights'] for result in results]}")
    ours, eager, tuned, *jax = (median(result["times"]) for result in results)
    times = [ours, eager, tuned, results[1]["floor"]]
    print_row(
        row.name,
        f"{load.width}, {load.batch}, {f'{row.steps} steps' if row.compares else load.critic_steps}, {load.precision}",
        *(f"{time:.2f} s" if time >= 1 else f"{time * 1e3:.3g} ms" for time in times),
        f"{eager / ours:.2f}",
        f"{tuned / ours:.2f}",
        "".join(f"{time / ours:.2f}" for time in jax),
        row.goal,
        " / ".join(f"{result['peak']:.0f}" for result in results if load.device == "cpu"),
    )


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    options.add_argument("--rows", nargs="+", default=["*"], metavar="NAME", help="such as mlp-fisher or 'dcgan-*'")
    options.add_argument("--width", type=int, help="in place of each row's own")
    options.add_argument("--batch", type=int, help="in place of each row's own")
    options.add_argument("--steps", type=int, help="generator steps in a lap, or in each run of a comparison")
    options.add_argument("--laps", type=int, help="timed laps, after one to warm up [5, or 3 for convolutions]")
    options.add_argument("--precision", choices=["f32", "tf32", "bf16"], help="[f32; on a GPU, bf16, or tf32 for MLPs]")
    args = options.parse_args()
    known = rows(gpu=args.device != "cpu")
    for pattern in args.rows:
        if not any(fnmatch(row.name, pattern) for row in known):
            options.error(f"no row is named {pattern}; there are {', '.join(row.name for row in known)}")

    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(args.ganzoo, folder)
        columns = ["ganzoo", "eager", "tuned", "floor", "× eager", "× tuned", "× JAX", "goal", "peak MiB"]
        print_header("workload", "width, batch, critic steps, precision", *columns)
        for row in known:
            if any(fnmatch(row.name, pattern) for pattern in args.rows):
                measure(shop, adjusted(row, args), args.laps or (5 if row.workload.model == "mlp" else 3))
    print(
        "\nTimes are the median lap's for one generator step. For `compare` they are for all runs, where only ganzoo's"
        " include start-up and reports, and JAX's its compilation."
        " Eager never uses bf16. The floor is the arithmetic at the rate of a large"
        " matrix product. Peak memory is the host's, for ganzoo / eager / tuned / JAX."
    )


if __name__ == "__main__":
    main()
