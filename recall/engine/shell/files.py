"""The files that a shell command plainly writes or reads, and the text that it adds to them."""

import os
from dataclasses import replace

from recall.engine.patches import changes_in_patch
from recall.engine.shell.flow import ShellStep, resolved
from recall.engine.shell.inline_programs import paths_written
from recall.engine.shell.programs import Invocation
from recall.engine.shell.script import standard_input, standard_output
from recall.model.change import FileChange

MAX_FILES = 200
_READERS = ("cat", "head", "tail", "nl", "less", "bat")
_WRITERS = frozenset(("tee", "touch", "cp", "mv", "patch", "apply", "apply_patch"))
_WRITING_WORDS = ("rite", "open(", "appendFile")
_HARMLESS_REDIRECTIONS = (">&", ">/dev/", "> /dev/")
_PUNCTUATION = str.maketrans(";&|()`'\"/\\", " " * 10)


def may_write(command: str) -> bool:
    """False only if `files_written` would find nothing."""
    if command.count(">") > sum(map(command.count, _HARMLESS_REDIRECTIONS)):
        return True
    words = set(command.translate(_PUNCTUATION).split())
    in_place = ("sed" in words or "perl" in words) and any(word[0] == "-" and "i" in word for word in words)
    is_a_program = ("py" in command or "node" in words) and any(word in command for word in _WRITING_WORDS)
    return in_place or is_a_program or not _WRITERS.isdisjoint(words)


def may_read(command: str) -> bool:
    return not {*_READERS, "sed"}.isdisjoint(command.translate(_PUNCTUATION).split())


def files_written(step: ShellStep) -> list[FileChange]:
    """The files that a command writes, by absolute path. A path with a variable or an unknown folder is left out."""
    simple, chain = step.command.simple, step.command.chain
    printed = standard_output(simple) if simple.outputs else ""
    changes = [
        FileChange(resolved(path, step.shell_folder), "", printed if is_main else "")
        for path, is_main in simple.outputs
    ]
    if chain and not chain[-1].asks_for_help():
        folder = step.folder
        written = _written_by(chain[-1], standard_input(simple), folder)
        changes += [replace(change, path=resolved(change.path, folder)) for change in written]
    return [change for change in changes if change.path and not change.path.startswith("/dev/")]


def files_read(step: ShellStep) -> list[str]:
    call = step.command.chain[-1] if step.command.chain else None
    if call and call.program == "sed" and call.has_flag("--quiet") and not call.has_flag("--in-place"):
        paths = _script_and_files(call, "--expression", "--file")[1]
    else:
        paths = _operands(call) if call and call.program in _READERS else []
    return [path for word in paths if (path := resolved(word, step.folder))]


def _written_by(call: Invocation, fed: str, folder: str) -> list[FileChange]:
    name = " ".join([call.program, *call.operands[: call.subcommands]])
    if name in ("tee", "touch"):
        return [FileChange(path, "", fed if name == "tee" else "") for path in _operands(call)]
    if name in ("cp", "mv", "git mv"):
        return [FileChange(path) for path in _targets(call, folder)]
    if name == "sed" and call.has_flag("--in-place"):
        return _edited_in_place(*_script_and_files(call, "--expression", "--file"))
    if name == "perl" and call.has_flag("-i"):
        return _edited_in_place(*_script_and_files(call, "-e", "-E"))
    if name in ("apply_patch", "patch", "git apply") and not call.has_flag("--check", "--stat", "--dry-run"):
        return changes_in_patch(fed or "\n".join(call.operands))
    if name in ("python", "node"):
        given = call.values_of("-c", "--eval", "--print")
        source = given[0] if given else fed if call.operands[:1] in ([], ["-"]) else ""
        return [FileChange(path) for path in paths_written(name, source)]
    return []


def _operands(call: Invocation) -> list[str]:
    return [word for word in call.operands[call.subcommands :] if word not in ("", "-", "--")]


def _targets(call: Invocation, folder: str) -> list[str]:
    sources = _operands(call)
    named = call.values_of("--target-directory")
    if len(sources) + len(named) < 2:
        return []
    target = named[-1] if named else sources.pop()
    is_a_folder = named or len(sources) > 1 or target.endswith(("/", ".")) or os.path.isdir(resolved(target, folder))
    return [f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources] if is_a_folder else [target]


def _script_and_files(call: Invocation, *script_flags: str) -> tuple[str, list[str]]:
    operands, scripts = _operands(call), call.values_of(*script_flags)
    return ("\n".join(scripts), operands) if scripts else ("".join(operands[:1]), operands[1:])


def _edited_in_place(script: str, paths: list[str]) -> list[FileChange]:
    pairs = _replacements(script)
    old, new = ("\n".join(_unescaped(pair[side]) for pair in pairs) for side in (0, 1))
    return [FileChange(path, old, new, is_new=False) for path in paths]


def _replacements(script: str) -> list[tuple[str, str]]:
    """What each `s` command takes out and puts in, and what `a`, `i` and `c` put in."""
    pairs, position = [], 0
    while position < len(script):
        letter, delimiter = script[position], script[position + 1 : position + 2]
        if letter == "/":  # An address.
            position = _field(script, position + 1, "/")[1]
        elif letter in "sy" and delimiter and not delimiter.isalnum():
            old, position = _field(script, position + 2, delimiter)
            new, position = _field(script, position, delimiter)
            if letter == "s":
                pairs.append((old, new))
            while script[position : position + 1].isalnum():
                position += 1
        elif letter in "aic":
            new, position = _field(script, position + 1, "\n")
            pairs.append(("", new))
        else:
            position += 1
    return pairs


def _field(script: str, start: int, delimiter: str) -> tuple[str, int]:
    """The text up to the next delimiter that no backslash protects, and the position after that."""
    end = start
    while end < len(script) and script[end] != delimiter:
        end += 2 if script[end] == "\\" else 1
    return script[start:end], end + 1


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\t", "\t").replace("\\", "")
