"""Checks a run's events, through TensorBoard's own reader, against its metrics.jsonl."""

import json
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

run = Path(sys.argv[1])
expected = defaultdict(list)
for line in map(json.loads, (run / "metrics.jsonl").read_text().splitlines()):
    for group, prefix in [("train", ""), ("fit", "fit/"), ("eval", "eval/")]:
        for name, value in line.get(group, {}).items():
            expected[prefix + name].append((line["step"], float(np.float32(value))))

events = EventAccumulator(str(run)).Reload()
found = {tag: [(event.step, event.value) for event in events.Scalars(tag)] for tag in events.Tags()["scalars"]}
assert found == expected, (found, expected)
assert {6, 12} <= {step for step, _ in found["critic/loss"]} & {step for step, _ in found["eval/modes"]}
