"""Every tool that the agent sees. Each is a thin front to a function of `recall.memory` or `recall.learning`."""

from recall.mcp.tool import Tool
from recall.mcp.tools import cards, findings, rules, searching, sessions

TOOLS = {
    tool.name: tool
    for module in (cards, searching, findings, sessions, rules)
    for tool in vars(module).values()
    if isinstance(tool, Tool)
}
