"""Times the MLP workloads in JAX, with the whole loop compiled by `lax.scan`. JSON in, JSON out, as in worker.py."""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from workloads import (
    BETAS,
    CLIP,
    CRITIC_STEPS,
    FEATURE_DECAY,
    HEAD_DECAY,
    MLP_LAYERS,
    PENALTY,
    RATE,
    RHO,
    SEEDS,
    SGHMC,
    Workload,
)

# Each layer's weight and bias. A generator's have the chain as their first axis.
Network = list[tuple[Array, Array]]
# The weights, the sampler's two tensors for each, and the count of updates.
Player = tuple[Network, Network, Network, Array]
# The critic, the generators, and Fisher GAN's multiplier.
State = tuple[Player, Player, Array]


def player(key: Array, sizes: list[int], chains: tuple[int, ...]) -> Player:
    def layer(key: Array, inputs: int, outputs: int) -> tuple[Array, Array]:
        numbers = jax.random.uniform(key, (*chains, inputs + 1, outputs), minval=-1) / inputs**0.5
        return numbers[..., :-1, :], numbers[..., -1:, :]

    weights = [layer(jax.random.fold_in(key, index), *shape) for index, shape in enumerate(pairwise(sizes))]
    zeros = jax.tree.map(jnp.zeros_like, weights)
    return weights, zeros, zeros, jnp.zeros(())


def forward(network: Network, x: Array) -> Array:
    for weight, bias in network[:-1]:
        x = jax.nn.leaky_relu(x @ weight + bias, 0.2)
    return x @ network[-1][0] + network[-1][1]


def adam(state: Player, gradient: Network) -> Player:
    weights, mean, square, count = state
    count += 1
    mean = jax.tree.map(lambda m, g: BETAS[0] * m + (1 - BETAS[0]) * g, mean, gradient)
    square = jax.tree.map(lambda v, g: BETAS[1] * v + (1 - BETAS[1]) * g * g, square, gradient)
    first, second = 1 - BETAS[0] ** count, 1 - BETAS[1] ** count
    weights = jax.tree.map(lambda w, m, v: w - RATE / first * m / (jnp.sqrt(v / second) + 1e-8), weights, mean, square)
    return weights, mean, square, count


def sghmc(state: Player, gradient: Network, key: Array, samples: int) -> Player:
    weights, velocity, square, count = state
    count += 1
    deviation = (2 * SGHMC["friction"] * SGHMC["lr"] * SGHMC["temperature"] / samples) ** 0.5
    leaves, tree = jax.tree.flatten(weights)
    noise = jax.tree.unflatten(
        tree, [jax.random.normal(jax.random.fold_in(key, i), w.shape) for i, w in enumerate(leaves)]
    )
    gradient = jax.tree.map(lambda g, w: g + w / (samples * SGHMC["prior_std"] ** 2), gradient, weights)
    square = jax.tree.map(lambda s, g: s + 0.01 / (1 - 0.99**count) * (g * g - s), square, gradient)

    def moved(v: Array, g: Array, s: Array, noise: Array) -> Array:
        root = jax.lax.rsqrt(jnp.sqrt(s) + SGHMC["damping"])
        push: Array = deviation * noise - SGHMC["lr"] * g * root
        return (1 - SGHMC["friction"]) * v + push * root

    velocity = jax.tree.map(moved, velocity, gradient, square, noise)
    return jax.tree.map(jnp.add, weights, velocity), velocity, square, count


