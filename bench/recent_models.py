"""R3GAN, StyleGAN2 and the projected critic in PyTorch, for colour images of 32 pixels."""

import math
from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils import spectral_norm
from workloads import BLOCKS, FULL_WIDTH_TO, PROJECTED_SIZE, Workload

SIDES = (4, 8, 16, 32)
ROOT2 = math.sqrt(2)


def widths(load: Workload) -> list[int]:
    """The channels at each side."""
    return [max(load.width * FULL_WIDTH_TO // max(side, FULL_WIDTH_TO), 8) for side in SIDES]


class LowPass(nn.Module):
    """The filter (1, 3, 3, 1) on each channel."""

    kernel: Tensor

    def __init__(self, channels: int, stride: int, padding: int, doubles: bool = False, gain: float = 1) -> None:
        super().__init__()
        taps = torch.tensor([1.0, 3.0, 3.0, 1.0]) / 8
        self.register_buffer("kernel", gain * torch.outer(taps, taps).repeat(channels, 1, 1, 1))
        self.stride, self.padding, self.doubles = stride, padding, doubles

    def forward(self, x: Tensor) -> Tensor:
        if self.doubles:
            return F.conv_transpose2d(x, self.kernel, None, self.stride, self.padding, groups=len(self.kernel))
        return F.conv2d(x, self.kernel, None, self.stride, self.padding, groups=len(self.kernel))


def doubling(channels: int) -> LowPass:
    return LowPass(channels, 2, 1, doubles=True, gain=4)


class R3ganBlock(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        wide, leaky = 2 * width, nn.LeakyReLU(0.2, inplace=True)
        groups = wide // max(size for size in range(1, 17) if wide % size == 0)
        layers = [nn.Conv2d(width, wide, 1), leaky, nn.Conv2d(wide, wide, 3, padding=1, groups=groups), leaky]
        self.inner = nn.Sequential(*layers, nn.Conv2d(wide, width, 1, bias=False))

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(x, self.inner(x))


class Basis(nn.Module):
    def __init__(self, latent: int, width: int) -> None:
        super().__init__()
        self.maps, self.scales = nn.Parameter(torch.randn(width, 4, 4)), nn.Linear(latent, width, bias=False)

    def forward(self, latents: Tensor) -> Tensor:
        return torch.mul(self.maps, self.scales(latents)[:, :, None, None])


def r3gan_stages(channels: list[int], grows: bool) -> list[nn.Module]:
    layers: list[nn.Module] = [R3ganBlock(channels[0]) for _ in range(BLOCKS)]
    for inputs, outputs in pairwise(channels):
        entry = [nn.Conv2d(inputs, outputs, 1, bias=False)] if inputs != outputs else []
        layers += [*entry, doubling(outputs)] if grows else [LowPass(inputs, 2, 1), *entry]
        layers += [R3ganBlock(outputs) for _ in range(BLOCKS)]
    return layers


def r3gan_generator(load: Workload) -> nn.Module:
    output = nn.Conv2d(widths(load)[-1], 3, 1, bias=False)
    return nn.Sequential(Basis(load.latent, load.width), *r3gan_stages(widths(load), grows=True), output)


def r3gan_critic(load: Workload) -> nn.Module:
    stem, stages = nn.Conv2d(3, widths(load)[-1], 1, bias=False), r3gan_stages(widths(load)[::-1], grows=False)
    basis = nn.Conv2d(load.width, load.width, 4, groups=load.width, bias=False)
    return nn.Sequential(stem, *stages, basis, nn.Flatten(), nn.Linear(load.width, 1))


class Equalised(nn.Module):
    """A linear layer, or with a `kernel` a convolution."""

    def __init__(self, sizes: tuple[int, int], kernel: int = 0, stride: int = 1, bias: float | None = 0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(sizes[1], sizes[0], *([kernel] * 2 if kernel else [])))
        self.bias = None if bias is None else nn.Parameter(torch.full([sizes[1]], float(bias)))
        self.stride, self.padding = stride, kernel // 2 if stride == 1 else 0

    def forward(self, x: Tensor) -> Tensor:
        weight = self.weight / math.sqrt(self.weight[0].numel())
        if weight.dim() == 2:
            return F.linear(x, weight, self.bias)
        return F.conv2d(x, weight, self.bias, self.stride, self.padding)


class Activation(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return F.leaky_relu(x, 0.2, inplace=True) * ROOT2


class Modulated(nn.Module):
    def __init__(self, latent: int, inputs: int, outputs: int, doubles: bool) -> None:
        super().__init__()
        self.style, self.weight = Equalised((latent, inputs), bias=1), nn.Parameter(torch.randn(outputs, inputs, 3, 3))
        self.bias, self.strength = nn.Parameter(torch.zeros(outputs, 1, 1)), nn.Parameter(torch.zeros(()))
        self.blur = LowPass(outputs, 1, 1, gain=4) if doubles else None

    def forward(self, x: Tensor, styles: Tensor) -> Tensor:
        scales = self.style(styles)
        restoring = (scales.square() @ self.weight.square().sum((2, 3)).T + 1e-8).rsqrt()
        x = x * scales[:, :, None, None]
        if self.blur:
            x = self.blur(F.conv_transpose2d(x, self.weight.transpose(0, 1), stride=2))
        else:
            x = F.conv2d(x, self.weight, padding=1)
        noise = torch.randn(len(x), 1, *x.shape[2:], device=x.device) * self.strength
        return F.leaky_relu(torch.addcmul(noise, x, restoring[:, :, None, None]) + self.bias, 0.2) * ROOT2


class StyleStage(nn.Module):
    def __init__(self, latent: int, inputs: int | None, width: int) -> None:
        super().__init__()
        up = [] if inputs is None else [Modulated(latent, inputs, width, doubles=True)]
        self.layers = nn.ModuleList([*up, Modulated(latent, width, width, doubles=False)])
        self.style, self.to_image, self.double_image = (
            Equalised((latent, width), bias=1),
            Equalised((width, 3), 1),
            doubling(3),
        )

    def forward(self, x: Tensor, image: Tensor | None, styles: Tensor) -> tuple[Tensor, Tensor]:
        for layer in self.layers:
            x = layer(x, styles)
        part = self.to_image(x * self.style(styles)[:, :, None, None])
        return x, part if image is None else part + self.double_image(image)


class StyleGenerator(nn.Module):
    def __init__(self, load: Workload) -> None:
        super().__init__()
        square = (load.latent, load.latent)
        self.mapping = nn.Sequential(Equalised(square), Activation(), Equalised(square), Activation())
        self.start = nn.Parameter(torch.randn(1, load.width, 4, 4))
        sizes = zip([None, *widths(load)], widths(load), strict=False)
        self.stages = nn.ModuleList(StyleStage(load.latent, inputs, width) for inputs, width in sizes)

    def forward(self, latents: Tensor) -> Tensor | None:
        styles = self.mapping(latents * (latents.square().mean(1, keepdim=True) + 1e-8).rsqrt())
        x, image = self.start, None
        for stage in self.stages:
            x, image = stage(x, image, styles)
        return image


class StyleBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        down = [LowPass(inputs, 1, 2), Equalised((inputs, outputs), 3, 2), Activation()]
        self.inner = nn.Sequential(Equalised((inputs, inputs), 3), Activation(), *down)
        self.shortcut = nn.Sequential(LowPass(inputs, 2, 1), Equalised((inputs, outputs), 1, bias=None))

    def forward(self, x: Tensor) -> Tensor:
        return torch.add(self.inner(x), self.shortcut(x)) / ROOT2


class Spread(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        group = math.gcd(len(x), 4)
        spreads = (x.unflatten(0, (-1, group)).var(1, correction=0) + 1e-8).sqrt().mean((1, 2, 3))  # type: ignore[no-untyped-call]
        return torch.cat([x, spreads.repeat_interleave(group).view(-1, 1, 1, 1).expand(-1, 1, 4, 4)], 1)


def stylegan2_critic(load: Workload) -> nn.Module:
    channels, width = widths(load)[::-1], load.width
    layers = [Equalised((3, channels[0]), 1), Activation(), *(StyleBlock(*sizes) for sizes in pairwise(channels))]
    layers += [Spread(), Equalised((width + 1, width), 3), Activation(), nn.Flatten()]
    return nn.Sequential(*layers, Equalised((16 * width, width)), Activation(), Equalised((width, 1)))


def head(channels: list[int], side: int) -> nn.Module:
    reads_pixels = channels[0] == 3
    layers: list[nn.Module] = [] if reads_pixels else [nn.BatchNorm2d(channels[0], affine=False)]
    for index, (inputs, outputs) in enumerate(pairwise(channels)):
        kernel, stride = (4, 2) if side >> index >= 8 else (3, 1)
        layers.append(spectral_norm(nn.Conv2d(inputs, outputs, kernel, stride, 1, bias=reads_pixels)))
        layers += [nn.Identity() if reads_pixels else nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Flatten(2))


class Projected(nn.Module):
    """The ResNet has random weights, which take the same time."""

    def __init__(self, load: Workload) -> None:
        from torchvision.models import resnet18  # type: ignore[import-untyped]

        super().__init__()
        resnet, width = resnet18().eval().requires_grad_(False).to(load.device), load.width
        stem = nn.Sequential(resnet.conv1, resnet.bn1, resnet.relu, resnet.maxpool, resnet.layer1)
        # A tuple hides them from the optimizer.
        self.stages = (stem, resnet.layer2, resnet.layer3)
        self.heads = nn.ModuleList(
            head([64 << stage, width, width], PROJECTED_SIZE // 4 >> stage) for stage in range(3)
        )
        self.pixels, self.score = head([3, width // 2, width, width], 32), nn.Linear(width, 1)

    def forward(self, images: Tensor) -> Tensor:
        x, patches = F.interpolate(images, PROJECTED_SIZE, mode="bilinear"), [self.pixels(images)]
        for stage, own_head in zip(self.stages, self.heads, strict=True):
            x = stage(x)
            patches.append(own_head(x))
        scores: Tensor = self.score(torch.cat(patches, 2).transpose(1, 2))
        return scores


GENERATORS: dict[str, Callable[[Workload], nn.Module]] = {"r3gan": r3gan_generator, "stylegan2": StyleGenerator}
CRITICS: dict[str, Callable[[Workload], nn.Module]] = {
    "r3gan": r3gan_critic,
    "stylegan2": stylegan2_critic,
    "projected": Projected,
}
