from itertools import count

from recall import learning
from recall.homes import find_project
from tests.transcripts import REJECTED, bash, call, session_file

_numbers = count()


def fails(command, error, **fields):
    return bash(command, f"Exit code 1\n{error}", failed=True, **fields)


def rejected(tool, tool_input, words):
    return call(tool, tool_input, REJECTED + words, failed=True)


def edit(path="src/a.py"):
    return call("Edit", {"file_path": path, "old_string": "a", "new_string": "b"})


def missing_flag(service="web"):
    wrong = f"shipit deploy {service}"
    return [*fails(wrong, "error: the option --env is required"), *bash(f"{wrong} --env staging")]


def project_of(world):
    return find_project(str(world.project))


def add_session(world, records):
    number = next(_numbers)
    time = f"2026-03-01T00:00:00.{number:06}Z"
    return session_file(world, f"session{number}", [{"timestamp": time, **record} for record in records])


def learned(world, *sessions):
    """What waits after these sessions, each a list of records."""
    for records in sessions:
        add_session(world, records)
    return learning.learn(project_of(world)).proposals


def triggers(proposals):
    return [(proposal.on, proposal.pattern, proposal.unless) for proposal in proposals]