def step(load: Workload, samples: Array, state: State, key: Array) -> tuple[State, None]:
    def fakes(generators: Network, key: Array) -> Array:
        chains = (load.generators,) if load.generators > 1 else ()
        return forward(generators, jax.random.normal(key, (*chains, load.batch, load.latent))).reshape(
            -1, samples.shape[1]
        )

    def move(state: Player, gradient: Network, key: Array) -> Player:
        return sghmc(state, gradient, key, len(samples)) if load.generators > 1 else adam(state, gradient)

    def critic_loss(critic: Network, real: Array, fake: Array, multiplier: Array, key: Array) -> tuple[Array, Array]:
        r, f = jnp.split(forward(critic, jnp.concatenate([real, fake])), [len(real)])
        if load.objective == "standard":
            return jax.nn.softplus(-r).mean() + jax.nn.softplus(f).mean(), multiplier
        loss = f.mean() - r.mean()
        if load.objective == "fisher":
            excess = ((r * r).mean() + (f * f).mean()) / 2 - 1
            return loss + (multiplier + RHO / 2 * excess) * excess, multiplier + RHO * excess
        if load.objective == "wgan-gp":
            between = real + jax.random.uniform(key, (len(real), 1)) * (fake - real)
            slopes = jnp.linalg.norm(jax.grad(lambda x: forward(critic, x).sum())(between), axis=1)
            loss += PENALTY * ((slopes - 1) ** 2).mean()
        return loss, multiplier

    def critic_update(state: State, key: Array) -> tuple[State, None]:
        (critic, generators, multiplier), keys = state, jax.random.split(key, 4)
        real = samples[jax.random.randint(keys[0], (load.batch,), 0, len(samples))]
        inputs = real, fakes(generators[0], keys[1]), multiplier, keys[2]
        gradient, multiplier = jax.grad(critic_loss, has_aux=True)(critic[0], *inputs)
        if load.objective == "fisher":
            decays = [(FEATURE_DECAY,) * 2] * MLP_LAYERS + [(HEAD_DECAY,) * 2]
            gradient = jax.tree.map(lambda g, w, decay: g + decay * w, gradient, critic[0], decays)
        critic = move(critic, gradient, keys[3])
        if load.objective == "wgan-clip":
            critic = (jax.tree.map(lambda w: jnp.clip(w, -CLIP, CLIP), critic[0]), *critic[1:])
        return (critic, generators, multiplier), None

    def generator_loss(generators: Network, critic: Network, key: Array) -> Array:
        f = forward(critic, fakes(generators, key))
        return (jax.nn.softplus(-f) if load.objective == "standard" else -f).sum() / load.batch

    keys = jax.random.split(key, load.critic_steps + 2)
    (critic, generators, multiplier), _ = jax.lax.scan(critic_update, state, keys[2:])
    generators = move(generators, jax.grad(generator_loss)(generators[0], critic[0], keys[0]), keys[1])
    return (critic, generators, multiplier), None


def start(load: Workload, columns: int, key: Array) -> State:
    hidden, (first, second) = [load.width] * MLP_LAYERS, jax.random.split(key)
    chains = (load.generators,) if load.generators > 1 else ()
    return (
        player(first, [columns, *hidden, 1], ()),
        player(second, [load.latent, *hidden, columns], chains),
        jnp.zeros(()),
    )


def loop(load: Workload, samples: Array, steps: int) -> Callable[[State, Array], State]:
    return lambda state, key: jax.lax.scan(partial(step, load, samples), state, jax.random.split(key, steps))[0]


def compare(load: Workload, samples: Array, steps: int) -> float:
    """Each objective is compiled once, which is timed, and then runs all of its seeds."""
    began = time.perf_counter()
    for run in map(load.with_objective, CRITIC_STEPS):
        whole = jax.jit(lambda key, run=run: loop(run, samples, steps)(start(run, samples.shape[1], key), key))
        jax.block_until_ready([whole(jax.random.key(seed)) for seed in range(SEEDS)])  # type: ignore[no-untyped-call]
    return time.perf_counter() - began


def measure(workload: dict[str, Any], data: str, steps: int, laps: int, compares: bool) -> dict[str, Any]:
    load, samples = Workload(**workload), jnp.asarray(np.load(data))
    if compares:
        return {"times": [compare(load, samples, steps)]}
    state, lap, times = start(load, samples.shape[1], jax.random.key(0)), jax.jit(loop(load, samples, steps)), []
    for index in range(laps + 1):
        began = time.perf_counter()
        state = jax.block_until_ready(lap(state, jax.random.key(index)))  # type: ignore[no-untyped-call]
        times.append((time.perf_counter() - began) / steps)
    if not all(jnp.isfinite(part).all() for part in jax.tree.leaves(state)):
        sys.exit("the JAX baseline diverged")
    critic, generators = (sum(part.size for part in jax.tree.leaves(own[0])) for own in state[:2])
    # The first lap compiles.
    return {"times": times[1:], "weights": {"generator": generators // load.generators, "critic": critic}}


if __name__ == "__main__":
    print(json.dumps(measure(**json.loads(sys.argv[1]))))
