"""The training step in PyTorch.

Eager is the loop of the public GAN libraries, with the data on the device, no gradient that is not needed and nothing
read back. Tuned adds channels-last, fused optimizers, one pass over real and fake where the norm allows, one batched
product for MLP chains, one thread for a small MLP and, on a GPU, a CUDA graph of the whole step.
"""

from collections.abc import Callable

import torch
from sghmc import Sghmc
from torch import Tensor, nn
from torch.nn.functional import softplus
from workloads import BETAS, CLIP, FEATURE_DECAY, GAMMA, HEAD_DECAY, PENALTY, RATE, RHO, Workload

import models


class Baseline:
    def __init__(self, load: Workload, samples: Tensor, tuned: bool) -> None:
        """`samples` are float `[N, D]` or uint8 `[N, H, W, C]`."""
        self.load, self.tuned = load, tuned
        if samples.dim() == 4:
            samples = samples.permute(0, 3, 1, 2) / 127.5 - 1
        self.samples = (samples if tuned else samples.contiguous()).to(load.device)
        shape = tuple(samples.shape[1:])
        self.critic = models.critic(load, shape)
        if tuned and load.model == "mlp":
            self.generators = nn.ModuleList([models.mlp(load.latent, load.width, shape[0], load.generators)])
        else:
            self.generators = nn.ModuleList(models.generator(load, shape) for _ in range(load.generators))
        for network in (self.critic, self.generators):
            network.to(load.device)
            if tuned:
                network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.critic_weights: list[Tensor] = list(self.critic.parameters())
        decays = (FEATURE_DECAY, HEAD_DECAY) if load.objective == "fisher" else (0, 0)
        self.critic_sampler = self.sampler([self.critic_weights[:-2], self.critic_weights[-2:]], decays)
        self.generator_sampler = self.sampler([list(self.generators.parameters())], (0,))
        self.multiplier = torch.zeros((), dtype=torch.float64, device=load.device)

    def sampler(self, groups: list[list[Tensor]], decays: tuple[float, ...]) -> torch.optim.Adam | Sghmc:
        if self.load.generators > 1:
            return Sghmc([weight for group in groups for weight in group], len(self.samples), self.tuned)
        options = [{"params": group, "weight_decay": decay} for group, decay in zip(groups, decays, strict=True)]
        if not any(decays):
            options = [{"params": [weight for group in groups for weight in group]}]
        captured = self.tuned and self.load.device != "cpu"
        return torch.optim.Adam(options, RATE, BETAS, fused=self.tuned or None, capturable=captured)

    def autocast(self) -> torch.autocast:
        enabled = self.tuned and self.load.precision == "bf16"
        return torch.autocast(self.samples.device.type, torch.bfloat16, enabled, cache_enabled=False)

    def fakes(self) -> Tensor:
        latents = torch.randn(self.load.generators * self.load.batch, self.load.latent, device=self.load.device)
        with self.autocast():
            parts = [net(part) for net, part in zip(self.generators, latents.chunk(len(self.generators)), strict=True)]
        return (parts[0] if len(parts) == 1 else torch.cat(parts)).float()

    def scores(self, samples: Tensor) -> Tensor:
        with self.autocast():
            if self.load.critic_norm == "batch" and len(samples) > self.load.batch:
                return torch.cat([self.critic(batch) for batch in torch.split(samples, self.load.batch)]).float()
            scores: Tensor = self.critic(samples)
        return scores.float()

    def penalised_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        sides = {"r1": real, "r2": fake}
        r, f = (self.scores(side.requires_grad_(name in self.load.penalties)) for name, side in sides.items())
        loss = (softplus(f - r) if self.load.objective == "relativistic" else softplus(-r) + softplus(f)).mean()
        for name in self.load.penalties:
            (gradient,) = torch.autograd.grad((r if name == "r1" else f).sum(), sides[name], create_graph=True)
            loss = loss + GAMMA / 2 * gradient.square().sum() / len(gradient)
        return loss

    def critic_loss(self, real: Tensor, fake: Tensor) -> Tensor:
        if self.load.penalties:
            return self.penalised_loss(real, fake)
        if self.tuned and self.load.critic_norm != "batch":
            r, f = self.scores(torch.cat([real, fake])).tensor_split([len(real)])
        else:
            r, f = self.scores(real), self.scores(fake)
        if self.load.objective == "standard":
            return softplus(-r).mean() + softplus(f).mean()
        if self.load.objective == "hinge":
            return (1 - r).relu().mean() + (1 + f).relu().mean()
        loss = f.mean() - r.mean()
        if self.load.objective == "fisher":
            excess = (r.square().mean() + f.square().mean()) / 2 - 1
            loss = loss + (self.multiplier.float() + RHO / 2 * excess) * excess
            self.multiplier.add_(excess.detach(), alpha=RHO)
        if self.load.objective == "wgan-gp":
            mixing = torch.rand(len(real), *[1] * (real.dim() - 1), device=real.device)
            between = real.lerp(fake, mixing).requires_grad_()
            (gradient,) = torch.autograd.grad(self.scores(between).sum(), between, create_graph=True)
            loss = loss + PENALTY * (gradient.flatten(1).norm(dim=1) - 1).square().mean()
        return loss

    def reals(self) -> Tensor:
        return self.samples[torch.randint(len(self.samples), (self.load.batch,), device=self.load.device)]

    def step(self) -> None:
        for _ in range(self.load.critic_steps):
            real = self.reals()
            with torch.no_grad():
                fake = self.fakes()
            self.critic_sampler.zero_grad()
            torch.autograd.backward(self.critic_loss(real, fake), inputs=self.critic_weights)
            self.critic_sampler.step()
            if self.load.objective == "wgan-clip":
                self.clip()
        self.critic.requires_grad_(False)
        f = self.scores(self.fakes())
        self.generator_sampler.zero_grad()
        if self.load.objective == "relativistic":
            f = f - self.scores(self.reals())
        losses = softplus(-f) if self.load.objective in ("standard", "relativistic") else -f
        torch.autograd.backward(losses.sum() / self.load.batch)
        self.generator_sampler.step()
        self.critic.requires_grad_(True)

    @torch.no_grad()
    def clip(self) -> None:
        if self.tuned:
            torch._foreach_clamp_min_(self.critic_weights, -CLIP)
            torch._foreach_clamp_max_(self.critic_weights, CLIP)
        else:
            for weight in self.critic_weights:
                weight.clamp_(-CLIP, CLIP)

    def stepper(self) -> Callable[[], None]:
        """The fastest way to take a step that this baseline allows."""
        load = self.load
        if load.device == "cpu":
            if self.tuned and load.model == "mlp" and load.width**2 * load.batch * load.generators < 5e6:
                torch.set_num_threads(1)
            return self.step
        torch.backends.cudnn.benchmark = True
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = load.precision != "f32"
        if not self.tuned:
            return self.step
        stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()  # type: ignore[no-untyped-call]
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph.replay
