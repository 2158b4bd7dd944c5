from bench.precision import index_of, matching
from recall.sources.rules import make_rule


def fires(pattern, on, payload, wrappers=(), **cells):
    rule = make_rule({"pattern": pattern, "rule": "The lesson.", "on": on, **cells})
    return bool(matching(index_of([rule], wrappers), {"cwd": "/project", **payload}))


def call(tool, **fields):
    return {"tool_name": tool, "tool_input": fields}
