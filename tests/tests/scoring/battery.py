"""Writes the real images of the battery into a folder, from the data that scikit-learn ships.

`photos.npy` has random crops of its two photographs, and `digits.npy` its handwritten digits.
Each has a file of labels.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits, load_sample_images

folder, random = Path(sys.argv[1]), np.random.default_rng(0)
photographs = [Image.fromarray(pixels) for pixels in load_sample_images().images]
crops, labels = [], random.integers(2, size=600)
for label in labels:
    side = random.integers(120, 300)
    left, top = (random.integers(length - side) for length in photographs[label].size)
    crops.append(photographs[label].resize((32, 32), box=(left, top, left + side, top + side)))
digits = load_digits()
order = random.permutation(len(digits.images))
sets = {
    "photos": (np.stack(crops), labels),
    "digits": ((digits.images[order] * 15).astype("uint8"), digits.target[order]),
}
for name, (images, classes) in sets.items():
    np.save(folder / f"{name}.npy", images)
    np.save(folder / f"{name}-labels.npy", classes)
