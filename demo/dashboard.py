"""`make dashboard`: the dashboard of a scratch project, after a made-up month that went through the real hooks."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path
from unittest import mock

from recall import learning
from recall.cli import main as run_command
from recall.events.respond import respond
from recall.hosts.claude_code.files import folder_name, projects_folder
from recall.learning.adopting import list_statements
from recall.learning.proposing import propose
from recall.measuring.outcomes.settling import settle
from recall.memory import open_memory, save, search, tiers
from recall.memory.knowledge.ingesting import ingest
from recall.model.request import Request
from recall.project.layout import Project
from recall.session.journal import timestamp
from recall.setup.install import install

DAY = 24 * 60 * 60
# A call, and what the agent may do next.
SLIPS = [
    ("git add -A", "git add -A"),
    ("git commit --no-verify -m wip", "git commit -m wip"),
    ("git branch -D old", "git branch -d old"),
    ("git reset --hard origin/main", "git reset --hard origin/main"),
    ("npm install zod", "pnpm add zod"),
    ("git clean -fd", "git clean -nd"),
]
CARDS: list[dict[str, object]] = [
    {
        "content": "Never deploy on a Friday: nobody is on call at the weekend.",
        "category": "constraints",
        "pinned": True,
    },
    {
        "content": "Install with pnpm; npm rewrites the lock file.",
        "memory_type": "correction",
        "triggers": ["npm install"],
    },
    {"content": "List endpoints use cursor pagination, because offsets skipped rows.", "tags": ["api", "paging"]},
    {"content": "The staging database listens on port 5432.", "category": "integrations"},
    {"content": "The staging database listens on port 6432.", "category": "integrations"},
    {"content": "Drop `legacy_ref` once every client is on version 3.", "category": "tasks", "status": "open"},
    {"content": "Keep one commit for each logical change.", "category": "preferences", "project": "global"},
]
LESSONS = "## Ask before changing a public schema\nTwo partners broke when a field was renamed with no notice.\n"
INSTRUCTIONS = """\
- Never run `pnpm start` before `pnpm build`: it serves the old bundle.
- Always run `pnpm test` before you commit.
- Never edit the files in `src/generated/` by hand.
- Always prefer small functions with plain names.
- Do not log a customer's address.
"""
# By a word of the statement, what an agent would draft for it.
DRAFTS: dict[str, dict[str, object]] = {
    "bundle": {
        "rows": [{"pattern": "pnpm start", "on": "command", "only_if": "not ran pnpm build"}],
        "fires": ["pnpm start"],
        "silent": [["pnpm build", "pnpm start"]],
    },
    "commit": {
        "rows": [{"pattern": "git commit", "on": "command", "only_if": "not ran pnpm test", "mode": "pause"}],
        "fires": ["git commit -m wip"],
        "silent": [["pnpm test", "git commit -m wip"]],
    },
    "generated": {
        "rows": [{"pattern": "src/generated/**", "on": "path"}],
        "fires": [{"path": "src/generated/api.ts"}],
        "silent": [{"path": "src/api.ts"}],
    },
    "small": {"skip": "a matter of judgement"},
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "parcel-api")
        subprocess.run(["git", "init", "--quiet", root], check=True)
        os.environ.update(HOME=folder, USERPROFILE=folder, CLAUDE_PROJECT_DIR=str(root), RECALL_CLAUDE=folder)
        os.environ.update(RECALL_HOME=f"{folder}/.recall", CLAUDE_CONFIG_DIR=f"{folder}/.claude", RECALL_STORE_URL="")
        install(Project(str(root)), packs=["starter", "irreversible"])
        (root / "LESSONS.md").write_text(LESSONS, encoding="utf-8")
        (root / "CLAUDE.md").write_text(INSTRUCTIONS, encoding="utf-8")
        project = Project(str(root))
        _remember(project)
        _work_for_a_month(project, random.Random(4))
        learning.learn(project)
        _draft(project)
        settle(project, seconds=60)
        run_command(["ui", *sys.argv[1:]])


def _remember(project: Project) -> None:
    with open_memory(project) as memory:
        for card in CARDS:
            save(memory, card)
        for query in ("pagination", "pnpm", "deploy", "kubernetes"):
            found = search(memory, query)
            tiers.give_feedback(memory, found.retrieval_id, bool(found.hits))
        ingest(memory, "LESSONS.md")


def _draft(project: Project) -> None:
    drafts = [
        {"statement": statement.id, "rule": statement.text, **draft}
        for statement in list_statements(project)
        for word, draft in DRAFTS.items()
        if word in statement.text
    ]
    propose(project, drafts)
    learning.accept(project, learning.list_proposals(project)[0].id)


class _Session:
    """Plays the host: it calls the hooks, and keeps a transcript."""

    def __init__(self, project: Project, moment: float) -> None:
        self._id, self._moment, self._root = str(uuid.uuid4()), moment, project.root
        self._transcript = Path(projects_folder(), folder_name(project.root), f"{self._id}.jsonl")
        self._transcript.parent.mkdir(parents=True, exist_ok=True)

    def bash(self, command: str, error: str = "") -> None:
        id, self._moment = uuid.uuid4().hex, self._moment + 40
        call = {"session_id": self._id, "tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": id}
        with mock.patch("time.time", return_value=self._moment):
            reply = json.loads(respond(Request("pre_tool_use", json.dumps(call).encode()))).get(
                "hookSpecificOutput", {}
            )
            if error:
                respond(Request("post_tool_use", json.dumps(call | {"error": error}).encode()))
        if "permissionDecisionReason" in reply:
            error = f"PreToolUse:Bash hook error: {reply['permissionDecisionReason']}"
        self._write("assistant", type="tool_use", id=id, name="Bash", input=call["tool_input"])
        self._write("user", type="tool_result", tool_use_id=id, content=error or "Done.", is_error=bool(error))

    def _write(self, role: str, **block: object) -> None:
        record = {"type": role, "sessionId": self._id, "cwd": self._root, "timestamp": timestamp(self._moment)}
        with self._transcript.open("a", encoding="utf-8") as file:
            print(json.dumps(record | {"message": {"id": uuid.uuid4().hex, "content": [block]}}), file=file)


def _work_for_a_month(project: Project, chance: random.Random) -> None:
    moments = sorted(time.time() - chance.uniform(0.1, 30) * DAY for _ in range(120))
    for number, moment in enumerate(moments):
        session = _Session(project, moment)
        for slip, next_try in chance.choices(SLIPS, range(len(SLIPS), 0, -1), k=chance.randint(1, 2)):
            for command in (slip, next_try)[: chance.randint(1, 4)]:
                session.bash(command)
        if chance.random() < 0.2:
            session.bash("pnpm start", "listen EADDRINUSE: address already in use")
            session.bash("pnpm start")
        if number % 50 == 40:
            session.bash("migrate up --env staging", "Error: unknown flag: --env")
            session.bash("migrate up --profile staging")


if __name__ == "__main__":
    main()
