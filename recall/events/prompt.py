"""A prompt: its rules, as for any call; then the cards that bear on it, and now and then the pins again."""

import os

from recall.events import tool_call
from recall.events.indexes import current_index
from recall.hosts.claude_code.payloads import Payload
from recall.project.homes import Project
from recall.session import switches
from recall.session.faults import recorded


def handle(project: Project, payload: Payload) -> str:
    reply = tool_call.handle(project, payload)
    prompt = payload.action(project).prompt
    if not prompt or switches.off_files(project) or not (index := current_index(project)[0]).enabled:
        return reply
    manifest = index.manifest()
    files = manifest["files"]
    if files["cards"] != files["notebook"] or os.path.exists(files["cards"]):
        from recall.events.prompt_cards import with_cards

        with recorded(project.state, payload.event):
            return with_cards(reply, prompt, project, payload, manifest)
    return reply
