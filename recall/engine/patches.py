"""The files that a patch changes: in the `*** Begin Patch` form that several hosts use, or as a unified diff."""

from recall.model.change import FileChange

_ADD, _UPDATE, _DELETE, _MOVE = "*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "


def changes_in_patch(patch: str) -> list[FileChange]:
    """One for each file, with the lines that it loses and gains. A file that is moved counts under both names."""
    files: list[tuple[str, bool, list[str]]] = []
    lines = patch.replace("\r\n", "\n").split("\n")
    is_unified = "*** Begin Patch" not in patch
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if line.startswith((_ADD, _UPDATE, _DELETE, _MOVE)):
            files.append((line.partition(": ")[2].strip(), line.startswith((_ADD, _MOVE)), []))
        elif is_unified and line.startswith("--- ") and following.startswith("+++ "):
            before, after = _diff_path(line), _diff_path(following)
            files.append((after or before, not before, []))
        elif files and not (is_unified and line.startswith("+++ ") and not files[-1][2]):
            files[-1][2].append(line)
    return [FileChange(path, _side(body, "-"), _side(body, "+"), is_new) for path, is_new, body in files if path]


def _diff_path(header: str) -> str:
    path = header[4:].partition("\t")[0].strip()
    return "" if path == "/dev/null" else path[2:] if path.startswith(("a/", "b/")) else path


def _side(lines: list[str], sign: str) -> str:
    return "\n".join(line[1:] for line in lines if line.startswith(sign))
