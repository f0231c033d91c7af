"""Answers a file of cases with plain PyTorch in f64: answer.py QUESTION ANSWER."""

import json
import sys
from collections import defaultdict

import torch
from game import Game
from safetensors import safe_open
from safetensors.torch import save_file


def optimizer_path(settings, inputs):
    weights = torch.zeros_like(inputs["gradients"][0], requires_grad=True)
    optimizer = getattr(torch.optim, settings["optimizer"])([weights], **settings["options"])
    fall = settings["schedule"]
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, fall["floor"], fall["end"])
    path = []
    for gradient in inputs["gradients"]:
        weights.grad = gradient
        optimizer.step()
        schedule.step()
        path.append(weights.detach().clone())
    return {"path": torch.stack(path)}


def updates(settings, inputs):
    spec = settings["spec"]
    results = Game(spec, inputs, "critic").update_critics() | Game(spec, inputs, "generator").update_generators()
    return results | (Game(spec, inputs, "generator").outputs() if settings["outputs"] else {})


def main(question, answer):
    torch.set_default_dtype(torch.float64)
    torch.set_num_threads(1)
    cases = defaultdict(dict)
    with safe_open(question, "pt") as file:
        settings, keys = file.metadata(), file.keys()
        for key in keys:
            case, name = key.split("/", 1)
            tensor = file.get_tensor(key)
            cases[case][name] = tensor.double() if tensor.is_floating_point() else tensor
    results = {}
    for case, inputs in cases.items():
        own = json.loads(settings[case])
        solve = updates if "spec" in own else optimizer_path
        results |= {f"{case}/{name}": value.detach().contiguous() for name, value in solve(own, inputs).items()}
    save_file(results, answer)


if __name__ == "__main__":
    main(*sys.argv[1:])
