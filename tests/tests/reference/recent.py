"""R3GAN, StyleGAN2 and the projected critic, in the order of operations that their papers give."""

import functools
import math

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch.nn import functional as F

RESNET = {"repo_id": "timm/resnet18.a1_in1k", "revision": "491b427b45c94c7fb0e78b5474cc919aff584bbf"}


def leaky(x):
    return F.leaky_relu(x, 0.2)


def smooth(x, before, after, gain=1):
    """The filter (1, 3, 3, 1) along both axes, after padding them."""
    x = F.pad(x, (before, after[1], before, after[0]))
    for axis in (2, 3):
        x = x.unfold(axis, 4, 1) @ torch.tensor([1.0, 3.0, 3.0, 1.0]) / 8
    return gain * x


def halve(x):
    return smooth(x, 1, (1, 1))[:, :, ::2, ::2]


def double(x, size):
    spread = x.new_zeros(*x.shape[:2], *size)
    spread[:, :, : 2 * x.shape[2] : 2, : 2 * x.shape[3] : 2] = x
    return smooth(spread, 2, (1, 1), gain=4)


def pointwise(net, name, x, gain=1):
    return F.conv2d(x, gain * net.weights[f"{name}.weight"].T[:, :, None, None], net.bias(name))


def r3gan_stage(net, index, x, resample):
    name = f"stage{index}"
    if f"{name}.entry.weight" in net.weights:
        x = pointwise(net, f"{name}.entry", x)
    x = resample(x)
    for block in (f"{name}.block{block}" for block in range(net.spec["blocks"])):
        y, filters = leaky(pointwise(net, f"{block}.widen", x)), net.weights[f"{block}.grouped.weight"]
        groups = y.shape[1] // filters.shape[3]
        y = F.conv2d(y, filters.permute(0, 3, 1, 2), net.bias(f"{block}.grouped"), padding=1, groups=groups)
        x = x + pointwise(net, f"{block}.narrow", leaky(y))
    return x


def r3gan_generator(net, inputs, sizes):
    z, matrix = inputs[:, : net.spec["latent"]], net.weights["scales.weight"]
    if net.classes is not None:
        z = torch.cat([z, net.weights["embedding.weight"][net.classes]], 1)
        matrix = torch.cat([matrix, net.weights["class_scales.weight"]])
    x = net.weights["basis"].permute(2, 0, 1) * (z @ matrix)[:, :, None, None]
    for index, size in enumerate(reversed(sizes)):
        x = r3gan_stage(net, index, x, functools.partial(double, size=size) if index else torch.clone)
    return pointwise(net, "output", x)


def r3gan_critic(net, x, stages):
    x = pointwise(net, "input", x)
    for index in range(stages, -1, -1):
        x = r3gan_stage(net, index, x, halve if index < stages else torch.clone)
    return F.conv2d(x, net.weights["basis"].permute(2, 0, 1)[:, None], groups=x.shape[1]).flatten(1)


def equalised(weight, bias, x, rate=1):
    return x @ weight * rate / math.sqrt(len(weight)) + bias * rate


def dense(net, name, x):
    return equalised(net.weights[f"{name}.weight"], net.bias(name), x)


def activate(x):
    return leaky(x) * math.sqrt(2)


def styles_of(net, inputs):
    def normalised(x):
        return x / (x.square().mean(1, keepdim=True) + 1e-8).sqrt()

    x = normalised(inputs[:, : net.spec["latent"]])
    for index in range(net.spec["mapping_layers"]):
        weight = net.weights[f"mapping{index}.weight"]
        if index == 0 and net.classes is not None:
            x = torch.cat([x, normalised(net.weights["embedding.weight"][net.classes] + net.bias("embedding"))], 1)
            weight = torch.cat([weight, net.weights["class_mapping.weight"]])
        x = activate(equalised(weight, net.bias(f"mapping{index}"), x, rate=0.01))
    return x


def modulated(net, name, x, styles, size):
    """Each sample has a filter of its own."""
    outputs = []
    for maps, scales in zip(x, dense(net, f"{name}.style", styles), strict=True):
        filters = (net.weights[f"{name}.weight"] * scales).permute(0, 3, 1, 2)
        filters = filters / (filters.square().sum((1, 2, 3), keepdim=True) + 1e-8).sqrt()
        if maps.shape[1:] == size:
            outputs.append(F.conv2d(maps[None], filters, padding=1))
        else:
            larger = F.conv_transpose2d(maps[None], filters.transpose(0, 1).flip(2, 3), stride=2)
            outputs.append(smooth(larger, 1, [1 + side % 2 for side in size], gain=4))
    noise = net.noise(name) * net.weights[f"{name}.noise_strength"]
    return activate(torch.cat(outputs) + noise + net.weights[f"{name}.bias"])


def stylegan2_generator(net, inputs, sizes):
    styles, image = styles_of(net, inputs), 0
    x = net.weights["start"].permute(2, 0, 1).expand(len(inputs), -1, -1, -1)
    for index, size in enumerate(reversed(sizes)):
        if index:
            x, image = modulated(net, f"stage{index}.up", x, styles, size), double(image, size)
        x = modulated(net, f"stage{index}.conv", x, styles, size)
        scales = dense(net, f"stage{index}.image.style", styles) / math.sqrt(x.shape[1])
        image = image + pointwise(net, f"stage{index}.image", x * scales[:, :, None, None])
    return image


