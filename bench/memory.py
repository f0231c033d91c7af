"""Sets the memory that `ganzoo check` says a spec needs against the peak of a short run of it."""

import subprocess
import tempfile
from pathlib import Path
from typing import Any

from harness import Workshop, parser, print_header, print_row

# The network, its width, the images' side or the vectors' length, the batch, and other settings.
ROWS: list[tuple[str, int, int, int, dict[str, Any]]] = [
    ("mlp", 48, 3, 100, {}),
    ("mlp", 700, 40, 9000, {}),
    ("mlp", 3000, 500, 50, {"sampler": "sghmc", "chains": {"generator": 4}}),
    ("mlp", 150, 6, 1500, {"objective": "standard", "chains": {"generator": 20, "critic": 4}}),
    ("dcgan", 24, 32, 2500, {}),
    ("dcgan", 160, 64, 20, {}),
    ("dcgan", 12, 256, 40, {"objective": "wgan-gp"}),
    ("dcgan", 20, 48, 100, {"sampler": "sghmc", "chains": {"generator": 6}, "augment": ["diffaugment"]}),
    ("resnet", 40, 32, 300, {}),
    ("resnet", 20, 96, 50, {"regularizers": ["r1"]}),
    ("resnet", 200, 16, 60, {"objective": "wgan-gp"}),
]


def estimate_mib(shop: Workshop, spec: Path) -> float:
    said = subprocess.run([shop.binary, "check", spec], capture_output=True, text=True, check=True).stderr
    amount, unit = said.split("needs about ")[1].split()[:2]
    return float(amount) * (1024 if unit == "GiB" else 1)


def main() -> None:
    args = parser(__doc__).parse_args()
    print_header("network", "width, sample, batch", "with", "estimate, MiB", "peak, MiB", "ratio")
    with tempfile.TemporaryDirectory() as folder:
        shop = Workshop(args.ganzoo, folder)
        for name, width, size, batch, more in ROWS:
            network = {"type": name} | ({"hidden": [width] * 2} if name == "mlp" else {"width": width})
            data = shop.noise(100, size) if name == "mlp" else shop.noise(100, size, size, 3)
            spec = {
                "data": {"type": "npy", "path": str(data)},
                "generator": network,
                "critic": network,
                "train": {"steps": 2, "batch": batch},
                "eval": {"every": 2, "metrics": []},
                "device": "cpu",
            } | more
            estimate, peak = estimate_mib(shop, shop.spec_file(spec)), shop.start("train", spec)[1].peak_mib
            sizes = f"{width}, {size}, {batch}"
            print_row(name, sizes, ", ".join(more), f"{estimate:.0f}", f"{peak:.0f}", f"{estimate / peak:.2f}")


if __name__ == "__main__":
    main()
