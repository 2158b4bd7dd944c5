import pytest

from recall.model.rule import Rule
from recall.sources.breadth import why_too_broad

BROAD = {
    "any": ["e", "rm", "git", "the", "test", "Error", "import", "--"],
    "command": ["git", "ls", "*", "git *", "cd"],
    "content": ["=", "if", "return", "self"],
    "path": ["*", "**", "**/*", "*.*"],
    "read": ["**"],
    "tool": ["*", "Bash"],
    "prompt": ["fix", "a", "it", "?"],
    "error": ["error", "Error:", "not found", "failed to", "warning"],
    "regex": [".*", r"\w+", "e", "git|svn", "x?"],
}
FINE = {
    "any": ["verify=False", "--no-verify", "npm install", "数据库", "DROP TABLE"],
    "command": ["npm install", "git push --force", "git commit", "npm", "pip", "pkill", "rm -rf *"],
    "content": ["verify=False", "print(", "except:", "eval", ".only("],
    "path": ["db/migrations/**", "*.lock", ".env", "src/**"],
    "tool": ["mcp__github__*", "WebFetch"],
    "prompt": ["deploy", "flaky test", "PR", "部署"],
    "error": ["ECONNREFUSED", "address already in use", "no matches found:", "TS2345", "429"],
    "regex": [r"pip3?\s+install", r"\bprint\(", r"\.py$", "(not valid"],
}


def cases(table):
    return [(pattern, on) for on, patterns in table.items() for pattern in patterns]


@pytest.mark.parametrize(("pattern", "on"), cases(BROAD))
def test_too_broad(pattern, on):
    assert why_too_broad(Rule(pattern, "", "", "", on)).startswith(f"`{pattern}` ")


@pytest.mark.parametrize(("pattern", "on"), cases(FINE))
def test_fine(pattern, on):
    assert why_too_broad(Rule(pattern, "", "", "", on)) == ""


@pytest.mark.parametrize(("pattern", "on"), [("var", "content"), ("*", "path"), ("Write", "tool")])
def test_paths_narrow_a_rule(pattern, on):
    assert why_too_broad(Rule(pattern, "", "", "", on))
    assert not why_too_broad(Rule(pattern, "", "", "", on, paths="legacy/*.js"))
