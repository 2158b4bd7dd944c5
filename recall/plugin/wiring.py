"""hooks/hooks.json, from the table that `recall init` uses."""

import json

from recall.hosts.claude_code.wiring import Install, hook_groups


def hooks_file() -> str:
    groups = hook_groups(Install("python3", ("${CLAUDE_PLUGIN_ROOT}",), "main_in_plugin"))
    return json.dumps({"hooks": {event: [group] for event, group in groups.items()}}, indent=2) + "\n"
