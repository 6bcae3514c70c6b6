"""Adapt a SARIF report, in place, to GitHub code scanning."""

# ruff: noqa: TID251

import json
import os
import re
import sys
from pathlib import Path

report = Path(sys.argv[1])
log = json.loads(report.read_bytes())
[run] = log["runs"]

# Code scanning does not read `suppressions`, and would open an alert for everything that the baseline accepts.
run["results"] = [result for result in run["results"] if not result.get("suppressions")]

# The runner keeps an action in _actions/OWNER/NAME/REF.
origin = re.search(r"/_actions/([^/]+/[^/]+)/(.+)", Path(os.environ["GITHUB_ACTION_PATH"]).as_posix())
for rule in run["tool"]["driver"]["rules"]:
    if origin and rule["properties"]["builtIn"]:
        rule["helpUri"] = f"{os.environ['GITHUB_SERVER_URL']}/{origin[1]}/blob/{origin[2]}/docs/rules.md#{rule['name']}"

report.write_text(json.dumps(log), "utf-8")
