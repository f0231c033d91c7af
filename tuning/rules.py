"""The part of an objective's `defaults.yaml` that the search writes."""

from pathlib import Path

import yaml
from kinds import Spec

ROOT = Path(__file__).resolve().parent.parent
MARK = "# The rules below are written by tuning/search.py.\n"


def write_rule(objective: str, when: Spec, settings: Spec) -> None:
    """Adds the rule, in place of any that the search wrote for the same condition."""
    path = ROOT / "objectives" / objective / "src/defaults.yaml"
    by_hand, _, searched = path.read_text().partition(MARK)
    rules = [rule for rule in yaml.safe_load(searched) or [] if rule["when"] != when]
    rules.append({"when": when, "set": settings})
    lines = sorted(f"- when: {inline(rule['when'])}\n  set: {inline(rule['set'])}\n" for rule in rules)
    path.write_text(f"{by_hand.strip()}\n\n{MARK}".lstrip() + "".join(lines))


def inline(value: Spec) -> str:
    return str(yaml.safe_dump(value, default_flow_style=True, sort_keys=False, width=1000)).strip()
