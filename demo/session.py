"""`make demo`: a short made-up session, piped through the real hook scripts in a scratch project."""

import io
import json
import os
import subprocess
import sys
import tempfile
import textwrap
from itertools import count
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
SENTENCE = "Run `npm run check` before committing."
ROW = {"pattern": "git commit", "on": "command", "only_if": "not ran npm run check since edited *.ts", "mode": "pause"}


class Session:
    def __init__(self, folder: str) -> None:
        self.project = Path(folder, "project")
        self.project.mkdir()
        inherited = {name: value for name, value in os.environ.items() if "RECALL" not in name}
        own = {"RECALL_HOME": "user", "CLAUDE_CONFIG_DIR": "claude", "CLAUDE_PROJECT_DIR": "project"}
        own["RECALL_CLAUDE"] = "no-claude"
        self.environment = inherited | {name: os.path.join(folder, place) for name, place in own.items()}
        self.calls = count(1)

    def run(self, *arguments: str, text: str = "") -> str:
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, input=text, cwd=self.project, env=self.environment, encoding="utf-8")

    def recall(self, *arguments: str, text: str = "") -> str:
        return self.run("-m", "recall", "--root", ".", *arguments, text=text)

    def hook(self, script: str, event: str, **fields: object) -> str:
        """What the model would be told."""
        payload = {"hook_event_name": event, "session_id": "demo", "cwd": str(self.project), **fields}
        reply = json.loads(self.run(str(CLONE / "hooks" / script), text=json.dumps(payload)))
        output = reply.get("hookSpecificOutput", {})
        return str(output.get("additionalContext") or output.get("permissionDecisionReason") or "")

    def bash(self, title: str, *commands: str, error: str = "") -> None:
        """No command is run: the hooks are told of its start, and of its end unless it was paused."""
        print(f"\n{title}")
        for command in commands:
            print(f"  $ {command}")
            call = {"tool_use_id": f"call-{next(self.calls)}", "tool_name": "Bash", "tool_input": {"command": command}}
            told = self.hook("pre_tool_use.py", "PreToolUse", **call)
            if error:
                print(f"  {error}")
                told += self.hook("post_tool_use.py", "PostToolUseFailure", **call, error=error)
            elif "is paused" not in told:
                told += self.hook("post_tool_use.py", "PostToolUse", **call, tool_response={"stdout": ""})
        for line in (told or "(silence)").split("\n"):
            print(textwrap.fill(line, 110, initial_indent="  | ", subsequent_indent="  |   "))


def adopt(session: Session) -> None:
    """What the recall-adopt skill has an agent do."""
    print(f"CLAUDE.md says:\n  {SENTENCE}")
    statement = json.loads(session.recall("adopt", "--json"))["statements"][0]
    edit = {"path": "src/cart.ts"}
    draft = {
        "statement": statement["id"],
        "rule": SENTENCE,
        "rows": [ROW],
        "fires": [[edit, "git commit -m wip"]],
        "silent": [[edit, "npm run check", "git commit -m wip"]],
    }
    id = json.loads(session.recall("propose", "-", "--json", text=json.dumps(draft)))["id"]
    session.recall("review", "accept", id)
    rule = next(rule for rule in json.loads(session.recall("list", "--json")) if rule["id"] == id)
    print("\nAn agent's draft for it passes recall's checks and is accepted, as this row:")
    for column in ROW:
        print(f"  {column:<8} {rule[column]}")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    with tempfile.TemporaryDirectory() as folder:
        session = Session(folder)
        (session.project / "CLAUDE.md").write_text(f"# Shop\n\n- {SENTENCE}\n", encoding="utf-8")
        session.recall("init", "--pack", "starter")
        adopt(session)
        session.hook("session_start.py", "SessionStart", source="startup")
        edit, commit = "sed -i s/0.19/0.21/ src/cart.ts", "git commit -am 'Raise the tax'"
        session.bash("1. A pause. The agent edits and commits, and is stopped.", edit, commit)
        session.bash("2. The right way. It runs the check, and commits.", "npm run check", commit)
        session.bash("3. A note, from the starter pack. The call runs, and the model reads this.", "git commit -nm wip")
        session.bash("4. Dedup. That lesson is not shown twice in a session.", "git commit --no-verify -m more")
        lesson = "Install with pnpm; npm rewrites the lock file."
        session.recall("save-insight", "lessons_learned", lesson, "--trigger", "npm install")
        session.bash("5. No false alarm. This only mentions a command.", "echo 'never npm install'")
        session.bash("6. A memory that has just been saved with a trigger.", "npm i zod")
        in_use = "Error: listen EADDRINUSE: address already in use :::3000"
        session.bash("7. An error with a known fix.", "npm start", error=in_use)
        print("\nThe audit log:")
        for entry in json.loads(session.recall("log", "--json")):
            print(f"  {entry['event']:<19} {entry['mode']:<6} {entry['pattern']}")
        print(session.recall("daemon", "stop"), end="")


if __name__ == "__main__":
    main()
