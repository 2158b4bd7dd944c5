"""Claude Code's transcripts, as a stream of tool calls, typed prompts and compactions."""

from recall.hosts.transcripts.finding import find_transcripts, project_transcripts, transcripts_at
from recall.hosts.transcripts.reader import Bookmark, Reader
from recall.hosts.transcripts.steps import Call, Compaction, Outcome, Prompt, Step

__all__ = [
    "Bookmark",
    "Call",
    "Compaction",
    "Outcome",
    "Prompt",
    "Reader",
    "Step",
    "find_transcripts",
    "project_transcripts",
    "transcripts_at",
]
