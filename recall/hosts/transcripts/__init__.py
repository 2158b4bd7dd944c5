"""The transcripts of every host, as a stream of tool calls, typed prompts, compactions and ends of turns."""

from recall.hosts.transcripts.finding import find_transcripts, project_transcripts, transcripts_at
from recall.hosts.transcripts.reader import Bookmark, Reader
from recall.hosts.transcripts.steps import Call, Compaction, Outcome, Prompt, SlashCommand, Step, Stop

__all__ = [
    "Bookmark",
    "Call",
    "Compaction",
    "Outcome",
    "Prompt",
    "Reader",
    "SlashCommand",
    "Step",
    "Stop",
    "find_transcripts",
    "project_transcripts",
    "transcripts_at",
]
