"""Starts programs and measures them. It never imports PyTorch, since a child inherits its parent's peak memory."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent


@dataclass
class Cost:
    seconds: float
    peak_mib: float
    output: str


def parser(description: str | None) -> argparse.ArgumentParser:
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--ganzoo", type=Path, default=HERE.parent / "target/release/ganzoo", help="the binary")
    return options


def execute(command: Sequence[object], until: Callable[[int], bool] | None = None, poll: float = 0.1) -> Cost:
    """Runs a command to its end, or until `until`, which is given its process id, says that it has done enough."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start, enough = time.perf_counter(), False
        with subprocess.Popen([str(part) for part in command], stdout=output, stderr=messages) as child:
            while until and not os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if enough := until(child.pid):
                    child.kill()
                    break
                time.sleep(poll)
            _, status, usage = os.wait4(child.pid, 0)
            elapsed, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if child.returncode and not enough:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{messages.read()}")
        return Cost(elapsed, usage.ru_maxrss / 1024, output.read())


class Workshop:
    """Runs ganzoo in a scratch folder."""

    def __init__(self, binary: Path, folder: str) -> None:
        if not binary.is_file():
            sys.exit(f"{binary} is missing; run `make build`, or name it with --ganzoo")
        # Without cached bytecode, each baseline would spend ten seconds compiling PyTorch's source.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        self.binary, self.folder, self.count = binary.resolve(), Path(folder), 0

    def fresh(self, ending: str = "") -> Path:
        self.count += 1
        return self.folder / f"{self.count}{ending}"

    def ganzoo(self, *arguments: object) -> Cost:
        return execute([self.binary, *arguments])

    def start(self, command: str, spec: dict[str, Any], lines: int = 0, poll: float = 0.1) -> tuple[Path, Cost]:
        """Runs `train` or `compare` in a new folder, to its end or until it has logged this many lines."""
        run = self.fresh()
        until = (lambda _: len(log(run)) >= lines) if lines else None
        return run, execute([self.binary, command, self.spec_file(spec), "--out", run], until, poll)

    def spec_file(self, spec: dict[str, Any]) -> Path:
        path = self.fresh(".yaml")
        path.write_text(json.dumps(spec))
        return path

    def noise(self, *shape: int, shift: float = 0) -> Path:
        """A .npy file of Gaussian vectors or of random images."""
        path, random = self.fresh(".npy"), np.random.default_rng(self.count)
        if len(shape) == 2:
            np.save(path, random.standard_normal(shape, np.float32) + shift)
        else:
            np.save(path, random.integers(0, 256, shape, np.uint8))
        return path


def log(run: Path) -> list[dict[str, Any]]:
    """The whole lines that a run has logged so far."""
    path = run / "metrics.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def summary(run: Path) -> dict[str, Any]:
    return dict(json.loads((run / "summary.json").read_text()))


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|---" * len(names) + "|")
