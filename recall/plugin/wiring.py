"""hooks/hooks.json, from the table that `recall init` uses."""

from recall.hosts.claude_code.wiring import settings_text
from recall.hosts.launch import Install


def hooks_file() -> str:
    return settings_text(Install("python3", ("${CLAUDE_PLUGIN_ROOT}",), "main_in_plugin"))
