"""What is timed. One description gives ganzoo's spec and PyTorch's networks, so the two cannot drift apart."""

from dataclasses import dataclass, replace
from typing import Any

RATE, BETAS = 2e-4, (0.5, 0.999)
CLIP, PENALTY, RHO = 0.1, 10.0, 1e-2
FEATURE_DECAY, HEAD_DECAY = 1e-6, 1e-3
SGHMC = {"lr": 1e-4, "friction": 0.5, "temperature": 0.01, "prior_std": 1.0, "damping": 1e-5}
# The published critic steps.
CRITIC_STEPS = {"standard": 1, "wgan-clip": 5, "wgan-gp": 5, "fisher": 2}
SEEDS = 5
MLP_LAYERS = 3
BLOCKS, FULL_WIDTH_TO, PROJECTED_SIZE, GAMMA = 2, 16, 64, 0.1
# The gradient penalties that each network is published with, here at every step.
PENALTIES = {"r3gan": ("r1", "r2"), "stylegan2": ("r1",)}


@dataclass(frozen=True)
class Workload:
    model: str
    objective: str
    width: int
    batch: int
    critic_steps: int
    # More than one is Bayesian GAN: SGHMC for both players.
    generators: int = 1
    extra_layers: int = 2
    device: str = "cpu"
    precision: str = "f32"

    @property
    def latent(self) -> int:
        return 16 if self.model == "mlp" else 100

    @property
    def critic_norm(self) -> str:
        if self.model == "mlp" or self.penalties:
            return "none"
        return "layer" if self.objective == "wgan-gp" else "batch"

    @property
    def penalties(self) -> tuple[str, ...]:
        return PENALTIES.get(self.model, ())

    def networks(self) -> dict[str, dict[str, Any]]:
        tapered = {"type": self.model, "width": self.width, "full_width_to": FULL_WIDTH_TO}
        dcgan = {"type": "dcgan", "width": self.width, "extra_layers": self.extra_layers}
        shapes: dict[str, dict[str, Any]] = {
            "mlp": {"type": "mlp", "hidden": [self.width] * MLP_LAYERS, "slope": 0.2},
            "dcgan": dcgan,
            "resnet": {"type": "resnet", "width": self.width},
            "r3gan": tapered | {"blocks": BLOCKS},
            "stylegan2": tapered,
            "projected": {"type": "projected", "width": self.width, "size": PROJECTED_SIZE, "zoom": 0, "pixels": 1},
        }
        critic = shapes[self.model]
        generator = (dcgan if self.model == "projected" else critic) | {"latent": self.latent}
        if generator["type"] == "dcgan":
            generator["upsampling"] = "transposed"
        if self.penalties:
            return {"generator": generator, "critic": critic}
        norm = "none" if self.model == "mlp" else "batch"
        return {"generator": generator | {"norm": norm}, "critic": critic | {"norm": self.critic_norm}}

    def with_objective(self, objective: str) -> "Workload":
        return replace(self, objective=objective, critic_steps=CRITIC_STEPS[objective])

    def spec(self) -> dict[str, Any]:
        """All of a spec but its data and its length."""
        options: dict[str, dict[str, Any]] = {
            "standard": {"loss": "non-saturating"},
            "wgan-clip": {"clip": CLIP},
            "wgan-gp": {"lambda": PENALTY},
            "fisher": {"rho": RHO, "feature_decay": FEATURE_DECAY, "head_decay": HEAD_DECAY},
        }
        adam = {"type": "adam", "lr": RATE, "betas": BETAS}
        sghmc = {"type": "sghmc", "precondition": True, "burn_in": 10**9, **SGHMC}
        sampler = {**(sghmc if self.generators > 1 else adam), "schedule": "constant"}
        return {
            **self.networks(),
            "objective": {"type": self.objective, **options.get(self.objective, {})},
            "regularizers": [{"type": name, "gamma": GAMMA} for name in self.penalties],
            "augment": [],
            "sampler": sampler,
            "critic_sampler": sampler,
            "chains": {"generator": self.generators, "critic": 1},
            "train": {"batch": self.batch, "critic_steps": self.critic_steps, "average": 0, "checkpoint_every": 10**9},
            "eval": {"metrics": [], "every": 10**9},
            "speed": {"precision": self.precision} | ({} if self.device == "cpu" else {"graphs": True}),
            "device": self.device,
        }


@dataclass(frozen=True)
class Row:
    name: str
    workload: Workload
    goal: str
    # Generator steps in a timed lap, or in each run of a comparison.
    steps: int
    compares: bool = False


def rows(gpu: bool) -> list[Row]:
    def row(name: str, load: Workload, goals: tuple[str, str], steps: tuple[int, int], compares: bool = False) -> Row:
        return Row(name, load, goals[gpu], steps[gpu], compares)

    mlp, dcgan = Workload("mlp", "standard", 128, 64, 1), Workload("dcgan", "standard", 64, 64, 1)
    # At full size, one step of these two takes a CPU up to half a minute.
    resnet = Workload("resnet", "wgan-gp", 128, *((64, 5) if gpu else (16, 2)))
    bayesian = replace(dcgan, generators=10, batch=64 if gpu else 16)
    found = []
    for name in CRITIC_STEPS:
        goal = "2 × eager" if name == "wgan-gp" else "2.5 × eager"
        found.append(row(f"mlp-{name}", mlp.with_objective(name), (goal, "8 × eager"), (50, 50)))
    found.append(row("mlp-sghmc", replace(mlp, generators=10), ("4 × eager", "20 × eager"), (25, 25)))
    for name in CRITIC_STEPS:
        goal = "1.3 × eager" if name == "wgan-gp" else "1.2 × eager"
        found.append(row(f"dcgan-{name}", dcgan.with_objective(name), (goal, "5 × eager, 1 × tuned"), (1, 20)))
    found.append(row("resnet-wgan-gp", resnet, ("1.2 × eager", "3 × eager"), (1, 5)))
    found.append(row("dcgan-sghmc", bayesian, ("1.2 × eager", "3 × eager"), (1, 5)))
    for model, objective in (("r3gan", "relativistic"), ("stylegan2", "standard"), ("projected", "hinge")):
        load = Workload(model, objective, *((256, 64) if gpu and model != "projected" else (64, 16)), 1, extra_layers=0)
        found.append(row(model, load, ("1.5 × eager", "3 × eager"), (3, 10)))
    found.append(row("compare-mlp", mlp, ("4 × eager", "2 × tuned"), (200, 200), compares=True))
    if gpu:
        found.append(row("compare-dcgan", dcgan, ("", "2 × tuned"), (0, 100), compares=True))
    return found
