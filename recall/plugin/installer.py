"""Installs the libraries that pyproject.toml names, in the background. Of several that start at once, one does."""

import os
import subprocess
import sys
import sysconfig
import tomllib
from contextlib import suppress
from pathlib import Path

from recall.plugin.environment import EXTRAS_VARIABLE, FAILED, LOG, READY, ROOT, Environment, recipe
from recall.project.atomic import replace_file
from recall.project.state import State

_LONGEST_SECONDS = 900


def main() -> None:
    with suppress(TimeoutError), State(Environment().path("state")).lock():
        if not (environment := Environment()).is_current():
            _install(environment)


def _install(environment: Environment) -> None:
    tag, made_from, failed = str(sys.implementation.cache_tag), recipe(), Path(environment.path(FAILED))
    places = dict.fromkeys(("base", "platbase"), environment.path(tag))
    python = os.path.join(sysconfig.get_path("scripts", "venv", places), "python" + ".exe" * (os.name == "nt"))
    with open(environment.path(LOG), "w", encoding="utf-8") as log:
        try:
            pip = [python, "-I", "-m", "pip", "install", "--no-input", *_requirements()]
            for command in ([sys.executable, "-I", "-m", "venv", environment.path(tag)], pip):
                subprocess.run(command, stdout=log, stderr=log, check=True, timeout=_LONGEST_SECONDS)
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            print(error, file=log)
            failed.touch()
            return
    lines = [python, sysconfig.get_path("purelib", "venv", places), tag, made_from]
    replace_file(environment.path(READY), os.fsencode("\n".join(lines)))
    failed.unlink(missing_ok=True)


def _requirements() -> list[str]:
    project = tomllib.loads(Path(ROOT, "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras, known = os.environ.get(EXTRAS_VARIABLE, "").replace(",", " ").split(), project["optional-dependencies"]
    if unknown := set(extras) - set(known):
        raise ValueError(f"{EXTRAS_VARIABLE} names {', '.join(unknown)}; the extras are semantic and postgres")
    return [*project["dependencies"], *(library for extra in extras for library in known[extra])]
