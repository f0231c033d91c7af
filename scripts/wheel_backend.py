"""Builds the wheel with maturin, against the `torch` package that pip installs for the build."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import maturin
from maturin import get_requires_for_build_wheel, prepare_metadata_for_build_wheel

__all__ = ["build_wheel", "get_requires_for_build_wheel", "prepare_metadata_for_build_wheel"]

# From an environment's bin folder to its torch, for each Python that torch supports. pip deletes the build's own copy.
SEARCH_PATH = ":".join(
    f"$ORIGIN/../{lib}/python3.{minor}/{packages}/torch/lib"
    for minor in range(10, 15)
    for lib, packages in [("lib", "site-packages"), ("lib64", "site-packages"), ("lib", "dist-packages")]
)


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    torch = find_spec("torch")
    if torch is None or torch.origin is None:
        raise SystemExit("the build needs torch: install it, or leave out --no-build-isolation")
    os.environ.pop("LIBTORCH_USE_PYTORCH", None)
    os.environ.update(LIBTORCH=str(Path(torch.origin).parent), GANZOO_RPATH=SEARCH_PATH)
    # A checkout's own build links to another libtorch, and must not be replaced.
    os.environ.setdefault("CARGO_TARGET_DIR", str(Path("target/wheel").absolute()))
    return str(maturin.build_wheel(wheel_directory, config_settings, metadata_directory))
