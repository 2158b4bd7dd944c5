"""Plays the host's part in this process: calls the hooks, and writes the transcript if asked to."""

from itertools import count

from recall.events.respond import respond
from recall.measuring.outcomes.settling import settle
from recall.measuring.stats import read_stats, shown_in
from recall.model.request import Request
from recall.project.layout import Project
from tests import transcripts
from tests.world import SCRIPT_OF

_numbers = count()


def sh(command, output="", failed=False):
    return "Bash", {"command": command}, output, failed


class Actor:
    def __init__(self, world, session="s1", writes_transcript=True):
        self.world, self.session, self.writes_transcript = world, session, writes_transcript
        self.project = Project(str(world.project))

    def hook(self, event, **fields):
        return respond(Request(SCRIPT_OF[event], self.world.payload(event, session_id=self.session, **fields)))

    def reply(self, *calls, agent=None):
        """Calls that the model sends together."""
        reply = f"msg_a{next(_numbers)}"
        for tool, tool_input, output, failed in calls:
            id = f"toolu_a{next(_numbers)}"
            fields = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": id, "agent_id": agent}
            if '"deny"' in self.hook("PreToolUse", **fields):
                output, failed = f"PreToolUse:{tool} hook error: RECALL", True
            elif failed:
                self.hook("PostToolUseFailure", error=output, **fields)
            else:
                self.hook("PostToolUse", tool_response={"stdout": output}, **fields)
            self._write(transcripts.call(tool, tool_input, output, failed, id, reply), agent)

    def play(self, *turns):
        """Each turn is a command, a call, or a list of them for one reply."""
        for turn in turns:
            calls = turn if isinstance(turn, list) else [turn]
            self.reply(*(sh(call) if isinstance(call, str) else call for call in calls))
        return self

    def compact(self):
        self._write(transcripts.compacted(), None)
        self.hook("SessionStart", source="compact")
        return self

    def outcomes(self):
        assert settle(self.project, seconds=60)
        return [shown["outcome"] for shown in shown_in(self.project, self.session)]

    def stats(self):
        assert settle(self.project, seconds=60)
        return read_stats(self.project)

    def _write(self, records, agent):
        if self.writes_transcript:
            name = f"{self.session}/subagents/agent-{agent}" if agent else self.session
            transcripts.session_file(self.world, name, records)
