"""Runs PyTorch's Inception networks on a few images, and saves their features and logits in a folder.

`networks.py FOLDER` first makes random weights for the 2015 network, in each form of file.
`networks.py FOLDER torchvision` runs torchvision's network, with the weights that ganzoo has downloaded.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from unittest import mock

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file, save_file
from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3
from torchvision.models import inception_v3
from torchvision.transforms.functional import normalize, resize

Network = Callable[[torch.Tensor], tuple[torch.Tensor, torch.Tensor]]
SHAPES = {"grey": (2, 28, 28, 1), "large": (1, 310, 400, 3)}


def network_of_2015(folder: Path) -> Network:
    with mock.patch("torch.load"), mock.patch.object(torch.nn.Module, "load_state_dict"):
        network = FeatureExtractorInceptionV3("", ["2048", "logits_unbiased"], feature_extractor_weights_path="")
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
        if isinstance(layer, torch.nn.BatchNorm2d):
            for name, low in {"weight": 0.8, "running_var": 0.8, "bias": -0.2, "running_mean": -0.2}.items():
                getattr(layer, name).uniform_(low, low + 0.4)
    weights = network.state_dict()
    torch.save(weights, folder / "zip.pth")
    torch.save(weights, folder / "legacy.pth", _use_new_zipfile_serialization=False)
    save_file(weights, folder / "weights.safetensors")
    return lambda images: network(images)


def torchvision_network() -> Network:
    commit = "393d84cc85c467d8fbc0dc81a65c04e87a32572c"
    weights = hf_hub_download("timm/inception_v3.tv_in1k", "model.safetensors", revision=commit, local_files_only=True)
    network = inception_v3(aux_logits=False, transform_input=True, init_weights=False).eval()
    network.load_state_dict({name: it for name, it in load_file(weights).items() if "AuxLogits" not in name})
    classifier, network.fc = network.fc, torch.nn.Identity()

    def run(images: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = network(normalize(resize(images / 255, [299, 299]), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]))
        return features, classifier(features)

    return run


@torch.no_grad()
def main() -> None:
    torch.manual_seed(0)
    folder = Path(sys.argv[1])
    network = torchvision_network() if len(sys.argv) > 2 else network_of_2015(folder)
    results = {}
    for case, shape in SHAPES.items():
        images = torch.randint(256, shape, dtype=torch.uint8)
        features, logits = network(images.permute(0, 3, 1, 2).expand(-1, 3, -1, -1))
        results |= {f"{case}.images": images, f"{case}.features": features, f"{case}.logits": logits}
    save_file(results, folder / "results.safetensors")


if __name__ == "__main__":
    main()
