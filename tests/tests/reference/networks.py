"""The networks as their papers describe them, for one chain. Only the weights' names and axes are ganzoo's."""

import torch
from recent import CRITICS, GENERATORS, leaky
from torch.nn import functional as F


class Network:
    def __init__(self, spec, weights):
        self.spec = spec
        self.weights = {name: tensor.clone().requires_grad_() for name, tensor in weights.items()}
        self.classes = None
        # Each batch norm's running statistics after its first batch.
        self.running = {}

    def weight(self, name):
        weight = self.weights[f"{name}.weight"]
        is_spectral = self.spec.get("norm") == "spectral"
        return weight / torch.linalg.matrix_norm(weight.flatten(1), 2) if is_spectral else weight

    def bias(self, name):
        bias = self.weights.get(f"{name}.bias")
        return None if bias is None else bias.flatten()

    def linear(self, name, x):
        return F.linear(x, self.weight(name).T, self.bias(name))

    def conv(self, name, x, stride=1, padding=1):
        return F.conv2d(x, self.weight(name).permute(0, 3, 1, 2), self.bias(name), stride, padding)

    def doubled(self, name, x, size):
        return F.conv_transpose2d(x, self.weight(name).permute(0, 3, 1, 2), None, 2, 1, [side % 2 for side in size])

    def repeated(self, name, x, size):
        """Each pixel 2 x 2 times, and then a 3 x 3 layer. An odd side gains its last line from the padding."""
        x = F.pad(F.interpolate(x, scale_factor=2), (0, size[1] % 2, 0, size[0] % 2))
        return F.conv2d(x, self.weight(name).permute(3, 0, 1, 2).flip(2, 3), None, 1, 1)

    def standardized(self, name, x):
        mean, variance = torch.zeros(x.shape[1]), torch.ones(x.shape[1])
        x = F.batch_norm(x, mean, variance, training=True)
        self.running.setdefault(name, torch.cat([mean, variance]))
        return x

    def norm(self, name, x):
        kind = self.spec["norm"]
        if kind in ("none", "spectral"):
            return x
        scale, bias = self.weights[f"{name}.scale"], self.weights[f"{name}.bias"]
        if kind == "conditional-batch":
            scale, bias = scale[self.classes], bias[self.classes]
        x = F.layer_norm(x, x.shape[1:]) if kind == "layer" else self.standardized(name, x)
        positions = (..., None, None) if x.dim() == 4 else ...
        return x * scale[positions] + bias[positions]

    def hidden(self, x):
        for index in range(len(self.spec["hidden"])):
            x = F.leaky_relu(self.norm(f"hidden{index}.norm", self.linear(f"hidden{index}", x)), 0.2)
        return x

    def extra_layers(self, x, rectifier):
        for index in range(self.spec["extra_layers"]):
            x = rectifier(self.norm(f"extra{index}.norm", self.conv(f"extra{index}", x)))
        return x

    def residual(self, name, x, up=lambda x: x, down=lambda x: x, first=False):
        inner = x if first else F.relu(self.norm(f"{name}.entry", x))
        inner = F.relu(self.norm(f"{name}.norm", self.conv(f"{name}.first", up(inner))))
        if f"{name}.shortcut.weight" in self.weights:
            x = down(self.conv(f"{name}.shortcut", up(x), padding=0))
        return x + down(self.conv(f"{name}.second", inner))


def halvings(height, width):
    """The image's size, and each half of it down to a shorter side of 4 to 7."""
    return [(height, width)] + (halvings(height // 2, width // 2) if min(height, width) >= 8 else [])


def generate(net, inputs, shape):
    """Samples `[N, D]` or `[N, H, W, C]`."""
    if net.spec["type"] == "mlp":
        output = net.linear("output", net.hidden(inputs))
        return output if len(shape) == 1 else output.tanh().view(-1, *shape)
    if net.spec["type"] in GENERATORS:
        return GENERATORS[net.spec["type"]](net, inputs, halvings(*shape[:2])).permute(0, 2, 3, 1)
    *sizes, smallest = halvings(*shape[:2])
    x = net.linear("project", inputs).view(len(inputs), *smallest, -1).permute(0, 3, 1, 2)
    if net.spec["type"] == "dcgan":
        x, is_nearest = F.relu(net.norm("project.norm", x)), net.spec["upsampling"] == "nearest"
        double = net.repeated if is_nearest else net.doubled
        for level in range(len(sizes) - 1, 0, -1):
            x = F.relu(net.norm(f"up{level}.norm", double(f"up{level}", x, sizes[level])))
        x = double("up0", net.extra_layers(x, F.relu), sizes[0])
        if is_nearest:
            x = 0.3 * net.conv("output", F.relu(net.norm("up0.norm", x)))
    else:
        for index, size in enumerate(reversed(sizes)):
            x = net.residual(f"block{index}", x, up=lambda x, size=size: F.interpolate(x, size))
        x = net.conv("output", F.relu(net.norm("output.norm", x)))
    return x.tanh().permute(0, 2, 3, 1)


def features(net, samples):
    if net.spec["type"] == "mlp":
        return net.hidden(samples.flatten(1))
    x, stages = samples.permute(0, 3, 1, 2), len(halvings(*samples.shape[1:3])) - 1
    if net.spec["type"] in CRITICS:
        return CRITICS[net.spec["type"]](net, x, stages)
    if net.spec["type"] == "resnet":
        shrinking = max(stages - 1, 1)
        for index in range(shrinking):
            x = net.residual(f"block{index}", x, down=lambda x: F.avg_pool2d(x, 2), first=index == 0)
        x = net.residual(f"block{shrinking + 1}", net.residual(f"block{shrinking}", x))
        return F.relu(x).mean((2, 3))
    if net.spec["type"] == "dcgan":
        x = net.extra_layers(leaky(net.conv("down0", x, 2)), leaky)
        for level in range(1, stages):
            x = leaky(net.norm(f"down{level}.norm", net.conv(f"down{level}", x, 2)))
    else:
        x = leaky(net.conv("conv0", x))
        for index in range(1, 9):
            # The last three are unpadded, unless the map is too small for a 3 x 3 filter.
            padded = index < 6 or (index < 8 and min(x.shape[2:]) < 3)
            x = net.conv(f"conv{index}", x, 2 if index in (2, 5) else 1, int(padded))
            x = leaky(net.norm(f"conv{index}.norm", x))
    return x.permute(0, 2, 3, 1).flatten(1)
