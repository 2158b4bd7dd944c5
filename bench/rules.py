"""Large indexes that are awkward on purpose: they name the programs that real calls run, in real words."""

import random
import re

from bench.data import DATA, source_code

_PROGRAMS = ("git", "git push", "git log", "go test", "gh pr", "npm run", "docker", "grep", "find", "mise run", "ls")


def index_text(count: int) -> str:
    """The 30 labelled command rules, then made-up ones of every kind."""
    header, *rows = (DATA / "command-rules.tsv").read_text(encoding="utf-8").splitlines()
    words = sorted(set(re.findall(r"\b[a-z]{4,10}\b", source_code())))
    chance = random.Random(count)
    while len(rows) < count:
        first, second = chance.sample(words, 2)
        pattern, on = chance.choice(
            [
                (f"{chance.choice(_PROGRAMS)} --{first}-{second}", "command"),
                (f"{first}-{second} deploy -f", "command"),
                (f"{first} {second}", "any"),
                (f"{first}_{second}", "any"),
                (f"{first}.{second}(", "content"),
                (f"{first}/**/*.{second}", "path,read"),
                (f"cannot {first} {second}", "error"),
            ]
        )
        rows.append(f"{pattern}\tmistake\tbench-{len(rows)}\tCheck {first} before {second}, as it broke once.\t{on}")
    return "\n".join([header, *rows[:count], ""])
