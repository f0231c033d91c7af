"""Counts what one step of each workload asks of a GPU, on the stand-in devices, and prints a Markdown table."""

import os
import tempfile
from collections import Counter
from dataclasses import replace

from harness import HERE, Workshop, execute, parser, print_header, print_row
from workloads import Workload, rows

STEPS = 2
KINDS = ["launch", "transfer", "read-back"]


def whole_run(shop: Workshop, load: Workload, steps: int, graphs: bool) -> Counter[str]:
    data = shop.noise(100, 2) if load.model == "mlp" else shop.noise(100, 32, 32, 3)
    spec = load.spec()
    spec["data"] = {"type": "npy", "path": str(data)}
    spec["train"] |= {"steps": steps, "log_every": 10**9}
    spec["speed"] = {"graphs": graphs}
    path, counts = shop.fresh(), Counter[str]()
    os.environ["STAND_IN_COUNTS"] = str(path)
    execute([HERE.parent / "scripts/stand-in", shop.binary, "train", shop.spec_file(spec), "--out", shop.fresh()])
    for line in path.read_text().splitlines():
        _, _, kind, _, count = line.split("\t")
        counts[kind] += int(count)
    return counts


def one_step(shop: Workshop, load: Workload, graphs: bool) -> list[float]:
    """The difference between two runs leaves out their start and their end."""
    short, long = (whole_run(shop, load, steps, graphs) for steps in (STEPS, 2 * STEPS))
    return [(long[kind] - short[kind]) / STEPS for kind in KINDS]


def main() -> None:
    args = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(args.ganzoo, folder)
        print_header("workload", "critic steps", "launches", "launches with graphs", "transfers", "read-backs")
        for row in rows(gpu=True):
            if not row.compares:
                # The counts do not depend on the sizes.
                load = replace(row.workload, width=8, batch=4, device="cuda")
                eager, replayed = (one_step(shop, load, graphs) for graphs in (False, True))
                counts = [eager[0], replayed[0], max(eager[1], replayed[1]), max(eager[2], replayed[2])]
                print_row(row.name, load.critic_steps, *(f"{count:g}" for count in counts))


if __name__ == "__main__":
    main()