def stylegan2_critic(net, x, stages):
    def conv(name, x, stride=1, padding=1):
        filters = net.weights[f"{name}.weight"].permute(0, 3, 1, 2)
        return activate(F.conv2d(x, filters / math.sqrt(filters[0].numel()), net.bias(name), stride, padding))

    x = activate(pointwise(net, "input", x, x.shape[1] ** -0.5))
    for name in (f"stage{index}" for index in range(stages, 0, -1)):
        y = conv(f"{name}.down", smooth(conv(f"{name}.first", x), 2, (2, 2)), 2, 0)
        if net.spec["residual"]:
            y = (y + pointwise(net, f"{name}.shortcut", halve(x), x.shape[1] ** -0.5)) / math.sqrt(2)
        x = y
    if net.spec["group"] > 1:
        spreads = [(group.var(0, correction=0) + 1e-8).sqrt().mean() for group in x.split(net.spec["group"])]
        channel = torch.stack(spreads).repeat_interleave(net.spec["group"]).view(-1, 1, 1, 1)
        x = torch.cat([x, channel.expand(-1, 1, *x.shape[2:])], 1)
    hidden = activate(dense(net, "hidden", conv("conv", x).permute(0, 2, 3, 1).flatten(1)))
    return hidden / math.sqrt(hidden.shape[1])


@functools.cache
def resnet_weights():
    path = hf_hub_download(filename="model.safetensors", local_files_only=True, **RESNET)
    return {name: tensor.double() for name, tensor in load_file(path).items()}


def resnet_stages(x, count):
    def layer(x, conv, norm, stride=1):
        weights = resnet_weights()
        x = F.conv2d(x, weights[f"{conv}.weight"], None, stride, weights[f"{conv}.weight"].shape[2] // 2)
        return F.batch_norm(x, *(weights[f"{norm}.{it}"] for it in ("running_mean", "running_var", "weight", "bias")))

    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[:, :, None, None]
    x = F.max_pool2d(layer(((x + 1) / 2 - mean) / deviation, "conv1", "bn1", 2).relu(), 3, 2, 1)
    for stage in range(1, count + 1):
        for name, stride in ((f"layer{stage}.0", min(stage, 2)), (f"layer{stage}.1", 1)):
            y = layer(layer(x, f"{name}.conv1", f"{name}.bn1", stride).relu(), f"{name}.conv2", f"{name}.bn2")
            x = (y + (layer(x, f"{name}.downsample.0", f"{name}.downsample.1", 2) if stride == 2 else x)).relu()
        yield x


def zoomed(images, size, zoom, draws):
    """`draws` are uniform: each image's scale, then its shifts across and down."""
    scale, across, down = ((draws[0] - 0.5) * 2 * zoom).exp(), draws[1] - 0.5, draws[2] - 0.5
    rows = [scale, 0 * scale, 2 * across / images.shape[3], 0 * scale, scale, 2 * down / images.shape[2]]
    grid = F.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), [*images.shape[:2], *size], align_corners=False)
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)


def projected_stages(net, images):
    shorter = min(images.shape[2:])
    size = [side * max(shorter, net.spec["size"]) // shorter for side in images.shape[2:]]
    if net.spec["zoom"]:
        return resnet_stages(zoomed(images, size, net.spec["zoom"], net.views(images)), net.spec["stages"])
    return resnet_stages(F.interpolate(images, size, mode="bilinear"), net.spec["stages"])


def frozen_features(net, images):
    """Before any real sample has moved the running mean from 0, and the variance from 1."""
    pooled = [F.avg_pool2d(x, max(min(x.shape[2:]) // 4, 1)).flatten(1) for x in projected_stages(net, images)]
    return torch.cat([x / math.sqrt(1.001 * x.shape[1] * len(pooled)) for x in pooled], 1)


def projected_critic(net, images, _):
    patches = []
    for head, x in [*((f"stage{i}", x) for i, x in enumerate(projected_stages(net, images))), ("pixels", images)]:
        if head != "pixels" and net.spec["norm"] == "batch":
            x = net.standardized(f"{head}.entry", x)
        for name in [f"{head}.conv{index}" for index in range(9) if f"{head}.conv{index}.weight" in net.weights]:
            filters = net.weights[f"{name}.weight"].permute(0, 3, 1, 2)
            filters = filters / torch.linalg.matrix_norm(filters.flatten(1), 2)
            x = F.conv2d(x, filters, net.bias(name), 2 if min(x.shape[2:]) >= 8 else 1, 1)
            x = leaky(x if head == "pixels" else net.norm(f"{name}.norm", x))
        patches += [x.flatten(2).transpose(1, 2)] * (net.spec["pixels"] if head == "pixels" else 1)
    return torch.cat(patches, 1)


GENERATORS = {"r3gan": r3gan_generator, "stylegan2": stylegan2_generator}
CRITICS = {"r3gan": r3gan_critic, "stylegan2": stylegan2_critic, "projected": projected_critic}
