"""Writes transcripts in the host's shape."""

import json
from itertools import count

from recall.hosts.claude_code.files import folder_name

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
_numbers = count()


def use(tool, tool_input, id=None, reply=None, **fields):
    block = {"type": "tool_use", "id": id or f"toolu_t{next(_numbers)}", "name": tool, "input": tool_input}
    return {"type": "assistant", "message": {"id": reply or f"msg_{next(_numbers)}", "content": [block]}, **fields}


def result(id, content="", failed=False, **fields):
    block = {"type": "tool_result", "tool_use_id": id, "content": content, **({"is_error": True} if failed else {})}
    return {"type": "user", "message": {"content": [block]}, **fields}


def call(tool, tool_input, output="", failed=False, id=None, reply=None, **fields):
    id = id or f"toolu_t{next(_numbers)}"
    return [use(tool, tool_input, id, reply, **fields), result(id, output, failed, **fields)]


def bash(command, output="", failed=False, **fields):
    return call("Bash", {"command": command}, output, failed, **fields)


def said(content, **fields):
    return {"type": "user", "uuid": f"uuid-{next(_numbers)}", "message": {"content": content}, **fields}


def compacted(**fields):
    return {"type": "system", "subtype": "compact_boundary", "uuid": f"uuid-{next(_numbers)}", **fields}


def append(path, *records, **shared):
    """Each of `records` is a record, a list of them, or a line's bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        for record in (item for group in records for item in (group if isinstance(group, list) else [group])):
            file.write(record if isinstance(record, bytes) else json.dumps(shared | record).encode() + b"\n")
    return path


def session_file(world, session, *records, cwd=None):
    """A transcript where the host would keep it for a session launched in `cwd`."""
    cwd = str(cwd or world.project)
    path = world.home / ".claude/projects" / folder_name(cwd) / f"{session}.jsonl"
    return append(path, *records, sessionId=session.partition("/")[0], cwd=cwd)
