"""`recall mcp`: the memory tools on the MCP SDK, and the resident hook beside them."""
