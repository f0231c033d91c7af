"""Trains and scores one setting of a pair, once."""

import hashlib
import json
import math
import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import geometric_mean

import yaml
from kinds import Kind, Spec, Task

# No reported result uses it.
SEED = 100


@dataclass(frozen=True)
class Setting:
    generator_rate: float
    critic_rate: float
    critic_steps: int

    def spec(self) -> Spec:
        return {
            "sampler": {"lr": self.generator_rate},
            "critic_sampler": {"lr": self.critic_rate},
            "train": {"critic_steps": self.critic_steps},
        }


class Trials:
    def __init__(self, binary: Path, folder: Path) -> None:
        self.binary, self.folder = binary, folder
        folder.mkdir(parents=True, exist_ok=True)
        # Every setting of a pair starts from the same resolved spec.
        self.check = cache(lambda spec: self.run("check", spec))

    def default(self, task: Task, pair: Spec) -> Setting | None:
        spec = self.resolved(task.spec | pair)
        if spec is None:
            return None
        return Setting(spec["sampler"]["lr"], spec["critic_sampler"]["lr"], spec["train"]["critic_steps"])

    def condition(self, kind: Kind, pair: Spec) -> Spec:
        """When a rule for this pair holds. A norm that is left out counts as the one that it will become."""
        when = kind.when | {"sampler": pair["sampler"]}
        if norm := when.get("critic.norm"):
            usual = self.resolved(kind.tasks[0].spec | pair | {"critic": "dcgan"})
            if usual and usual["critic"]["norm"] == norm:
                when["critic.norm"] = [None, norm]
        return when

    def loss(self, kind: Kind, pair: Spec, setting: Setting) -> float:
        """The geometric mean of the tasks' scores."""
        scores = []
        for task in kind.tasks:
            scores.append(max(self.score(task, pair, setting), task.good_enough))
            if math.isinf(scores[-1]):
                return math.inf
        return geometric_mean(scores)

    def score(self, task: Task, pair: Spec, setting: Setting) -> float:
        """It is infinite if the run diverges."""
        spec = self.resolved(task.spec | pair | {"seed": SEED})
        assert spec, "the pair was accepted on another task of this kind"
        for block, options in setting.spec().items():
            spec[block] |= options
        spec["train"]["checkpoint_every"] = "100%"
        spec["eval"] |= {"every": "100%", "metrics": [task.metric]}
        # Every setting is spelt out, so a changed default is a new trial.
        text = json.dumps(spec)
        record = self.folder / f"{hashlib.sha256(text.encode()).hexdigest()[:16]}.json"
        if not record.exists():
            with tempfile.TemporaryDirectory() as scratch:
                ran, path = self.run("train", text, "--out", f"{scratch}/run"), Path(scratch, "run/summary.json")
                summary = json.loads(path.read_text()) if path.exists() else {}
            if summary.get("status") not in ("ok", "diverged"):
                raise RuntimeError(ran.stderr)
            scores = summary["scores"] if summary["status"] == "ok" else {}
            record.write_text(json.dumps({"spec": spec, "scores": scores}))
        return float(json.loads(record.read_text())["scores"].get(task.score, math.inf))

    def resolved(self, spec: Spec) -> Spec | None:
        checked = self.check(json.dumps(spec))
        return None if checked.returncode else dict(yaml.safe_load(checked.stdout))

    def run(self, command: str, spec: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            print(spec, file=file, flush=True)
            environment = os.environ | {"OMP_NUM_THREADS": "1"}
            line = [str(self.binary), command, file.name, *arguments]
            return subprocess.run(line, capture_output=True, text=True, env=environment)
