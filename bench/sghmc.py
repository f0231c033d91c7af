"""Preconditioned SGHMC for the baselines, during its burn-in."""

import math

import torch
from torch import Tensor
from workloads import SGHMC

MEMORY = 0.99


class Sghmc:
    def __init__(self, weights: list[Tensor], data_count: int, foreach: bool) -> None:
        self.weights, self.foreach = weights, foreach
        self.velocities = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.ones_like(weight) for weight in weights]
        self.prior = 1 / (data_count * SGHMC["prior_std"] ** 2)
        self.jitter = math.sqrt(2 * SGHMC["friction"] * SGHMC["lr"] * SGHMC["temperature"] / data_count)

    def zero_grad(self) -> None:
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        gradients = [weight.grad for weight in self.weights if weight.grad is not None]
        if self.foreach:
            return self.step_together(gradients)
        for weight, gradient, velocity, square in zip(
            self.weights, gradients, self.velocities, self.squares, strict=True
        ):
            gradient.add_(weight, alpha=self.prior)
            square.mul_(MEMORY).addcmul_(gradient, gradient, value=1 - MEMORY)
            root = square.sqrt().add_(SGHMC["damping"]).rsqrt_()
            kick = torch.randn_like(weight).mul_(self.jitter).addcmul_(gradient, root, value=-SGHMC["lr"])
            weight.add_(velocity.mul_(1 - SGHMC["friction"]).addcmul_(kick, root))

    def step_together(self, gradients: list[Tensor]) -> None:
        torch._foreach_add_(gradients, self.weights, alpha=self.prior)
        torch._foreach_mul_(self.squares, MEMORY)
        torch._foreach_addcmul_(self.squares, gradients, gradients, 1 - MEMORY)
        roots = torch._foreach_sqrt(self.squares)
        torch._foreach_add_(roots, SGHMC["damping"])
        torch._foreach_rsqrt_(roots)
        kicks = [torch.empty_like(weight).normal_(std=self.jitter) for weight in self.weights]
        torch._foreach_addcmul_(kicks, gradients, roots, -SGHMC["lr"])
        torch._foreach_mul_(self.velocities, 1 - SGHMC["friction"])
        torch._foreach_addcmul_(self.velocities, kicks, roots)
        torch._foreach_add_(self.weights, self.velocities)
