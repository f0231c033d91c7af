"""Writes random weights in the layout of the 2015 Inception network. They cost as much to run as the real ones."""

import sys
from unittest.mock import patch

import torch
from torch_fidelity.feature_extractor_inceptionv3 import FeatureExtractorInceptionV3  # type: ignore[import-untyped]

if __name__ == "__main__":
    path = sys.argv[1]
    # The network cannot be made without a file to load.
    torch.save({}, path)
    with patch.object(FeatureExtractorInceptionV3, "load_state_dict"):
        network = FeatureExtractorInceptionV3("inception", ["2048"], feature_extractor_weights_path=path)
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    torch.save(network.state_dict(), path)
