"""Runs each named export in out/ on latents.npy, and compares with what `ganzoo sample` wrote."""

import json
import sys

import numpy as np
import torch
from safetensors import safe_open

torch.set_num_threads(1)
latents = torch.from_numpy(np.load("latents.npy"))


def assert_same(found, expected, name):
    assert found.dtype == expected.dtype and found.shape == expected.shape, (name, found.dtype, found.shape)
    if expected.dtype == np.uint8:
        assert np.abs(found.astype(int) - expected).max(initial=0) <= 1, name
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5, err_msg=name)


def rebuilt_mlp(path):
    """The samples of an MLP with one hidden layer, from its named weights alone."""
    with safe_open(path, "pt") as file:
        weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        slope = json.loads(file.metadata()["generator"])["slope"]
    members = (latents[:, 0].abs() * 2**20).long() % len(weights["chains"])

    def layer(name, x):
        return x @ weights[f"{name}.weight"][members] + weights[f"{name}.bias"][members]

    output = layer("output", torch.nn.functional.leaky_relu(layer("hidden0", latents[:, None]), slope))[:, 0]
    return (output * weights["units.spread"] + weights["units.centre"]).float().numpy(), weights["chains"].tolist()


for name in sys.argv[1:]:
    expected, model = np.load(f"out/{name}.npy"), torch.jit.load(f"out/{name}.pt")
    assert expected.std(0).max() > (2 if expected.dtype == np.uint8 else 1e-3), f"{name} ignores its latents"
    inputs = [latents, torch.full([len(latents)], 2)] if name.endswith("conditional") else [latents]
    for count in (1, len(latents), 2, 0, 7):
        assert_same(model(*(part[:count] for part in inputs)).numpy(), expected[:count], name)

    if name.endswith("conditional"):
        mixed = model(latents, torch.arange(len(latents)) % 2 * 2).numpy()
        assert_same(mixed[1::2], expected[1::2], name)
        assert np.abs(mixed[::2].astype(int) - expected[::2]).max() > 1, f"{name} ignores its classes"

    if name in ("posterior", "chain"):
        samples, chains = rebuilt_mlp(f"out/{name}.safetensors")
        assert_same(samples, expected, name)
        assert set(chains) == ({1} if name == "chain" else {0, 1, 2}) and len(chains) > len(set(chains))
