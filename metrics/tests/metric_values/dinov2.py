"""Runs the DINOv2 of `transformers` on a few images that Pillow has resized, and saves their features in a folder."""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file
from sklearn.datasets import load_sample_images
from transformers import Dinov2Model

network = Dinov2Model.from_pretrained("facebook/dinov2-small", revision="ed25f3a31f01632728cabb09d1542f84ab7b0056")
photos = [Image.fromarray(pixels) for pixels in load_sample_images().images]
cases = {
    "exact": ([photo.resize((56, 56)) for photo in photos], 56),
    "grey": ([photo.resize((28, 28)).convert("L") for photo in photos], 56),
    "photo": ([photo.resize((320, 200)) for photo in photos], 224),
}
results = {}
for case, (images, size) in cases.items():
    resized = np.stack([image.convert("RGB").resize((size, size), Image.Resampling.BICUBIC) for image in images])
    pixels = torch.tensor((resized / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).float()
    results[f"{case}.images"] = torch.tensor(np.stack([np.atleast_3d(image) for image in images]))
    results[f"{case}.features"] = network(pixels.permute(0, 3, 1, 2)).pooler_output.detach().contiguous()
save_file(results, Path(sys.argv[1]) / "results.safetensors")
