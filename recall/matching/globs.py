"""Globs as in .gitignore, with `{a,b}`. Matching takes polynomial time on any input."""

from recall.text import wildcard_matches

MAX_EXPANSIONS = 256
_parsed: dict[str, list[list[str]]] = {}


class GlobError(ValueError):
    pass


def split_list(globs: str) -> list[str]:
    """Split at the commas outside braces."""
    parts, start, depth, escaped = [], 0, 0, False
    for position, char in enumerate(globs):
        if escaped or char == "\\":
            escaped = not escaped
        elif char in "{}":
            depth = depth + 1 if char == "{" else max(depth - 1, 0)
        elif char == "," and not depth:
            parts.append(globs[start:position])
            start = position + 1
    return [part.strip() for part in (*parts, globs[start:])]


def expand_braces(glob: str) -> list[str]:
    finished, waiting = [], [glob]
    while waiting:
        glob = waiting.pop()
        span = _innermost_choice(glob) if "{" in glob else None
        if span is None:
            finished.append(glob)
            continue
        start, end = span
        waiting += [glob[:start] + choice + glob[end + 1 :] for choice in split_list(glob[start + 1 : end])]
        if len(finished) + len(waiting) > MAX_EXPANSIONS:
            raise GlobError(f"its braces expand to more than {MAX_EXPANSIONS} globs; use a wildcard or several rows")
    return finished


def _innermost_choice(glob: str) -> tuple[int, int] | None:
    """Where the first `{a,b}` to close stands. Braces with no comma, as in `{{name}}`, are plain text."""
    opened: list[int] = []
    escaped = False
    for position, char in enumerate(glob):
        if escaped or char == "\\":
            escaped = not escaped
        elif char == "{":
            opened.append(position)
        elif char == "}" and opened:
            start = opened.pop()
            if len(split_list(glob[start + 1 : position])) > 1:
                return start, position
    return None


def path_matches(glob: str, path: str) -> bool:
    """Whether a project-relative path, or a folder above it, fits the glob."""
    if glob not in _parsed:
        _parsed[glob] = [_segments(choice) for choice in expand_braces(glob)]
    names = path.split("/")
    return any(_names_match(segments, names) for segments in _parsed[glob])


def list_matches(globs: str, path: str) -> bool:
    """Hold a comma-separated list against a path. The last glob that fits decides, and `!` excludes."""
    listed = [glob for glob in split_list(globs) if glob]
    verdict = all(glob.startswith("!") for glob in listed)
    for glob in listed:
        if path_matches(glob.removeprefix("!"), path):
            verdict = not glob.startswith("!")
    return verdict


def name_matches(glob: str, name: str) -> bool:
    return any(_segment_matches(choice, name) for choice in expand_braces(glob))


def required_literals(glob: str) -> list[str]:
    """Pieces of text of which every match holds at least one."""
    return [max(_literal_runs(choice), key=len) for choice in expand_braces(glob)]


def _literal_runs(glob: str) -> list[str]:
    if not _has_more_than_stars(glob):
        return [run for segment in _segments(glob) for run in segment.split("*")]
    runs = []
    for segment in _segments(glob):
        runs.append("")
        for token in _tokens(segment):
            if token[0] == "\\":
                runs[-1] += token[1]
            else:
                runs.append("")
    return runs


def _segments(glob: str) -> list[str]:
    anchored = "/" in glob.rstrip("/")
    segments = [segment for segment in glob.split("/") if segment not in ("", ".")]
    if segments[-1:] == ["**"]:
        segments.append("*")
    if glob.endswith("/"):
        segments.append("*")
    return [*([] if anchored else ["**"]), *segments, "**"]


def _names_match(segments: list[str], names: list[str]) -> bool:
    if len(segments) == 3 and segments[0] == "**" and not _has_more_than_stars(segments[1]):  # Such as `*.py`.
        return any(wildcard_matches(segments[1], name) for name in names)
    reached = {0}
    for segment in segments:
        if segment == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _segment_matches(segment, names[at])}
        if not reached:
            return False
    return True


def _segment_matches(segment: str, name: str) -> bool:
    if not _has_more_than_stars(segment):
        return wildcard_matches(segment, name)
    reached = {0}
    for token in _tokens(segment):
        if token == "*":
            reached = set(range(min(reached), len(name) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(name) and _token_matches(token, name[at])}
        if not reached:
            return False
    return len(name) in reached


def _has_more_than_stars(glob: str) -> bool:
    return "?" in glob or "[" in glob or "\\" in glob


def _tokens(segment: str) -> list[str]:
    """`*`, `?`, `[...]`, and each literal character behind a backslash."""
    tokens, position = [], 0
    while position < len(segment):
        char, end = segment[position], position + 1
        if char == "[":
            first_member = end + segment.startswith(("!", "^"), end)
            end = max(end, segment.find("]", first_member + 1) + 1)
        elif char == "\\" and end < len(segment):
            end += 1
        text = segment[position:end]
        tokens.append(text if char in "*?" or len(text) > 1 else "\\" + text)
        position = end
    return tokens


def _token_matches(token: str, char: str) -> bool:
    if token[0] != "[":
        return token == "?" or token[1] == char
    negated = token[1] in "!^"
    members, found = token[1 + negated : -1], False
    while members and not found:
        is_range = len(members) > 2 and members[1] == "-"
        found = char == members[0] or (is_range and members[0] <= char <= members[2])
        members = members[3 if is_range else 1 :]
    return found != negated
