"""The benchmark's networks in PyTorch. Samples are `[N, D]` or square `[N, C, H, W]`."""

from itertools import pairwise

import torch
from recent_models import CRITICS, GENERATORS
from torch import Tensor, nn
from workloads import MLP_LAYERS, Workload

Shape = tuple[int, ...]


def norm(kind: str, channels: int) -> nn.Module:
    return nn.BatchNorm2d(channels) if kind == "batch" else nn.GroupNorm(1, channels)


def leaky() -> nn.Module:
    return nn.LeakyReLU(0.2, inplace=True)


class StackedLinear(nn.Module):
    """The same layer of several generators, as one batched product."""

    def __init__(self, chains: int, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(chains, inputs, outputs).uniform_(-1, 1) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(chains, 1, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.view(len(self.weight), -1, x.shape[-1]), self.weight).flatten(0, 1)


def mlp(inputs: int, width: int, outputs: int, chains: int = 1) -> nn.Sequential:
    layers: list[nn.Module] = []
    for sizes in pairwise([inputs, *[width] * MLP_LAYERS, outputs]):
        layers += [nn.Linear(*sizes) if chains == 1 else StackedLinear(chains, *sizes), leaky()]
    return nn.Sequential(*layers[:-1])


def pyramid(load: Workload, side: int) -> tuple[list[int], int]:
    """DCGAN's channels from the largest map to the smallest, and the side of that one."""
    stages = side.bit_length() - 3
    return [load.width << stage for stage in range(stages)], side >> stages


def extra_layers(load: Workload, kind: str, rectifier: nn.Module) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for _ in range(load.extra_layers):
        layers += [nn.Conv2d(load.width, load.width, 3, 1, 1, bias=False), norm(kind, load.width), rectifier]
    return layers


def with_dcgan_weights(layers: list[nn.Module]) -> nn.Sequential:
    for layer in layers:
        if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d):
            nn.init.normal_(layer.weight, std=0.02)
    return nn.Sequential(*layers)


def dcgan_generator(load: Workload, shape: Shape) -> nn.Sequential:
    (channels, smallest), relu = pyramid(load, shape[1]), nn.ReLU(inplace=True)
    project = nn.ConvTranspose2d(load.latent, channels[-1], smallest, bias=False)
    layers = [nn.Unflatten(1, (-1, 1, 1)), project, norm("batch", channels[-1]), relu]
    for inputs, outputs in pairwise(reversed(channels)):
        layers += [nn.ConvTranspose2d(inputs, outputs, 4, 2, 1, bias=False), norm("batch", outputs), relu]
    last = nn.ConvTranspose2d(load.width, shape[0], 4, 2, 1, bias=False)
    return with_dcgan_weights([*layers, *extra_layers(load, "batch", relu), last, nn.Tanh()])


def dcgan_critic(load: Workload, shape: Shape) -> nn.Sequential:
    channels, smallest = pyramid(load, shape[1])
    layers = [nn.Conv2d(shape[0], load.width, 4, 2, 1, bias=False), leaky()]
    layers += extra_layers(load, load.critic_norm, leaky())
    for inputs, outputs in pairwise(channels):
        layers += [nn.Conv2d(inputs, outputs, 4, 2, 1, bias=False), norm(load.critic_norm, outputs), leaky()]
    return with_dcgan_weights([*layers, nn.Flatten(), nn.Linear(channels[-1] * smallest**2, 1)])


class Block(nn.Module):
    def __init__(self, width: int, kind: str, resize: str = "", image_channels: int = 0) -> None:
        super().__init__()
        inputs = image_channels or width
        up = [nn.Upsample(scale_factor=2)] if resize == "up" else []
        down = [nn.AvgPool2d(2)] if resize == "down" else []
        entry = [] if image_channels else [norm(kind, width), nn.ReLU(inplace=True)]
        first, second = nn.Conv2d(inputs, width, 3, 1, 1), nn.Conv2d(width, width, 3, 1, 1)
        self.inner = nn.Sequential(*entry, *up, first, norm(kind, width), nn.ReLU(inplace=True), second, *down)
        self.shortcut = nn.Sequential(*down, nn.Conv2d(inputs, width, 1), *up) if resize else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(self.inner(x), self.shortcut(x))


def generator(load: Workload, shape: Shape) -> nn.Module:
    if load.model in GENERATORS:
        return GENERATORS[load.model](load)
    if load.model == "mlp":
        return mlp(load.latent, load.width, shape[0])
    if load.model in ("dcgan", "projected"):
        return dcgan_generator(load, shape)
    start = [nn.Linear(load.latent, 16 * load.width), nn.Unflatten(1, (-1, 4, 4))]
    end = [norm("batch", load.width), nn.ReLU(inplace=True), nn.Conv2d(load.width, shape[0], 3, 1, 1), nn.Tanh()]
    return nn.Sequential(*start, *(Block(load.width, "batch", "up") for _ in range(3)), *end)


def critic(load: Workload, shape: Shape) -> nn.Module:
    if load.model in CRITICS:
        return CRITICS[load.model](load)
    if load.model == "mlp":
        return mlp(shape[0], load.width, 1)
    if load.model == "dcgan":
        return dcgan_critic(load, shape)
    plan = [("down", shape[0]), ("down", 0), ("", 0), ("", 0)]
    blocks = [Block(load.width, load.critic_norm, *block) for block in plan]
    return nn.Sequential(*blocks, nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(load.width, 1))
