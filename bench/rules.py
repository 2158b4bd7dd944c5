"""Large indexes that are awkward on purpose: they name the programs that real calls run, in real words."""

import random
import re

from bench.data import DATA, source_code
from recall.model.columns import COLUMNS

_PROGRAMS = ("git", "git push", "git log", "go test", "gh pr", "npm run", "docker", "grep", "find", "mise run", "ls")
_EVERYDAY = [
    ("git commit", "command", "not ran go test|npm test|pnpm test|mix test since edited *.{go,ts,tsx,ex}"),
    ("git commit", "command", "branch main|master"),
    ("git push", "command", "not said push this turn"),
    ("git push", "command", "not ran mise run lint|npm run lint since edited *.{go,ts}"),
    ("npm", "command", "cwd web"),
    ("**/migrations/*", "path", "new"),
    ("*", "path", "failed go test|npm test 3 times"),
    ("done|fixed", "stop", "not ran go test|npm test since edited *.{go,ts}"),
]
"""These concern a large share of the recorded calls, as a project's real conditions would."""


def index_text(count: int, conditions: int = 0) -> str:
    """The 30 labelled command rules, then made-up ones of every kind. The last have conditions."""
    header, *rows = (DATA / "command-rules.tsv").read_text(encoding="utf-8").splitlines()
    words = sorted(set(re.findall(r"\b[a-z]{4,10}\b", source_code())))
    chance = random.Random(count)
    while len(rows) < count - conditions:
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
    for number in range(conditions):
        first, second = chance.sample(words, 2)
        made_up = [
            (f"{first} publish", "command", f"not ran {second} test since edited {first}/**/*.py"),
            (f"{chance.choice(_PROGRAMS)} --{first}", "command", f"branch {second}/* and not said {first} this turn"),
            (f"{first}/**/*.sql", "path", f"new and not read docs/{second}.md"),
            ("*", "stop", f"not ran make {first} since edited {second}.proto"),
        ]
        pattern, on, only_if = _EVERYDAY[number] if number < len(_EVERYDAY) else chance.choice(made_up)
        cells = {"pattern": pattern, "kind": "mistake", "rule": f"Mind {first}.", "on": on, "only_if": only_if}
        rows.append("\t".join(cells.get(name, "") for name in COLUMNS))
    return "\n".join(["\t".join(COLUMNS) if conditions else header, *rows[:count], ""])
