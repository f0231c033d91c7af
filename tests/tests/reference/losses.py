"""Losses of scores, and of the critic's output vectors, from their published equations."""

import math

import torch
from torch.nn.functional import relu, softplus

# g and f*.
DIVERGENCES = {
    "kl": (lambda v: v, lambda t: (t - 1).exp()),
    "reverse-kl": (lambda v: -(-v).exp(), lambda t: -1 - (-t).log()),
    "pearson": (lambda v: v, lambda t: t**2 / 4 + t),
    "hellinger": (lambda v: 1 - (-v).exp(), lambda t: t / (1 - t)),
    "jensen-shannon": (lambda v: math.log(2) - softplus(-v), lambda t: -(2 - t.exp()).log()),
    "total-variation": (lambda v: v.tanh() / 2, lambda t: t),
}


def critic_loss(objective, r, f):
    """For real scores `[B]` and fake scores `[generators, B]`, without any constraint."""
    match objective["type"]:
        case "standard":
            return softplus(-r).mean() + softplus(f).mean()
        case "hinge":
            return relu(1 - r).mean() + relu(1 + f).mean()
        case "least-squares":
            return ((r - 1) ** 2).mean() / 2 + (f**2).mean() / 2
        case "relativistic" if objective["average"]:
            return softplus(f.mean() - r).mean() + softplus(f - r.mean()).mean()
        case "relativistic":
            return softplus(f - r).mean()
        case "f-gan":
            g, conjugate = DIVERGENCES[objective["divergence"]]
            return conjugate(g(f)).mean() - g(r).mean()
    return f.mean() - r.mean()


def generator_loss(objective, r, f):
    match objective["type"]:
        case "standard":
            return -softplus(f).mean() if objective["loss"] == "minimax" else softplus(-f).mean()
        case "least-squares":
            return ((f - 1) ** 2).mean() / 2
        case "relativistic":
            return critic_loss(objective, f, r)
        case "f-gan":
            return -DIVERGENCES[objective["divergence"]][0](f).mean()
    return -f.mean()


def squares(a, b):
    return (a[:, None] - b[None]).square().sum(2)


def kernel(objective, d2):
    return (-d2 / 2).exp() if objective["repulsive"] else sum((1 + d2 / (2 * a)) ** -a for a in (0.1, 1, 10))


def kernels(objective, a, b):
    linear = 0 if objective["repulsive"] else objective["linear"]
    return kernel(objective, squares(a, b)) + linear * a @ b.T


def off_diagonal(matrix):
    return matrix[~torch.eye(len(matrix), dtype=torch.bool)].mean()


def mmd2(objective, x, y):
    within = sum(off_diagonal(kernels(objective, side, side)) for side in (x, y))
    return within - 2 * kernels(objective, x, y).mean()


def repulsion(objective, x, y):
    bounded = squares(x, x).clamp(max=4), squares(y, y).clamp(min=0.25)
    return off_diagonal(kernel(objective, bounded[0])) - off_diagonal(kernel(objective, bounded[1]))


def partners(fakes):
    """Cramér GAN's second fake for each of `[generators, B, K]`."""
    count, batch, _ = fakes.shape
    return torch.stack([torch.stack([fakes[(g + b) % count, b - 1] for b in range(batch)]) for g in range(count)])


def moved(images, changes):
    """Each image mirrored or not, and then shifted over zeros."""
    results = []
    for image, (mirrored, down, right) in zip(images, changes.tolist(), strict=True):
        padded = torch.nn.functional.pad(image.flip(1) if mirrored else image, (0, 0, 8, 8, 8, 8))
        results.append(padded[8 - down :, 8 - right :][: image.shape[0], : image.shape[1]])
    return torch.stack(results)
