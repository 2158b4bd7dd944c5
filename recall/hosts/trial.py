"""A made-up call against a made-up rule, to see whether a hook or the server really answers."""

import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from recall import environment
from recall.hosts.variables import PROJECT_VARIABLES
from recall.project.layout import STORE_URL_VARIABLE

LESSON = "It answers."
_WAIT_SECONDS = 30


class Output(NamedTuple):
    stdout: str
    complaint: str
    """The last line of standard error, or why the command did not finish."""


def run(command: Sequence[str], messages: Sequence[object], extra: Mapping[str, str] | None = None) -> Output:
    """Send one line of JSON for each message, in a scratch home that holds the rule."""
    data = "".join(json.dumps(message) + "\n" for message in messages).encode()
    with tempfile.TemporaryDirectory() as folder:
        variables = _scratch_environment(folder, {**environment.variables(), **(extra or {})})
        try:
            done = subprocess.run(
                command, input=data, env=variables, cwd=folder, capture_output=True, timeout=_WAIT_SECONDS
            )
        except subprocess.TimeoutExpired:
            return Output("", f"it was still running after {_WAIT_SECONDS} s")
        except (OSError, ValueError) as error:
            return Output("", str(error))
    return Output(done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace").strip().split("\n")[-1])


def _scratch_environment(folder: str, variables: dict[str, str]) -> dict[str, str]:
    Path(folder, "index").mkdir()
    Path(folder, ".git").mkdir()
    Path(folder, ".git", "HEAD").touch()
    Path(folder, "config.yaml").write_text("enabled: true\n")
    Path(folder, "index", "trial.tsv").write_text(f"trial --call\ttest\tdoctor\t{LESSON}\tcommand\t\t\tpause\n")
    kept = {name: value for name, value in variables.items() if not name.endswith(("RECALL_OFF", STORE_URL_VARIABLE))}
    return kept | {"RECALL_HOME": folder} | dict.fromkeys(PROJECT_VARIABLES.values(), folder)
