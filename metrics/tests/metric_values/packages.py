"""Writes pairs of feature sets to a safetensors file, and prints what other packages make of each pair."""

import contextlib
import json
import sys

import numpy as np
import torch
from prdc import compute_prdc
from safetensors.numpy import save_file
from scipy.spatial.distance import cdist, pdist
from torch_fidelity.metric_fid import fid_features_to_statistics, fid_statistics_to_metric
from torch_fidelity.metric_isc import isc_features_to_metric
from torch_fidelity.metric_kid import kid_features_to_metric

# The real count, the fake count and the width. They lie on both sides of a tile, and of the count of features.
SIZES = {"uneven": (1300, 2100, 24), "wide": (150, 120, 200), "small": (876, 876, 16)}
KID_SUBSETS = 3


def mmd(real: np.ndarray, fake: np.ndarray) -> float:
    within_real = pdist(real, "sqeuclidean")

    def kernel(squares: np.ndarray) -> float:
        return float(np.mean([np.exp(-squares / (2 * w * w * within_real.mean())).mean() for w in (0.05, 0.25, 1)]))

    return kernel(within_real) + kernel(pdist(fake, "sqeuclidean")) - 2 * kernel(cdist(real, fake, "sqeuclidean"))


def scores(real: np.ndarray, fake: np.ndarray) -> dict[str, float]:
    tensors = [torch.from_numpy(fake), torch.from_numpy(real)]
    statistics = [fid_features_to_statistics(tensor) for tensor in tensors]
    fewest = min(len(real), len(fake))
    size = 1000 if fewest > 1000 else fewest // 2
    kid = kid_features_to_metric(*tensors, kid_subsets=KID_SUBSETS, kid_subset_size=size, verbose=False)
    inception = isc_features_to_metric(tensors[0])
    with contextlib.redirect_stdout(sys.stderr):
        balls = compute_prdc(real, fake, 5)
    return {
        "fid": fid_statistics_to_metric(*statistics, False)["frechet_inception_distance"],
        "kid": kid["kernel_inception_distance_mean"],
        "kid_std": kid["kernel_inception_distance_std"],
        "is": inception["inception_score_mean"],
        "is_std": inception["inception_score_std"],
        "mmd": mmd(real, fake),
        **{name: float(value) for name, value in balls.items()},
    }


def main() -> None:
    random = np.random.default_rng(0)
    sets, expected = {}, {}
    for case, (real_count, fake_count, width) in SIZES.items():
        mixing = random.normal(size=(width, width)) / np.sqrt(width)
        real = np.maximum(random.normal(size=(real_count, width)) @ mixing, 0).astype(np.float32)
        fake = np.maximum(random.normal(0.2, 1.05, (fake_count, width)) @ mixing, 0).astype(np.float32)
        # A dead feature makes the covariance singular.
        real[:, 0] = 0
        sets |= {f"{case}.real": real, f"{case}.fake": fake}
        expected[case] = scores(real.astype(np.float64), fake.astype(np.float64))
    save_file(sets, sys.argv[1])
    print(json.dumps(expected))


if __name__ == "__main__":
    main()
