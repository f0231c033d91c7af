"""Prints ArviZ's R-hat and bulk effective sample size for each set of chains in a JSON file."""

import json
import sys
from pathlib import Path

import arviz
import numpy as np

cases = [np.array(chains) for chains in json.loads(Path(sys.argv[1]).read_text())]
print(json.dumps([[float(arviz.rhat(chains)), float(arviz.ess(chains))] for chains in cases]))
