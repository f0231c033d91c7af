"""Times all that is not the training step, on generated data, and prints a Markdown table."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from harness import HERE, Cost, Workshop, execute, log, parser, print_header, print_row, summary
from PIL import Image

NEVER = 10**9
UNSCORED = {"metrics": [], "every": NEVER}
# What was done, what it cost, and a remark.
Results = Iterator[tuple[str, Cost, str]]


def spec(data: object, **train: int) -> dict[str, Any]:
    # Naming a part of the method gives images a DCGAN, which needs no download.
    return {"data": data, "sampler": "adam", "train": train, "eval": UNSCORED}


def npy(path: Path) -> dict[str, str]:
    return {"type": "npy", "path": str(path)}


def first_step(shop: Workshop, data: object) -> Cost:
    return shop.start("train", spec(data, steps=5000, log_every=1), lines=1, poll=0.005)[1]


def image_folder(shop: Workshop, count: int, classes: int) -> Path:
    folder, random = shop.fresh(), np.random.default_rng(shop.count)
    files = [BytesIO() for _ in range(min(count, 500))]
    for file in files:
        Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((32, 32)).save(file, "JPEG")
    for label in range(classes):
        (folder / str(label)).mkdir(parents=True)
    for index in range(count):
        (folder / f"{index % classes}/{index}.jpg").write_bytes(files[index % len(files)].getvalue())
    return folder


def start(shop: Workshop) -> Results:
    costs = sorted((first_step(shop, "ring") for _ in range(5)), key=lambda cost: cost.seconds)
    yield "start to the first step, `ring`", costs[2], "median of 5"
    yield "start to the first step, 60,000 images in a .npy", first_step(shop, npy(shop.noise(60_000, 28, 28, 1))), ""


def load(shop: Workshop) -> Results:
    data = {"type": "images", "path": str(image_folder(shop, 60_000, 10))}
    for occasion in ("the first time", "again"):
        yield f"load 60,000 JPEG files of 32 × 32, {occasion}", shop.ganzoo("check", shop.spec_file(spec(data))), ""


def use(shop: Workshop) -> Results:
    data = {"type": "images", "path": str(image_folder(shop, 200, 10))}
    run, _ = shop.start("train", spec(data, steps=1) | {"labels": {"head": "linear"}})
    for count, form, ending in [(64, "a grid", ".png"), (50_000, "a .npy", ".npy"), (50_000, "files", "/")]:
        cost = shop.ganzoo("sample", run, "-n", count, "--out", f"{shop.fresh()}{ending}")
        yield f"`sample` {count:,} images of 32 × 32 to {form}", cost, "a DCGAN"
    for count in (100, 10_000):
        cost = shop.ganzoo("predict", run, shop.noise(count, 32, 32, 3), "--out", shop.fresh(".csv"))
        yield f"`predict` {count:,} images", cost, "a DCGAN"
    yield "`report` of a run", shop.ganzoo("report", run), ""


def score(shop: Workshop) -> Results:
    real, fake, weights = image_folder(shop, 50, 1) / "0", image_folder(shop, 50, 1) / "0", shop.fresh(".pth")
    execute([sys.executable, HERE / "inception_weights.py", weights])
    network = ["--features", "inception-2015", "--weights", weights]
    ours = shop.ganzoo("eval", "--real", real, "--fake", fake, "--metrics", "fid", *network)
    yield "`eval`: FID of 50 images against 50", ours, "Inception, with random weights"
    inputs = ["--input1", real, "--input2", fake, "--feature-extractor-weights-path", weights]
    theirs = execute([sys.executable, "-m", "torch_fidelity.fidelity", "--fid", "--no-cache", *inputs])
    yield "the same in torch-fidelity", theirs, f"{theirs.seconds / ours.seconds:.1f} × as long"
    cost = shop.ganzoo("eval", "--real", shop.noise(10_000, 256), "--fake", shop.noise(10_000, 256))
    yield "`eval`: every default metric, 10,000 vectors of 256 a side", cost, ""


def distance(shop: Workshop) -> Results:
    for count in (1000, 1_000_000):
        cost = shop.ganzoo("distance", shop.noise(count, 2), shop.noise(count, 2, shift=1))
        yield f"`distance`, {count:,} samples a side", cost, ""


def overhead(shop: Workshop) -> Results:
    def untrained(settings: dict[str, Any]) -> tuple[Cost, float]:
        run, cost = shop.start("train", settings)
        return cost, cost.seconds - summary(run)["seconds"]

    fixed = median(untrained(spec("ring", steps=1))[1] for _ in range(3))
    for what, settings in [("logs and checkpoints", spec("ring")), ("those and evaluation", {"data": "ring"})]:
        cost, outside = untrained(settings)
        yield f"a default run on `ring`, with {what}", cost, f"they take {(outside - fixed) / cost.seconds:.1%}"
    images = npy(shop.noise(200, 32, 32, 3))
    (_, once), (cost, often) = (untrained(spec(images, steps=21, batch=2, checkpoint_every=n)) for n in (NEVER, 1))
    yield "a DCGAN, with 21 checkpoints", cost, f"{(often - once) / 20 * 1e3:.0f} ms each"


def memory(shop: Workshop) -> Results:
    run, resident = shop.fresh(), []

    def watch(process: int) -> bool:
        if log(run):
            resident.append(int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE"))
        return len(resident) == 20

    settings = {"data": "ring", "train": {"steps": 10**6, "log_every": 50, "checkpoint_every": 500}}
    cost = execute([shop.binary, "train", shop.spec_file(settings | {"eval": {"every": 500}}), "--out", run], watch, 1)
    quarters = ", ".join(f"{median(resident[at : at + 5]) / 2**20:.0f}" for at in range(0, 20, 5))
    yield f"a run of {log(run)[-1]['step']:,} steps, with evaluation", cost, f"MiB in each quarter: {quarters}"


def growth(shop: Workshop) -> Results:
    def chains(count: int) -> Cost:
        return shop.start("train", spec("ring", steps=100) | {"sampler": "sghmc", "chains": {"generator": count}})[1]

    ways: list[tuple[str, int, Callable[[int], Cost]]] = [
        ("rows of 50 columns", 100_000, lambda count: first_step(shop, npy(shop.noise(count, 50)))),
        ("chains", 10, chains),
        ("runs", 4, lambda count: shop.start("compare", spec("ring", steps=100) | {"compare": {"seeds": count}})[1]),
    ]
    for what, usual, work in ways:
        small, large = work(usual), work(10 * usual)
        yield f"{usual:,} {what}", small, ""
        ratios = f"{large.seconds / small.seconds:.1f} × the time, {large.peak_mib / small.peak_mib:.1f} × the memory"
        yield f"{10 * usual:,} {what}", large, ratios


def main() -> None:
    groups = {group.__name__: group for group in (start, load, use, score, distance, overhead, memory, growth)}
    options = parser(__doc__)
    options.add_argument("--rows", nargs="+", choices=groups, default=list(groups))
    args = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(args.ganzoo, folder)
        os.environ["GANZOO_CACHE"] = str(shop.fresh())
        print_header("path", "time", "peak MiB", "note")
        for name in args.rows:
            for what, cost, remark in groups[name](shop):
                print_row(what, f"{cost.seconds:.2f} s", f"{cost.peak_mib:.0f}", remark)


if __name__ == "__main__":
    main()
