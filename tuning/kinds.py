"""The kinds of data that have their own defaults, and the tasks that each is tuned on."""

from dataclasses import dataclass
from typing import Any

Spec = dict[str, Any]


@dataclass(frozen=True)
class Task:
    spec: Spec
    metric: str
    # Lower is better.
    score: str
    # Scores under this are as good as one another, so that one easy task cannot outweigh the rest.
    good_enough: float


@dataclass(frozen=True)
class Kind:
    # The condition of the rules that are written for it.
    when: Spec
    tasks: tuple[Task, ...]


def gaussian(dimensions: int) -> Task:
    """A short run, which catches rates that are unstable or far too slow."""
    data = {"type": "mixture", "centres": [[50] * dimensions], "deviation": 10}
    return Task({"data": data, "train": {"steps": 800}, "eval": {"features": "standardized"}}, "swd", "swd", 0.1)


def mixture(data: object) -> Task:
    return Task({"data": data}, "modes", "mode_error", 0.1)


def images(norm: str) -> Kind:
    networks = {"generator": {"type": "dcgan", "width": 16}, "critic": {"type": "dcgan", "width": 16, "norm": norm}}
    task = Task({"data": "fashion-mnist", "train": {"steps": 600}} | networks, "fid", "fid", 10)
    return Kind({"generator": "dcgan", "critic": "dcgan", "critic.norm": norm}, (task,))


UNEVEN = {
    "type": "mixture",
    "centres": [[0, 0], [10, 2], [3, 9], [-7, 6], [-4, -8], [8, -7]],
    "weights": [7, 5, 3, 2, 2, 1],
    "deviation": 0.15,
}
PLANES = {"data": {"type": "subspaces", "dimensions": 20}, "eval": {"features": "standardized"}}

KINDS = {
    "narrow": Kind({"narrow": True}, (gaussian(3), mixture("ring"), mixture(UNEVEN))),
    "long": Kind({"samples": "vectors", "narrow": False}, (gaussian(10), Task(PLANES, "swd", "swd", 0.05))),
    **{f"images-{norm}": images(norm) for norm in ("batch", "layer", "spectral", "none")},
}
