"""Fails unless the real CUDA library has a ready-made kernel for each operation that is named."""

import sys

import torch

# libtorch compiles these through NVRTC at their first use, as it does most of `special_*`.
COMPILED = {"digamma", "erfc", "erfinv", "exp2", "gcd", "i0", "lcm", "lgamma", "polygamma", "prod", "sinc"}

assert len(sys.argv) > 50, "too few operations were counted"
for operation in sys.argv[1:]:
    name = operation.removeprefix("aten::").split(".")[0].rstrip("_")
    assert name not in COMPILED and not name.startswith("special_"), f"{operation} is compiled at run time"
    if torch.version.cuda:
        has_kernel = torch._C._dispatch_has_computed_kernel_for_dispatch_key(operation, "CUDA")
        assert has_kernel, f"{operation} has no CUDA kernel"
